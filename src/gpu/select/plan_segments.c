#include "gpu/select/plan_segments.h"

#include "gpu/gpu.h"
#include "gpu/launch.h"
#include "gpu/select/params.h"

/* A sort of the segments with no outputs, which only checks the offsets. */
static ls_ragged_problem check_for(const ls_select_problem *problem) {
  return (ls_ragged_problem){.sort = {.rows = {1, problem->rows.length, 1, {1}},
                                      .keys = problem->keys,
                                      .format = problem->format,
                                      .codec = problem->codec,
                                      .ties = 1},
                             .segments = {.count = problem->rows.count,
                                          .offsets = problem->starts,
                                          .relative_indices = problem->relative_indices,
                                          .status = problem->status}};
}

lanesort_status ls_check_segments(const ls_select_problem *problem, const ls_gpu *gpu,
                                  ls_bin_counts *bin_counts) {
  const ls_ragged_problem check = check_for(problem);
  return ls_gpu_ragged_sort(&check, NULL, gpu, bin_counts);
}

static int32_t sorted_index_width(const ls_select_problem *problem) {
  return problem->rows.length > INT32_MAX ? problem->indices_out.width : 4;
}

static ls_ragged_problem sort_for(const ls_select_problem *problem, ls_arena *arena) {
  ls_ragged_problem ragged = check_for(problem);
  if (!problem->by_offsets) ragged.sort.rows = problem->rows;
  if (!problem->rows.length) return ragged;
  ragged.sort.keys_out = ls_take_rows(arena, &ragged.sort.rows, problem->keys.width);
  if (problem->indices_out.width)
    ragged.sort.indices_out = ls_take_rows(arena, &ragged.sort.rows, sorted_index_width(problem));
  return ragged;
}

lanesort_workspace_size ls_sort_and_pick_size(const ls_select_problem *problem,
                                              const lanesort_options *options,
                                              const ls_gpu_limits *limits) {
  ls_arena arena = {0};
  const ls_ragged_problem sort = sort_for(problem, &arena);
  const size_t bytes = arena.bytes;
  const lanesort_workspace_size size = problem->by_offsets
                                           ? ls_gpu_ragged_size(&sort, options, limits)
                                           : ls_gpu_sort_size(&sort.sort, options, limits);
  const int is_refused = problem->by_offsets && !size.bytes;
  return (lanesort_workspace_size){is_refused ? 0 : bytes + size.bytes, bytes + size.bound};
}

lanesort_status ls_sort_and_pick(const ls_select_problem *problem, const lanesort_options *options,
                                 const ls_gpu *gpu, void *workspace) {
  ls_arena arena = {workspace, 0};
  const ls_ragged_problem sort = sort_for(problem, &arena);
  void *rest = ls_take_bytes(&arena, 0);
  LS_TRY(problem->by_offsets ? ls_gpu_ragged_sort(&sort, options, gpu, rest)
                             : ls_gpu_sort(&sort.sort, options, gpu, rest));

  const ls_launch launch = ls_looping(LS_KERNEL_select_pick_32x4, gpu);
  ls_pick_params params = {.bin_counts = rest,
                           .keys = sort.sort.keys_out.data,
                           .indices = sort.sort.indices_out.data,
                           .index_width = sorted_index_width(problem),
                           .row_step = (uint32_t)(launch.threads / problem->count),
                           .place_step = (uint32_t)(launch.threads % problem->count),
                           .problem = *problem};
  const int64_t share = (int64_t)launch.threads * ls_instances[launch.kernel].items;
  return ls_launch_blocks(gpu, launch, ls_divide_up(problem->rows.count * problem->count, share),
                          &params, &params.first_block);
}
