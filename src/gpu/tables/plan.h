/* The calls on tables, on the GPU. Each `problem` is its operation's struct in tables/calls.h. */
#ifndef LS_GPU_TABLES_PLAN_H
#define LS_GPU_TABLES_PLAN_H

#include "gpu/driver/driver.h"
#include "tables/calls.h"

lanesort_workspace_size ls_gpu_order_size(const void *problem, const lanesort_options *options,
                                          const ls_gpu_limits *limits);
lanesort_status ls_gpu_order(const void *problem, const lanesort_options *options,
                             const ls_gpu *gpu, void *workspace);
lanesort_workspace_size ls_gpu_unique_size(const void *problem, const lanesort_options *options,
                                           const ls_gpu_limits *limits);
lanesort_status ls_gpu_unique(const void *problem, const lanesort_options *options,
                              const ls_gpu *gpu, void *workspace);
lanesort_workspace_size ls_gpu_group_size(const void *problem, const lanesort_options *options,
                                          const ls_gpu_limits *limits);
lanesort_status ls_gpu_group(const void *problem, const lanesort_options *options,
                             const ls_gpu *gpu, void *workspace);
lanesort_workspace_size ls_gpu_gather_size(const void *problem, const lanesort_options *options,
                                           const ls_gpu_limits *limits);
lanesort_status ls_gpu_gather(const void *problem, const lanesort_options *options,
                              const ls_gpu *gpu, void *workspace);

/* A gather as a step of another call. It may leave the output alone where an index is out of range.
 */
lanesort_status ls_launch_gather(const ls_gather_problem *problem, int skips_missing,
                                 const ls_gpu *gpu);

#endif
