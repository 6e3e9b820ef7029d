/* The second half of a counting sort: each item takes the next place of its bin.
 *
 * For pairs, warps take turns at the counters, so one table serves the block and equal keys keep
 * their order. That also needs an atomic to serve its lanes in order. Cards do so, but CUDA does
 * not promise it, so callers mend whatever comes out of order. */
#ifndef LS_GPU_DISTRIBUTION_PLACES_H
#define LS_GPU_DISTRIBUTION_PLACES_H

#include "gpu/distribution/block.h"

/* Lanes queue at one counter. So where this many of 32 share a bin, the warp ranks all its items of
 * that bin by ballots, and takes their places with one atomic. */
enum { LS_CROWD_LANES = 8 };
#define LS_IN_CROWD 0x80000000u

LS_DEVICE void ls_count_bins(const uint32_t *bins, uint32_t *counters) {
  LS_EACH_ITEM(i) ls_atomic_add(&counters[bins[i]], 1);
}

/* Replaces each `crowd` among the bins by LS_IN_CROWD and its rank. Returns their number. */
LS_DEVICE uint32_t ls_rank_crowd(uint32_t *bins, uint32_t crowd) {
  const uint32_t lower_lanes = (1u << ls_thread_here() % LS_LANES) - 1;
  uint32_t next = LS_IN_CROWD;
  LS_EACH_ITEM(i) {
    const uint32_t lanes = ls_ballot_of_32(bins[i] == crowd);
    if (bins[i] == crowd) bins[i] = next + ls_count_ones(lanes & lower_lanes);
    next += ls_count_ones(lanes);
  }
  return next - LS_IN_CROWD;
}

typedef struct ls_crowd {
  uint32_t bin, items, place;
} ls_crowd;

/* The halves of a wide warp take their turns apart. `crowd` is NULL where there is none. */
LS_DEVICE void ls_take_turn(uint32_t *bins, uint32_t *counters, ls_crowd *crowd) {
  LS_UNROLL for (uint32_t half = 0; half < (LS_PAIRS ? LS_WARP : LS_LANES); half += LS_LANES) {
    const int own = !LS_PAIRS || (ls_thread_here() % LS_WARP & LS_LANES) == half;
    if (own && crowd && ls_thread_here() % LS_LANES == 0)
      crowd->place = ls_atomic_add(&counters[crowd->bin], crowd->items);
    LS_EACH_ITEM(i) {
      if (own && !(crowd && bins[i] & LS_IN_CROWD)) bins[i] = ls_atomic_add(&counters[bins[i]], 1);
      if (LS_PAIRS) ls_expect_lockstep();
    }
  }
}

/* Each counter holds its bin's first place, under 15 bits that are the caller's. Turns each bin
 * into a place under those bits. Ends with a barrier. */
LS_DEVICE void ls_take_places(const ls_block_items *block, uint32_t *bins, uint32_t *counters) {
  const uint32_t warp_items = LS_WARP * LS_ITEMS;
  ls_crowd crowd = {0, 0, 0};
  int crowded = 0;
  if (ls_has_items(block)) {
    crowd.bin = ls_shuffle_in_32(bins[LS_ITEMS / 2], 0);
    const int lanes = ls_count_ones(ls_ballot_of_32(bins[LS_ITEMS / 2] == crowd.bin));
    crowded = ls_any_in_warp(lanes >= LS_CROWD_LANES);
    if (crowded) crowd.items = ls_rank_crowd(bins, crowd.bin);
  }
  const uint32_t own_turn = LS_PAIRS || !ls_has_items(block) ? block->warp_first : 0;
  LS_ROLLED for (uint32_t turn = 0; turn < (LS_PAIRS ? block->count : 1); turn += warp_items) {
    if (turn == own_turn) {
      if (crowded) ls_take_turn(bins, counters, &crowd);
      if (!crowded) ls_take_turn(bins, counters, NULL);
    }
    ls_sync_block();
  }
  if (!crowded) return;
  crowd.place = ls_shuffle_in_32(crowd.place, 0) - LS_IN_CROWD;
  LS_EACH_ITEM(i) bins[i] += bins[i] & LS_IN_CROWD ? crowd.place : 0;
}

#endif
