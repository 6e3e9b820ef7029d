/* Small things that every planner needs. */
#ifndef LS_GPU_PLAN_H
#define LS_GPU_PLAN_H

#include <stdlib.h>

#include "error.h"
#include "gpu/driver.h"
#include "gpu/kernels/params.h"
#include "gpu/tuning.h"

static inline int64_t ls_divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

/* The least n with 2^n >= x. */
static inline uint32_t ls_log_up(uint64_t x) { return x > 1 ? 64 - __builtin_clzll(x - 1) : 0; }

static inline uint32_t ls_code_bits(ls_key_format format) { return format.bits > 32 ? 64 : 32; }

/* Lays out a workspace. With no `base` it only adds up the bytes. */
typedef struct ls_arena {
  char *base;
  size_t bytes;
} ls_arena;

static inline void *ls_take_bytes(ls_arena *arena, int64_t bytes) {
  char *taken = arena->base ? arena->base + arena->bytes : NULL;
  arena->bytes += (size_t)ls_divide_up(bytes, LS_WORKSPACE_ALIGNMENT) * LS_WORKSPACE_ALIGNMENT;
  return taken;
}

/* Takes a buffer in which the rows lie end to end. */
static inline ls_operand ls_take_rows(ls_arena *arena, const ls_rows *rows, int32_t width) {
  ls_operand buffer = {ls_take_bytes(arena, rows->count * rows->length * width), width, width, {0}};
  int64_t stride = rows->length * width;
  for (int32_t axis = 0; axis < rows->rank; stride *= rows->shape[axis++])
    buffer.strides[axis] = stride;
  return buffer;
}

/* Whether the next row is nearer in memory than the next element of this one. */
static inline int ls_lies_across(const ls_rows *rows, const ls_operand *operand) {
  return rows->count > 1 && operand->strides[0] &&
         llabs(operand->strides[0]) < llabs(operand->step);
}

/* The widest part, of at most a word, in which elements can move from one operand to another. */
static inline int32_t ls_unit(const ls_operand *from, const ls_operand *to, uint32_t code_bits) {
  const uintptr_t bits =
      (uintptr_t)from->data | (uintptr_t)to->data | (uintptr_t)from->width | code_bits / 8;
  return (int32_t)(bits & (0 - bits));
}

/* Launches any number of blocks; `first_block` is the field of `params` that numbers them. */
static inline lanesort_status ls_launch_blocks(const ls_gpu *gpu, ls_launch launch, int64_t blocks,
                                               const void *params, int64_t *first_block) {
  if (gpu->rehearses) return ls_gpu_load(gpu, launch.kernel);
  for (*first_block = 0; *first_block < blocks; *first_block += launch.blocks) {
    launch.blocks = (uint32_t)ls_min64(blocks - *first_block, gpu->limits.grid_blocks);
    LS_TRY(ls_gpu_launch(gpu, launch, params));
  }
  return LANESORT_OK;
}

/* The usual block of a kernel that loops over small jobs. */
static inline ls_launch ls_looping(ls_kernel kernel, const ls_gpu *gpu) {
  return (ls_launch){kernel, 0, ls_min32(ls_tuned.looping_threads, gpu->limits.block_threads), 0,
                     1};
}

/* Launches a kernel whose blocks loop over its jobs: one each, or `per_multiprocessor` threads. */
static inline lanesort_status ls_launch_looping(const ls_gpu *gpu, ls_launch launch, int64_t jobs,
                                                uint32_t per_multiprocessor, const void *params) {
  if (gpu->rehearses) return ls_gpu_load(gpu, launch.kernel);
  const int64_t filling =
      ls_divide_up(per_multiprocessor, launch.threads) * gpu->limits.multiprocessors;
  launch.blocks = (uint32_t)ls_min64(ls_min64(jobs, filling), gpu->limits.grid_blocks);
  launch.follows = 1;
  return ls_gpu_launch(gpu, launch, params);
}

/* For teams.h: the team for rows of `length`, and the blocks that `rows` of them could use. */
static inline uint32_t ls_team_log_for(int64_t length, ls_launch launch) {
  const int64_t fewest = ls_divide_up(length, ls_instances[launch.kernel].items);
  const uint64_t coalesced = ls_min64(length, 8);
  return ls_log_up(ls_min64(ls_max64(fewest, coalesced), launch.threads));
}

static inline int64_t ls_team_blocks(int64_t rows, int64_t length, uint32_t team_log,
                                     ls_launch launch) {
  const int64_t piece = (int64_t)ls_instances[launch.kernel].items << team_log;
  return ls_divide_up(rows * ls_divide_up(length, piece), launch.threads >> team_log);
}

#endif
