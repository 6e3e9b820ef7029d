/* Readies the radix sort's tables for the long segments of a ragged sort. It stands in for `clear`,
 * so that the time follows the segments that there are, not the most that there could be. */
#include "gpu/common/word.h"
#include "gpu/radix/params.h"

/* The last of `count` segments whose first tile is at most `tile`. */
LS_DEVICE uint32_t owner_of(const ls_long_segment *longs, uint32_t count, uint32_t tile) {
  uint32_t low = 0;
  for (; count > 1; count -= count / 2) {
    if (longs[low + count / 2].first_tile <= tile) low += count / 2;
  }
  return low;
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_radix_params) {
  const ls_radix_params *params = LS_PARAMS;
  ls_grid_dependency_wait();
  const uint64_t longs = params->bin_counts->bad ? 0 : params->bin_counts->longs;
  const uint32_t segments = ls_upper(longs), tiles = (uint32_t)longs;
  const uint64_t own = (uint64_t)ls_block() * ls_threads() + ls_thread();
  const uint64_t threads = (uint64_t)ls_blocks() * ls_threads();
  if (!own) {
    const ls_key_summary fresh = {segments, tiles, 0, 0, 0, 0, 0, {0}};
    *params->summary = fresh;
  }
  const uint64_t counts = (uint64_t)segments * params->places[LS_INPUT][LS_KEYS].width * LS_BINS;
  for (uint64_t at = own; at < counts; at += threads) params->counts[at] = 0;
  for (uint64_t at = own; at < (uint64_t)tiles * LS_BINS; at += threads) params->statuses[at] = 0;
  for (uint64_t at = own; at < tiles; at += threads)
    params->owners[at] = owner_of(params->longs, segments, (uint32_t)at);
}
