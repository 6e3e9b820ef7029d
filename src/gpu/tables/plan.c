/* The calls on tables have no kernels, so a GPU refuses them. */
#include "gpu/tables/plan.h"

#include "error.h"

lanesort_workspace_size ls_gpu_order_size(const void *problem, const lanesort_options *options,
                                          const ls_gpu_limits *limits) {
  (void)problem, (void)options, (void)limits;
  return (lanesort_workspace_size){0, 0};
}

lanesort_status ls_gpu_order(const void *problem, const lanesort_options *options,
                             const ls_gpu *gpu, void *workspace) {
  (void)problem, (void)options, (void)workspace;
  return LS_FAIL(LANESORT_ERROR_NO_GPU, "%s has no kernel for this call", gpu->name);
}

lanesort_workspace_size ls_gpu_unique_size(const void *problem, const lanesort_options *options,
                                           const ls_gpu_limits *limits) {
  (void)problem, (void)options, (void)limits;
  return (lanesort_workspace_size){0, 0};
}

lanesort_status ls_gpu_unique(const void *problem, const lanesort_options *options,
                              const ls_gpu *gpu, void *workspace) {
  (void)problem, (void)options, (void)workspace;
  return LS_FAIL(LANESORT_ERROR_NO_GPU, "%s has no kernel for this call", gpu->name);
}

lanesort_workspace_size ls_gpu_group_size(const void *problem, const lanesort_options *options,
                                          const ls_gpu_limits *limits) {
  (void)problem, (void)options, (void)limits;
  return (lanesort_workspace_size){0, 0};
}

lanesort_status ls_gpu_group(const void *problem, const lanesort_options *options,
                             const ls_gpu *gpu, void *workspace) {
  (void)problem, (void)options, (void)workspace;
  return LS_FAIL(LANESORT_ERROR_NO_GPU, "%s has no kernel for this call", gpu->name);
}

lanesort_workspace_size ls_gpu_gather_size(const void *problem, const lanesort_options *options,
                                           const ls_gpu_limits *limits) {
  (void)problem, (void)options, (void)limits;
  return (lanesort_workspace_size){0, 0};
}

lanesort_status ls_gpu_gather(const void *problem, const lanesort_options *options,
                              const ls_gpu *gpu, void *workspace) {
  (void)problem, (void)options, (void)workspace;
  return LS_FAIL(LANESORT_ERROR_NO_GPU, "%s has no kernel for this call", gpu->name);
}
