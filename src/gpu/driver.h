/* All that the planners need of a GPU. One implementation is linked in: cuda_driver.c, no_driver.c
 * in a CPU-only build, or the emulator in tests. Failures set the error message. */
#ifndef LS_GPU_DRIVER_H
#define LS_GPU_DRIVER_H

#include <lanesort.h>

#include "gpu/instances.h"

/* What plans depend on. The emulator shrinks these, so that small inputs reach every path. */
typedef struct ls_gpu_limits {
  uint32_t multiprocessors;
  uint32_t block_threads; /* the most in a block: a power of two, at least 64 */
  uint32_t block_shared;  /* the most bytes of shared memory for a block: at least 16 KB */
  uint32_t grid_blocks;   /* the most in a launch */
} ls_gpu_limits;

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
  int follows; /* whether it may start early, since it opens with ls_follow_previous_kernel */
} ls_launch;

lanesort_status ls_gpu_open(ls_gpu *gpu, int32_t index, void *stream);
void ls_gpu_close(const ls_gpu *gpu);

/* Refuses memory that the device cannot reach, calling it `name`. */
lanesort_status ls_gpu_check_memory(const ls_gpu *gpu, const char *name, const void *memory);

/* Loads a kernel ahead of its first launch. */
lanesort_status ls_gpu_load(const ls_gpu *gpu, ls_kernel kernel);

/* These take effect in stream order. `params` is the kernel's one struct, copied before return. */
lanesort_status ls_gpu_launch(const ls_gpu *gpu, ls_launch launch, const void *params);
lanesort_status ls_gpu_allocate(const ls_gpu *gpu, size_t bytes, void **memory);
void ls_gpu_free(const ls_gpu *gpu, void *memory);

#endif
