/* What the tests of the primitives run on: the emulator, a GPU, or for thread sorts the host. Each
 * has a program, on_*.c. Kernels are compiled apart, and announce themselves before main starts. */
#ifndef DEVICE_H
#define DEVICE_H

#include <lanesort.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum level {
  THREAD,
  WARP,
  BLOCK,
  VENEER /* lanesort::BlockRadixSort */
} level;

enum { SORT, SORT_PAIRS, ARGSORT, TOP_K, TOP_K_PAIRS, CALLS };

enum { SMALL_TEAMS_BLOCK = 64 }; /* threads in a block of thread or warp sorts */

/* A user's key. Loads fill padding with zeros, so a comparator that sees any will crash. */
typedef struct indirect {
  const int32_t *rank;
  int32_t tag[2];
} indirect;

/* One launch. Tile t starts at item t * threads * items of each array. */
typedef struct trial {
  void *keys, *values;
  int *indices;
  const int *valid, *flags; /* for each tile */
  int call, k;
  int variation; /* bit 0: another way to load, or to get storage */
} trial;

typedef struct instance {
  const char *name;
  int level;
  int type; /* a lanesort_type, or 0 for `indirect` */
  int value_bytes, threads, items, method, stable;
  size_t shared_bytes;
  const void *kernel; /* takes a trial */
} instance;

void add_instance(const instance *added);

/* Run the examples' kernels on memory from device_allocate. */
void run_sparsity(const float *weights, uint16_t *masks, int rows, int columns, int variation);
void run_router(const float *logits, float *weights, int *choices, int tokens, int experts, int k,
                int variation);

/* Memory that the host can use too. */
void *device_allocate(size_t bytes);
void device_free(void *memory);

/* Runs a kernel to its end. `variation` picks among the ways that the device has to run it: the
 * emulator's warp widths and schedules, or blocks of one to three dimensions if `any_shape`. */
typedef struct trial_launch {
  const void *kernel, *params;
  int blocks, threads;
  size_t shared_bytes;
  int least_warp, any_shape, variation;
} trial_launch;
void device_run(trial_launch what);

#ifdef __cplusplus
}
#endif

#endif
