/* The ways in which planners launch kernels. In a rehearsal each only loads its kernel. */
#ifndef LS_GPU_LAUNCH_H
#define LS_GPU_LAUNCH_H

#include "gpu/common/params.h"
#include "gpu/plan.h"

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
  return (ls_launch){kernel, 0,
                     ls_min32(gpu->limits.tuning.looping_block_threads, gpu->limits.block_threads),
                     0, 1};
}

/* A block for each job, or as many as make `threads_per_sm` threads if that is fewer. */
static inline int64_t ls_filling_blocks(const ls_gpu *gpu, ls_launch launch, int64_t jobs,
                                        uint32_t threads_per_sm) {
  return (int64_t)ls_min64(
      jobs, ls_divide_up(threads_per_sm, launch.threads) * gpu->limits.multiprocessors);
}

/* Launches that many blocks of a kernel that loops over its jobs. */
static inline lanesort_status ls_launch_filling(const ls_gpu *gpu, ls_launch launch, int64_t jobs,
                                                uint32_t threads_per_sm, const void *params) {
  if (gpu->rehearses) return ls_gpu_load(gpu, launch.kernel);
  launch.blocks = (uint32_t)ls_min64(ls_filling_blocks(gpu, launch, jobs, threads_per_sm),
                                     gpu->limits.grid_blocks);
  return ls_gpu_launch(gpu, launch, params);
}

/* The same, and lets it start early. */
static inline lanesort_status ls_launch_looping(const ls_gpu *gpu, ls_launch launch, int64_t jobs,
                                                uint32_t threads_per_sm, const void *params) {
  launch.dependent = 1;
  return ls_launch_filling(gpu, launch, jobs, threads_per_sm, params);
}

/* Launches as many blocks of a radix or counting kernel as run at once, or `jobs` if that is
 * fewer. */
static inline lanesort_status ls_launch_resident(const ls_gpu *gpu, ls_kernel kernel, int64_t jobs,
                                                 uint32_t shared_bytes, const void *params) {
  const ls_launch launch = {kernel, 0, ls_instances[kernel].threads, shared_bytes, 1};
  return ls_launch_looping(gpu, launch, jobs, LS_RESIDENT_THREADS, params);
}

/* Zeroes whole 64-bit words. */
static inline lanesort_status ls_clear(const ls_gpu *gpu, void *table, size_t bytes) {
  const ls_clear_params params = {table, (int64_t)(bytes / sizeof(uint64_t))};
  const ls_launch launch = ls_looping(LS_KERNEL_common_clear_32x1, gpu);
  return ls_launch_looping(gpu, launch, ls_divide_up(params.count, launch.threads),
                           LS_RESIDENT_THREADS, &params);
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
