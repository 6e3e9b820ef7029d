/* Plans ranks and quantiles. A few items of long enough rows are selected, and all else is sorted.
 */
#include <string.h>

#include "gpu/launch.h"
#include "gpu/ranks/gpu.h"
#include "gpu/ranks/params.h"
#include "gpu/ranks/plan_block.h"
#include "gpu/ranks/plan_pick.h"

/* A select's cost for a key grows with the items, and a sort's with the row. Only the sort reads a
 * strided axis across the rows, and it does so for rows that fit on chip. */
static int selects(const ls_ranks_problem *problem, const ls_gpu_limits *limits) {
  const ls_tuning *tuning = &limits->tuning;
  const ls_rows *rows = &problem->rows;
  if (problem->segments.offsets.width || rows->length > INT32_MAX ||
      problem->count > LS_MAX_SELECTED_ITEMS)
    return 0;
  if (ls_lies_across(rows, &problem->keys) && rows->length < tuning->ranks_shared_min_length)
    return 0;
  return rows->length >=
         tuning->ranks_select_min_length * problem->count * (problem->count + 1) / 2;
}

static int64_t most_shared_rows(const ls_rows *rows, const ls_gpu_limits *limits) {
  return rows->length < limits->tuning.ranks_shared_min_length ? 0 : limits->multiprocessors / 2;
}

static ls_launch block_for(const ls_ranks_problem *problem, const ls_gpu_limits *limits) {
  const ls_kernel kernel =
      ls_kernel_above(LS_FAMILY_ranks_select, ls_code_bits(problem->format), 0);
  return ls_row_block(
      kernel, ls_instances[kernel].threads, problem->rows.count, problem->rows.length,
      limits->tuning.ranks_block_growth * (uint32_t)ls_min64(problem->count, LS_MAX_SELECTED_ITEMS),
      sizeof(ls_select_row), LS_SELECT_BINS_PER_THREAD * 4, limits);
}

static uint32_t blocks_per_row(const ls_rows *rows, ls_launch launch, const ls_gpu_limits *limits) {
  if (rows->count > most_shared_rows(rows, limits)) return 1;
  const int64_t tiles =
      ls_divide_up(rows->length, (int64_t)launch.threads * ls_instances[launch.kernel].items);
  const int64_t resident =
      (int64_t)limits->multiprocessors * (ls_instances[launch.kernel].threads / launch.threads);
  const int64_t blocks = (int64_t)ls_min64(tiles, resident / rows->count);
  return tiles - tiles / blocks < limits->tuning.ranks_shared_min_saved_tiles ? 1
                                                                              : (uint32_t)blocks;
}

/* For any keys. The first round has all the bins, and in later ones every target may have a range.
 */
static uint32_t most_rounds(const ls_ranks_problem *problem, uint32_t threads) {
  const int64_t first_bits = ls_log_up((uint64_t)threads * LS_SELECT_BINS_PER_THREAD);
  const int64_t bits = first_bits - ls_log_up(problem->count * ls_targets_per_item(problem));
  const int64_t rest = problem->format.bits > first_bits ? problem->format.bits - first_bits : 0;
  const int by_position = ls_wants_indices(problem) || problem->codec.zero_gap;
  return (uint32_t)(1 + ls_divide_up(rest, bits) +
                    (by_position ? ls_divide_up(ls_log_up(problem->rows.length), bits) : 0));
}

static lanesort_status select_items(const ls_ranks_problem *problem, const ls_gpu *gpu,
                                    void *workspace) {
  const ls_launch launch = block_for(problem, &gpu->limits);
  ls_ranks_select_params params = {
      .blocks_per_row = blocks_per_row(&problem->rows, launch, &gpu->limits),
      .shared_rows = workspace,
      .problem = *problem};
  if (problem->list) memcpy(params.list, problem->list, problem->count * sizeof *params.list);
  const int shared = params.blocks_per_row > 1;
  if (shared) LS_TRY(ls_clear(gpu, workspace, problem->rows.count * launch.shared_bytes));
  for (; params.round < (shared ? most_rounds(problem, launch.threads) : 1); params.round++)
    LS_TRY(ls_launch_blocks(gpu, launch, problem->rows.count * params.blocks_per_row, &params,
                            &params.first_block));
  return LANESORT_OK;
}

lanesort_workspace_size ls_gpu_ranks_size(const void *ranks, const lanesort_options *options,
                                          const ls_gpu_limits *limits) {
  const ls_ranks_problem *problem = ranks;
  const ls_rows *rows = &problem->rows;
  const ls_launch launch = block_for(problem, limits);
  lanesort_workspace_size size = ls_ranks_by_sort_size(problem, options, limits);
  size.bound = ls_max64(size.bound, ls_min64(rows->count, most_shared_rows(rows, limits)) *
                                        ls_select_row_bytes(limits->block_threads));
  if (selects(problem, limits))
    size.bytes = blocks_per_row(rows, launch, limits) > 1 ? rows->count * launch.shared_bytes : 0;
  return size;
}

lanesort_status ls_gpu_ranks(const void *problem, const lanesort_options *options,
                             const ls_gpu *gpu, void *workspace) {
  if (selects(problem, &gpu->limits)) return select_items(problem, gpu, workspace);
  return ls_ranks_by_sort(problem, options, gpu, workspace);
}
