/* The sorts' entry points: from the caller's tensors to an ls_sort_problem. */
#include "api/call.h"
#include "cpu/cpu.h"
#include "error.h"
#include "gpu/gpu.h"

static lanesort_workspace_size cpu_size(const void *problem, const lanesort_options *options) {
  return ls_cpu_sort_size(problem, options);
}

static void cpu_run(const void *problem, const lanesort_options *options, void *workspace) {
  ls_cpu_sort(problem, options, workspace);
}

static const ls_operation sort_operation = {cpu_size, cpu_run, ls_gpu_sort_size, ls_gpu_sort};

enum { KEYS, VALUES, KEYS_OUT, VALUES_OUT, INDICES_OUT, OPERANDS };

static lanesort_status check(ls_view *views, const lanesort_tensor *const *tensors, int32_t *axis) {
  static const char *const names[] = {"keys", "values", "keys_out", "values_out", "indices_out"};
  if (!tensors[KEYS]) return LS_FAIL(LANESORT_ERROR_ARGUMENT, "keys is NULL");
  if (tensors[VALUES_OUT] && !tensors[VALUES])
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "values is NULL, but values_out is not");
  for (int i = 0; i < OPERANDS; i++) LS_TRY(ls_view_tensor(&views[i], names[i], tensors[i]));
  LS_TRY(ls_check_axis(&views[KEYS], axis));
  LS_TRY(ls_check_types(&views[KEYS], *axis, &views[KEYS_OUT], &views[INDICES_OUT]));
  LS_TRY(ls_check_same_type(&views[VALUES_OUT], &views[VALUES]));
  for (int i = VALUES; i < OPERANDS; i++)
    LS_TRY(ls_check_like(&views[i], &views[KEYS], *axis, views[KEYS].shape[*axis]));
  return LANESORT_OK;
}

lanesort_status lanesort_sort_by_key(const lanesort_tensor *keys, const lanesort_tensor *values,
                                     int32_t axis, const lanesort_tensor *keys_out,
                                     const lanesort_tensor *values_out,
                                     const lanesort_tensor *indices_out,
                                     const lanesort_options *options) {
  const lanesort_tensor *const tensors[] = {keys, values, keys_out, values_out, indices_out};
  ls_view views[OPERANDS];
  LS_TRY(ls_check_options(&options));
  if (options->lengths || options->unsorted)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "options.%s is set, which a sort does not take",
                   options->lengths ? "lengths" : "unsorted");
  LS_TRY(check(views, tensors, &axis));

  ls_sort_problem problem;
  ls_call call = {&sort_operation, NULL, options, views, .inputs = 2, .outputs = 3, .in_place = 1};
  if (views[KEYS].count && (keys_out || values_out || indices_out)) {
    ls_operand *const operands[] = {&problem.keys, &problem.values, &problem.keys_out,
                                    &problem.values_out, &problem.indices_out};
    ls_views_to_rows(views, OPERANDS, axis, &problem.rows, operands);
    if (!values_out) problem.values = (ls_operand){0};
    problem.format = views[KEYS].type->format;
    problem.ties = !ls_keys_alone(&problem);
    problem.codec =
        ls_make_codec(problem.format, options->descending, (int)options->nan, problem.ties);
    call.problem = &problem;
  }
  return ls_run(&call);
}

lanesort_status lanesort_sort(const lanesort_tensor *keys, int32_t axis,
                              const lanesort_tensor *keys_out, const lanesort_tensor *indices_out,
                              const lanesort_options *options) {
  return lanesort_sort_by_key(keys, NULL, axis, keys_out, NULL, indices_out, options);
}

lanesort_status lanesort_sort_array(void *keys, int64_t count, lanesort_type type,
                                    lanesort_device device, const lanesort_options *options) {
  const lanesort_tensor array = {keys, type, 1, &count, NULL, device};
  return lanesort_sort(&array, 0, &array, NULL, options);
}
