/* The entry point of gather: from the caller's tensors to an ls_gather_problem. */
#include "api/call.h"
#include "cpu/tables/tables.h"
#include "error.h"
#include "gpu/tables/plan.h"

static const ls_operation gather_operation = {NULL, ls_cpu_gather, ls_gpu_gather_size,
                                              ls_gpu_gather};

/* The inputs, then the output. */
enum { VALUES, INDICES, VALUES_OUT, VIEWS };

static lanesort_status check(ls_view *views, const lanesort_tensor *const *tensors, int32_t *axis) {
  static const char *const names[] = {"values", "indices", "values_out"};
  for (int i = 0; i < VIEWS; i++) {
    if (i < VALUES_OUT && !tensors[i])
      return LS_FAIL(LANESORT_ERROR_ARGUMENT, "%s is NULL", names[i]);
    LS_TRY(ls_view_tensor(&views[i], names[i], tensors[i]));
  }
  const ls_view *values = &views[VALUES], *indices = &views[INDICES];
  LS_TRY(ls_check_index_type(indices));
  LS_TRY(ls_check_axis(indices, axis));
  if (indices->rank > values->rank)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "indices has rank %d, but values has only rank %d",
                   indices->rank, values->tensor->rank);
  int64_t shape[LANESORT_MAX_RANK];
  for (int32_t i = 0; i < indices->rank; i++)
    shape[i] = i == *axis ? indices->shape[i] : values->shape[i];
  LS_TRY(ls_check_shape(indices, values, indices->tensor->rank, shape));
  LS_TRY(ls_check_same_type(&views[VALUES_OUT], values));
  return ls_check_like(&views[VALUES_OUT], values, *axis, indices->shape[*axis]);
}

/* Trailing axes that are dense on both sides become the record. Along any others an index repeats.
 */
static void make_problem(ls_gather_problem *problem, const ls_view *views, int32_t axis) {
  ls_view alike[] = {views[VALUES_OUT], views[VALUES], views[INDICES]};
  ls_view *out = &alike[0], *values = &alike[1], *indices = &alike[2];
  problem->record_bytes = values->type->width;
  problem->length = values->shape[axis];
  problem->step = values->strides[axis];
  values->strides[axis] = 0;
  for (int32_t i = out->rank - 1; i >= indices->rank; i--) {
    indices->strides[i] = 0;
    if (out->strides[i] == problem->record_bytes && values->strides[i] == problem->record_bytes) {
      problem->record_bytes *= out->shape[i];
      out->shape[i] = 1;
    }
  }
  for (int32_t i = 0; i < out->rank; i++) values->shape[i] = indices->shape[i] = out->shape[i];
  ls_operand *const operands[] = {&problem->values_out, &problem->values, &problem->indices};
  ls_views_to_long_rows(alike, VIEWS, &problem->rows, operands);
}

lanesort_status lanesort_gather(const lanesort_tensor *values, const lanesort_tensor *indices,
                                int32_t axis, const lanesort_tensor *values_out,
                                const lanesort_options *options) {
  const lanesort_tensor *const tensors[] = {values, indices, values_out};
  ls_view views[VIEWS];
  LS_TRY(ls_check_options(&options, "gather", LS_HAS_NO_DIRECTION));
  LS_TRY(check(views, tensors, &axis));

  ls_call call = {&gather_operation, NULL, options, views, .inputs = VALUES_OUT, .outputs = 1};
  if (!values_out || !views[VALUES_OUT].count) return ls_run(&call);
  ls_gather_problem problem;
  make_problem(&problem, views, axis);
  call.problem = &problem;
  return ls_run(&call);
}
