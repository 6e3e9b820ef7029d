/* Each row has its own levels. Segments share those of the whole array, whose making is then
 * balanced at any lengths. */
#include "gpu/select/plan_minima.h"

#include "gpu/launch.h"

static int64_t rows_with_minima(const ls_select_problem *problem) {
  return problem->by_offsets ? 1 : problem->rows.count;
}

int ls_levels_serve(const ls_select_problem *problem, const ls_gpu_limits *limits) {
  return ls_wanted_entries(problem, 0) <= limits->tuning.group_minima_max_k &&
         24 * ls_wanted_entries(problem, LS_MAX_LEVELS) <= limits->block_shared_bytes &&
         problem->rows.length <= (int64_t)UINT32_MAX - 65536;
}

/* Adds levels over a view of `length` while they spare its block enough work, and gives the most
 * candidates that it must then hold. A group of sqrt(length / wanted) evens its work on the two
 * levels. The first also replaces a read by a faster one, for each of the `turns` that blocks
 * take. */
static int64_t add_levels(ls_select_params *params, int64_t length, int64_t turns, int64_t shortest,
                          const ls_gpu_limits *limits) {
  const int64_t width = params->problem.keys.width;
  int64_t candidates = 0;
  for (; params->top_level + 1 < LS_MAX_LEVELS;
       turns = 1, shortest = limits->tuning.group_minima_min_length) {
    const int64_t wanted = ls_wanted_entries(&params->problem, params->top_level + 1);
    const uint32_t even = ls_log_up((uint64_t)ls_divide_up(length, wanted)) / 2;
    const uint32_t group_log = ls_min32(ls_max32(even, ls_log_up(LS_SECTOR_BYTES / width)),
                                        ls_log_up(LS_GROUP_BYTES / width));
    const int64_t groups = ls_divide_up(length, (int64_t)1 << group_log);
    const int64_t work = groups + (wanted << group_log);
    if (2 * work > length || length <= shortest ||
        (length - work) * turns < limits->tuning.group_minima_min_saving)
      break;
    params->levels[++params->top_level].group_log = group_log;
    candidates = (int64_t)ls_max64(candidates, wanted << group_log);
    length = groups;
  }
  return (int64_t)ls_max64(candidates, length);
}

static int64_t entries_at(const ls_select_params *params, int level) {
  return ls_divide_up(ls_key_entries(&params->problem), (int64_t)1 << ls_level_log(params, level));
}

int64_t ls_plan_levels(ls_select_params *params, const ls_gpu_limits *limits) {
  const ls_select_problem *problem = &params->problem;
  const int64_t turns = ls_divide_up(problem->rows.count, limits->multiprocessors);
  const int64_t entries = ls_key_entries(problem);
  const int64_t shortest = limits->tuning.group_minima_min_length;
  if (!ls_levels_serve(problem, limits)) return entries;
  if (!problem->by_offsets) return add_levels(params, entries, turns, shortest, limits);

  /* Blocks are sized for most segments, and further levels serve one that holds all the keys. As
   * the first is then made anyway, even short segments use it. */
  const int64_t typical =
      entries / problem->rows.count * limits->tuning.select_segment_percent / 100;
  const int64_t candidates = add_levels(params, (int64_t)ls_min64(typical, entries), turns,
                                        entries > shortest ? 0 : shortest, limits);
  add_levels(params, entries_at(params, params->top_level), 1, shortest, limits);
  return candidates;
}

void ls_take_levels(ls_select_params *params, ls_arena *arena) {
  const ls_select_problem *problem = &params->problem;
  for (int level = 1; level <= params->top_level; level++) {
    ls_level *own = &params->levels[level];
    own->row_bytes =
        ls_divide_up(entries_at(params, level) * problem->keys.width, LS_SECTOR_BYTES) *
        LS_SECTOR_BYTES;
    own->data = ls_take_bytes(arena, rows_with_minima(problem) * own->row_bytes);
  }
}

/* Each level is at most one entry for each sector of the one below. */
size_t ls_levels_bound(const ls_select_problem *problem, const ls_gpu_limits *limits) {
  const int64_t width = problem->keys.width;
  ls_arena arena = {0};
  for (int64_t length = ls_key_entries(problem); length > limits->tuning.group_minima_min_length;) {
    length = ls_divide_up(length * width, LS_SECTOR_BYTES);
    ls_take_bytes(&arena, rows_with_minima(problem) * (length * width + LS_SECTOR_BYTES));
  }
  return arena.bytes;
}

lanesort_status ls_make_levels(const ls_select_params *planned, const ls_gpu *gpu) {
  ls_select_params params = *planned;
  ls_select_problem *problem = &params.problem;
  ls_launch launch = {
      LS_KERNEL_FOR(problem->format, select_group_minima, 4), 0,
      ls_min32(gpu->limits.tuning.group_minima_block_threads, gpu->limits.block_threads), 0,
      problem->by_offsets};
  problem->rows.count = rows_with_minima(problem);
  if (problem->by_offsets) problem->starts.width = problem->lengths.width = 0;

  const int64_t tile_entries = (int64_t)launch.threads * ls_instances[launch.kernel].items *
                               LS_VECTOR_BYTES / problem->keys.width;
  /* Ragged rows may be much shorter than their room, and blocks with nothing to do are not free. */
  const int64_t filling = ls_divide_up(
      (int64_t)gpu->limits.tuning.group_minima_blocks_per_sm * gpu->limits.multiprocessors,
      problem->rows.count);
  int64_t length = problem->rows.length;
  for (int level = 1; level <= planned->top_level; level++, launch.dependent = 1) {
    params.top_level = level;
    params.blocks_per_row = (int64_t)ls_min64(ls_divide_up(length, tile_entries),
                                              problem->lengths.width ? filling : length);
    int64_t blocks = params.blocks_per_row * problem->rows.count;
    length = ls_divide_up(length, (int64_t)1 << params.levels[level].group_log);
    if (level == 1 && problem->keys.step != problem->keys.width &&
        ls_lies_across(&problem->rows, &problem->keys)) {
      params.blocks_per_row = 0;
      blocks = ls_divide_up(length * problem->rows.count, launch.threads);
    }
    LS_TRY(ls_launch_blocks(gpu, launch, blocks, &params, &params.first_block));
  }
  return LANESORT_OK;
}
