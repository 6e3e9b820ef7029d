#include "error.h"
#include "gpu/gpu.h"

lanesort_workspace_size ls_gpu_ragged_size(const void *ragged, const lanesort_options *options,
                                           const ls_gpu_limits *limits) {
  (void)ragged, (void)options, (void)limits;
  return (lanesort_workspace_size){0, 0};
}

lanesort_status ls_gpu_ragged_sort(const void *ragged, const lanesort_options *options,
                                   const ls_gpu *gpu, void *workspace) {
  (void)ragged, (void)options, (void)gpu, (void)workspace;
  return LS_FAIL(LANESORT_ERROR_ARGUMENT, "ragged sorts run only on the CPU");
}
