#include "gpu/ranks/plan_pick.h"

#include <string.h>

#include "gpu/gpu.h"
#include "gpu/launch.h"
#include "gpu/ranks/params.h"

static int is_ragged(const ls_ranks_problem *problem) {
  return problem->segments.offsets.width || problem->segments.lengths.width;
}

/* The sort into buffers. With no keys it has no outputs, and at most checks the offsets. */
static ls_ragged_problem sort_for(const ls_ranks_problem *problem, ls_arena *arena) {
  const int64_t length = problem->rows.length;
  ls_ragged_problem ragged = {.sort = {.rows = problem->rows,
                                       .keys = problem->keys,
                                       .format = problem->format,
                                       .codec = problem->codec,
                                       .ties = 1},
                              .segments = problem->segments};
  ls_sort_problem *sort = &ragged.sort;
  if (problem->segments.offsets.width) sort->rows = (ls_rows){1, length, 1, {1}};
  if (!length) return ragged;
  sort->keys_out = ls_take_rows(arena, &sort->rows, problem->keys.width);
  if (ls_wants_indices(problem))
    sort->indices_out = ls_take_rows(arena, &sort->rows, length > INT32_MAX ? 8 : 4);
  return ragged;
}

lanesort_workspace_size ls_ranks_by_sort_size(const ls_ranks_problem *problem,
                                              const lanesort_options *options,
                                              const ls_gpu_limits *limits) {
  ls_arena arena = {0};
  const ls_ragged_problem ragged = sort_for(problem, &arena);
  lanesort_workspace_size size = {0, 0};
  if (is_ragged(problem)) {
    size = ls_gpu_ragged_size(&ragged, options, limits);
    if (!size.bytes) return size; /* The sort will refuse. */
  } else if (problem->rows.length) {
    size = ls_gpu_sort_size(&ragged.sort, options, limits);
  }
  return (lanesort_workspace_size){arena.bytes + size.bytes, arena.bytes + size.bound};
}

lanesort_status ls_ranks_by_sort(const ls_ranks_problem *problem, const lanesort_options *options,
                                 const ls_gpu *gpu, void *workspace) {
  ls_arena arena = {workspace, 0};
  const ls_ragged_problem ragged = sort_for(problem, &arena);
  void *rest = ls_take_bytes(&arena, 0);
  if (is_ragged(problem)) {
    LS_TRY(ls_gpu_ragged_sort(&ragged, options, gpu, rest));
  } else if (problem->rows.length) {
    LS_TRY(ls_gpu_sort(&ragged.sort, options, gpu, rest));
  }

  const ls_launch launch = ls_looping(LS_KERNEL_ranks_pick_32x1, gpu);
  ls_ranks_pick_params params = {.bin_counts = is_ragged(problem) ? rest : NULL,
                                 .keys = ragged.sort.keys_out.data,
                                 .indices = ragged.sort.indices_out.data,
                                 .index_width = ragged.sort.indices_out.width,
                                 .problem = *problem};
  for (; params.first_item < problem->count; params.first_item += params.items) {
    params.items = problem->count - params.first_item;
    if (problem->list) {
      params.items = (int64_t)ls_min64(params.items, LS_PICKED_LIST_ITEMS);
      memcpy(params.list, (const uint64_t *)problem->list + params.first_item,
             params.items * sizeof *params.list);
    }
    LS_TRY(ls_launch_looping(gpu, launch,
                             ls_divide_up(problem->rows.count * params.items, launch.threads),
                             gpu->limits.tuning.looping_threads_per_sm, &params));
  }
  return LANESORT_OK;
}
