/* What the planner of the sample sort and its kernels agree on.
 *
 * A *level* cuts each of its segments into buckets. The first level's segments are rows, or the
 * long segments of a ragged sort; the second's are the first's buckets. A level groups each tile of
 * a segment by bucket, where the tile lies, and notes each group's offset. So a bucket is a *piece*
 * of every tile, and whoever reads it next gathers those. */
#ifndef LS_GPU_SAMPLE_PARAMS_H
#define LS_GPU_SAMPLE_PARAMS_H

#include "gpu/distribution/params.h"

enum { LS_SAMPLE_LEVELS = 2, LS_MOST_BUCKETS = 1024 };

/* A sampled key, which is the last of its bucket. Ties are broken by position in the segment, so
 * buckets are balanced however often keys repeat. */
typedef struct __attribute__((aligned(16))) ls_splitter {
  uint64_t code;
  uint32_t position; /* UINT32_MAX if no later sample has its code */
} ls_splitter;

/* Over the range of a segment's sample, which is `width` from `least` on. It is followed by its
 * cells, each of which holds its first step over its number of steps, in 16 bits each. */
typedef struct __attribute__((aligned(16))) ls_model {
  uint64_t least, width;
  uint32_t shift; /* that lifts the width to the top of a word */
  uint32_t scale; /* that then stretches it over all cells, as a fraction to add */
  int32_t fits;   /* If not, the segment has splitters. */
} ls_model;

enum { LS_BUCKET_STEPS = 65536 / LS_MOST_BUCKETS, LS_MOST_CELL_BITS = 10 };

/* What one block reads next: a bucket, or at the last level two neighbours, which are sorted as one
 * if they fit. That lets blocks be well filled, and still leaves an overflow very rare. */
typedef struct __attribute__((aligned(16))) ls_bucket {
  int64_t start; /* of its segment, along the row */
  uint32_t row;
  uint32_t first_tile, tiles; /* of its segment, among the level's */
  uint32_t first, count;      /* among its segment's buckets */
} ls_bucket;

/* The pieces of a bucket in tiles [first, end) of its segment, less the first `skip` items. */
typedef struct ls_pieces {
  uint32_t first, end, skip;
} ls_pieces;

typedef struct __attribute__((aligned(16))) ls_sample_tile {
  ls_bucket source; /* At the first level, only the start and the row are set. */
  ls_pieces pieces;
  uint32_t start;           /* of its segment, from that of the source's */
  uint32_t position, count; /* within its segment */
  uint32_t segment, first_splitter, buckets;
} ls_sample_tile;

typedef struct ls_sample_level {
  ls_sample_tile *tiles; /* NULL where the segments are rows, whose tiles need no list */
  ls_bucket *buckets;
  char *models;           /* one a segment */
  ls_splitter *splitters; /* one a bucket, but for each segment's last */
  uint16_t *offsets;      /* for each tile, where each bucket starts and the last ends */
  uint32_t cell_bits;     /* of a model */
  uint32_t most_buckets;  /* of a segment, so a tile has one more offset than this */
  uint32_t job_buckets;   /* that an ls_bucket stands for */
  uint32_t job_keys;      /* the mean of those that is aimed at */
  uint32_t job_samples;   /* for each, if they fit */
} ls_sample_level;

/* A bucket too large for a block is sorted in runs, each of which is listed for merging. */
typedef struct ls_overflow {
  int64_t start; /* of the bucket, along the row */
  uint32_t row, length, run;
} ls_overflow;

typedef struct ls_sample_state {
  uint32_t tiles[LS_SAMPLE_LEVELS], buckets[LS_SAMPLE_LEVELS];
  uint32_t overflows, most_runs;
  uint64_t merges_begun, merges_done;
  uint64_t unsorted;                      /* Whether some row is neither in order nor reversed. */
  uint32_t tickets[LS_SAMPLE_LEVELS + 1]; /* of each partition, and of the buckets */
} ls_sample_state;

typedef struct ls_sample_params {
  ls_sample_state *state;
  uint32_t level_number;
  uint32_t tile_keys, run_keys; /* the capacities of blocks that partition, and that sort */
  uint32_t rows, length, tiles_per_row;
  uint32_t prefetch_tiles; /* A block asks the cache for the tile so many on, unless this is 0. */
  uint32_t look_up_bytes;  /* of a partition's shared memory */
  uint32_t early_blocks;   /* So many of a partition can start before its models are ready. */
  int32_t ties;            /* Whether equal keys must keep their order. */
  int32_t checked;         /* Whether `unsorted` is known. If so, rows in order are only copied. */
  int32_t in_place;        /* Whether an output is its input, so that rows cannot be reversed. */
  int32_t keys_wanted;     /* If not, buckets write theirs only for merging. */
  int32_t relative_indices;
  const ls_bin_counts *bin_counts; /* With `longs`, the segments of a ragged sort; else NULL. */
  const ls_long_segment *longs;
  ls_overflow *overflows;
  /* If not NULL, the one row is left alone if the radix sort would be faster. This says whether it
   * was. */
  uint32_t *declined;
  ls_sample_level level, source; /* what is made, and the level before it */
  ls_pass pass;
} ls_sample_params;

/* Whether every row was found to be in order, or in reverse order. */
LS_INLINE int ls_is_presorted(const ls_sample_params *params) {
  return params->checked && !params->state->unsorted;
}

/* The offsets of so many neighbouring tiles are interleaved, since readers go along the tiles. */
enum { LS_TILE_GROUP = 4 };

LS_INLINE uint16_t *ls_offset_of(const ls_sample_level *level, uint32_t tile, uint32_t bucket) {
  const uint64_t group = (uint64_t)(tile / LS_TILE_GROUP) * (level->most_buckets + 1) + bucket;
  return level->offsets + group * LS_TILE_GROUP + tile % LS_TILE_GROUP;
}

LS_INLINE uint32_t ls_model_bytes(const ls_sample_level *level) {
  return (uint32_t)sizeof(ls_model) + (4u << level->cell_bits);
}

LS_INLINE ls_model *ls_model_of(const ls_sample_level *level, uint32_t segment) {
  return (ls_model *)(level->models + (uint64_t)segment * ls_model_bytes(level));
}

/* After a sort's shared memory, the splitters' kernel has its segment, cells and counters. */
enum {
  LS_SEGMENT_BYTES = 96,
  LS_SPLITTER_EXTRA_BYTES = LS_SEGMENT_BYTES + (4 << LS_MOST_CELL_BITS) + 4 * LS_MOST_BUCKETS
};

/* A partition has a counter for each bucket and for the padding. Its look-up area holds a model's
 * cells, or a tree and a 16-bit entry of a list for each leaf. A bit for each item follows. */
enum { LS_COUNTER_BYTES = 4 * LS_MOST_BUCKETS + 16 };

LS_INLINE uint32_t ls_look_up_bytes(uint32_t leaves, uint32_t cell_bits, uint32_t code_bits) {
  return ls_max32(4u << cell_bits, leaves * (code_bits / 8 + 2));
}

/* Then come, for each item, 4 bytes of order if there are pairs, a word, and 4 bytes of payload. */
LS_INLINE uint32_t ls_partition_shared_bytes(uint32_t look_up_bytes, uint32_t items,
                                             uint32_t code_bits, int pairs, int payload) {
  return LS_COLLECTIVE_BYTES + LS_COUNTER_BYTES + look_up_bytes + items / 8 +
         items * (code_bits / 8 + (pairs ? 4 : 0) + (payload ? 4 : 0));
}

#endif
