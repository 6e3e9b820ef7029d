/* Ranks and quantiles by sorting: it serves any segments and any number of items. */
#ifndef LS_GPU_RANKS_PLAN_PICK_H
#define LS_GPU_RANKS_PLAN_PICK_H

#include "gpu/driver/driver.h"
#include "ranks/problems.h"

lanesort_workspace_size ls_ranks_by_sort_size(const ls_ranks_problem *problem,
                                              const lanesort_options *options,
                                              const ls_gpu_limits *limits);
lanesort_status ls_ranks_by_sort(const ls_ranks_problem *problem, const lanesort_options *options,
                                 const ls_gpu *gpu, void *workspace);

#endif
