/* All that the planners need of a GPU. One implementation is linked in: cuda.c, none.c
 * in a CPU-only build, or the emulator in tests. Failures set the error message. */
#ifndef LS_GPU_DRIVER_DRIVER_H
#define LS_GPU_DRIVER_DRIVER_H

#include <lanesort.h>

#include "gpu/instances.h"
#include "gpu/tuning.h"

/* A device and stream, held for the length of one call. */
typedef struct ls_gpu {
  ls_gpu_limits limits;
  const char *name;
  int32_t index;
  void *stream;
  int rehearses; /* whether planners should only load the kernels that they would launch */
  int switched;  /* the driver's note that closing must restore the thread's context */
} ls_gpu;

typedef struct ls_launch {
  ls_kernel kernel;
  uint32_t blocks, threads, shared_bytes;
  int dependent; /* Whether it may start early, as it opens with ls_grid_dependency_wait. */
} ls_launch;

/* Cards have clusters from this compute capability, and all allow so many blocks in one. */
enum { LS_CLUSTER_ARCHITECTURE = 90, LS_MOST_CLUSTER_BLOCKS = 8 };

lanesort_status ls_gpu_open(ls_gpu *gpu, int32_t index, void *stream);
void ls_gpu_close(const ls_gpu *gpu);

/* Refuses memory that the device cannot reach, calling it `name`. */
lanesort_status ls_gpu_check_memory(const ls_gpu *gpu, const char *name, const void *memory);

/* Loads a kernel ahead of its first launch. */
lanesort_status ls_gpu_load(const ls_gpu *gpu, ls_kernel kernel);

/* These take effect in stream order. `params` is the kernel's one struct, copied before return.
 * Each block of `launch` becomes a cluster of `cluster_blocks`, or stays alone if it cannot. */
lanesort_status ls_gpu_launch_clusters(const ls_gpu *gpu, ls_launch launch, uint32_t cluster_blocks,
                                       const void *params);
lanesort_status ls_gpu_allocate(const ls_gpu *gpu, size_t bytes, void **memory);
void ls_gpu_free(const ls_gpu *gpu, void *memory);

static inline lanesort_status ls_gpu_launch(const ls_gpu *gpu, ls_launch launch,
                                            const void *params) {
  return ls_gpu_launch_clusters(gpu, launch, 1, params);
}

#endif
