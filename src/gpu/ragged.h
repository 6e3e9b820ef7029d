/* Top-k and kth by offsets, which rest on the ragged sort. */
#ifndef LS_GPU_RAGGED_H
#define LS_GPU_RAGGED_H

#include "gpu/plan.h"

lanesort_workspace_size ls_segment_select_size(const ls_select_problem *problem,
                                               const ls_gpu_limits *limits);
lanesort_status ls_segment_select(const ls_select_problem *problem, const ls_gpu *gpu,
                                  void *workspace);

#endif
