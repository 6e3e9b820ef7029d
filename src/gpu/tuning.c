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
    .distribution_min_keys = 2049,
    .distribution_min_pairs = 2049,
    .distribution_min_few_keys = 6145,
    .distribution_min_wide_keys = 1025,
    .prefetch_percent = 50,
    .sample_light_keys_per_sm = 4096,
    .sample_min_tile_keys = 2048,
    .sample_min_bucket_keys = 1600,
    .partition_blocks_per_sm = 2,
    .sample_shared_percent = 100,
    .bucket_blocks_per_sm = 2,
    .small_bucket_max_length = 1 << 20,
    .sample_fill_percent = 85,
    .sample_small_fill_percent = 45,
    .sample_jobs_percent = 195,
    .second_level_cell_bits = 7,
    .sample_bucket_samples = 32,
    .sample_min_bucket_samples = 24,
    .one_level_max_buckets = 512,
    .second_level_ratio = 4,
    .sample_threads_per_sm = 16384,
    .presorted_min_keys_per_sm = 200000,
    .radix_min_integer_length = 30000000,
    .sample_min_key_bits = 17,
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
    .lanes_min_rows_per_sm = 32,
    .lanes_max_team = 8,
    .lanes_max_turn_percent = 65,
    .lanes_max_turns = 20,
    .lanes_max_window_turns = 256,
    .trim_always_length = 640,
    .trim_max_length = 4096,
    .trim_min_percent = 50,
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
    .select_segment_max_k_percent = 50,
    .select_segment_percent = 150,
    .grid_launch_candidates = 49152,
    .grid_bytes_per_candidate = 16,
    .grid_slices_per_sm = 4,
    .grid_min_slice_bytes = 65536,
    .grid_block_threads = 512,
    .bracket_min_k = 257,
    .bracket_min_kth = 257,
    .bracket_min_length = 2049,
    .bracket_sigma_tenths = 35,
    .bracket_fill_percent = 100,
    .bracket_spare_percent = 50,
    .bracket_min_threads = 64,
    .bracket_threads_per_sm = 1024,
    .bracket_light_rows_per_sm = 2,
    .bracket_run_log = 3,
    .bracket_prefetch_tiles = 1,
    .bracket_shared_rows_percent = 50,
    .bracket_shared_min_length = 32768,
    .bracket_lone_kth_max_length = 131072,
    .bracket_shared_threads = 512,
    .bracket_shared_run_log = 2,
    .bracket_cluster_sm_percent = 50,
    .bracket_cluster_max_slice_bytes = 1 << 18,
    .bracket_mark_threads_per_sm = 1024,
    .ranks_select_min_length = 768,
    .ranks_shared_min_length = 32768,
    .ranks_shared_min_saved_tiles = 4,
    .ranks_block_growth = 4,
    .keep_k_block_growth = 1,
    .keep_p_block_growth = 8,
    .keep_cluster_sm_percent = 80,
    .keep_min_slice_keys = 4096,
    .direct_max_row_queries = 32,
    .direct_max_table_bytes = 512,
    .direct_block_threads = 256,
    .search_block_threads = 512,
    .search_threads_per_sm = 1024,
    .search_cached_bytes = 1 << 26,
    .search_shared_bytes = 65536,
    .gather_min_value_bytes = 16,
    .table_threads_per_sm = 3072,
    .row_comparisons_per_round = 400000,
    .scan_block_threads = 512,
    .invert_min_rows_per_sm = 4096,
    .invert_buckets = 512,
    .invert_max_buckets = 4096,
    .invert_block_threads = 512,
    .group_block_threads = 1024,
    .group_one_launch_slice_ids = 256,
    .group_max_counted = 2048,
    .group_one_launch_max_ids = 16384,
    .group_min_slice_ids = 2048,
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
