/* What the planner and the kernels of the counting sort agree on. */
#ifndef LS_GPU_COUNTING_PARAMS_H
#define LS_GPU_COUNTING_PARAMS_H

#include "gpu/common/params.h"

typedef struct ls_counting_params {
  uint64_t *ends; /* by row and code: how many of the row's codes are no greater */
  int64_t slice_length, slices_per_row;
  uint32_t part_bins; /* the codes that one block counts */
  ls_codec codec;
  ls_rows rows;
  ls_operand keys; /* the input, then the output */
} ls_counting_params;

/* A word for each warp's sum, a counter for each bin, and one for the codes beyond them. */
LS_INLINE uint32_t ls_counting_shared_bytes(uint32_t bins) { return (LS_LANES + bins + 1) * 4; }

#endif
