/* The entry points of order_by, unique and group: from the caller's tensors to their problems. */
#include "cpu/tables/tables.h"

#include <inttypes.h>
#include <stdio.h>

#include "api/call.h"
#include "error.h"
#include "gpu/tables/plan.h"

static const ls_operation order_operation = {ls_cpu_order_size, ls_cpu_order, ls_gpu_order_size,
                                             ls_gpu_order};
static const ls_operation unique_operation = {ls_cpu_unique_size, ls_cpu_unique, ls_gpu_unique_size,
                                              ls_gpu_unique};
static const ls_operation group_operation = {ls_cpu_group_size, ls_cpu_group, ls_gpu_group_size,
                                             ls_gpu_group};

/* The first axis of a view. One with no elements counts as absent. */
static ls_series series_of(const ls_view *view) {
  /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Branch): view_column sets its views */
  if (!view->tensor || !view->count) return (ls_series){0};
  const int32_t width = view->type->width;
  return (ls_series){view->tensor->data, view->shape[0] > 1 ? view->strides[0] : width, width};
}

/* Views the input that sets the number of rows. */
static lanesort_status view_rows(ls_view *view, const char *name, const lanesort_tensor *tensor,
                                 int32_t most_rank) {
  if (!tensor) return LS_FAIL(LANESORT_ERROR_ARGUMENT, "%s is NULL", name);
  LS_TRY(ls_view_tensor(view, name, tensor));
  if (!tensor->rank || tensor->rank > most_rank)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "%s has rank %d, but must have rank %s", name,
                   tensor->rank, most_rank == 1 ? "1" : "1 or 2");
  const int limit = tensor->device.kind == LANESORT_CPU ? 55 : 31;
  if (view->shape[0] >> limit)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT,
                   "%s has %" PRId64 " rows, but on its device this call takes fewer than 2^%d",
                   name, view->shape[0], limit);
  return ls_check_ordered(view);
}

/* Checks an optional output of `length` integers, or of rank 0 if that is NULL, up to `most`. */
static lanesort_status check_counts(const ls_view *view, const ls_view *model,
                                    const int64_t *length, int64_t most) {
  if (!view->tensor) return LANESORT_OK;
  LS_TRY(ls_check_index_type(view));
  if (view->type->width == 4 && most > INT32_MAX)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "%s: entries of up to %" PRId64 " do not fit in i32",
                   view->name, most);
  return ls_check_shape(view, model, length != NULL, length);
}

/* ---- order_by ---- */

typedef struct column_names {
  char keys[32], validity[32];
} column_names;

static lanesort_status check_validity(const ls_view *validity, const ls_view *keys,
                                      int64_t offset) {
  if (validity->tensor->type != LANESORT_U8)
    return LS_FAIL(LANESORT_ERROR_TYPE, "%s has type %s, but must be u8", validity->name,
                   validity->type->name);
  LS_TRY(ls_check_shape(validity, keys, 1, validity->shape));
  if (offset < 0 || offset > 8 * validity->count - keys->count)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT,
                   "%s has %" PRId64 " bytes, which do not hold %" PRId64
                   " bits from validity_offset %" PRId64,
                   validity->name, validity->count, keys->count, offset);
  return LANESORT_OK;
}

/* Makes two views, of the keys and of their validity. */
static lanesort_status view_column(ls_view *views, column_names *names,
                                   const lanesort_column *column, int32_t number,
                                   const ls_view *first) {
  (void)snprintf(names->keys, sizeof names->keys, "columns[%d].keys", number);
  if (column->validity)
    (void)snprintf(names->validity, sizeof names->validity, "columns[%d].validity", number);
  LS_TRY(view_rows(&views[0], names->keys, column->keys, 1));
  if (views->count != first->count)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT,
                   "%s has %" PRId64 " rows, but %s has %" PRId64 ": columns must be of one length",
                   views->name, views->count, first->name, first->count);
  LS_TRY(ls_check_shape(views, first, 1, first->shape));
  if (column->nulls != LANESORT_NULLS_LAST && column->nulls != LANESORT_NULLS_FIRST)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "columns[%d].nulls: unknown place %d", number,
                   (int)column->nulls);
  for (size_t i = 0; i < sizeof column->reserved / sizeof *column->reserved; i++)
    if (column->reserved[i])
      return LS_FAIL(LANESORT_ERROR_ARGUMENT, "columns[%d].reserved[%zu] is not zero", number, i);
  LS_TRY(ls_view_tensor(&views[1], names->validity, column->validity));
  return column->validity ? check_validity(&views[1], views, column->validity_offset) : LANESORT_OK;
}

