/* Plans ranks and quantiles. */
#include "gpu/ranks/gpu.h"
#include "gpu/ranks/plan_pick.h"

lanesort_workspace_size ls_gpu_ranks_size(const void *problem, const lanesort_options *options,
                                          const ls_gpu_limits *limits) {
  return ls_ranks_by_sort_size(problem, options, limits);
}

lanesort_status ls_gpu_ranks(const void *problem, const lanesort_options *options,
                             const ls_gpu *gpu, void *workspace) {
  return ls_ranks_by_sort(problem, options, gpu, workspace);
}
