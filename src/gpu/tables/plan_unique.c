/* Plans unique: a sort of the keys, or the order of a matrix's rows, and then the scan over runs.
 */
#include "gpu/gpu.h"
#include "gpu/tables/plan.h"
#include "gpu/tables/plan_invert.h"
#include "gpu/tables/plan_steps.h"

typedef struct plan {
  ls_series sorted; /* absent for a matrix */
  ls_series order;  /* absent if nothing needs it */
  ls_runs_plan runs;
  ls_arena arena; /* the sort's workspace comes next */
} plan;

static void make_plan(plan *made, const ls_unique_problem *problem, const ls_gpu_limits *limits,
                      void *workspace) {
  const ls_table *table = &problem->table;
  const ls_series *keys = &table->columns->keys;
  made->arena = (ls_arena){workspace, 0};
  made->sorted = ls_take_series(&made->arena, table->rows, ls_is_plain(table) ? keys->width : 0);
  made->order =
      ls_take_series(&made->arena, table->rows, table->rows && ls_needs_order(problem) ? 4 : 0);
  made->runs = ls_plan_runs(table->rows, problem->out.size, limits, &made->arena);
  ls_runs_params *runs = &made->runs.params;
  runs->through_order = table->parts > 1;
  runs->keys = runs->through_order ? *keys : made->sorted;
  runs->parts = table->parts;
  runs->part_step = table->part_step;
  runs->equality = problem->equality;
  runs->order = (const uint32_t *)made->order.data;
  runs->out = problem->out;
  const int64_t words = problem->out.inverse.width ? table->rows / LS_LANES + 1 : 0;
  uint32_t *heads_before = ls_take_bytes(&made->arena, words * (int64_t)sizeof(uint32_t));
  if (made->order.width && ls_invert_serves(table->rows, &runs->out.inverse, limits)) {
    runs->heads_before = heads_before;
    runs->out.inverse = (ls_series){0};
  }
  if (table->parts < 2 || !runs->out.keys.width) return;
  runs->out.keys = (ls_series){0};
  runs->sources = ls_take_bytes(&made->arena, runs->out.size * (int64_t)sizeof *runs->sources);
}

static lanesort_status gather_rows(const ls_unique_problem *problem, int32_t *sources,
                                   const ls_gpu *gpu) {
  const ls_table *table = &problem->table;
  const ls_distinct *out = &problem->out;
  const ls_series *keys = &table->columns->keys;
  const ls_gather_problem gather = {
      out->keys.width,
      table->rows,
      keys->step,
      {out->size, table->parts, 1, {out->size}},
      .values = {keys->data, out->keys.width, table->part_step, {0}},
      .indices = {(char *)sources, sizeof *sources, 0, {sizeof *sources}},
      .values_out = {out->keys.data, out->keys.width, out->part_step, {out->keys.step}}};
  return ls_launch_gather(&gather, !out->padded, gpu);
}

lanesort_workspace_size ls_gpu_unique_size(const void *unique, const lanesort_options *options,
                                           const ls_gpu_limits *limits) {
  const ls_unique_problem *problem = unique;
  const ls_table *table = &problem->table;
  plan made;
  make_plan(&made, problem, limits, NULL);
  if (!table->rows || !table->parts)
    return ls_size_with(made.arena, (lanesort_workspace_size){0, 0});
  const ls_sort_problem sort = ls_plain_sort(table, made.sorted, made.order);
  const lanesort_workspace_size sorting =
      made.sorted.width
          ? ls_gpu_sort_size(&sort, options, limits)
          : ls_gpu_order_size(&(ls_order_problem){made.order, *table}, options, limits);
  const size_t inverting = ls_invert_bytes(table->rows, &problem->out.inverse, limits);
  return ls_size_with(made.arena,
                      ls_size_for_both(sorting, (lanesort_workspace_size){inverting, inverting}));
}

lanesort_status ls_gpu_unique(const void *unique, const lanesort_options *options,
                              const ls_gpu *gpu, void *workspace) {
  const ls_unique_problem *problem = unique;
  const ls_table *table = &problem->table;
  plan made;
  make_plan(&made, problem, &gpu->limits, workspace);
  void *inner = ls_take_bytes(&made.arena, 0);
  if (made.sorted.width) {
    const ls_sort_problem sort = ls_plain_sort(table, made.sorted, made.order);
    LS_TRY(ls_gpu_sort(&sort, options, gpu, inner));
  } else if (table->rows && table->parts) {
    LS_TRY(ls_gpu_order(&(ls_order_problem){made.order, *table}, options, gpu, inner));
  }
  LS_TRY(ls_scan_runs(&made.runs, gpu));
  const ls_runs_params *runs = &made.runs.params;
  const ls_invert_params inverse = {runs->rows, made.order, problem->out.inverse, runs->heads,
                                    .heads_before = runs->heads_before};
  if (runs->heads_before) LS_TRY(ls_invert(inverse, gpu, inner));
  return runs->sources ? gather_rows(problem, runs->sources, gpu) : LANESORT_OK;
}
