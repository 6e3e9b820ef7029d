/* Finds the merge-path partitions of long runs, a thread for each block's diagonal. Blocks that
 * searched for themselves would wait, and read about as much as they merge. */
#include "gpu/merge/merge_path.h"

/* Probes at multiples of the share come first, since every diagonal then reads the same few keys,
 * which stay in the cache. */
LS_DEVICE int64_t find_crossing(const ls_merge_params *params, const ls_runs *runs,
                                int64_t diagonal) {
  int64_t low = ls_lowest_crossing(runs, diagonal), high = ls_highest_crossing(runs, diagonal);
  ls_narrow_crossing(params, runs, diagonal, params->share, &low, &high);
  ls_narrow_crossing(params, runs, diagonal, 1, &low, &high);
  return low;
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_merge_params) {
  const ls_merge_params *params = LS_PARAMS;
  ls_grid_dependency_wait();
  const int64_t per_row = params->blocks_per_row + 1, threads = (int64_t)ls_blocks() * ls_threads();
  int64_t number = (int64_t)ls_block() * ls_threads() + ls_thread();
  for (; number < per_row * params->rows.count; number += threads) {
    const ls_runs runs = ls_runs_at(params, number / per_row, 0);
    const uint64_t diagonal = ls_min64(number % per_row * params->share, params->rows.length);
    params->partitions[number] = find_crossing(params, &runs, (int64_t)diagonal);
  }
}
