/* The merges' entry points: from the caller's tensors to an ls_merge_problem. */
#include <inttypes.h>

#include "api/call.h"
#include "cpu/cpu.h"
#include "error.h"
#include "gpu/gpu.h"

static const ls_operation merge_operation = {NULL, ls_cpu_merge, ls_gpu_merge_size, ls_gpu_merge};

/* The inputs, then the outputs. */
enum { A, B, A_VALUES, B_VALUES, KEYS_OUT, VALUES_OUT, INDICES_OUT, VIEWS };

/* Checks `b` against `a`, and describes in `both` the keys of the two together. */
static lanesort_status check_keys(const ls_view *a, const ls_view *b, int32_t axis, ls_view *both) {
  LS_TRY(ls_check_same_type(b, a));
  *both = *a;
  if (b->rank == a->rank) both->shape[axis] = b->shape[axis];
  LS_TRY(ls_check_shape(b, a, a->tensor->rank, both->shape));
  if (!__builtin_add_overflow(a->shape[axis], b->shape[axis], &both->shape[axis]))
    return LANESORT_OK;
  return LS_FAIL(LANESORT_ERROR_ARGUMENT,
                 "a and b have %" PRId64 " and %" PRId64 " items along the axis, too many to add",
                 a->shape[axis], b->shape[axis]);
}

static lanesort_status check_values(const ls_view *views, int32_t axis) {
  for (int side = 0; side < 2; side++) {
    const ls_view *keys = &views[A + side], *values = &views[A_VALUES + side];
    if (views[VALUES_OUT].tensor && !values->tensor)
      return LS_FAIL(LANESORT_ERROR_ARGUMENT, "%s is NULL, but values_out is not", values->name);
    LS_TRY(ls_check_like(values, keys, axis, keys->shape[axis]));
  }
  if (!views[A_VALUES].tensor) return LANESORT_OK;
  LS_TRY(ls_check_same_type(&views[B_VALUES], &views[A_VALUES]));
  return ls_check_same_type(&views[VALUES_OUT], &views[A_VALUES]);
}

static lanesort_status check(ls_view *views, const lanesort_tensor *const *tensors, int32_t *axis) {
  static const char *const names[] = {"a",        "b",          "a_values",   "b_values",
                                      "keys_out", "values_out", "indices_out"};
  for (int i = 0; i < VIEWS; i++) {
    if (i <= B && !tensors[i]) return LS_FAIL(LANESORT_ERROR_ARGUMENT, "%s is NULL", names[i]);
    LS_TRY(ls_view_tensor(&views[i], names[i], tensors[i]));
  }
  ls_view both;
  LS_TRY(ls_check_axis(&views[A], axis));
  LS_TRY(check_keys(&views[A], &views[B], *axis, &both));
  LS_TRY(ls_check_types(&both, *axis, &views[KEYS_OUT], &views[INDICES_OUT]));
  LS_TRY(check_values(views, *axis));
  for (int i = KEYS_OUT; i < VIEWS; i++)
    LS_TRY(ls_check_like(&views[i], &both, *axis, both.shape[*axis]));
  return LANESORT_OK;
}

static void make_problem(ls_merge_problem *problem, const ls_view *views, int32_t axis,
                         const lanesort_options *options) {
  ls_operand *const operands[] = {&problem->a,          &problem->b,        &problem->a_values,
                                  &problem->b_values,   &problem->keys_out, &problem->values_out,
                                  &problem->indices_out};
  ls_views_to_rows(views, VIEWS, axis, &problem->rows, operands);
  problem->a_length = problem->rows.length;
  problem->rows.length += views[B].shape[axis];
  if (!problem->values_out.width) problem->a_values = problem->b_values = (ls_operand){0};
  problem->format = views[A].type->format;
  problem->codec = ls_make_codec(problem->format, options->descending, (int)options->nan, 1);
}

lanesort_status lanesort_merge_by_key(const lanesort_tensor *a, const lanesort_tensor *a_values,
                                      const lanesort_tensor *b, const lanesort_tensor *b_values,
                                      int32_t axis, const lanesort_tensor *keys_out,
                                      const lanesort_tensor *values_out,
                                      const lanesort_tensor *indices_out,
                                      const lanesort_options *options) {
  const lanesort_tensor *const tensors[] = {a,        b,          a_values,   b_values,
                                            keys_out, values_out, indices_out};
  ls_view views[VIEWS];
  LS_TRY(ls_check_options(&options, "a merge", 0));
  LS_TRY(check(views, tensors, &axis));

  ls_call call = {&merge_operation,           NULL, options, views, .inputs = KEYS_OUT,
                  .outputs = VIEWS - KEYS_OUT};
  ls_merge_problem problem;
  if ((views[A].count || views[B].count) && (keys_out || values_out || indices_out)) {
    make_problem(&problem, views, axis, options);
    call.problem = &problem;
  }
  return ls_run(&call);
}

lanesort_status lanesort_merge(const lanesort_tensor *a, const lanesort_tensor *b, int32_t axis,
                               const lanesort_tensor *keys_out, const lanesort_tensor *indices_out,
                               const lanesort_options *options) {
  return lanesort_merge_by_key(a, NULL, b, NULL, axis, keys_out, NULL, indices_out, options);
}
