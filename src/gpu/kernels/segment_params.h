/* What the ragged planner and its own kernels agree on. */
#ifndef LS_KERNELS_SEGMENT_PARAMS_H
#define LS_KERNELS_SEGMENT_PARAMS_H

#include "census.h"

/* ---- segment_bin ---- */

typedef struct ls_bin_params {
  int64_t room[LS_CLASSES], long_room; /* of each list */
  uint32_t longest_listed, radix_tile;
  ls_lists lists;
  ls_rows rows;
  ls_segments segments;
} ls_bin_params;

typedef struct ls_bin_state {
  uint64_t firsts[LS_CLASSES]; /* where the block's segments go in each list */
  uint32_t counts[LS_CLASSES];
} ls_bin_state;

/* ---- segment_short and segment_rest ---- */

typedef struct ls_segment_params {
  const ls_census *census;
  int32_t value_unit;  /* values move in parts of this many bytes */
  uint32_t team_log;   /* of the threads that share a row, in segment_rest */
  uint32_t warp_bytes; /* of shared memory, in segment_short */
  ls_ragged_problem problem;
} ls_segment_params;

/* Whether items outside the segments have anything to be written. */
LS_INLINE int ls_copies_through(const ls_sort_problem *sort) {
  return sort->indices_out.width ||
         (sort->keys_out.width && sort->keys_out.data != sort->keys.data) ||
         (sort->values_out.width && sort->values_out.data != sort->values.data);
}

/* The shared memory of 32 lanes of segment_short: a 16-bit origin and a slot for each item. */
LS_INLINE uint32_t ls_short_shared_bytes(uint32_t slot_bytes) {
  return 32 * LS_SHORT * 2 + 33 * LS_SHORT * slot_bytes;
}

/* ---- segment_pick ---- */

/* Takes a selection's items from its segments, sorted. */
typedef struct ls_pick_params {
  const ls_census *census;
  const char *keys, *indices; /* contiguous */
  int32_t index_width;
  uint32_t team_log; /* of the threads that share a segment */
  ls_select_problem problem;
} ls_pick_params;

#endif
