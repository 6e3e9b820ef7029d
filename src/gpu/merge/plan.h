/* Plans and launches the merge sort of long rows. */
#ifndef LS_GPU_MERGE_PLAN_H
#define LS_GPU_MERGE_PLAN_H

#include "gpu/plan.h"

/* How many passes follow the sort of the tiles. */
int ls_merge_passes(const ls_sort_problem *problem, const ls_gpu_limits *limits);

/* Buffer n % 2 holds an operand when n passes are left. */
lanesort_status ls_gpu_merge_sort(const ls_sort_problem *problem,
                                  ls_operand buffers[LS_TRANSFERS][2], const ls_gpu *gpu);

#endif
