/* The state of the launch in progress, shared by the scheduler and the threads that it runs. */
#ifndef GRID_H
#define GRID_H

#include "emulator.h"
#include "fiber.h"
#include "simt_emulator.h"

enum { DIRT = 0xD7 }; /* fills all memory that has no defined contents */

typedef enum thread_state { READY, WAITING, RETURNED } thread_state;

typedef struct pending_copy {
  void *to;
  const void *from;
  size_t bytes;
} pending_copy;

typedef struct gpu_thread {
  thread_state state;
  emulator_call call; /* the one that it waits in */
  uint32_t value, source_lane;
  uint64_t result;
  struct gpu_thread *next; /* to run when this one waits; NULL for the scheduler */
  emulator_place place;
  fiber fiber;
  pending_copy *copies;
  size_t copy_count, copy_room;
} gpu_thread;

typedef struct gpu_grid {
  const char *name;
  emulator_kernel *kernel;
  const void *params;
  uint32_t blocks, cluster_blocks, threads, shared_bytes;
  int failed;
} gpu_grid;

extern gpu_grid grid;

/* Fails the launch. Only the first reason is kept. */
void grid_fail(const gpu_thread *culprit, const char *reason);

/* Runs `grid` to its end or its failure, by the calling thread's settings. */
void grid_run(void);

/* Readies a thread to enter the kernel. */
void thread_reset(gpu_thread *thread, emulator_place place);

/* Runs `first`, then each `next`, until all have waited or returned. */
void threads_run(gpu_thread *first);

#endif
