/* What the planner of top-k and kth and its kernels agree on. */
#ifndef LS_GPU_SELECT_PARAMS_H
#define LS_GPU_SELECT_PARAMS_H

#include "gpu/common/bins.h"

enum {
  LS_SECTOR_BYTES = 32, /* A group starts on a multiple of this, and is at least this long. */
  LS_GROUP_BYTES = 512, /* The longest group, which is a warp's vectors. */
  LS_MAX_LEVELS = 8,
  LS_MINIMA_VECTORS = 4,  /* that a thread reduces at once */
  LS_CROWDED_ITEMS = 16,  /* of the block select for many rows, which can also make their minima */
  LS_BINS_PER_THREAD = 4, /* The size of a block's own histogram. */
  LS_GRID_DIGIT_BITS = 11,
  LS_GRID_BINS = 1 << LS_GRID_DIGIT_BITS,
  LS_ROW_FACTS_BYTES = 768,
  LS_MAILBOX_WORDS = 160 /* Shared memory for a block's scans and broadcasts. */
};

/* Level 0 is the keys. An entry of each higher level is the least code in a group of neighbouring
 * entries of the level below, stored as an unsigned key of the same width. */
typedef struct ls_level {
  char *data;
  int64_t row_bytes;
  uint32_t group_log;
} ls_level;

/* The last item wanted is number `rank`, in order of position, of those with codes in
 * [least, greatest]. Either those codes are all one, or their order no longer matters. */
typedef struct ls_row_cut {
  uint64_t least, greatest;
  int64_t rank;
  int32_t settled;
  /* Whether those codes are most of the row, and so may be ties. The next pass then bounds the bits
   * that they have below its digit. If the bounds meet, each bin holds one code. */
  int32_t crowded;
  uint64_t least_rest, greatest_rest;
} ls_row_cut;

/* How many of a slice's codes are under and inside the cut. Once the cut is settled, these are the
 * sums over the slices before it. */
typedef struct ls_cut_counts {
  uint64_t under, inside;
} ls_cut_counts;

/* A radix select over many blocks, each of which takes a slice of a row. */
typedef struct ls_grid_select {
  uint32_t least_log; /* a slice's length is a multiple of 1 << least_log */
  int32_t pass;
  ls_row_cut *cuts;          /* one a row */
  uint64_t *row_counts;      /* LS_GRID_BINS for each row. */
  uint32_t *slice_counts;    /* The same for each slice, as prefix sums. */
  ls_cut_counts *slice_cuts; /* one a slice, and one more for each row's end */
} ls_grid_select;

typedef struct ls_select_params {
  int64_t first_block;
  int64_t blocks_per_row;    /* 0 if those of group_minima.c go across the rows, or those of block.c
                                make no minima. */
  uint32_t *finished;        /* how many of a row's blocks of block.c have */
  uint32_t list_items;       /* the room in each list of chosen entries */
  int32_t sorts;             /* whether the block sorts what it chose */
  int32_t top_level;         /* The highest level. For group_minima.c, the one to make. */
  ls_bin_counts *bin_counts; /* with offsets, which it says are good or bad; else NULL */
  ls_level levels[LS_MAX_LEVELS];

  ls_grid_select grid;
  ls_select_problem problem;
} ls_select_params;

/* An entry of a level stands for 1 << this many keys. */
LS_INLINE uint32_t ls_level_log(const ls_select_params *params, int level) {
  uint32_t sum = 0;
  LS_ROLLED for (int each = 1; each <= level; each++) sum += params->levels[each].group_log;
  return sum;
}

/* A segment's first and last groups may owe their minima to its neighbours, so each level chooses
 * two more entries than the one below. */
LS_INLINE int ls_spare_entries(const ls_select_problem *problem, int level) {
  return problem->by_offsets ? 2 * level : 0;
}

/* The length of the slices of a view that ends at `end`, so a short window still gets many. */
LS_INLINE int64_t ls_slice_length(int64_t end, int64_t most_slices, uint32_t least_log) {
  const int64_t pieces = end > 0 ? (end - 1) >> least_log : 0;
  return (pieces / most_slices + 1) << least_log;
}

/* A block select has the row's facts, the mailbox, the bins with their spare, and a list for a
 * level and the next. */
LS_INLINE uint32_t ls_select_shared_bytes(const ls_select_params *params, uint32_t threads) {
  const uint32_t lists = params->top_level ? 2 : 1;
  return LS_ROW_FACTS_BYTES +
         4 * (LS_MAILBOX_WORDS + threads * LS_BINS_PER_THREAD + 1 + lists * params->list_items);
}

/* Takes a selection's items from its segments, sorted. */
typedef struct ls_pick_params {
  int64_t first_block;
  const ls_bin_counts *bin_counts;
  const char *keys, *indices; /* contiguous */
  int32_t index_width;
  uint32_t row_step, place_step; /* a block's threads over the results a segment, and the rest */
  ls_select_problem problem;
} ls_pick_params;

#endif
