/* The driver of a CPU-only build: every request fails, with the reason. */
#include "error.h"
#include "gpu/driver/driver.h"

static lanesort_status absent(void) {
  return LS_FAIL(LANESORT_ERROR_NO_GPU,
                 "this lanesort was built for the CPU only, and uses no CUDA driver");
}

#pragma GCC diagnostic ignored "-Wunused-parameter"

lanesort_status ls_gpu_open(ls_gpu *gpu, int32_t index, void *stream) { return absent(); }
void ls_gpu_close(const ls_gpu *gpu) {}
lanesort_status ls_gpu_check_memory(const ls_gpu *gpu, const char *name, const void *memory) {
  return absent();
}
lanesort_status ls_gpu_load(const ls_gpu *gpu, ls_kernel kernel) { return absent(); }
lanesort_status ls_gpu_launch_clusters(const ls_gpu *gpu, ls_launch launch, uint32_t cluster_blocks,
                                       const void *params) {
  return absent();
}
lanesort_status ls_gpu_allocate(const ls_gpu *gpu, size_t bytes, void **memory) { return absent(); }
void ls_gpu_free(const ls_gpu *gpu, void *memory) {}
