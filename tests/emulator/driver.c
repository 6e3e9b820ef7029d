/* gpu/driver/driver.h over the emulator. It refuses what a real driver would, and keeps a record.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "error.h"
#include "grid.h"

#define LS_INSTANCE(family, bits, items, threads) \
  emulator_kernel LS_INSTANCE_NAME(family, bits, items);
#include "gpu/instances.def"

static emulator_kernel *const kernels[LS_KERNEL_COUNT] = {
#define LS_INSTANCE(family, bits, items, threads) LS_INSTANCE_NAME(family, bits, items),
#include "gpu/instances.def"
};

#define H100                                                                                   \
  .limits = {132, 1024, 227 << 10, INT32_MAX, 90, 228 << 10, 50 << 20, {0}}, .warp_width = 32, \
  .resident_blocks = 3
const emulator_settings emulator_h100 = {H100};
_Thread_local emulator_settings emulator = {H100};
_Thread_local emulator_record emulator_calls;
_Thread_local void (*emulator_watcher)(ls_kernel kernel, const void *params);

/* ---- Memory ---- */

enum { DEVICE_BYTES = 1 << 30 }; /* the most in one allocation */

typedef struct allocation {
  void *memory;
  size_t bytes;
  struct allocation *next;
} allocation;

static pthread_mutex_t allocations_lock = PTHREAD_MUTEX_INITIALIZER;
static allocation *allocations;

/* The link to the allocation that holds `memory`, or the null one at the list's end. */
static allocation **find_allocation(const void *memory) {
  allocation **link = &allocations;
  while (*link && (uintptr_t)memory - (uintptr_t)(*link)->memory >= (*link)->bytes) {
    link = &(*link)->next;
  }
  return link;
}

void *emulator_allocate(size_t bytes) {
  void *memory;
  if (!bytes || bytes > DEVICE_BYTES || posix_memalign(&memory, 256, bytes)) return NULL;
  memset(memory, DIRT, bytes);
  allocation *entry = malloc(sizeof *entry);
  if (!entry) abort();
  *entry = (allocation){memory, bytes, NULL};
  pthread_mutex_lock(&allocations_lock);
  entry->next = allocations;
  allocations = entry;
  pthread_mutex_unlock(&allocations_lock);
  return memory;
}

void emulator_free(void *memory) {
  pthread_mutex_lock(&allocations_lock);
  allocation **link = find_allocation(memory), *entry = *link;
  if (!entry || entry->memory != memory) abort();
  *link = entry->next;
  pthread_mutex_unlock(&allocations_lock);
  free(memory);
  free(entry);
}

lanesort_status ls_gpu_check_memory(const ls_gpu *gpu, const char *name, const void *memory) {
  pthread_mutex_lock(&allocations_lock);
  const int found = *find_allocation(memory) != NULL;
  pthread_mutex_unlock(&allocations_lock);
  if (found) return LANESORT_OK;
  return LS_FAIL(LANESORT_ERROR_ARGUMENT, "%s (%p) is not memory that CUDA device %d can reach",
                 name, memory, gpu->index);
}

lanesort_status ls_gpu_allocate(const ls_gpu *gpu, size_t bytes, void **memory) {
  *memory = emulator_allocate(bytes);
  if (!*memory) {
    return LS_FAIL(LANESORT_ERROR_MEMORY, "%s is out of memory for %zu bytes", gpu->name, bytes);
  }
  emulator_calls.allocations++;
  return LANESORT_OK;
}

void ls_gpu_free(const ls_gpu *gpu, void *memory) {
  (void)gpu;
  emulator_calls.frees++;
  emulator_free(memory);
}

/* ---- Devices and launches ---- */

static pthread_mutex_t grid_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int64_t launches[LS_KERNEL_COUNT];

lanesort_status ls_gpu_open(ls_gpu *gpu, int32_t index, void *stream) {
  if (index != 0) return LS_FAIL(LANESORT_ERROR_NO_GPU, "there is no CUDA device %d", index);
  *gpu = (ls_gpu){.limits = emulator.limits, .name = "the emulator", .stream = stream};
  gpu->limits.tuning = ls_tuning_for(&gpu->limits);
  if (emulator.retune) emulator.retune(&gpu->limits.tuning);
  emulator_calls.opens++;
  return LANESORT_OK;
}

void ls_gpu_close(const ls_gpu *gpu) {
  (void)gpu;
  emulator_calls.closes++;
}

lanesort_status ls_gpu_load(const ls_gpu *gpu, ls_kernel kernel) {
  if ((unsigned)kernel >= LS_KERNEL_COUNT) {
    return LS_FAIL(LANESORT_ERROR_DRIVER, "%s has no kernel %d", gpu->name, (int)kernel);
  }
  if ((int)kernel + 1 == emulator.unloadable) {
    return LS_FAIL(LANESORT_ERROR_MEMORY, "%s is out of memory for a kernel", gpu->name);
  }
  emulator_calls.loads++;
  return LANESORT_OK;
}

static lanesort_status check_range(const char *name, const char *what, uint32_t count,
                                   uint32_t least, uint32_t most) {
  if (least <= count && count <= most) return LANESORT_OK;
  return LS_FAIL(LANESORT_ERROR_DRIVER, "emulator: %s: launched with %u %s, not %u to %u", name,
                 count, what, least, most);
}

lanesort_status emulator_run_clusters(const char *name, emulator_kernel *kernel, uint32_t clusters,
                                      uint32_t cluster_blocks, uint32_t threads,
                                      uint32_t shared_bytes, const void *params) {
  const uint32_t blocks = clusters * cluster_blocks;
  LS_TRY(check_range(name, "blocks a cluster", cluster_blocks, 1, LS_MOST_CLUSTER_BLOCKS));
  LS_TRY(check_range(name, "blocks", blocks, 1, emulator.limits.grid_blocks));
  LS_TRY(check_range(name, "threads", threads, 1, emulator.limits.block_threads));
  LS_TRY(check_range(name, "shared bytes", shared_bytes, 0, emulator.limits.block_shared_bytes));
  pthread_mutex_lock(&grid_lock);
  grid = (gpu_grid){name, kernel, params, blocks, cluster_blocks, threads, shared_bytes, 0};
  grid_run();
  const int failed = grid.failed;
  pthread_mutex_unlock(&grid_lock);
  return failed ? LANESORT_ERROR_DRIVER : LANESORT_OK;
}

lanesort_status emulator_run(const char *name, emulator_kernel *kernel, uint32_t blocks,
                             uint32_t threads, uint32_t shared_bytes, const void *params) {
  return emulator_run_clusters(name, kernel, blocks, 1, threads, shared_bytes, params);
}

lanesort_status ls_gpu_launch_clusters(const ls_gpu *gpu, ls_launch launch, uint32_t cluster_blocks,
                                       const void *params) {
  LS_TRY(ls_gpu_load(gpu, launch.kernel));
  const ls_instance *instance = &ls_instances[launch.kernel];
  LS_TRY(check_range(instance->name, "threads", launch.threads, 1, instance->threads));
  launches[launch.kernel]++;
  emulator_calls.launches++;
  emulator_calls.stream = gpu->stream;
  if (gpu->limits.architecture < LS_CLUSTER_ARCHITECTURE) cluster_blocks = 1;
  LS_TRY(emulator_run_clusters(instance->name, kernels[launch.kernel], launch.blocks,
                               cluster_blocks, launch.threads, launch.shared_bytes, params));
  if (emulator_watcher) emulator_watcher(launch.kernel, params);
  return LANESORT_OK;
}

int64_t emulator_launches_of(ls_kernel kernel) { return launches[kernel]; }
