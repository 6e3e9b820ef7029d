/* Plans and launches the counting sort of long rows of 8- or 16-bit keys alone. */
#ifndef LS_GPU_COUNTING_PLAN_H
#define LS_GPU_COUNTING_PLAN_H

#include "gpu/plan.h"

/* Whether this device can sort the problem so, in no more workspace than one copy of the keys. */
int ls_counting_serves(const ls_sort_problem *problem, const ls_gpu_limits *limits);

size_t ls_counting_bytes(const ls_sort_problem *problem);

lanesort_status ls_gpu_counting_sort(const ls_sort_problem *problem, void *workspace,
                                     const ls_gpu *gpu);

#endif
