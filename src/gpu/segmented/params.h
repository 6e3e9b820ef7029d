/* What the ragged planner and its own kernels agree on. */
#ifndef LS_GPU_SEGMENTED_PARAMS_H
#define LS_GPU_SEGMENTED_PARAMS_H

#include "gpu/common/bins.h"

/* ---- bin.c ---- */

typedef struct ls_bin_params {
  int64_t room[LS_CLASSES], long_room; /* The entries that each list can hold. */
  uint32_t longest_binned, radix_tile;
  ls_bins bins;
  ls_rows rows;
  ls_segments segments;
} ls_bin_params;

typedef struct ls_bin_state {
  uint64_t firsts[LS_CLASSES]; /* where the block's segments go in each list */
  uint32_t counts[LS_CLASSES];
} ls_bin_state;

/* ---- short.c and copy_gaps.c ---- */

typedef struct ls_segment_params {
  const ls_bin_counts *bin_counts;
  int32_t value_unit;  /* values move in parts of this many bytes */
  uint32_t team_log;   /* In copy_gaps.c, 1 << this many threads share a row. */
  uint32_t warp_bytes; /* In short.c, the shared memory of one warp. */
  ls_ragged_problem problem;
} ls_segment_params;

/* Whether items outside the segments have anything to be written. */
LS_INLINE int ls_copies_through(const ls_sort_problem *sort) {
  return sort->indices_out.width ||
         (sort->keys_out.width && sort->keys_out.data != sort->keys.data) ||
         (sort->values_out.width && sort->values_out.data != sort->values.data);
}

/* The shared memory of 32 lanes of short.c: a 16-bit origin and a slot for each item. */
LS_INLINE uint32_t ls_short_shared_bytes(uint32_t slot_bytes) {
  return LS_LANES * LS_SHORT * 2 + LS_PADDED_LANES * LS_SHORT * slot_bytes;
}

#endif