lanesort_status lanesort_order_by(const lanesort_column *columns, int32_t count,
                                  const lanesort_tensor *indices_out,
                                  const lanesort_options *options) {
  ls_view views[2 * LANESORT_MAX_COLUMNS + 1], *next = views;
  column_names names[LANESORT_MAX_COLUMNS];
  LS_TRY(ls_check_options(&options, "order_by", LS_HAS_NO_DIRECTION));
  if (count < 1 || count > LANESORT_MAX_COLUMNS)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "count is %d, but order_by takes 1 to %d columns",
                   count, LANESORT_MAX_COLUMNS);
  if (!columns) return LS_FAIL(LANESORT_ERROR_ARGUMENT, "columns is NULL");

  ls_order_problem problem = {.table = {.parts = 1, .count = count}};
  for (int32_t i = 0; i < count; i++, next += 2) {
    LS_TRY(view_column(next, &names[i], &columns[i], i, views));
    problem.table.columns[i] =
        (ls_column){series_of(&next[0]), series_of(&next[1]), columns[i].validity_offset,
                    ls_make_codec(next->type->format, columns[i].descending, (int)options->nan, 1),
                    columns[i].nulls == LANESORT_NULLS_FIRST};
  }
  LS_TRY(ls_view_tensor(next, "indices_out", indices_out));
  LS_TRY(check_counts(next, views, views->shape, views->count - 1));
  problem.table.rows = views->count;
  problem.table.format = views->type->format;
  problem.indices_out = series_of(next);
  return ls_run(&(ls_call){&order_operation, problem.indices_out.width ? &problem : NULL, options,
                           views, .inputs = 2 * count, .outputs = 1});
}

/* ---- unique ---- */

enum { KEYS, KEYS_OUT, INDICES_OUT, COUNTS_OUT, INVERSE_OUT, TOTAL_OUT, UNIQUE_VIEWS };

static lanesort_status check_unique(ls_view *views, const lanesort_tensor *const *tensors,
                                    int64_t *size) {
  static const char *const names[] = {"keys",       "keys_out",    "indices_out",
                                      "counts_out", "inverse_out", "total_out"};
  const ls_view *keys = &views[KEYS];
  LS_TRY(view_rows(&views[KEYS], names[KEYS], tensors[KEYS], 2));
  for (int i = KEYS_OUT; i < UNIQUE_VIEWS; i++)
    LS_TRY(ls_view_tensor(&views[i], names[i], tensors[i]));
  for (int i = COUNTS_OUT; i >= KEYS_OUT; i--)
    if (tensors[i]) *size = views[i].shape[0];
  const int64_t rows = keys->shape[0];
  LS_TRY(ls_check_same_type(&views[KEYS_OUT], keys));
  LS_TRY(ls_check_like(&views[KEYS_OUT], keys, 0, *size));
  LS_TRY(check_counts(&views[INDICES_OUT], keys, size, rows - 1));
  LS_TRY(check_counts(&views[COUNTS_OUT], keys, size, rows));
  LS_TRY(check_counts(&views[INVERSE_OUT], keys, &rows, rows - 1));
  return check_counts(&views[TOTAL_OUT], keys, NULL, rows);
}

static ls_equality equality_of(ls_key_format format, lanesort_nan nan) {
  if (!format.largest_number || nan == LANESORT_NAN_TOTAL)
    return (ls_equality){UINT64_MAX, UINT64_MAX};
  return (ls_equality){UINT64_MAX >> (65 - format.bits), format.largest_number};
}

