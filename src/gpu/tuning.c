/* A row of tuning for each card that was measured. To add one, copy the H100's, give it a case in
 * ls_tuning_for, and change what `make bench` shows to be faster on that card. */
#include "gpu/tuning.h"

/* Measured on an H100 with the workloads of `make bench`. */
enum { H100_L2_BYTES = 50 << 20 };
static const ls_tuning h100 = {
    .block_threads = 128,
    .across_block_threads = 256,
    .across_min_rows = 8,
    .busy_threads_per_sm = 256,
    .thread_issue_slots = 200,
    .move_issue_slots = 16,
    .pack_issue_slots = 40,
    .stage_issue_slots = 3,
    .merge_tile_bytes = 32768,
    .merge_min_tile_keys = 2048,
    .merge_block_threads = 128,
    .short_merge_max_length = 80,
    .partition_min_blocks_per_sm = 16,
    .sample_max_keys_per_sm = 900,
    .sample_min_run_keys = 1024,
    .sample_max_run_keys = 8192,
    .sample_min_bucket_keys = 1024,
    .sample_max_bucket_keys = 8192,
    .sample_fill_percent = 75,
    .launch_bound_keys_per_sm = 8192,
    .launch_bound_passes = 3,
    .hybrid_min_pairs_per_sm = 16384,
    .hybrid_min_keys_per_sm = 98304,
    .hybrid_max_lead_digits = 4,
    .large_tiles_per_sm = 1,
    .large_segment_tiles_per_sm = 12,
    .huge_tiles_per_sm = 10,
    .table_spare_bytes_per_sm = 16384,
    .histogram_shared_bytes = 65536,
    .counting_min_keys_per_sm = 32768,
    .counting_slice_keys = 32768,
    .fill_slices_per_sm = 16,
    .looping_block_threads = 256,
    .looping_threads_per_sm = 16384,
    .binned_min_block_threads = 128,
    .binned_threads_per_sm = 2560,
    .group_minima_max_k = 4096,
    .group_minima_min_saving = 4096,
    .group_minima_min_length = 2048,
    .group_minima_blocks_per_sm = 32,
    .group_minima_block_threads = 128,
    .select_threads_per_sm = 1024,
    .select_crowded_threads = 512,
    .rank_always_k = 64,
    .rank_max_k = 256,
    .rank_max_pairs_per_sm = 1 << 18,
    .select_max_segments_per_sm = 96,
    .select_short_segment_keys = 384,
    .select_segment_percent = 150,
    .grid_launch_candidates = 49152,
    .grid_bytes_per_candidate = 16,
    .grid_slices_per_sm = 4,
    .grid_min_slice_bytes = 65536,
    .grid_block_threads = 512,
    .search_block_threads = 512,
    .search_threads_per_sm = 1024,
    .search_cached_bytes = 1 << 26,
    .search_shared_bytes = 65536,
};

/* Halves a block's shared memory until two such blocks fit on an SM. */
static uint32_t fit_two_blocks(uint32_t bytes, const ls_gpu_limits *limits) {
  while (2 * bytes > limits->shared_bytes_per_sm) bytes /= 2;
  return bytes;
}

/* Planners scale the constants that are per SM. Those that depend on a cache's size scale here. */
static ls_tuning derived(const ls_gpu_limits *limits) {
  ls_tuning row = h100;
  row.histogram_shared_bytes = fit_two_blocks(h100.histogram_shared_bytes, limits);
  row.search_shared_bytes = fit_two_blocks(h100.search_shared_bytes, limits);
  row.search_cached_bytes =
      (uint32_t)((uint64_t)h100.search_cached_bytes * limits->l2_bytes / H100_L2_BYTES);
  return row;
}

ls_tuning ls_tuning_for(const ls_gpu_limits *limits) {
  switch (limits->architecture) {
    case 90: return h100;
    default: return derived(limits);
  }
}
