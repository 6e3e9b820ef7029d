/* Plans keep_top, which has no kernel yet. */
#include "error.h"
#include "gpu/ranks/gpu.h"

lanesort_workspace_size ls_gpu_keep_size(const void *problem, const lanesort_options *options,
                                         const ls_gpu_limits *limits) {
  (void)problem, (void)options, (void)limits;
  return (lanesort_workspace_size){0, 0};
}

lanesort_status ls_gpu_keep(const void *problem, const lanesort_options *options, const ls_gpu *gpu,
                            void *workspace) {
  (void)problem, (void)options, (void)workspace;
  return LS_FAIL(LANESORT_ERROR_NO_GPU, "keep_top has no kernel for %s", gpu->name);
}