lanesort_status lanesort_unique(const lanesort_tensor *keys, lanesort_tail tail,
                                const lanesort_tensor *keys_out, const lanesort_tensor *indices_out,
                                const lanesort_tensor *inverse_out,
                                const lanesort_tensor *counts_out, const lanesort_tensor *total_out,
                                const lanesort_options *options) {
  const lanesort_tensor *const tensors[] = {keys,       keys_out,    indices_out,
                                            counts_out, inverse_out, total_out};
  ls_view views[UNIQUE_VIEWS];
  int64_t size = 0;
  LS_TRY(ls_check_options(&options, "unique", 0));
  if (tail != LANESORT_TAIL_PADDED && tail != LANESORT_TAIL_UNTOUCHED)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "tail: unknown tail %d", (int)tail);
  LS_TRY(check_unique(views, tensors, &size));

  const int is_matrix = keys->rank == 2;
  const ls_key_format format = views->type->format;
  ls_unique_problem problem = {
      equality_of(format, options->nan),
      {size, is_matrix && keys_out ? views[KEYS_OUT].strides[1] : 0, tail == LANESORT_TAIL_PADDED,
       series_of(&views[KEYS_OUT]), series_of(&views[INDICES_OUT]), series_of(&views[COUNTS_OUT]),
       series_of(&views[INVERSE_OUT]), series_of(&views[TOTAL_OUT])},
      {views->shape[0], is_matrix ? views->shape[1] : 1, is_matrix ? views->strides[1] : 0, 1,
       format, .columns[0].keys = series_of(views),
       .columns[0].codec = ls_make_codec(format, options->descending, (int)options->nan, 1)}};
  ls_distinct *out = &problem.out;
  if (!out->keys.width && !out->indices.width && !out->counts.width) out->size = 0;
  const int writes = out->size || out->inverse.width || out->total.width;
  return ls_run(&(ls_call){&unique_operation, writes ? &problem : NULL, options, views, .inputs = 1,
                           .outputs = UNIQUE_VIEWS - 1});
}

/* ---- group ---- */

lanesort_status lanesort_group(const lanesort_tensor *ids, int64_t count,
                               const lanesort_tensor *order_out, const lanesort_tensor *offsets_out,
                               const lanesort_tensor *inverse_out,
                               const lanesort_options *options) {
  enum { IDS, ORDER, OFFSETS, INVERSE, VIEWS };
  ls_view views[VIEWS];
  LS_TRY(ls_check_options(&options, "group", LS_HAS_NO_DIRECTION));
  LS_TRY(view_rows(&views[IDS], "ids", ids, 1));
  const ls_key_format format = views->type->format;
  if (format.largest_number)
    return LS_FAIL(LANESORT_ERROR_TYPE, "ids has type %s, but must be integers", views->type->name);
  if (count < 0 || count > INT32_MAX)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "count is %" PRId64 ", which is not from 0 to 2^31 - 1",
                   count);
  LS_TRY(ls_view_tensor(&views[ORDER], "order_out", order_out));
  LS_TRY(ls_view_tensor(&views[OFFSETS], "offsets_out", offsets_out));
  LS_TRY(ls_view_tensor(&views[INVERSE], "inverse_out", inverse_out));
  LS_TRY(check_counts(&views[ORDER], views, views->shape, views->count - 1));
  LS_TRY(check_counts(&views[OFFSETS], views, &(int64_t){count + 1}, views->count));
  LS_TRY(check_counts(&views[INVERSE], views, views->shape, views->count - 1));

  const uint64_t nonnegative = (uint64_t)1 << ls_min32(format.bits - format.is_signed, 32);
  const ls_group_problem problem = {views->count,
                                    (uint32_t)count,
                                    (uint32_t)ls_min64(count, nonnegative),
                                    series_of(&views[IDS]),
                                    series_of(&views[ORDER]),
                                    series_of(&views[OFFSETS]),
                                    series_of(&views[INVERSE])};
  const int writes = problem.order_out.width || offsets_out || problem.inverse_out.width;
  return ls_run(&(ls_call){&group_operation, writes ? &problem : NULL, options, views, .inputs = 1,
                           .outputs = VIEWS - 1});
}
