/* All that a plan knows of a card: its limits, and the constants that were tuned for it. No
 * constant changes a result. tuning.c has a row of them for each card that was measured. */
#ifndef LS_GPU_TUNING_H
#define LS_GPU_TUNING_H

#include <stdint.h>

typedef struct ls_tuning {
  /* The on-chip sort. */
  uint32_t block_threads;        /* Short rows share a block of up to this size. */
  uint32_t across_block_threads; /* That size where neighbouring rows are neighbours in memory. */
  uint32_t across_min_rows;      /* A block of such rows grows until it has this many. */
  uint32_t busy_threads_per_sm;  /* With fewer, an SM has issue slots to spare. */

  /* Its cost model, in issue slots, by which the planner picks the items per thread. */
  uint32_t thread_issue_slots; /* The fixed cost of a thread. */
  uint32_t move_issue_slots;   /* Loading and storing an item. */
  uint32_t pack_issue_slots;   /* Packing an item with its position, and gathering it. */
  uint32_t stage_issue_slots;  /* An item's share of one exchange between threads. */

  /* Merge path. */
  uint32_t merge_tile_bytes;    /* The codes in one sorted tile of a long row. */
  uint32_t merge_min_tile_keys; /* Tiles shrink as far as this to occupy more SMs. */
  uint32_t merge_block_threads;
  uint32_t short_merge_max_length;      /* Up to this, each item searches for its own source. */
  uint32_t partition_min_blocks_per_sm; /* From this, a kernel finds the partitions ahead. */

  /* The on-chip distribution sort beats a network from these lengths. */
  uint32_t distribution_min_keys;      /* for keys alone of up to 32 bits */
  uint32_t distribution_min_pairs;     /* for such keys with a payload */
  uint32_t distribution_min_wide_keys; /* for 64-bit keys */
  uint32_t distribution_min_few_keys;  /* for any keys, if no SM gets a second row */
  uint32_t prefetch_percent; /* A block prefetches for the one this share of the SMs later. */

  /* The sample sort. */
  uint32_t sample_light_keys_per_sm;  /* Up to this, threads take few items each. */
  uint32_t sample_min_tile_keys;      /* Tiles shrink as far as this to occupy more SMs. */
  uint32_t sample_min_bucket_keys;    /* So does the mean of the buckets. */
  uint32_t partition_blocks_per_sm;   /* Tiles are as large as lets this many be resident. */
  uint32_t bucket_blocks_per_sm;      /* The same for buckets. */
  uint32_t partition_shared_percent;  /* Of shared memory; the rest serves as cache. */
  uint32_t small_bucket_max_length;   /* Up to this, and in two levels, one more for pairs. */
  uint32_t sample_fill_percent;       /* The mean bucket fills this much of its block. */
  uint32_t sample_small_fill_percent; /* It fills this much where a larger block would fit. */
  uint32_t sample_jobs_percent;    /* A small sort makes this many blocks of buckets for 100 SMs. */
  uint32_t second_level_cell_bits; /* Its keys are from a narrow range, so few cells serve. */
  uint32_t sample_bucket_samples;  /* A bucket's size varies by one over the root of this. */
  uint32_t sample_min_bucket_samples; /* A level has no more buckets than leave each this many. */
  uint32_t one_level_max_buckets; /* A row that needs more blocks to sort it takes two levels. */
  uint32_t second_level_ratio;    /* Its buckets a segment are up to this times the first's. */
  uint32_t sample_threads_per_sm; /* The most that are launched, where jobs may be few. */
  uint32_t early_start_max_keys_per_sm; /* From this, what follows a partition waits for its end. */
  uint32_t presorted_min_keys_per_sm;   /* From this, rows are first checked for order. */
  uint32_t presorted_threads_per_sm;    /* The most that are launched for that. */
  uint32_t radix_min_integer_length; /* Per 32 bits of key: longer rows of integers take radix. */
  uint32_t sample_min_key_bits;      /* With fewer to compare, the radix sort is faster. */

  /* The radix sort. */
  uint32_t launch_bound_keys_per_sm;   /* Below this, launches take most of a call's time. */
  uint32_t launch_bound_passes;        /* Radix must then spare this many more merge passes. */
  uint32_t hybrid_min_pairs_per_sm;    /* From this, 32-bit keys with a payload try the hybrid. */
  uint32_t hybrid_min_keys_per_sm;     /* From this, 32-bit keys alone do. */
  uint32_t hybrid_max_lead_digits;     /* The most passes before a local sort. */
  uint32_t large_tiles_per_sm;         /* Onesweep takes large tiles if rows make this many. */
  uint32_t large_segment_tiles_per_sm; /* The same for segments, which may not fill them. */
  uint32_t huge_tiles_per_sm;          /* The same for tiles that take a whole SM. */
  uint32_t table_spare_bytes_per_sm;   /* Tables may take this beyond a tenth of the data. */
  uint32_t histogram_shared_bytes;     /* A block copies its counters until they take this. */

  /* The counting sort. */
  uint32_t counting_min_keys_per_sm; /* Below this, the radix sort is faster. */
  uint32_t counting_slice_keys;      /* A block counts a multiple of this. */
  uint32_t fill_slices_per_sm;       /* The output is written in this many slices. */

  /* Kernels whose blocks loop over small jobs. */
  uint32_t looping_block_threads;
  uint32_t looping_threads_per_sm;   /* The most that are launched. */
  uint32_t binned_min_block_threads; /* The smallest block that sorts binned segments. */
  uint32_t binned_threads_per_sm;    /* The most that are launched for each size of block. */
  uint32_t run_min_mean;             /* Segments are joined into runs from this mean length, */
  uint32_t run_max_mean_percent;     /* up to a mean of this share of a run. */

  /* Top-k and kth of short rows. A turn of a tournament finds one item. */
  uint32_t lanes_min_rows_per_sm;  /* Fewer rows take a warp each, or are sorted. */
  uint32_t lanes_max_team;         /* Rows that need more lanes than this take a warp. */
  uint32_t lanes_max_turn_percent; /* Past this many turns x lanes for 100 keys, rows are sorted. */
  uint32_t lanes_max_turns;        /* They are also past this many turns. */
  uint32_t lanes_max_window_turns; /* The most turns x lanes for a window, which cannot be. */
  uint32_t trim_always_length;     /* Rows of up to this are sorted sooner than take a block. */
  uint32_t trim_max_length;        /* So are those of up to this, */
  uint32_t trim_min_percent;       /* if this much of each is wanted in order. */

  /* Group minima. */
  uint32_t group_minima_max_k;
  uint32_t group_minima_min_saving;    /* A level must spare an SM this many candidates. */
  uint32_t group_minima_min_length;    /* Rows of up to this are selected from directly. */
  uint32_t group_minima_blocks_per_sm; /* The most for ragged rows, which may be nearly empty. */
  uint32_t group_minima_block_threads;

  /* The block select. */
  uint32_t select_threads_per_sm;     /* Past this, each thread takes more candidates. */
  uint32_t select_crowded_threads;    /* The largest block that then filters them. */
  uint32_t select_reads_rows_percent; /* Of the SMs: with so many rows it makes their minima too. */
  uint32_t select_read_tiles;         /* The most that a block then reads. */
  uint32_t rank_always_k; /* A block always sorts this many results by comparing all pairs. */
  uint32_t rank_max_k;    /* Past this many, it leaves them to the stable sort. */
  uint32_t rank_max_pairs_per_sm;        /* Between those, it does if the pairs are at most this. */
  uint32_t select_sort_max_keys_per_sm;  /* With no more, a k past that is picked from a sort. */
  uint32_t select_max_segments_per_sm;   /* More segments are sorted instead, if they are short. */
  uint32_t select_short_segment_keys;    /* Short means a mean length under k plus this. */
  uint32_t select_segment_max_k_percent; /* So are any, if a large k is over this of the mean. */
  uint32_t select_segment_percent;       /* Blocks are sized for this much of the mean length. */

  /* The grid-wide select. */
  uint32_t grid_launch_candidates; /* A block select gets through this many during its launches. */
  uint32_t grid_bytes_per_candidate; /* An SM reads this in a block's time for one candidate. */
  uint32_t grid_slices_per_sm;
  uint32_t grid_min_slice_bytes;
  uint32_t grid_block_threads;

  /* Selection by a sampled bracket. */
  uint32_t bracket_min_k;             /* Top-k takes it from this k. */
  uint32_t bracket_min_kth;           /* The same for kth. */
  uint32_t bracket_min_length;        /* Both need rows this long, so UINT32_MAX turns it off. */
  uint32_t bracket_sigma_tenths;      /* A bound's margin, in tenths of a standard deviation. */
  uint32_t bracket_fill_percent;      /* The likely candidates may fill this much of a list. */
  uint32_t bracket_spare_percent;     /* The sort may get this share of k too many. */
  uint32_t bracket_min_threads;       /* The smallest block: a power of two, at least 64. */
  uint32_t bracket_threads_per_sm;    /* Blocks grow while the rows make no more than this. */
  uint32_t bracket_light_rows_per_sm; /* Up to this, the sort has few items a thread. */
  uint32_t bracket_run_log;           /* Samples come in runs of 2 to this power, at most 32. */

  /* The same where blocks share a row: in a cluster, or by marking its candidates. */
  uint32_t bracket_shared_rows_percent; /* Rows must be at most this share of the SMs. */
  uint32_t bracket_shared_min_length;
  uint32_t bracket_lone_kth_max_length; /* With no cluster, a longer kth takes the whole grid. */
  uint32_t bracket_shared_threads;      /* Blocks grow to this size. */
  uint32_t bracket_shared_run_log;
  uint32_t bracket_cluster_sm_percent; /* Clusters shrink to this share of the SMs, or to pairs. */
  uint32_t bracket_cluster_max_slice_bytes; /* The most that one of their blocks reads. */
  uint32_t bracket_mark_threads_per_sm;     /* The most that are launched. */

  /* Several ranks, quantiles and keep_top. */
  uint32_t ranks_select_min_length;      /* For m items, m (m + 1) / 2 times this. */
  uint32_t ranks_shared_min_length;      /* Blocks share no shorter row. */
  uint32_t ranks_shared_min_saved_tiles; /* They share one if that saves a block so many. */
  uint32_t ranks_block_growth;           /* For each item; see ranks/plan_block.h. */
  uint32_t keep_k_block_growth;          /* The same for keep_top with a k, */
  uint32_t keep_p_block_growth;          /* and with none. */
  uint32_t keep_cluster_sm_percent;      /* Large clusters take at most this share of the SMs. */
  uint32_t keep_min_slice_keys; /* Each of their blocks has so many logits: at least 512. */

  /* searchsorted. */
  uint32_t direct_max_row_queries; /* A table with no more queries than this is not sampled. */
  uint32_t direct_max_table_bytes; /* Nor is one of up to this, if the queries are few. */
  uint32_t direct_max_pair_bytes;  /* Past so much table for each query, a thread takes only one. */
  uint32_t direct_block_threads;
  uint32_t search_block_threads;
  uint32_t search_threads_per_sm; /* The most that are launched. */
  uint32_t search_cached_bytes;   /* A larger table gets half as many, to stay longer in L2. */
  uint32_t search_shared_bytes;   /* A block's sample of the table takes up to this. */

  /* The calls on tables. */
  uint32_t gather_min_value_bytes;    /* From this, the values of long rows move by one gather. */
  uint32_t gather_max_row_bytes;      /* A longer row's values are carried after all. */
  uint32_t table_threads_per_sm;      /* The most that are launched for a pass over the rows. */
  uint32_t row_comparisons_per_round; /* So many take as long as a round of order_by. */
  uint32_t scan_block_threads;        /* Each block of the scan over runs adds up all the slices. */
  uint32_t invert_min_rows_per_sm;    /* From this, an inverse is written by way of buckets. */
  uint32_t invert_buckets;     /* There are about this many, unless they would not fit on chip. */
  uint32_t invert_max_buckets; /* With more, a tile's runs are too short to be worth making. */
  uint32_t invert_block_threads;
  uint32_t group_block_threads;        /* The least that count ids in a block. */
  uint32_t group_one_launch_slice_ids; /* The least that a block places, in one launch. */
  uint32_t group_max_counted;          /* With more groups, the sort is faster than counting. */
  uint32_t group_always_counted;       /* With up to this many, counting is faster at any length. */
  uint32_t
      group_max_counted_product_per_sm; /* Between those, it is up to this of groups times ids. */
  uint32_t group_one_launch_max_ids;    /* Up to this, every block counts all the ids for itself. */
  uint32_t group_min_slice_ids;         /* Past that, a block takes at least this many. */
} ls_tuning;

/* The emulator shrinks these, so that small inputs reach every path. */
typedef struct ls_gpu_limits {
  uint32_t multiprocessors;
  uint32_t block_threads;      /* The most in a block: a power of two, at least 64. */
  uint32_t block_shared_bytes; /* The most shared memory for a block: at least 16 KB. */
  uint32_t grid_blocks;        /* The most in a launch. */
  uint32_t architecture;       /* The compute capability: 90 for sm_90. */
  uint32_t shared_bytes_per_sm;
  uint32_t l2_bytes;
  ls_tuning tuning; /* The driver sets this by ls_tuning_for. */
} ls_gpu_limits;

/* The card's own row, or one derived from its limits. */
ls_tuning ls_tuning_for(const ls_gpu_limits *limits);

#endif
