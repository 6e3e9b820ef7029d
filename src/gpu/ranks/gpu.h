/* The calls on ranks on a GPU, in the manner of ../gpu.h. */
#ifndef LS_GPU_RANKS_GPU_H
#define LS_GPU_RANKS_GPU_H

#include "gpu/driver/driver.h"
#include "ranks/problems.h"

/* `problem` is an ls_ranks_problem. */
lanesort_workspace_size ls_gpu_ranks_size(const void *problem, const lanesort_options *options,
                                          const ls_gpu_limits *limits);
lanesort_status ls_gpu_ranks(const void *problem, const lanesort_options *options,
                             const ls_gpu *gpu, void *workspace);

/* `problem` is an ls_keep_problem. */
lanesort_workspace_size ls_gpu_keep_size(const void *problem, const lanesort_options *options,
                                         const ls_gpu_limits *limits);
lanesort_status ls_gpu_keep(const void *problem, const lanesort_options *options, const ls_gpu *gpu,
                            void *workspace);

#endif
