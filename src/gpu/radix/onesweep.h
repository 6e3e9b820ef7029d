/* The phases of a stable partition by one digit, in one pass over memory (Onesweep: Adinets and
 * Merrill, arXiv 2206.01784). The including file defines ls_item, the word that holds the digit.
 *
 * Each warp counts a part of the tile, and then ranks it by atomics on its own counters. That is
 * stable only if an atomic serves its lanes in order, which cards do but do not promise. So the
 * caller checks the result, and ranks a failing tile again by ballots. */
#ifndef LS_GPU_RADIX_ONESWEEP_H
#define LS_GPU_RADIX_ONESWEEP_H

#include "gpu/radix/look_back.h"
#include "gpu/radix/tile_io.h"

LS_DEVICE uint32_t ls_bin_of(ls_item item, uint32_t byte) {
  return sizeof item == 4 ? ls_byte32((uint32_t)item, byte) : ls_byte64(item, byte);
}

enum { LS_WARPS = LS_THREADS / LS_LANES };
static_assert(LS_THREADS >= LS_BINS, "a thread scans each bin");
static_assert(sizeof(ls_onesweep_state) % LS_VECTOR_BYTES == 0, "tiles are staged by vectors");

LS_DEVICE uint32_t *ls_counters_of(uint32_t warp) {
  return (uint32_t *)(ls_state() + 1) + warp * LS_BINS;
}

LS_DEVICE uint32_t *ls_warp_counters(void) {
  return ls_counters_of(ls_here(ls_thread()) / LS_LANES);
}

LS_DEVICE char *ls_tile_memory(void) { return (char *)ls_counters_of(LS_WARPS); }

/* ---- Counting ---- */

/* A warp's two fullest bins. Lanes that add to one counter take turns, so if those bins are
 * crowded their items are ranked without atomics. */
typedef struct ls_crowds {
  uint32_t first, second;
  int matter;
} ls_crowds;

LS_DEVICE ls_crowds ls_find_crowds(const uint32_t *counters) {
  enum { OWN = LS_BINS / LS_LANES, CROWDED = 5 * LS_ITEMS };
  uint32_t own[OWN], first = UINT32_MAX, second = UINT32_MAX;
  LS_UNROLL for (int i = 0; i < OWN; i++) {
    const uint32_t bin = ls_here(ls_thread()) % LS_LANES + LS_LANES * i;
    own[i] = ~(counters[bin] * LS_BINS + bin);
    first = ls_min32(first, own[i]);
  }
  first = ls_least_of_32(first);
  ls_crowds crowds = {~first % LS_BINS, 0, ls_ballot(~first / LS_BINS > CROWDED) != 0};
  if (!crowds.matter) return crowds;
  LS_UNROLL for (int i = 0; i < OWN; i++) {
    second = own[i] == first ? second : ls_min32(second, own[i]);
  }
  crowds.second = ~ls_least_of_32(second) % LS_BINS;
  return crowds;
}

LS_DEVICE ls_crowds ls_count_items(const ls_item *items, uint32_t byte) {
  uint32_t *counters = ls_warp_counters();
  LS_UNROLL for (int i = 0; i < LS_BINS; i += LS_LANES) counters[ls_thread() % LS_LANES + i] = 0;
  ls_sync_warp();
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    ls_atomic_add(&counters[ls_bin_of(items[i], byte)], 1);
  }
  ls_sync_warp();
  return ls_find_crowds(counters);
}

/* Publishes the tile's counts, and turns each counter into the first place of its items. Thread n
 * gets the start and the count of bin n. */
LS_DEVICE ls_scan ls_scan_warp_counters(const ls_radix_params *params, const ls_radix_tile *tile) {
  const uint32_t bin = ls_here(ls_thread());
  ls_scan own = {0, 0};
  ls_sync_block();
  if (bin < LS_BINS) {
    LS_UNROLL for (int warp = 0; warp < LS_WARPS; warp++) {
      own.total += ls_counters_of(warp)[bin];
    }
    if (!ls_opens(params, tile))
      ls_publish_count(params, tile->number, bin, own.total, LS_AGGREGATE);
  }
  own.before = ls_block_scan(own.total, ls_state()->sums).before;
  if (bin < LS_BINS) {
    uint32_t place = own.before;
    LS_UNROLL for (int warp = 0; warp < LS_WARPS; warp++) {
      const uint32_t count = ls_counters_of(warp)[bin];
      ls_counters_of(warp)[bin] = place;
      place += count;
    }
  }
  ls_sync_block();
  return own;
}

/* ---- Ranking ---- */

