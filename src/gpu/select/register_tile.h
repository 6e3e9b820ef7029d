/* A block's view of its candidates: a whole view, or chosen groups of one. Their codes come into
 * registers a tile at a time, so there is no limit on their number and nothing to overflow. Each
 * thread owns LS_ITEMS neighbours, so what is taken from a tile keeps its order of position. */
#ifndef LS_GPU_SELECT_REGISTER_TILE_H
#define LS_GPU_SELECT_REGISTER_TILE_H

#include "gpu/common/scan.h"
#include "gpu/select/row_view.h"

typedef struct ls_candidates {
  const ls_row_view *view;
  const uint32_t *groups; /* in rising order; NULL for the whole view */
  uint32_t group_log;     /* a group is one entry, or whole vectors */
  uint32_t begin, end;    /* the first group may start before the view, and the last end after it */
} ls_candidates;

LS_DEVICE ls_candidates ls_whole_view(const ls_row_view *view) {
  const ls_candidates all = {view, NULL, 0, (uint32_t)view->begin, (uint32_t)view->end};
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

/* The entry of the view that is candidate number `number`. */
LS_DEVICE uint32_t ls_entry_of(const ls_candidates *candidates, uint32_t number) {
  if (!candidates->groups) return number;
  const uint32_t group = number >> candidates->group_log;
  return number + ((candidates->groups[group] - group) << candidates->group_log);
}

/* ---- Loading ---- */

/* This thread's part of a tile. Where it has any candidates, the other codes repeat some of the
 * block's. */
typedef struct ls_register_tile {
  uint32_t first;
  uint32_t real; /* a bit for each code that is a candidate's */
  ls_word codes[LS_ITEMS];
} ls_register_tile;

static_assert(LS_ITEMS <= sizeof(uint32_t) * 8, "`real` has a bit for each item");
static_assert(LS_THREADS * LS_ITEMS < 65536, "ls_take scans two 16-bit counts in one word");

LS_DEVICE void ls_read_tile(const ls_candidates *candidates, ls_register_tile *tile, int width) {
  const int count = LS_ITEMS * width < LS_VECTOR_BYTES ? LS_ITEMS : LS_VECTOR_BYTES / width;
  const uint32_t first = tile->first, begin = candidates->begin, end = candidates->end;
  const int in_vectors =
      candidates->view->step == width && (!candidates->groups || candidates->group_log);
  if (in_vectors && first >= begin && (first + LS_ITEMS <= end || end % count == 0)) {
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i += count) {
      const uint32_t entry = ls_entry_of(candidates, ls_min32(first + i, end - count));
      ls_read_vector(candidates->view, entry, count, width, tile->codes + i);
    }
    return;
  }
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const uint32_t entry = ls_entry_of(candidates, ls_min32(ls_max32(first + i, begin), end - 1));
    tile->codes[i] = ls_view_entry(candidates->view, entry, width);
  }
}

LS_DEVICE uint32_t ls_item_mask(int count) {
  return count <= 0 ? 0 : UINT32_MAX >> (32 - (count < LS_ITEMS ? count : LS_ITEMS));
}

/* Loads the tile that starts at candidate `first`. */
LS_DEVICE void ls_load_tile(const ls_candidates *candidates, uint32_t first, int width,
                            ls_register_tile *tile) {
  tile->first = first + ls_thread() * LS_ITEMS;
  tile->real = ls_item_mask((int)(candidates->end - tile->first)) &
               ~ls_item_mask((int)(candidates->begin - tile->first));
  if (!tile->real) return;
  if (width == LS_WORD_BYTES) {
    ls_read_tile(candidates, tile, LS_WORD_BYTES);
  } else if (width == 2) {
    ls_read_tile(candidates, tile, 2);
  } else {
    ls_read_tile(candidates, tile, 1);
  }
  const ls_codec codec = candidates->view->codec;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) tile->codes[i] = ls_encode(&codec, tile->codes[i]);
}

/* ---- Taking ---- */

/* Takes the codes in [least, greatest] whose ranks by position among those are in [from, to), and,
 * with `takes_under`, every lesser code. The ranks count down as tiles go by. */
typedef struct ls_cut {
  ls_word least, greatest;
  int takes_under;
  int32_t from, to;
} ls_cut;

/* A bit for each of this thread's candidates whose code is at most `bound`. */
LS_DEVICE uint32_t ls_within(const ls_register_tile *tile, ls_word bound) {
  if (!tile->real) return 0;
  uint32_t within = 0;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    if (tile->codes[i] <= bound) within |= 1u << i;
  }
  return within & tile->real;
}

/* Lists the numbers of the candidates that have a bit in `bits`. */
LS_DEVICE void ls_list_bits(const ls_register_tile *tile, uint32_t bits, uint32_t *list) {
  LS_ROLLED for (; bits; bits &= bits - 1) *list++ = tile->first + ls_log(bits & (0 - bits));
}

/* Lists the candidates whose codes are at most `bound`, if there is room for them all. Returns
 * their count. */
LS_DEVICE uint32_t ls_filter(const ls_register_tile *tile, ls_word bound, uint32_t *list,
                             uint32_t room, uint32_t *mailbox) {
  const uint32_t within = ls_within(tile, bound);
  const ls_scan sums = ls_block_scan(ls_count_ones(within), mailbox);
  if (sums.total <= room) ls_list_bits(tile, within, list + sums.before);
  ls_sync_block();
  return sums.total;
}

/* Lists the numbers of the candidates that the cut takes from a tile, and returns their count. */
LS_DEVICE uint32_t ls_take(const ls_register_tile *tile, ls_cut *cut, uint32_t *list,
                           uint32_t *mailbox) {
  uint32_t under = cut->least ? ls_within(tile, cut->least - 1) : 0;
  uint32_t inside = ls_within(tile, cut->greatest) & ~under;
  if (!cut->takes_under) under = 0;

  const ls_scan sums = ls_block_scan(ls_count_ones(under) * 65536 + ls_count_ones(inside), mailbox);
  const uint32_t from = cut->from < 0 ? 0 : cut->from, to = cut->to < 0 ? 0 : cut->to;
  const uint32_t rank = sums.before % 65536, all_inside = sums.total % 65536;
  const uint32_t place = sums.before / 65536 + ls_min32(ls_max32(rank, from), to) - from;

  /* At most two threads have codes inside both within and outside the ranks. */
  if (rank >= to || rank + ls_count_ones(inside) <= from) inside = 0;
  LS_ROLLED while (inside && rank + ls_count_ones(inside) > to) inside ^= 1u << ls_log(inside);
  LS_ROLLED for (uint32_t early = rank; inside && early < from; early++) inside &= inside - 1;

  ls_list_bits(tile, under | inside, list + place);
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
    const ls_word key = ls_right_align(ls_view_entry(keys->view, entry, width), width);
    ls_write_result(problem, outputs, place + i, key, keys->view->first_index + entry);
  }
}

#endif
