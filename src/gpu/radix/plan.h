/* Plans and launches the radix sort of long rows. */
#ifndef LS_GPU_RADIX_PLAN_H
#define LS_GPU_RADIX_PLAN_H

#include "gpu/common/bins.h"
#include "gpu/plan.h"

/* The rows of a problem, or the long segments that a ragged sort bins on the device. */
typedef struct ls_radix_job {
  const ls_sort_problem *problem;
  int64_t most_longs; /* 0 for rows */
  const ls_bins *bins;
  int64_t rows;            /* of a batch; 0 for all */
  const uint32_t *only_if; /* If not NULL, the sort does nothing where this device word is 0. */
} ls_radix_job;

/* Whether this device can sort them so. */
int ls_radix_serves(const ls_radix_job *job, const ls_gpu_limits *limits);

/* The keys in a tile, by which long segments are to be binned. */
uint32_t ls_radix_tile_length(const ls_radix_job *job, const ls_gpu_limits *limits);

/* The workspace for the tables, and a bound that covers every smaller shape. */
lanesort_workspace_size ls_radix_table_size(const ls_radix_job *job, const ls_gpu_limits *limits);

/* Operands go back and forth between their two `buffers`, whose rows are contiguous. The first may
 * lie in the output; an index there may then be overwritten outside the long segments. */
lanesort_status ls_gpu_radix_sort(const ls_radix_job *job, ls_operand buffers[LS_TRANSFERS][2],
                                  void *tables, const ls_gpu *gpu);

#endif
