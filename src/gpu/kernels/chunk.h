/* A block's view of its candidates: a whole line, or chosen groups of one. Their codes come into
 * registers a chunk at a time, so there is no limit on their number and nothing to overflow. Each
 * thread owns LS_ITEMS neighbours, so what is taken from a chunk keeps its order of position. */
#ifndef LS_KERNELS_CHUNK_H
#define LS_KERNELS_CHUNK_H

#include "collective.h"
#include "line.h"

typedef struct ls_candidates {
  const ls_line *line;
  const uint32_t *groups; /* in rising order; NULL for the whole line */
  uint32_t group_log;     /* a group is one entry, or whole vectors */
  uint32_t begin, end;    /* the first group may start before the line, and the last end after it */
} ls_candidates;

LS_DEVICE ls_candidates ls_whole_line(const ls_line *line) {
  const ls_candidates all = {line, NULL, 0, (uint32_t)line->begin, (uint32_t)line->end};
  return all;
}

/* Keeps only `count` groups, at least one. */
LS_DEVICE void ls_keep_groups(ls_candidates *candidates, const uint32_t *groups, uint32_t count,
                              uint32_t group_log) {
  const uint32_t last =
      ls_min32(1u << group_log, candidates->end - (groups[count - 1] << group_log));
  candidates->groups = groups;
  candidates->group_log = group_log;
  candidates->begin -= ls_min32(candidates->begin, groups[0] << group_log);
  candidates->end = ((count - 1) << group_log) + last;
}

/* The entry of the line that is candidate number `number`. */
LS_DEVICE uint32_t ls_entry_of(const ls_candidates *candidates, uint32_t number) {
  if (!candidates->groups) return number;
  const uint32_t group = number >> candidates->group_log;
  return number + ((candidates->groups[group] - group) << candidates->group_log);
}

/* ---- Loading ---- */

/* This thread's part of a chunk. Where it has any candidates, the other codes repeat some of the
 * block's. */
typedef struct ls_chunk {
  uint32_t first;
  uint32_t real; /* a bit for each code that is a candidate's */
  ls_word codes[LS_ITEMS];
} ls_chunk;

LS_DEVICE void ls_read_chunk(const ls_candidates *candidates, ls_chunk *chunk, int width) {
  const int count = LS_ITEMS * width < LS_VECTOR_BYTES ? LS_ITEMS : LS_VECTOR_BYTES / width;
  const uint32_t first = chunk->first, begin = candidates->begin, end = candidates->end;
  const int in_vectors =
      candidates->line->step == width && (!candidates->groups || candidates->group_log);
  if (in_vectors && first >= begin && (first + LS_ITEMS <= end || end % count == 0)) {
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i += count) {
      const uint32_t entry = ls_entry_of(candidates, ls_min32(first + i, end - count));
      ls_read_vector(candidates->line, entry, count, width, chunk->codes + i);
    }
    return;
  }
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const uint32_t entry = ls_entry_of(candidates, ls_min32(ls_max32(first + i, begin), end - 1));
    chunk->codes[i] = ls_line_entry(candidates->line, entry, width);
  }
}

LS_DEVICE uint32_t ls_low_bits(int count) {
  return count <= 0 ? 0 : UINT32_MAX >> (32 - (count < LS_ITEMS ? count : LS_ITEMS));
}

/* Loads the chunk that starts at candidate `first`. */
LS_DEVICE void ls_load_chunk(const ls_candidates *candidates, uint32_t first, int width,
                             ls_chunk *chunk) {
  chunk->first = first + ls_thread() * LS_ITEMS;
  chunk->real = ls_low_bits((int)(candidates->end - chunk->first)) &
                ~ls_low_bits((int)(candidates->begin - chunk->first));
  if (!chunk->real) return;
  if (width == LS_WORD_BYTES) {
    ls_read_chunk(candidates, chunk, LS_WORD_BYTES);
  } else if (width == 2) {
    ls_read_chunk(candidates, chunk, 2);
  } else {
    ls_read_chunk(candidates, chunk, 1);
  }
  const ls_codec codec = candidates->line->codec;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) chunk->codes[i] = ls_encode(&codec, chunk->codes[i]);
}

