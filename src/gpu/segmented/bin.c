/* Checks the offsets, and lists the segments by length. A block counts its segments of each class
 * on chip, and reserves their places with one atomic. */
#include "gpu/common/word.h"
#include "gpu/segmented/params.h"

enum { RANKS = 1 << 16 };
static_assert(LS_THREADS * LS_ITEMS <= RANKS, "a word holds a class over a rank in the block");
static_assert(LS_LANES * LS_ITEMS == LS_STRETCH + 1, "a stretch leaves the last lane to end it");

/* Gives this thread's share of the segments from `first`. Those past the stretch or the last are
 * empty, and start where it ends. All are empty if the warp meets bad offsets. `width` is theirs,
 * as a constant. */
LS_DEVICE void read_offsets(const ls_bin_params *params, int64_t first, int width,
                            ls_segment *segments) {
  const ls_segments *all = &params->segments;
  const ls_operand offsets = {
      all->offsets.data + (int64_t)ls_min64(first, all->count) * all->offsets.step,
      width,
      all->offsets.step,
      {0}};
  const uint32_t last = (uint32_t)ls_min64(all->count - ls_min64(first, all->count), LS_STRETCH);
  int bad = 0;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const uint32_t number = ls_thread() % LS_LANES + LS_LANES * i;
    const int64_t start = ls_offset(&offsets, ls_min32(number, last));
    const int64_t end = ls_offset(&offsets, ls_min32(number + 1, last));
    const ls_segment segment = {0, start, (int64_t)((uint64_t)end - (uint64_t)start)};
    bad |= (start < 0) | (end < start) | (end > params->rows.length);
    segments[i] = segment;
  }
  if (!ls_ballot(bad)) return;
  ls_store_relaxed64(&params->bins.bin_counts->bad, 1);
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) segments[i].start = segments[i].length = 0;
}

LS_DEVICE void read_windows(const ls_bin_params *params, int64_t first, ls_segment *segments) {
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const uint32_t number = ls_thread() % LS_LANES + LS_LANES * i;
    ls_window window = {0, 0};
    if (number < LS_STRETCH && first + number < params->segments.count)
      window = ls_clamped_window(&params->rows, &params->segments.starts, &params->segments.lengths,
                                 first + number);
    const ls_segment segment = {first + number, window.start, window.length};
    segments[i] = segment;
  }
}

/* Takes 32 segments of a stretch, from number `first`, and joins as many to the `open` run as fit.
 * One that does not, or that `ends` the stretch, opens the next, and gets the run before it. */
LS_DEVICE ls_segment join(const ls_bin_params *params, ls_segment own, int64_t first, int ends,
                          ls_segment *open) {
  const uint32_t lane = ls_thread() % LS_LANES, room = 1u << params->bins.run_class;
  const int64_t least_start = ends ? INT64_MAX : own.start + own.length - room;
  ls_segment closed = {0, 0, 0};
  LS_ROLLED for (uint32_t passed = 0;;) {
    const uint32_t openers = ls_ballot_of_32(lane >= passed && open->start < least_start);
    if (!ls_ballot(openers != 0)) break;
    const uint32_t opener = ls_lowest_bit(openers | 1u << (LS_LANES - 1));
    const int64_t start = (int64_t)ls_shuffle64_in_32((uint64_t)own.start, opener);
    if (!openers) continue;
    if (lane == opener) {
      closed = *open;
      closed.length = start - open->start;
    }
    open->row = first + opener;
    open->start = start;
    passed = opener + 1;
  }
  if (closed.length > room) closed.row = 0;
  return closed;
}

/* Gives this thread's share of the segments of the stretch from `first`, or of their runs. */
LS_DEVICE void read_stretch(const ls_bin_params *params, int64_t first, ls_segment *segments) {
  if (params->segments.offsets.width == 4) {
    read_offsets(params, first, 4, segments);
  } else if (params->segments.offsets.width) {
    read_offsets(params, first, 8, segments);
  } else {
    read_windows(params, first, segments);
  }
  if (!params->bins.run_class) return;
  ls_segment open = {first, (int64_t)ls_shuffle64_in_32((uint64_t)segments[0].start, 0), 0};
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const int ends = ls_thread() % LS_LANES + LS_LANES * i == LS_STRETCH;
    segments[i] = join(params, segments[i], first + LS_LANES * i, ends, &open);
  }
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
  if (segment.length <= (params->bins.run_class ? 0 : LS_SHORT)) return 0;
  if (segment.length > params->longest_binned) {
    list_long(params, segment);
    return 0;
  }
  const uint32_t size = (uint32_t)ls_log(((uint32_t)segment.length - 1) | LS_SHORT) + 1;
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

  const int64_t share = threads / LS_LANES * LS_STRETCH;
  for (int64_t first = ls_block() * share; first <= params->segments.count;
       first += ls_blocks() * share) {
    ls_segment segments[LS_ITEMS];
    uint32_t places[LS_ITEMS], any = 0;
    read_stretch(params, first + thread / LS_LANES * LS_STRETCH, segments);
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
