/* Checks the offsets, and lists the segments by length. A block counts its segments of each class
 * on chip, and reserves their places with one atomic. */
#include "gpu/common/word.h"
#include "gpu/segmented/params.h"

enum { RANKS = 1 << 16 };
static_assert(LS_THREADS * LS_ITEMS <= RANKS, "a word holds a class over a rank in the block");

/* Gives an empty segment for bad offsets. With no segments the one offset must still be good. */
LS_DEVICE ls_segment checked_segment(const ls_bin_params *params, int64_t number) {
  const ls_segments *all = &params->segments;
  ls_segment segment = {0, 0, 0};
  if (number >= all->count + !all->count) return segment;
  if (!all->offsets.width) return ls_segment_at(&params->rows, all, number);
  const int64_t start = ls_offset(&all->offsets, number);
  const int64_t end = ls_offset(&all->offsets, number + (all->count != 0));
  if (start < 0 || end < start || end > params->rows.length) {
    ls_store_relaxed64(&params->bins.bin_counts->bad, 1);
  } else {
    segment.start = start;
    segment.length = end - start;
  }
  return segment;
}

LS_DEVICE void list_long(const ls_bin_params *params, ls_segment segment) {
  const uint64_t tiles = (uint64_t)(segment.length - 1) / params->radix_tile + 1;
  const uint64_t before =
      ls_atomic_add64(&params->bins.bin_counts->longs, ((uint64_t)1 << 32) + tiles);
  const ls_long_segment entry = {segment.start, segment.length, (uint32_t)segment.row,
                                 (uint32_t)before};
  if (ls_upper(before) < params->long_room) params->bins.longs[ls_upper(before)] = entry;
}

/* Gives the class over the rank among the block's segments of it, or 0 if it has none. */
LS_DEVICE uint32_t classify(const ls_bin_params *params, ls_segment segment, ls_bin_state *state) {
  if (segment.length <= LS_SHORT) return 0;
  if (segment.length > params->longest_binned) {
    list_long(params, segment);
    return 0;
  }
  const uint32_t size = (uint32_t)ls_log((uint32_t)segment.length - 1) + 1;
  LS_ASSERT(size < LS_CLASSES); /* So the length fits its field of row_and_length. */
  return size * RANKS + ls_atomic_add(&state->counts[size], 1);
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_bin_params) {
  const ls_bin_params *params = LS_PARAMS;
  ls_bin_state *state = (ls_bin_state *)ls_shared();
  const uint32_t thread = ls_thread(), threads = ls_threads();
  if (thread < LS_CLASSES) state->counts[thread] = 0;
  ls_sync_block();
  ls_grid_dependency_wait();

  int64_t first = (int64_t)ls_block() * threads * LS_ITEMS;
  for (; first <= params->segments.count; first += (int64_t)ls_blocks() * threads * LS_ITEMS) {
    ls_segment segments[LS_ITEMS];
    uint32_t places[LS_ITEMS], any = 0;
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      segments[i] = checked_segment(params, first + i * threads + thread);
    }
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      any |= places[i] = classify(params, segments[i], state);
    }
    if (!ls_sync_block_any(any != 0)) continue;
    if (thread < LS_CLASSES && state->counts[thread]) {
      state->firsts[thread] =
          ls_atomic_add64(&params->bins.bin_counts->counts[thread], state->counts[thread]);
      state->counts[thread] = 0;
    }
    ls_sync_block();
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      if (!places[i]) continue;
      const uint32_t size = places[i] / RANKS;
      const int64_t at = (int64_t)state->firsts[size] + places[i] % RANKS;
      const ls_binned_segment entry = {
          segments[i].start, (uint64_t)segments[i].row << LS_CLASSES | segments[i].length};
      if (at < params->room[size]) params->bins.of_class[size][at] = entry;
    }
  }
}
