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

  /* The sample sort. */
  uint32_t sample_max_keys_per_sm; /* Its limit is this, times the merge passes that it spares. */
  uint32_t sample_min_run_keys;
  uint32_t sample_max_run_keys;
  uint32_t sample_min_bucket_keys;
  uint32_t sample_max_bucket_keys;
  uint32_t sample_fill_percent; /* A typical bucket fills this much of a power of two. */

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

  /* Group minima. */
  uint32_t group_minima_max_k;
  uint32_t group_minima_min_saving;    /* A level must spare an SM this many candidates. */
  uint32_t group_minima_min_length;    /* Rows of up to this are selected from directly. */
  uint32_t group_minima_blocks_per_sm; /* The most for ragged rows, which may be nearly empty. */
  uint32_t group_minima_block_threads;

  /* The block select. */
  uint32_t select_threads_per_sm;  /* Past this, each thread takes more candidates. */
  uint32_t select_crowded_threads; /* The largest block that then filters them. */
  uint32_t rank_always_k; /* A block always sorts this many results by comparing all pairs. */
  uint32_t rank_max_k;    /* Past this many, it leaves them to the stable sort. */
  uint32_t rank_max_pairs_per_sm;      /* Between those, it does if the pairs are at most this. */
  uint32_t select_max_segments_per_sm; /* More segments are sorted instead, if they are short. */
  uint32_t select_short_segment_keys;  /* Short means a mean length under k plus this. */
  uint32_t select_segment_percent;     /* Blocks are sized for this much of the mean length. */

  /* The grid-wide select. */
  uint32_t grid_launch_candidates; /* A block select gets through this many during its launches. */
  uint32_t grid_bytes_per_candidate; /* An SM reads this in a block's time for one candidate. */
  uint32_t grid_slices_per_sm;
  uint32_t grid_min_slice_bytes;
  uint32_t grid_block_threads;

  /* searchsorted. */
  uint32_t search_block_threads;
  uint32_t search_threads_per_sm; /* The most that are launched. */
  uint32_t search_cached_bytes;   /* A larger table gets half as many, to stay longer in L2. */
  uint32_t search_shared_bytes;   /* A block's sample of the table takes up to this. */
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
