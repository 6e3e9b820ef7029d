/* The planners' constants. They were measured on an H100, and every card uses them. */
#ifndef LS_GPU_TUNING_H
#define LS_GPU_TUNING_H

#include <stdint.h>

typedef struct ls_tuning {
  uint32_t block_threads;  /* rows share a block up to this size */
  uint32_t across_threads; /* or this, where neighbouring rows are neighbours in memory, */
  uint32_t across_rows;    /* and beyond it until the block has this many rows */
  uint32_t busy_threads;   /* that keep one multiprocessor busy */

  /* Issue slots, from which the planner picks the items a thread. */
  uint32_t thread_cost, move_cost, rank_cost, stage_cost;

  uint32_t tile_bytes; /* of codes in a tile of a long row, */
  uint32_t least_tile; /* cut down to this many keys if that fills more multiprocessors */
  uint32_t merge_threads;
  uint32_t longest_short_merge; /* in which each item finds its own source */
  uint32_t least_cut_blocks;    /* a multiprocessor, from which a merge is cut ahead */

  uint32_t bucket_keys; /* a multiprocessor, that a sample sort can have for each pass it spares */
  uint32_t least_run, longest_run, least_bucket, largest_bucket;
  uint32_t bucket_percent; /* of that power of two, that a typical bucket fills */

  uint32_t search_threads, search_filling; /* in a block, and launched for a multiprocessor */
  uint32_t cached_bytes; /* past which a table gets half of those, to stay longer in the cache */
  uint32_t sample_bytes; /* of a table, in a block */

  uint32_t small_keys;        /* a multiprocessor, under which a call is bound by its launches, */
  uint32_t small_passes;      /* and radix must spare this many more passes of merge path */
  uint32_t least_tally_keys;  /* a multiprocessor */
  uint32_t least_hybrid_keys; /* a multiprocessor, where they have 32 bits, */
  uint32_t least_hybrid_keys_alone; /* and if they also have no payload */

  uint32_t large_tiles;        /* a multiprocessor, from which a partition uses them, */
  uint32_t large_listed_tiles; /* and the same for segments, which may fill only a part */
  uint32_t huge_tiles;         /* likewise, for those of a whole multiprocessor */

  uint32_t spare_bytes;      /* of tables for a multiprocessor, beyond a tenth of the data */
  uint32_t count_bytes;      /* of counters in a block */
  uint32_t most_lead_digits; /* of a hybrid */
  uint32_t counted_keys;     /* a tally counts slabs of a multiple of this, */
  uint32_t fill_slabs;       /* and writes this many a multiprocessor */

  uint32_t looping_threads;                /* in a block of a kernel that loops over small jobs, */
  uint32_t looping_filling;                /* and launched for a multiprocessor */
  uint32_t listed_threads, listed_filling; /* likewise, the least for listed segments */

  uint32_t most_by_levels; /* the largest k for which groups' minima are made, */
  uint32_t level_worth;    /* and the candidates that a level of them must spare a multiprocessor */
  uint32_t longest_unsummarized; /* a line this short never gets one */
  uint32_t ragged_blocks;        /* the most that summarize ragged rows, a multiprocessor */
  uint32_t summarize_threads;
  uint32_t select_threads;  /* a multiprocessor's, past which each takes more candidates */
  uint32_t crowded_threads; /* and the most in a block that can then sift them */
  uint32_t most_counted;    /* the largest k that a block sorts by counting, */
  uint32_t counted_pairs;   /* and the most comparisons that this may cost a multiprocessor, */
  uint32_t always_counted;  /* if k is over this */
  uint32_t slabs_worth;     /* the candidates that a block gets through in the slabs' launches, */
  uint32_t candidate_bytes; /* and what a multiprocessor reads in the time of one */
  uint32_t slabs_per_multiprocessor, least_slab_bytes, slab_threads;

  uint32_t few_segments;      /* a multiprocessor, past which a selection sorts its segments, */
  uint32_t least_chosen_mean; /* unless their mean length is this much more than k */
  uint32_t typical_percent;   /* of the mean length, for which blocks are sized */
} ls_tuning;

static const ls_tuning ls_tuned = {
    .block_threads = 128,
    .across_threads = 256,
    .across_rows = 8,
    .busy_threads = 256,
    .thread_cost = 200,
    .move_cost = 16,
    .rank_cost = 40,
    .stage_cost = 3,
    .tile_bytes = 32768,
    .least_tile = 2048,
    .merge_threads = 128,
    .longest_short_merge = 80,
    .least_cut_blocks = 16,
    .bucket_keys = 900,
    .least_run = 1024,
    .longest_run = 8192,
    .least_bucket = 1024,
    .largest_bucket = 8192,
    .bucket_percent = 75,
    .search_threads = 512,
    .search_filling = 1024,
    .cached_bytes = 1 << 26,
    .sample_bytes = 65536,
    .small_keys = 8192,
    .small_passes = 3,
    .least_tally_keys = 32768,
    .least_hybrid_keys = 16384,
    .least_hybrid_keys_alone = 98304,
    .large_tiles = 1,
    .large_listed_tiles = 12,
    .huge_tiles = 10,
    .spare_bytes = 16384,
    .count_bytes = 65536,
    .most_lead_digits = 4,
    .counted_keys = 32768,
    .fill_slabs = 16,
    .looping_threads = 256,
    .looping_filling = 16384,
    .listed_threads = 128,
    .listed_filling = 2560,
    .most_by_levels = 4096,
    .level_worth = 4096,
    .longest_unsummarized = 2048,
    .ragged_blocks = 32,
    .summarize_threads = 128,
    .select_threads = 1024,
    .crowded_threads = 512,
    .most_counted = 256,
    .counted_pairs = 1 << 18,
    .always_counted = 64,
    .slabs_worth = 49152,
    .candidate_bytes = 16,
    .slabs_per_multiprocessor = 4,
    .least_slab_bytes = 65536,
    .slab_threads = 512,
    .few_segments = 96,
    .least_chosen_mean = 384,
    .typical_percent = 150,
};

#endif
