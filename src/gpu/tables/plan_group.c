/* Plans group. Few groups take a counting sort of one or two launches. Many take the sort. */
#include "gpu/gpu.h"
#include "gpu/tables/plan.h"
#include "gpu/tables/plan_invert.h"
#include "gpu/tables/plan_steps.h"

/* ---- By counting ---- */

enum { FEWEST_WARPS = 2 }; /* which fill a wide one */

/* The most warps of a block that have room for counters, or 0 if the sort should group. */
static uint32_t counting_warps(const ls_group_problem *problem, const ls_gpu_limits *limits) {
  const ls_tuning *tuning = &limits->tuning;
  const int64_t product =
      problem->count > tuning->group_always_counted ? problem->count * problem->length : 0;
  if (problem->count > tuning->group_max_counted ||
      product / limits->multiprocessors > tuning->group_max_counted_product_per_sm)
    return 0;
  uint32_t warps = ls_min32(limits->block_threads, LS_RESIDENT_THREADS) / LS_LANES;
  while (warps && ls_group_shared_bytes(problem->count + 1, warps) > limits->block_shared_bytes)
    warps /= 2;
  return warps >= FEWEST_WARPS ? warps : 0;
}

/* Of a row for each block, and a column for each group that can be counted. */
static int64_t table_bytes(const ls_group_problem *problem, const ls_gpu_limits *limits) {
  if (problem->length <= limits->tuning.group_one_launch_max_ids) return 0;
  const int64_t groups = ls_min32(problem->count, limits->tuning.group_max_counted) + 1;
  return limits->multiprocessors * groups * (int64_t)sizeof(uint32_t);
}

static ls_launch plan_counting(ls_group_count_params *params, const ls_gpu_limits *limits) {
  const ls_group_problem *problem = &params->problem;
  const ls_kernel kernel = LS_KERNEL_tables_group_count_32x8;
  const ls_tuning *tuning = &limits->tuning;
  const int64_t most = ls_min32(limits->multiprocessors, limits->grid_blocks);
  const int64_t share = (int64_t)ls_max64(
      ls_divide_up(problem->length, most),
      params->table ? tuning->group_min_slice_ids : tuning->group_one_launch_slice_ids);
  params->warps =
      (uint32_t)ls_min64(counting_warps(problem, limits),
                         ls_divide_up(share, (int64_t)FEWEST_WARPS * LS_LANES) * FEWEST_WARPS);
  const uint32_t lanes = params->warps * LS_LANES;
  params->slice_length = (uint32_t)ls_divide_up(share, lanes) * lanes;
  params->items = ls_min32(params->slice_length / lanes, ls_instances[kernel].items);
  const uint64_t blocks = ls_max64(ls_divide_up(problem->length, params->slice_length), 1);
  const uint32_t threads =
      ls_max32(ls_min32(limits->block_threads, tuning->group_block_threads), lanes);
  return (ls_launch){kernel, (uint32_t)blocks, threads,
                     ls_group_shared_bytes(problem->count + 1, params->warps), 1};
}

static lanesort_status group_by_counting(const ls_group_problem *problem, const ls_gpu *gpu,
                                         void *workspace) {
  ls_group_count_params params = {*problem,
                                  .table = table_bytes(problem, &gpu->limits) ? workspace : NULL};
  const ls_launch launch = plan_counting(&params, &gpu->limits);
  for (params.fills_table = params.table != NULL; params.fills_table >= 0; params.fills_table--)
    LS_TRY(ls_gpu_launch(gpu, launch, &params));
  return LANESORT_OK;
}

/* ---- By sorting ---- */

static ls_sort_problem plan_sorting(ls_group_sort_params *params, ls_arena *arena) {
  ls_group_problem *problem = &params->problem;
  params->groups = ls_take_series(arena, problem->length, problem->count > UINT16_MAX ? 4 : 2);
  if (problem->inverse_out.width && !problem->order_out.width)
    problem->order_out = ls_take_series(arena, problem->length, sizeof(uint32_t));
  ls_sort_problem sort = ls_sort_of_words(params->groups, problem->length, 0);
  sort.keys_out = sort.keys;
  sort.indices_out = ls_operand_of(problem->order_out);
  sort.ties = !ls_keys_alone(&sort);
  return sort;
}

static lanesort_status group_by_sorting(const ls_group_problem *problem,
                                        const lanesort_options *options, const ls_gpu *gpu,
                                        ls_arena *arena) {
  const ls_kernel kernel = LS_KERNEL_tables_group_sort_32x4;
  ls_group_sort_params params = {.problem = *problem};
  const ls_sort_problem sort = plan_sorting(&params, arena);
  if (problem->length) {
    LS_TRY(ls_launch_tiles(gpu, kernel, problem->length, 0, &params));
    LS_TRY(ls_gpu_sort(&sort, options, gpu, ls_take_bytes(arena, 0)));
  }
  params.is_sorted = 1;
  if (ls_invert_serves(problem->length, &problem->inverse_out, &gpu->limits)) {
    const ls_invert_params inverse = {(uint32_t)problem->length, params.problem.order_out,
                                      .out = problem->inverse_out};
    LS_TRY(ls_invert(inverse, gpu, ls_take_bytes(arena, 0)));
    params.problem.inverse_out = (ls_series){0};
  }
  const int64_t searches = (problem->count + 1L) * ls_instances[kernel].items;
  return ls_launch_tiles(gpu, kernel, (int64_t)ls_max64(problem->length, searches), 0, &params);
}

/* ---- The call ---- */

lanesort_workspace_size ls_gpu_group_size(const void *group, const lanesort_options *options,
                                          const ls_gpu_limits *limits) {
  const ls_group_problem *problem = group;
  const size_t table = (size_t)table_bytes(problem, limits);
  if (counting_warps(problem, limits) || !problem->length)
    return (lanesort_workspace_size){table, table};
  ls_arena arena = {0};
  const ls_sort_problem sort = plan_sorting(&(ls_group_sort_params){.problem = *problem}, &arena);
  const size_t inverting = ls_invert_bytes(problem->length, &problem->inverse_out, limits);
  const lanesort_workspace_size size =
      ls_size_with(arena, ls_size_for_both(ls_gpu_sort_size(&sort, options, limits),
                                           (lanesort_workspace_size){inverting, inverting}));
  return (lanesort_workspace_size){size.bytes, ls_max64(size.bound, table)};
}

lanesort_status ls_gpu_group(const void *problem, const lanesort_options *options,
                             const ls_gpu *gpu, void *workspace) {
  ls_arena arena = {workspace, 0};
  return counting_warps(problem, &gpu->limits) ? group_by_counting(problem, gpu, workspace)
                                               : group_by_sorting(problem, options, gpu, &arena);
}
