/* Plans and launches the sample sort of a few rows of middle length. It takes three launches where
 * merge path takes one for each doubling, but sorts every key on chip twice. */
#ifndef LS_GPU_SAMPLE_PLAN_H
#define LS_GPU_SAMPLE_PLAN_H

#include "gpu/plan.h"

/* The workspace for its table, or 0 if a bucket might not fit on chip. */
size_t ls_sample_table_bytes(const ls_sort_problem *problem, const ls_gpu_limits *limits);

/* The runs lie in each operand's buffer 1. */
lanesort_status ls_gpu_sample_sort(const ls_sort_problem *problem,
                                   ls_operand buffers[LS_TRANSFERS][2], void *table,
                                   const ls_gpu *gpu);

#endif
