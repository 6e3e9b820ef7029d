/* A block's view of its candidates: a whole line, or chosen groups of one. Their codes come on chip
 * a chunk at a time, so there is no limit on their number and nothing to overflow. In a chunk each
 * thread owns a run of neighbours, so what is taken from it keeps its order of position. */
#ifndef LS_KERNELS_CHUNK_H
#define LS_KERNELS_CHUNK_H

#include "collective.h"
#include "line.h"

typedef struct ls_room {
  ls_word *codes;
  uint32_t *bins, *mailbox, *lists;
  uint32_t chunk; /* the codes that fit */
} ls_room;

LS_DEVICE ls_room ls_lay_out_room(const ls_select_params *params) {
  ls_room room;
  room.chunk = ls_threads() * params->chunk_items;
  room.codes = (ls_word *)ls_shared();
  room.bins = (uint32_t *)(room.codes + room.chunk);
  room.mailbox = room.bins + ls_threads() * LS_BINS_PER_THREAD;
  room.lists = room.mailbox + LS_MAILBOX_WORDS;
  return room;
}

typedef struct ls_candidates {
  ls_line line;
  int width;
  const uint32_t *groups; /* in rising order; NULL for the whole line */
  uint32_t group_log;
  uint32_t skipped, count; /* the first group may start before the line does */
} ls_candidates;

LS_DEVICE ls_candidates ls_whole_line(const ls_line *line, int width) {
  const ls_candidates all = {
      *line, width, NULL, 0, (uint32_t)line->begin, (uint32_t)(line->end - line->begin)};
  return all;
}

/* Keeps only `count` groups, at least one. */
LS_DEVICE void ls_keep_groups(ls_candidates *candidates, const uint32_t *groups, uint32_t count,
                              uint32_t group_log) {
  const uint32_t begin = (uint32_t)candidates->line.begin, end = (uint32_t)candidates->line.end;
  const uint32_t last = ls_min32(1u << group_log, end - (groups[count - 1] << group_log));
  candidates->groups = groups;
  candidates->group_log = group_log;
  candidates->skipped = groups[0] ? 0 : begin;
  candidates->count = ((count - 1) << group_log) + last - candidates->skipped;
}

/* The entry of the line that is candidate number `number`. */
LS_DEVICE uint32_t ls_entry_of(const ls_candidates *candidates, uint32_t number, int grouped) {
  const uint32_t at = number + candidates->skipped, group = at >> candidates->group_log;
  return grouped ? at + (candidates->groups[group] - group) * (1u << candidates->group_log) : at;
}

/* ---- Loading ---- */

typedef struct ls_chunk {
  uint32_t first, count;   /* of the candidates */
  uint32_t own_first, own; /* this thread's run of the codes */
} ls_chunk;

LS_DEVICE void ls_load_codes(const ls_candidates *candidates, const ls_chunk *chunk, ls_word *codes,
                             int width, int grouped) {
  const uint32_t threads = ls_threads();
  LS_ROLLED for (uint32_t base = ls_thread(); base < chunk->count; base += LS_ITEMS * threads) {
    ls_word words[LS_ITEMS];
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      const uint32_t number = chunk->first + ls_min32(base + i * threads, chunk->count - 1);
      words[i] = ls_line_entry(&candidates->line, ls_entry_of(candidates, number, grouped), width);
    }
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      const ls_word code = ls_encode(candidates->line.codec, words[i]);
      if (base + i * threads < chunk->count) codes[base + i * threads] = code;
    }
  }
}

/* Brings on chip the chunk that starts at candidate `first`. The last one's readers must have
 * passed a barrier. */
LS_DEVICE ls_chunk ls_load_chunk(const ls_candidates *candidates, const ls_room *room,
                                 uint32_t first) {
  ls_chunk chunk = {first, ls_min32(room->chunk, candidates->count - first), 0, 0};
  LS_UNROLL for (int width = LS_NARROWEST_KEY; width <= LS_WORD_BYTES; width *= 2) {
    if (width != candidates->width) continue;
    if (candidates->groups) {
      ls_load_codes(candidates, &chunk, room->codes, width, 1);
    } else {
      ls_load_codes(candidates, &chunk, room->codes, width, 0);
    }
  }
  /* An odd share spreads the threads over the banks. */
  const uint32_t threads_log = 31 - ls_leading_zeros32(ls_threads());
  const uint32_t share = (((chunk.count - 1) >> threads_log) + 1) | 1;
  chunk.own_first = ls_min32(ls_thread() * share, chunk.count);
  chunk.own = ls_min32(share, chunk.count - chunk.own_first);
  ls_sync_block();
  return chunk;
}

/* ---- Taking ---- */

/* Takes the codes in [least, greatest] whose ranks by position among those are in [from, to), and,
 * with `takes_under`, every lesser code. The ranks count down as chunks go by. */
typedef struct ls_cut {
  ls_word least, greatest;
  int takes_under;
  int64_t from, to;
} ls_cut;

LS_DEVICE uint32_t ls_clamp_rank(int64_t rank) {
  return rank < 0 ? 0 : (uint32_t)ls_min64(rank, 65535);
}

/* Lists the entries that the cut takes from the chunk, as far as `room_left` allows, and returns
 * how many it takes. */
LS_DEVICE uint32_t ls_take(const ls_candidates *candidates, const ls_room *room,
                           const ls_chunk *chunk, ls_cut *cut, uint32_t *list, uint32_t room_left) {
  uint32_t reached = 0, under = 0, bit = 1;
  LS_UNROLL_4 for (uint32_t i = 0; i < chunk->own; i++, bit *= 2) {
    const ls_word code = room->codes[chunk->own_first + i];
    if (code <= cut->greatest) reached |= bit;
    if (code < cut->least) under |= bit;
  }
  uint32_t inside = reached & ~under;
  under = cut->takes_under ? under : 0;

  const ls_sums sums =
      ls_block_sums(ls_count_ones(under) * 65536 + ls_count_ones(inside), room->mailbox);
  const uint32_t from = ls_clamp_rank(cut->from), to = ls_clamp_rank(cut->to);
  uint32_t rank = sums.before % 65536;
  uint32_t place = sums.before / 65536 + ls_min32(ls_max32(rank, from), to) - from;
  if (rank >= to || rank + ls_count_ones(inside) <= from) inside = 0;
  LS_ROLLED for (uint32_t left = under | inside; left && place < room_left; left &= left - 1) {
    const int i = ls_lowest_bit(left);
    if (inside >> i & 1 && rank++ - from >= to - from) continue;
    const uint32_t number = chunk->first + chunk->own_first + i;
    list[place++] = ls_entry_of(candidates, number, candidates->groups != NULL);
  }
  cut->from -= sums.total % 65536;
  cut->to -= sums.total % 65536;
  ls_sync_block();
  return sums.total / 65536 + ls_min32(ls_max32(sums.total % 65536, from), to) - from;
}

/* Writes listed keys as results, from number `place` on. */
LS_DEVICE void ls_write_listed(const ls_select_problem *problem, int64_t row, const ls_line *keys,
                               const uint32_t *list, uint32_t count, int64_t place) {
  const int width = ls_key_width(problem);
  LS_ROLLED for (uint32_t i = ls_thread(); i < count; i += ls_threads()) {
    const ls_word key = ls_right_align(ls_line_entry(keys, list[i], width), width);
    ls_write_item(problem, row, place + i, key, keys->first_index + list[i]);
  }
}

#endif
