/* What tests see of the GPU emulator. It poses as CUDA device 0 behind gpu/driver/driver.h, so the
 * real planners and kernels run on it. Launches finish before they return, one at a time. */
#ifndef EMULATOR_H
#define EMULATOR_H

#include "gpu/driver/driver.h"

/* The order in which lanes, warps and blocks get their turns. */
typedef enum emulator_schedule {
  EMULATOR_FORWARDS,
  EMULATOR_BACKWARDS,
  EMULATOR_SHUFFLED,
  EMULATOR_SCHEDULES
} emulator_schedule;

enum { EMULATOR_MOST_THREADS = 1024, EMULATOR_MOST_RESIDENT = 4 };

typedef struct emulator_settings {
  ls_gpu_limits limits;
  uint32_t warp_width;      /* 32 or 64 */
  uint32_t resident_blocks; /* 1 to EMULATOR_MOST_RESIDENT */
  emulator_schedule schedule;
  uint64_t seed;  /* of the shuffled schedule */
  int unloadable; /* 1 more than a kernel that fails to load for lack of memory, or 0 */
  void (*retune)(ls_tuning *tuning); /* If not NULL, it changes the card's tuning. */
} emulator_settings;

/* What the library has asked of the driver. */
typedef struct emulator_record {
  int64_t opens, closes, allocations, frees, loads, launches;
  void *stream; /* of the latest launch */
} emulator_record;

/* Both are the calling thread's own. The settings start as emulator_h100. */
extern _Thread_local emulator_settings emulator;
extern _Thread_local emulator_record emulator_calls;
extern const emulator_settings emulator_h100;

/* If set, it is called after each of this thread's launches. */
extern _Thread_local void (*emulator_watcher)(ls_kernel kernel, const void *params);

/* How often any thread has launched an instance. */
int64_t emulator_launches_of(ls_kernel kernel);

/* Device memory, dirty and aligned to 256 bytes, or NULL. To the driver all else is the host's. */
void *emulator_allocate(size_t bytes);
void emulator_free(void *memory);

/* Runs a plain function as a kernel. A bad launch, a deadlock or a misused primitive gives
 * LANESORT_ERROR_DRIVER, and lanesort_error_message says which. */
typedef void emulator_kernel(const void *params);
lanesort_status emulator_run(const char *name, emulator_kernel *kernel, uint32_t blocks,
                             uint32_t threads, uint32_t shared_bytes, const void *params);

/* The same with `cluster_blocks` blocks for each of `clusters`. */
lanesort_status emulator_run_clusters(const char *name, emulator_kernel *kernel, uint32_t clusters,
                                      uint32_t cluster_blocks, uint32_t threads,
                                      uint32_t shared_bytes, const void *params);

#endif
