/* The steps that the plans of several calls on tables share. */
#ifndef LS_GPU_TABLES_PLAN_STEPS_H
#define LS_GPU_TABLES_PLAN_STEPS_H

#include "gpu/launch.h"
#include "gpu/tables/params.h"
#include "tables/sorts.h"

/* A series of `width`, which is absent if that is 0. */
static inline ls_series ls_take_series(ls_arena *arena, int64_t length, int32_t width) {
  return ls_dense(width ? ls_take_bytes(arena, length * width) : NULL, width);
}

/* The size of an arena, and then of the workspace of an inner call. */
static inline lanesort_workspace_size ls_size_with(ls_arena arena, lanesort_workspace_size inner) {
  return (lanesort_workspace_size){arena.bytes + inner.bytes, arena.bytes + inner.bound};
}

/* A workspace that serves one step and then another. */
static inline lanesort_workspace_size ls_size_for_both(lanesort_workspace_size a,
                                                       lanesort_workspace_size b) {
  return (lanesort_workspace_size){ls_max64(a.bytes, b.bytes), ls_max64(a.bound, b.bound)};
}

/* Launches a kernel that loops over the tiles of `length` items, as entries.h has them. */
static inline lanesort_status ls_launch_tiles(const ls_gpu *gpu, ls_kernel kernel, int64_t length,
                                              uint32_t shared_bytes, const void *params) {
  ls_launch launch = ls_looping(kernel, gpu);
  launch.shared_bytes = shared_bytes;
  const int64_t tile = (int64_t)launch.threads * ls_instances[kernel].items;
  return ls_launch_looping(gpu, launch, ls_divide_up(length, tile),
                           gpu->limits.tuning.table_threads_per_sm, params);
}

/* ---- The scan over runs ---- */

typedef struct ls_runs_plan {
  ls_launch launch;
  ls_runs_params params;
} ls_runs_plan;

/* Shares `rows` among a grid that also has about `entries` to write, and takes the scan's tables.
 */
static inline ls_runs_plan ls_plan_runs(int64_t rows, int64_t entries, const ls_gpu_limits *limits,
                                        ls_arena *arena) {
  const uint32_t threads = ls_min32(limits->tuning.scan_block_threads, limits->block_threads);
  const int64_t most =
      ls_min32(limits->multiprocessors * (uint32_t)ls_divide_up(LS_RESIDENT_THREADS, threads),
               limits->grid_blocks);
  const int64_t blocks = (int64_t)ls_min64(ls_max64(rows, entries) / threads + 1, most);
  const int64_t slices = threads / LS_LANES, words = rows / LS_LANES + 1;
  ls_runs_plan made = {
      {LS_NO_KERNEL, (uint32_t)blocks, threads, 4 * LS_LANES * (uint32_t)sizeof(uint32_t), 1},
      {(uint32_t)rows, .slice_length = (uint32_t)ls_divide_up(words, blocks * slices) * LS_LANES}};
  made.params.heads = ls_take_bytes(arena, words * (int64_t)sizeof(uint32_t));
  made.params.slices = ls_take_bytes(arena, most * slices * (int64_t)sizeof(ls_slice_heads));
  return made;
}

static inline lanesort_status ls_scan_runs(ls_runs_plan *made, const ls_gpu *gpu) {
  made->launch.kernel = LS_KERNEL_tables_mark_32x4;
  LS_TRY(ls_gpu_launch(gpu, made->launch, &made->params));
  made->launch.kernel = LS_KERNEL_tables_runs_32x4;
  return ls_gpu_launch(gpu, made->launch, &made->params);
}

#endif
