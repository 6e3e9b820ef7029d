/* What top-k and kth take from the sorts. */
#ifndef LS_GPU_SELECT_PLAN_SEGMENTS_H
#define LS_GPU_SELECT_PLAN_SEGMENTS_H

#include "gpu/common/bins.h"
#include "gpu/plan.h"

/* Says in the bin counts, and in the status word if there is one, whether the offsets are bad. */
lanesort_status ls_check_segments(const ls_select_problem *problem, const ls_gpu *gpu,
                                  ls_bin_counts *bin_counts);

/* The whole selection, by sorting every segment or row into buffers. It suits any lengths and any
 * k. Rows must be whole, and on one axis. */
lanesort_workspace_size ls_sort_and_pick_size(const ls_select_problem *problem,
                                              const lanesort_options *options,
                                              const ls_gpu_limits *limits);
lanesort_status ls_sort_and_pick(const ls_select_problem *problem, const lanesort_options *options,
                                 const ls_gpu *gpu, void *workspace);

#endif
