/* Plans group. Few groups take a counting sort of one or two launches. Many take the sort. */
#include "gpu/gpu.h"
#include "gpu/tables/plan.h"
#include "gpu/tables/plan_steps.h"

/* ---- By counting ---- */

/* The threads of a block, or 0 if the groups are too many. */
static uint32_t counting_threads(const ls_group_problem *problem, const ls_gpu_limits *limits) {
  if (problem->count > limits->tuning.group_max_counted) return 0;
  uint32_t threads = ls_min32(limits->block_threads, LS_RESIDENT_THREADS);
  while (threads >= LS_LANES &&
         ls_group_shared_bytes(problem->count + 1, threads) > limits->block_shared_bytes)
    threads /= 2;
  return threads >= LS_LANES ? threads : 0;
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
  const uint32_t threads = counting_threads(problem, limits), groups = problem->count + 1;
  const int64_t most = ls_min32(limits->multiprocessors, limits->grid_blocks);
  const int64_t share = (int64_t)ls_max64(ls_divide_up(problem->length, most),
                                          params->table ? limits->tuning.group_min_slice_ids : 1);
  params->slice_length = (uint32_t)ls_divide_up(share, threads) * threads;
  params->items = ls_min32(params->slice_length / threads, ls_instances[kernel].items);
  const uint64_t blocks = ls_max64(ls_divide_up(problem->length, params->slice_length), 1);
  return (ls_launch){kernel, (uint32_t)blocks, threads, ls_group_shared_bytes(groups, threads), 1};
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
  const int64_t searches = (problem->count + 1L) * ls_instances[kernel].items;
  return ls_launch_tiles(gpu, kernel, (int64_t)ls_max64(problem->length, searches), 0, &params);
}

/* ---- The call ---- */

lanesort_workspace_size ls_gpu_group_size(const void *group, const lanesort_options *options,
                                          const ls_gpu_limits *limits) {
  const ls_group_problem *problem = group;
  const size_t table = (size_t)table_bytes(problem, limits);
  if (counting_threads(problem, limits) || !problem->length)
    return (lanesort_workspace_size){table, table};
  ls_arena arena = {0};
  const ls_sort_problem sort = plan_sorting(&(ls_group_sort_params){.problem = *problem}, &arena);
  const lanesort_workspace_size size =
      ls_size_with(arena, ls_gpu_sort_size(&sort, options, limits));
  return (lanesort_workspace_size){size.bytes, ls_max64(size.bound, table)};
}

lanesort_status ls_gpu_group(const void *problem, const lanesort_options *options,
                             const ls_gpu *gpu, void *workspace) {
  ls_arena arena = {workspace, 0};
  return counting_threads(problem, &gpu->limits) ? group_by_counting(problem, gpu, workspace)
                                                 : group_by_sorting(problem, options, gpu, &arena);
}
