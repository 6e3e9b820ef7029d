/* The entry point of keep_top: from the caller's tensors to an ls_keep_problem. */
#include <inttypes.h>

#include "api/call.h"
#include "cpu/ranks/cpu.h"
#include "error.h"
#include "gpu/ranks/gpu.h"
#include "ranks/mass.h"

static const ls_operation keep_operation = {ls_cpu_keep_size, ls_cpu_keep, ls_gpu_keep_size,
                                            ls_gpu_keep};

/* The inputs, then the output. */
enum { LOGITS, ROW_K, ROW_P, OUT, VIEWS };

static lanesort_status check_types(const ls_view *views) {
  const ls_view *logits = &views[LOGITS], *row_p = &views[ROW_P];
  if (!logits->type->format.largest_number || logits->type->width == 1)
    return LS_FAIL(LANESORT_ERROR_TYPE, "logits has type %s, but must be f16, bf16, f32 or f64",
                   logits->type->name);
  if (row_p->tensor && row_p->tensor->type != LANESORT_F64 && row_p->tensor->type != LANESORT_F32)
    return LS_FAIL(LANESORT_ERROR_TYPE, "row_p has type %s, but must be f64 or f32",
                   row_p->type->name);
  LS_TRY(ls_check_index_type(&views[ROW_K]));
  return ls_check_same_type(&views[OUT], logits);
}

static lanesort_status check_shapes(ls_view *views, double p) {
  const ls_view *logits = &views[LOGITS];
  const int32_t axis = logits->rank - 1;
  const int64_t length = logits->shape[axis];
  const int weighs = views[ROW_P].tensor || p < 1;
  if (logits->count && length > (weighs ? LS_MAX_MASSES : INT32_MAX))
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "logits has rows of %" PRId64 ", but %s", length,
                   weighs ? "a cut by p takes at most 2^23" : "they must be shorter than 2^31");
  LS_TRY(ls_check_per_row(&views[ROW_K], logits, axis));
  LS_TRY(ls_check_per_row(&views[ROW_P], logits, axis));
  return ls_check_like(&views[OUT], logits, axis, length);
}

lanesort_status lanesort_keep_top(const lanesort_tensor *logits, int64_t k,
                                  const lanesort_tensor *row_k, double p,
                                  const lanesort_tensor *row_p, double fill,
                                  const lanesort_tensor *out, const lanesort_options *options) {
  LS_TRY(ls_check_options(&options, "keep_top", 0));
  if (options->descending)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT,
                   "options.descending is set, but keep_top always keeps the largest");
  if (!logits || !out)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "%s is NULL", logits ? "out" : "logits");
  if (!row_p && !(p >= 0))
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "p is %g, but must be 0 or more", p);
  ls_view views[VIEWS];
  LS_TRY(ls_view_tensor(&views[LOGITS], "logits", logits));
  LS_TRY(ls_view_tensor(&views[ROW_K], "row_k", row_k));
  LS_TRY(ls_view_tensor(&views[ROW_P], "row_p", row_p));
  LS_TRY(ls_view_tensor(&views[OUT], "out", out));
  LS_TRY(check_types(views));
  LS_TRY(check_shapes(views, p));

  ls_call call = {&keep_operation, NULL,         options,      views,
                  .inputs = OUT,   .outputs = 1, .in_place = 1};
  if (!views[LOGITS].count) return ls_run(&call);
  ls_keep_problem problem;
  ls_operand *const operands[] = {&problem.logits, &problem.row_k, &problem.row_p, &problem.out};
  ls_views_to_rows(views, VIEWS, views[LOGITS].rank - 1, &problem.rows, operands);
  problem.k = k;
  problem.p = p;
  problem.format = views[LOGITS].type->format;
  problem.fill = ls_double_to_key(problem.format, fill);
  problem.codec = ls_make_codec(problem.format, 1, (int)options->nan, 1);
  problem.exact_codec = ls_make_codec(problem.format, 1, (int)options->nan, 0);
  call.problem = &problem;
  return ls_run(&call);
}
