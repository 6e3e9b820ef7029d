/* The entry points of kth with several ranks and of quantiles: from the caller's tensors to an
 * ls_ranks_problem. */
#include <inttypes.h>

#include "api/ragged.h"
#include "cpu/ranks/cpu.h"
#include "error.h"
#include "gpu/ranks/gpu.h"
#include "ranks/number.h"

static const ls_operation ranks_operation = {ls_cpu_ranks_size, ls_cpu_ranks, ls_gpu_ranks_size,
                                             ls_gpu_ranks};

/* The inputs, then the outputs. */
enum { KEYS, WANTED, RAGGED, OUT = RAGGED + LS_RAGGED_VIEWS, LOWER, UPPER, WEIGHTS, STATUS, VIEWS };
enum { OFFSETS = RAGGED + LS_OFFSETS, OUTPUTS = STATUS - OUT };

typedef struct request {
  const char *name, *tensor_name; /* of the argument that holds the items, and of its tensor */
  const char *output_names[OUTPUTS];
  const lanesort_tensor *keys, *wanted, *outputs[OUTPUTS];
  const void *list;
  int64_t count;
  int32_t axis, method, skip_nan;
} request;

static lanesort_status check_type(const ls_view *view, lanesort_type type, lanesort_type other,
                                  const char *words) {
  if (!view->tensor || view->tensor->type == type || view->tensor->type == other)
    return LANESORT_OK;
  return LS_FAIL(LANESORT_ERROR_TYPE, "%s has type %s, but must be %s", view->name,
                 view->type->name, words);
}

static int gives_doubles(const request *asked, const ls_view *keys) {
  return ls_interpolates(asked->method) && !keys->type->format.largest_number;
}

static lanesort_status check_types(const ls_view *views, const request *asked) {
  const ls_view *keys = &views[KEYS], absent = {0};
  const int widens = gives_doubles(asked, keys);
  LS_TRY(ls_check_types(keys, asked->axis, widens ? &absent : &views[OUT], &views[LOWER]));
  LS_TRY(ls_check_types(keys, asked->axis, &absent, &views[UPPER]));
  if (widens)
    LS_TRY(check_type(&views[OUT], LANESORT_F64, LANESORT_F64, "f64 to lie between integers"));
  LS_TRY(check_type(&views[WEIGHTS], LANESORT_F64, LANESORT_F64, "f64"));
  return asked->method == LS_BY_RANK
             ? ls_check_index_type(&views[WANTED])
             : check_type(&views[WANTED], LANESORT_F64, LANESORT_F32, "f64 or f32");
}

static lanesort_status check_listed_rank(int64_t i, int64_t rank, int64_t length, int ragged) {
  if (rank < 0)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT,
                   "ranks.list[%" PRId64 "] is %" PRId64 ", which is negative", i, rank);
  if (!ragged && rank >= length)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT,
                   "ranks.list[%" PRId64 "] is %" PRId64
                   ", but must be less than the length of the axis, %" PRId64,
                   i, rank, length);
  return LANESORT_OK;
}

static lanesort_status check_listed_quantile(int64_t i, double q) {
  if (q >= 0 && q <= 1) return LANESORT_OK;
  return LS_FAIL(LANESORT_ERROR_ARGUMENT,
                 "quantiles.list[%" PRId64 "] is %.17g, which is not from 0 to 1", i, q);
}

static lanesort_status check_list(const request *asked, int64_t length, int ragged) {
  if (asked->wanted && (asked->list || asked->count))
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "%s has both a tensor and a list or a count",
                   asked->name);
  if (asked->count < 0)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "%s.count is %" PRId64 ", which is negative",
                   asked->name, asked->count);
  if (asked->count && !asked->list)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "%s.list is NULL, but its count is %" PRId64,
                   asked->name, asked->count);
  for (int64_t i = 0; i < asked->count; i++)
    LS_TRY(asked->method == LS_BY_RANK
               ? check_listed_rank(i, ((const int64_t *)asked->list)[i], length, ragged)
               : check_listed_quantile(i, ((const double *)asked->list)[i]));
  return LANESORT_OK;
}

