/* The GPU back end. Each operation has a planner, a pure function of the problem and the device's
 * limits, which both sizes the workspace and drives the launches. */
#ifndef LS_GPU_H
#define LS_GPU_H

#include "gpu/driver/driver.h"
#include "problem.h"

/* `problem` is an ls_sort_problem. */
lanesort_workspace_size ls_gpu_sort_size(const void *problem, const lanesort_options *options,
                                         const ls_gpu_limits *limits);
lanesort_status ls_gpu_sort(const void *problem, const lanesort_options *options, const ls_gpu *gpu,
                            void *workspace);

/* `problem` is an ls_ragged_problem. It leaves its bin counts at the start of the workspace. */
lanesort_workspace_size ls_gpu_ragged_size(const void *problem, const lanesort_options *options,
                                           const ls_gpu_limits *limits);
lanesort_status ls_gpu_ragged_sort(const void *problem, const lanesort_options *options,
                                   const ls_gpu *gpu, void *workspace);

/* `problem` is an ls_select_problem. */
lanesort_workspace_size ls_gpu_select_size(const void *problem, const lanesort_options *options,
                                           const ls_gpu_limits *limits);
lanesort_status ls_gpu_select(const void *problem, const lanesort_options *options,
                              const ls_gpu *gpu, void *workspace);

/* `problem` is an ls_merge_problem. */
lanesort_workspace_size ls_gpu_merge_size(const void *problem, const lanesort_options *options,
                                          const ls_gpu_limits *limits);
lanesort_status ls_gpu_merge(const void *problem, const lanesort_options *options,
                             const ls_gpu *gpu, void *workspace);

/* `problem` is an ls_search_problem. */
lanesort_workspace_size ls_gpu_search_size(const void *problem, const lanesort_options *options,
                                           const ls_gpu_limits *limits);
lanesort_status ls_gpu_search(const void *problem, const lanesort_options *options,
                              const ls_gpu *gpu, void *workspace);

#endif