/* ---- Taking ---- */

/* Takes the codes in [least, greatest] whose ranks by position among those are in [from, to), and,
 * with `takes_under`, every lesser code. The ranks count down as chunks go by. */
typedef struct ls_cut {
  ls_word least, greatest;
  int takes_under;
  int32_t from, to;
} ls_cut;

/* A bit for each of this thread's candidates whose code is at most `bound`. */
LS_DEVICE uint32_t ls_within(const ls_chunk *chunk, ls_word bound) {
  if (!chunk->real) return 0;
  uint32_t within = 0;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    if (chunk->codes[i] <= bound) within |= 1u << i;
  }
  return within & chunk->real;
}

/* Lists the numbers of the candidates that have a bit in `bits`. */
LS_DEVICE void ls_list_bits(const ls_chunk *chunk, uint32_t bits, uint32_t *list) {
  LS_ROLLED for (; bits; bits &= bits - 1) *list++ = chunk->first + ls_log(bits & (0 - bits));
}

/* Lists the candidates whose codes are at most `bound`, if there is room for them all. Returns
 * their count. */
LS_DEVICE uint32_t ls_sift(const ls_chunk *chunk, ls_word bound, uint32_t *list, uint32_t room,
                           uint32_t *mailbox) {
  const uint32_t within = ls_within(chunk, bound);
  const ls_sums sums = ls_block_sums(ls_count_ones(within), mailbox);
  if (sums.total <= room) ls_list_bits(chunk, within, list + sums.before);
  ls_sync_block();
  return sums.total;
}

/* Lists the numbers of the candidates that the cut takes from a chunk, and returns their count. */
LS_DEVICE uint32_t ls_take(const ls_chunk *chunk, ls_cut *cut, uint32_t *list, uint32_t *mailbox) {
  uint32_t under = cut->least ? ls_within(chunk, cut->least - 1) : 0;
  uint32_t inside = ls_within(chunk, cut->greatest) & ~under;
  if (!cut->takes_under) under = 0;

  const ls_sums sums = ls_block_sums(ls_count_ones(under) * 65536 + ls_count_ones(inside), mailbox);
  const uint32_t from = cut->from < 0 ? 0 : cut->from, to = cut->to < 0 ? 0 : cut->to;
  const uint32_t rank = sums.before % 65536, all_inside = sums.total % 65536;
  const uint32_t place = sums.before / 65536 + ls_min32(ls_max32(rank, from), to) - from;

  /* At most two threads have codes inside both within and outside the ranks. */
  if (rank >= to || rank + ls_count_ones(inside) <= from) inside = 0;
  LS_ROLLED while (inside && rank + ls_count_ones(inside) > to) inside ^= 1u << ls_log(inside);
  LS_ROLLED for (uint32_t early = rank; inside && early < from; early++) inside &= inside - 1;

  ls_list_bits(chunk, under | inside, list + place);
  cut->from -= (int32_t)all_inside;
  cut->to -= (int32_t)all_inside;
  ls_sync_block();
  return sums.total / 65536 + ls_min32(ls_max32(all_inside, from), to) - from;
}

/* Writes listed candidates, which are keys, as results from number `place` on. */
LS_DEVICE void ls_write_listed(const ls_select_problem *problem, const ls_outputs *outputs,
                               const ls_candidates *keys, const uint32_t *list, uint32_t count,
                               int64_t place) {
  const int width = ls_key_width(problem);

  LS_ROLLED for (uint32_t i = ls_thread(); i < count; i += ls_threads()) {
    const uint32_t entry = ls_entry_of(keys, list[i]);
    const ls_word key = ls_right_align(ls_line_entry(keys->line, entry, width), width);
    ls_write_item(problem, outputs, place + i, key, keys->line->first_index + entry);
  }
}

#endif
