/* A block's radix select among its candidates. It keeps bounds on the codes from one level of group
 * minima to the next, so that the later searches start close to their answer. */
#ifndef LS_GPU_SELECT_RADIX_SELECT_H
#define LS_GPU_SELECT_RADIX_SELECT_H

#include "gpu/select/digit.h"
#include "gpu/select/register_tile.h"

typedef struct ls_select_state {
  uint32_t *bins, *mailbox;
  int width;
  ls_candidates candidates;
  ls_register_tile tile;
  uint32_t wanted;
  int bounded; /* whether [least, greatest] already holds all that are wanted */
  ls_word least, greatest;
} ls_select_state;

LS_DEVICE void ls_find_range(ls_select_state *at) {
  at->least = LS_LAST_WORD;
  at->greatest = 0;
  if (at->tile.real) {
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      at->least = ls_min(at->least, at->tile.codes[i]);
      at->greatest = ls_max(at->greatest, at->tile.codes[i]);
    }
  }
  ls_block_range(&at->least, &at->greatest, (ls_word *)(at->mailbox + LS_LANES));
}

typedef struct __attribute__((aligned(16))) ls_own_bins {
  uint32_t count[LS_BINS_PER_THREAD];
} ls_own_bins;

LS_DEVICE void ls_clear_bins(uint32_t *bins) {
  const ls_own_bins empty = {{0}};
  ((ls_own_bins *)bins)[ls_thread()] = empty;
}

LS_DEVICE void ls_count_tile(ls_select_state *at, ls_word least, int shift) {
  const uint32_t bins = ls_here(ls_threads()) * LS_BINS_PER_THREAD, real = at->tile.real;
  if (!real) return;
  if (real != ls_item_mask(LS_ITEMS)) { /* the last code can only swell the last bin */
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      at->tile.codes[i] = real >> i & 1 ? at->tile.codes[i] : LS_LAST_WORD;
    }
  }
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    ls_count_code(at->bins, bins, at->tile.codes[i], least, shift);
  }
}

typedef struct ls_bin {
  uint32_t number, before, count;
} ls_bin;

/* Finds the bin that holds item `rank`, and clears them all. */
LS_DEVICE ls_bin ls_find_bin(const ls_select_state *at, uint32_t rank) {
  ls_sync_block();
  const ls_own_bins own = ((const ls_own_bins *)at->bins)[ls_thread()];
  ls_bin *found = (ls_bin *)(at->mailbox + LS_LANES);
  ls_clear_bins(at->bins);
  uint32_t total = 0;
  LS_UNROLL for (int i = 0; i < LS_BINS_PER_THREAD; i++) total += own.count[i];
  uint32_t before = ls_block_scan(total, at->mailbox).before;
  if (rank - before < total) {
    LS_UNROLL for (int i = 0; i < LS_BINS_PER_THREAD; before += own.count[i++]) {
      const ls_bin each = {ls_here(ls_thread()) * LS_BINS_PER_THREAD + i, before, own.count[i]};
      if (rank - before < own.count[i]) *found = each;
    }
  }
  ls_sync_block();
  return *found;
}

/* Whether the cut needs no more narrowing, once it holds `count` candidates. */
LS_DEVICE int ls_aim_cut(ls_cut *cut, uint32_t rank, uint32_t count) {
  cut->from = cut->takes_under ? 0 : (int32_t)rank;
  cut->to = (int32_t)rank + 1;
  return ls_is_settled(rank, count, cut->takes_under);
}

#endif