LS_DEVICE void ls_rank_by_atomics(const ls_item *items, uint32_t byte, ls_item *ranked) {
  enum { BATCH = 4 }; /* atomics in flight */
  uint32_t *counters = ls_warp_counters();
  LS_UNROLL for (int first = 0; first < LS_ITEMS; first += BATCH) {
    uint32_t places[BATCH];
    LS_UNROLL for (int i = first; i < first + BATCH && i < LS_ITEMS; i++) {
      ls_expect_lockstep();
      places[i - first] = ls_atomic_add(&counters[ls_bin_of(items[i], byte)], 1);
    }
    LS_UNROLL for (int i = first; i < first + BATCH && i < LS_ITEMS; i++) {
      LS_ASSERT(places[i - first] < LS_TILE);
      ranked[places[i - first]] = items[i];
    }
  }
}

LS_DEVICE void ls_rank_among_crowds(const ls_item *items, uint32_t byte, ls_crowds crowds,
                                    ls_item *ranked) {
  uint32_t *counters = ls_warp_counters();
  const uint32_t lane = ls_here(ls_thread()) % LS_LANES, lower = (1u << lane) - 1;
  uint32_t next_first = counters[crowds.first], next_second = counters[crowds.second];
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const uint32_t bin = ls_bin_of(items[i], byte);
    const int in_first = bin == crowds.first, in_second = bin == crowds.second;
    const uint32_t firsts = ls_ballot_of_32(in_first), seconds = ls_ballot_of_32(in_second);
    uint32_t place = (in_first ? next_first : next_second) +
                     ls_count_ones((in_first ? firsts : seconds) & lower);
    if (!in_first && !in_second) place = ls_atomic_add(&counters[bin], 1);
    ranked[place] = items[i];
    next_first += ls_count_ones(firsts);
    next_second += ls_count_ones(seconds);
  }
  ls_sync_warp();
  if (lane == 0) counters[crowds.first] = next_first;
  if (lane == 1) counters[crowds.second] = next_second;
}

/* The exact ranking of one item a lane. It counts down from where the atomics stopped, so call it
 * on a thread's items from the last to the first. */
LS_DEVICE void ls_rank_by_ballots(ls_item item, uint32_t byte, ls_item *ranked) {
  const uint32_t bin = ls_bin_of(item, byte), lane = ls_thread() % LS_LANES;
  uint32_t *counter = &ls_warp_counters()[bin], peers = UINT32_MAX;
  LS_UNROLL for (uint32_t bit = 1; bit < LS_BINS; bit *= 2) {
    const uint32_t set = ls_ballot_of_32((bin & bit) != 0);
    peers &= bin & bit ? set : ~set;
  }
  const uint32_t place = *counter - ls_count_ones(peers >> lane);
  ranked[place] = item;
  ls_sync_warp();
  if (ls_lowest_bit(peers) == (int)lane) *counter = place;
  ls_sync_warp();
}

/* ---- The whole ---- */

/* Finds this launch's pass, and does it if it is a copy. Returns whether it is a onesweep pass. */
LS_DEVICE int ls_start_pass(const ls_radix_params *params, ls_pass *pass) {
  ls_grid_dependency_wait();
  *pass = ls_find_pass(params);
  if (pass->kind == LS_COPY || pass->kind == LS_REVERSE) ls_copy_rows(params, pass);
  return pass->kind == LS_ONESWEEP;
}

/* Orders the tile's items by bin in `ranked`, where they are after a barrier. A short tile is
 * padded with items of the last bin, whose count no other tile reads. */
LS_DEVICE ls_scan ls_rank_tile_by_bin(const ls_radix_params *params, const ls_radix_tile *tile,
                                      const ls_item *items, uint32_t byte, ls_item *ranked) {
  const ls_crowds crowds = ls_count_items(items, byte);
  if (!ls_thread()) ls_state()->byte = byte;
  const ls_scan own = ls_scan_warp_counters(params, tile);
  byte = ls_state()->byte; /* or the compiler would keep every item's bin, and spill */
  if (crowds.matter) {
    ls_rank_among_crowds(items, byte, crowds, ranked);
  } else {
    ls_rank_by_atomics(items, byte, ranked);
  }
  return own;
}

/* Finds each bin's offset from this thread's result above. A barrier must follow. */
LS_DEVICE void ls_find_offsets(const ls_radix_params *params, const ls_pass *pass,
                               const ls_radix_tile *tile, ls_scan own) {
  const uint32_t bin = ls_here(ls_thread());
  if (bin >= LS_BINS) return;
  const int digit = (int)ls_here((uint32_t)pass->digit);
  const uint64_t start =
      ls_opens(params, tile)
          ? ls_segment_counts(params, ls_segment_of_tile(params, tile->number), digit)[bin]
          : ls_look_back(params, tile->number, bin);
  ls_publish_count(params, tile->number, bin, start + own.total, LS_INCLUSIVE_PREFIX);
  ls_state()->offsets[bin] = (int64_t)start - own.before;
}

#endif
