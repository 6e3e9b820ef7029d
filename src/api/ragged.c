#include "api/ragged.h"

#include "cpu/cpu.h"
#include "error.h"
#include "gpu/gpu.h"

const ls_operation ls_ragged_sort_operation = {ls_cpu_ragged_size, ls_cpu_ragged_sort,
                                               ls_gpu_ragged_size, ls_gpu_ragged_sort};

static lanesort_status check_offsets_shape(const ls_view *offsets, const ls_view *keys) {
  if (keys->tensor->rank != 1)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "offsets need keys of rank 1, but keys has rank %d",
                   keys->tensor->rank);
  LS_TRY(ls_check_shape(offsets, keys, 1, offsets->shape));
  if (offsets->count) return LANESORT_OK;
  return LS_FAIL(LANESORT_ERROR_ARGUMENT, "offsets is empty, but n segments need n + 1 offsets");
}

lanesort_status ls_view_ragged(ls_view *views, const lanesort_options *options, const ls_view *keys,
                               int32_t axis) {
  static const char *const names[] = {"starts", "lengths", "offsets"};
  const lanesort_tensor *const tensors[] = {options->starts, options->lengths, options->offsets};
  for (int i = 0; i < LS_RAGGED_VIEWS; i++) {
    LS_TRY(ls_view_tensor(&views[i], names[i], tensors[i]));
    if (!tensors[i]) continue;
    LS_TRY(ls_check_index_type(&views[i]));
    LS_TRY(i == LS_OFFSETS ? check_offsets_shape(&views[i], keys)
                           : ls_check_per_row(&views[i], keys, axis));
  }
  return LANESORT_OK;
}

lanesort_status ls_view_status(ls_view *view, lanesort_tensor *tensor,
                               const lanesort_options *options, const ls_view *keys) {
  *tensor = (lanesort_tensor){options->status, LANESORT_I32, .device = keys->tensor->device};
  return ls_view_tensor(view, "options.status", options->status ? tensor : NULL);
}

lanesort_status ls_run_for_status(ls_call call) {
  int32_t *status = ls_gpu_status(call.options, call.views);
  if (!status) return ls_run(&call);
  const ls_ragged_problem problem = {
      .sort.rows = {.count = 1, .length = call.views->count, .rank = 1, .shape = {1}},
      .segments = {.count = call.offsets->count - 1,
                   .offsets = ls_only_row(call.offsets),
                   .status = status}};
  call.operation = &ls_ragged_sort_operation;
  call.problem = &problem;
  return ls_run(&call);
}