/* Checks that `view` has an item for each of every segment's. */
static lanesort_status check_items(const ls_view *views, const ls_view *view,
                                   const request *asked) {
  if (!view->tensor || !views[OFFSETS].tensor)
    return ls_check_like(view, &views[KEYS], asked->axis, asked->count);
  const int64_t shape[] = {views[OFFSETS].count - 1, asked->count};
  return ls_check_shape(view, &views[KEYS], 2, shape);
}

/* Counts the items of a tensor. One that all rows share gets the other axes, with strides of 0. */
static lanesort_status check_wanted(ls_view *views, request *asked) {
  ls_view *wanted = &views[WANTED];
  const int32_t rank = views[OFFSETS].tensor ? 2 : views[KEYS].rank;
  const int32_t axis = views[OFFSETS].tensor ? 1 : asked->axis;
  if (wanted->rank > 1) {
    asked->count = wanted->shape[axis < wanted->rank ? axis : 0];
    return check_items(views, wanted, asked);
  }
  LS_TRY(ls_check_shape(wanted, &views[KEYS], wanted->tensor->rank, wanted->shape));
  const int64_t stride = wanted->strides[0];
  asked->count = wanted->count;
  wanted->rank = rank;
  for (int32_t i = 0; i < rank; i++) {
    wanted->shape[i] = i == axis ? asked->count : 1;
    wanted->strides[i] = i == axis ? stride : 0;
  }
  return LANESORT_OK;
}

static lanesort_status check(ls_view *views, request *asked, const lanesort_options *options) {
  const ls_view *keys = &views[KEYS];
  if (!asked->keys) return LS_FAIL(LANESORT_ERROR_ARGUMENT, "keys is NULL");
  LS_TRY(ls_view_tensor(&views[KEYS], "keys", asked->keys));
  LS_TRY(ls_view_tensor(&views[WANTED], asked->tensor_name, asked->wanted));
  for (int i = 0; i < OUTPUTS; i++)
    LS_TRY(ls_view_tensor(&views[OUT + i], asked->output_names[i], asked->outputs[i]));
  LS_TRY(ls_check_axis(keys, &asked->axis));
  LS_TRY(check_list(asked, keys->shape[asked->axis], options->lengths || options->offsets));
  LS_TRY(check_types(views, asked));
  LS_TRY(ls_view_ragged(&views[RAGGED], options, keys, asked->axis));
  if (asked->wanted) LS_TRY(check_wanted(views, asked));
  for (int i = OUT; i < STATUS; i++) LS_TRY(check_items(views, &views[i], asked));
  return LANESORT_OK;
}

/* An operand of a row a segment. */
static ls_operand by_segment(const ls_view *view) {
  if (!view->tensor) return (ls_operand){0};
  return (ls_operand){view->tensor->data, view->type->width, view->strides[1], {view->strides[0]}};
}

static void set_operands(ls_ranks_problem *problem, const ls_view *views, int32_t axis) {
  ls_segments *segments = &problem->segments;
  ls_operand *const operands[] = {
      &problem->keys,          &problem->wanted,        &segments->starts,
      &segments->lengths,      &segments->offsets,      &problem->out,
      &problem->lower_indices, &problem->upper_indices, &problem->weights};
  if (!views[OFFSETS].tensor) {
    ls_views_to_rows(views, STATUS, axis, &problem->rows, operands);
  } else {
    const int64_t count = views[OFFSETS].count - 1;
    problem->rows = (ls_rows){count, views[KEYS].count, 1, {count}};
    for (int i = 0; i < STATUS; i++)
      *operands[i] = i == KEYS || i == OFFSETS ? ls_only_row(&views[i]) : by_segment(&views[i]);
  }
  segments->count = problem->rows.count;
}

