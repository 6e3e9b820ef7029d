/* The entry point of searchsorted: from the caller's tensors to an ls_search_problem. */
#include "cpu/search.h"

#include <inttypes.h>

#include "api/call.h"
#include "error.h"
#include "gpu/gpu.h"

static const ls_operation search_operation = {NULL, ls_cpu_search, ls_gpu_search_size,
                                              ls_gpu_search};

/* The inputs, then the output. */
enum { QUERIES, TABLE, SORTER, INDICES_OUT, VIEWS };

static int64_t last_extent(const ls_view *view) { return view->shape[view->rank - 1]; }

static lanesort_status check_table(const ls_view *table, const ls_view *queries) {
  LS_TRY(ls_check_same_type(queries, table));
  if (table->rank == 1) return ls_check_shape(table, queries, table->tensor->rank, table->shape);
  if (table->rank != queries->rank)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT,
                   "table has rank %d, but must have rank 1 or that of queries, %d", table->rank,
                   queries->tensor->rank);
  return ls_check_like(table, queries, table->rank - 1, last_extent(table));
}

static lanesort_status check(ls_view *views, const lanesort_tensor *const *tensors) {
  static const char *const names[] = {"queries", "table", "sorter", "indices_out"};
  for (int i = 0; i < VIEWS; i++) {
    if (i <= TABLE && !tensors[i]) return LS_FAIL(LANESORT_ERROR_ARGUMENT, "%s is NULL", names[i]);
    LS_TRY(ls_view_tensor(&views[i], names[i], tensors[i]));
  }
  const ls_view *table = &views[TABLE], *queries = &views[QUERIES], *out = &views[INDICES_OUT];
  LS_TRY(ls_check_ordered(table));
  LS_TRY(check_table(table, queries));
  LS_TRY(ls_check_index_type(&views[SORTER]));
  LS_TRY(ls_check_like(&views[SORTER], table, 0, table->shape[0]));
  LS_TRY(ls_check_index_type(out));
  if (out->tensor && out->type->width == 4 && last_extent(table) > INT32_MAX)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT,
                   "indices_out: places in a table of %" PRId64 " do not fit in i32",
                   last_extent(table));
  return ls_check_like(out, queries, 0, queries->shape[0]);
}

static void set_operands(ls_search_problem *problem, const ls_view *views) {
  if (views[TABLE].rank > 1) {
    ls_operand *const operands[] = {&problem->queries, &problem->table, &problem->sorter,
                                    &problem->indices_out};
    ls_views_to_rows(views, VIEWS, views[TABLE].rank - 1, &problem->rows, operands);
    return;
  }
  const ls_view free_views[] = {views[QUERIES], views[INDICES_OUT]};
  ls_operand *const operands[] = {&problem->queries, &problem->indices_out};
  ls_views_to_long_rows(free_views, 2, &problem->rows, operands);
  problem->table = ls_only_row(&views[TABLE]);
  problem->sorter = ls_only_row(&views[SORTER]);
}

lanesort_status lanesort_searchsorted(const lanesort_tensor *table, const lanesort_tensor *sorter,
                                      const lanesort_tensor *queries, lanesort_side side,
                                      const lanesort_tensor *indices_out,
                                      const lanesort_options *options) {
  const lanesort_tensor *const tensors[] = {queries, table, sorter, indices_out};
  ls_view views[VIEWS];
  LS_TRY(ls_check_options(&options, "searchsorted", 0));
  if (side != LANESORT_LEFT && side != LANESORT_RIGHT)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "side: unknown side %d", (int)side);
  LS_TRY(check(views, tensors));

  ls_call call = {&search_operation, NULL, options, views, .inputs = INDICES_OUT, .outputs = 1};
  if (!indices_out || !views[QUERIES].count) return ls_run(&call);
  ls_search_problem problem;
  set_operands(&problem, views);
  problem.table_length = last_extent(&views[TABLE]);
  problem.format = views[TABLE].type->format;
  problem.codec = ls_make_codec(problem.format, options->descending, (int)options->nan, 1);
  problem.right = side == LANESORT_RIGHT;
  call.problem = &problem;
  return ls_run(&call);
}
