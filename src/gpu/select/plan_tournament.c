#include "gpu/select/plan_tournament.h"

#include "gpu/launch.h"
#include "gpu/select/tournament_params.h"

static int can_compact(const ls_select_problem *problem) {
  const ls_rows *rows = &problem->rows;
  return ls_can_compact(rows, &problem->keys) && ls_can_compact(rows, &problem->keys_out) &&
         ls_can_compact(rows, &problem->indices_out);
}

static ls_tournament_params params_of(const ls_select_problem *problem) {
  return (ls_tournament_params){.rows = (uint32_t)problem->rows.count,
                                .inner_rows = (uint32_t)problem->rows.shape[0],
                                .length = (uint32_t)problem->rows.length,
                                .first = (uint32_t)problem->first,
                                .count = (uint32_t)problem->count,
                                .relative_indices = problem->relative_indices,
                                .padding = problem->padding,
                                .codec = problem->codec,
                                .keys = ls_compact(&problem->keys),
                                .keys_out = ls_compact(&problem->keys_out),
                                .indices_out = ls_compact(&problem->indices_out),
                                .starts = ls_compact(&problem->starts),
                                .lengths = ls_compact(&problem->lengths)};
}

/* Warps work alone, so blocks shrink until every SM has one. */
static lanesort_status launch_warps(ls_kernel kernel, int64_t warps, uint32_t warp_bytes,
                                    ls_tournament_params *params, const ls_gpu *gpu) {
  const ls_gpu_limits *limits = &gpu->limits;
  uint32_t each = ls_min32(limits->tuning.block_threads, limits->block_threads) / LS_LANES;
  while (each > 1 && (each * warp_bytes > limits->block_shared_bytes ||
                      warps < (int64_t)each * limits->multiprocessors))
    each /= 2;
  const ls_launch launch = {kernel, 0, LS_LANES * each, each * warp_bytes, 0};
  return ls_launch_blocks(gpu, launch, ls_divide_up(warps, each), params, &params->first_block);
}

/* ---- A few lanes a row ---- */

typedef struct lanes_plan {
  ls_kernel kernel;
  uint32_t team_log, warp_bytes;
} lanes_plan;

/* Every lane of a row spends every turn, so a row gets as few as will hold it. */
static lanes_plan plan_lanes(const ls_select_problem *problem) {
  const int64_t length = problem->rows.length;
  lanes_plan plan = {LS_KERNEL_FOR(problem->format, select_lanes, 16), 0, 0};
  if (length > 16) plan.kernel = LS_KERNEL_FOR(problem->format, select_lanes, 32);
  if (length > 32 && ls_code_bits(problem->format) == 32)
    plan.kernel = LS_KERNEL_select_lanes_32x64;
  const ls_instance *instance = &ls_instances[plan.kernel];
  plan.team_log = ls_log_up((uint64_t)ls_divide_up(length, instance->items));
  plan.warp_bytes = ls_lanes_warp_bytes(instance->items, instance->code_bits / 8, plan.team_log,
                                        (uint32_t)problem->count);
  return plan;
}

uint32_t ls_lanes_a_row(const ls_select_problem *problem, const ls_gpu_limits *limits) {
  if (!can_compact(problem) || !problem->rows.length || problem->rows.length > UINT16_MAX ||
      problem->count > LS_RESULT_UNIT / LS_LANES / problem->count)
    return 0;
  const lanes_plan plan = plan_lanes(problem);
  const uint32_t team = 1u << plan.team_log;
  const int fits = team <= LS_LANES && plan.warp_bytes <= limits->block_shared_bytes;
  return fits && team <= limits->tuning.lanes_max_team ? team : 0;
}

lanesort_status ls_select_by_lanes(const ls_select_problem *problem, const ls_gpu *gpu) {
  const ls_rows *rows = &problem->rows;
  const lanes_plan plan = plan_lanes(problem);
  ls_tournament_params params = params_of(problem);
  params.team_log = plan.team_log;
  params.warp_bytes = plan.warp_bytes;
  params.result_slots = ls_result_slots(plan.team_log);
  params.reciprocal = (LS_RESULT_UNIT - 1) / params.count + 1;
  params.reads_across = ls_lies_across(rows, &problem->keys);
  params.writes_across =
      ls_lies_across(rows, &problem->keys_out) || ls_lies_across(rows, &problem->indices_out);
  return launch_warps(plan.kernel, ls_divide_up(rows->count, LS_LANES >> plan.team_log),
                      plan.warp_bytes, &params, gpu);
}

/* ---- A warp a row ---- */

int ls_warps_serve(const ls_select_problem *problem) {
  return can_compact(problem) && problem->rows.length <= (int64_t)LS_LANES * LS_LANES &&
         problem->first + problem->count <= LS_LANES;
}

lanesort_status ls_select_by_warps(const ls_select_problem *problem, const ls_gpu *gpu) {
  ls_tournament_params params = params_of(problem);
  const ls_kernel kernel = LS_KERNEL_FOR(problem->format, select_warp, 8);
  const uint32_t row_bytes = ls_warp_row_slots(problem->rows.length, ls_instances[kernel].items) *
                             (ls_code_bits(problem->format) / 8);
  return launch_warps(kernel, problem->rows.count, row_bytes, &params, gpu);
}