static uint64_t padding_of(const request *asked, const ls_view *keys, int descending) {
  if (gives_doubles(asked, keys)) return LS_NAN64;
  if (asked->method != LS_BY_RANK && keys->type->format.largest_number)
    return ls_double_to_key(keys->type->format, ls_as_double(LS_NAN64));
  return ls_far_end(asked->keys->type, !descending);
}

static lanesort_status find_items(request asked, const lanesort_options *options) {
  ls_view views[VIEWS];
  lanesort_tensor status;
  LS_TRY(check(views, &asked, options));
  LS_TRY(ls_view_status(&views[STATUS], &status, options, &views[KEYS]));

  ls_call call = {&ranks_operation,
                  NULL,
                  options,
                  views,
                  .inputs = OUT,
                  .outputs = VIEWS - OUT,
                  .offsets = options->offsets ? &views[OFFSETS] : NULL};
  int writes = 0;
  for (int i = OUT; i < STATUS; i++) writes |= views[i].tensor && views[i].count;
  if (!writes) return ls_run_for_status(call);
  ls_ranks_problem problem;
  set_operands(&problem, views, asked.axis);
  problem.count = asked.count;
  problem.list = asked.list;
  problem.method = asked.method;
  problem.skip_nan = asked.skip_nan;
  problem.format = views[KEYS].type->format;
  problem.codec = ls_make_codec(problem.format, options->descending != 0, (int)options->nan, 1);
  problem.padding = padding_of(&asked, &views[KEYS], options->descending != 0);
  problem.segments.relative_indices = options->relative_indices != 0;
  problem.segments.status = ls_gpu_status(options, &views[KEYS]);
  call.problem = &problem;
  return ls_run(&call);
}

lanesort_status lanesort_kth_many(const lanesort_tensor *keys, int32_t axis,
                                  const lanesort_ranks *ranks, const lanesort_tensor *keys_out,
                                  const lanesort_tensor *indices_out,
                                  const lanesort_options *options) {
  LS_TRY(ls_check_options(&options, "kth", LS_TAKES_RAGGED | LS_TAKES_UNSORTED));
  if (!ranks) return LS_FAIL(LANESORT_ERROR_ARGUMENT, "ranks is NULL");
  return find_items((request){.name = "ranks",
                              .tensor_name = "ranks.tensor",
                              .output_names = {"keys_out", "indices_out"},
                              .keys = keys,
                              .wanted = ranks->tensor,
                              .outputs = {keys_out, indices_out},
                              .list = ranks->list,
                              .count = ranks->count,
                              .axis = axis,
                              .method = LS_BY_RANK},
                    options);
}

lanesort_status lanesort_quantile(const lanesort_tensor *keys, int32_t axis,
                                  const lanesort_quantiles *quantiles, const lanesort_tensor *out,
                                  const lanesort_quantile_sources *sources,
                                  const lanesort_options *options) {
  static const lanesort_quantile_sources no_sources;
  if (!sources) sources = &no_sources;
  LS_TRY(ls_check_options(&options, "a quantile", LS_TAKES_RAGGED));
  if (options->descending || options->nan)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "options.%s is set, which a quantile does not take",
                   options->descending ? "descending" : "nan");
  if (!quantiles) return LS_FAIL(LANESORT_ERROR_ARGUMENT, "quantiles is NULL");
  if ((unsigned)quantiles->method > LANESORT_QUANTILE_MIDPOINT)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "quantiles.method: unknown method %d",
                   (int)quantiles->method);
  return find_items(
      (request){.name = "quantiles",
                .tensor_name = "quantiles.tensor",
                .output_names = {"out", "lower_indices", "upper_indices", "weights"},
                .keys = keys,
                .wanted = quantiles->tensor,
                .outputs = {out, sources->lower_indices, sources->upper_indices, sources->weights},
                .list = quantiles->list,
                .count = quantiles->count,
                .axis = axis,
                .method = (int32_t)quantiles->method,
                .skip_nan = quantiles->skip_nan != 0},
      options);
}
