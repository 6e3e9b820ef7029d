/* The sorts' entry points: from the caller's tensors to an ls_sort_problem. */
#include "api/ragged.h"
#include "cpu/cpu.h"
#include "error.h"
#include "gpu/gpu.h"

static const ls_operation sort_operation = {ls_cpu_sort_size, ls_cpu_sort, ls_gpu_sort_size,
                                            ls_gpu_sort};

/* The inputs, then the outputs. */
enum { KEYS, VALUES, RAGGED, KEYS_OUT = RAGGED + LS_RAGGED_VIEWS, VALUES_OUT, INDICES_OUT, STATUS };
enum { OFFSETS = RAGGED + LS_OFFSETS, VIEWS = STATUS + 1 };

static lanesort_status check(ls_view *views, const lanesort_tensor *const *tensors, int32_t *axis) {
  static const char *const names[] = {"keys", "values", "keys_out", "values_out", "indices_out"};
  static const int places[] = {KEYS, VALUES, KEYS_OUT, VALUES_OUT, INDICES_OUT};
  if (!tensors[0]) return LS_FAIL(LANESORT_ERROR_ARGUMENT, "keys is NULL");
  for (int i = 0; i < 5; i++) LS_TRY(ls_view_tensor(&views[places[i]], names[i], tensors[i]));
  if (views[VALUES_OUT].tensor && !views[VALUES].tensor)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "values is NULL, but values_out is not");
  LS_TRY(ls_check_axis(&views[KEYS], axis));
  LS_TRY(ls_check_types(&views[KEYS], *axis, &views[KEYS_OUT], &views[INDICES_OUT]));
  LS_TRY(ls_check_same_type(&views[VALUES_OUT], &views[VALUES]));
  for (int i = 1; i < 5; i++)
    LS_TRY(ls_check_like(&views[places[i]], &views[KEYS], *axis, views[KEYS].shape[*axis]));
  return LANESORT_OK;
}

static lanesort_status check_bits(const lanesort_bit_range *bits, const ls_view *keys) {
  const ls_key_format format = keys->type->format;
  if (!bits) return LANESORT_OK;
  if (format.largest_number)
    return LS_FAIL(LANESORT_ERROR_TYPE, "options.bits needs integer keys, but keys has type %s",
                   keys->type->name);
  if (bits->begin < 0 || bits->begin > bits->end || bits->end > format.bits)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT,
                   "options.bits is [%d, %d), which is no range of the %d bits of %s", bits->begin,
                   bits->end, format.bits, keys->type->name);
  return LANESORT_OK;
}

static void set_order(ls_sort_problem *problem, ls_key_format format,
                      const lanesort_options *options) {
  const lanesort_bit_range *bits = options->bits;
  const int whole = !bits || bits->end - bits->begin == format.bits;
  problem->format = format;
  problem->ties = !ls_keys_alone(problem) || !whole;
  problem->codec = ls_make_codec(format, options->descending, (int)options->nan, problem->ties);
  problem->ignored = whole ? 0 : UINT64_MAX >> (bits->end - bits->begin);
  if (whole || bits->begin == bits->end) return;
  problem->codec.direction <<= format.bits - bits->end;
  problem->codec.bias <<= format.bits - bits->end;
}

static void make_problem(ls_ragged_problem *problem, const ls_view *views, int32_t axis,
                         const lanesort_options *options) {
  ls_sort_problem *sort = &problem->sort;
  ls_segments *segments = &problem->segments;
  ls_operand *const operands[] = {&sort->keys,        &sort->values,      &segments->starts,
                                  &segments->lengths, &segments->offsets, &sort->keys_out,
                                  &sort->values_out,  &sort->indices_out};
  ls_views_to_rows(views, STATUS, axis, &sort->rows, operands);
  if (!sort->values_out.width) sort->values = (ls_operand){0};
  set_order(sort, views[KEYS].type->format, options);
  segments->count = options->offsets ? views[OFFSETS].count - 1 : sort->rows.count;
  segments->relative_indices = options->relative_indices != 0;
  segments->status = ls_gpu_status(options, &views[KEYS]);
}

lanesort_status lanesort_sort_by_key(const lanesort_tensor *keys, const lanesort_tensor *values,
                                     int32_t axis, const lanesort_tensor *keys_out,
                                     const lanesort_tensor *values_out,
                                     const lanesort_tensor *indices_out,
                                     const lanesort_options *options) {
  const lanesort_tensor *const tensors[] = {keys, values, keys_out, values_out, indices_out};
  ls_view views[VIEWS];
  lanesort_tensor status;
  LS_TRY(ls_check_options(&options, "a sort", LS_TAKES_RAGGED | LS_TAKES_BITS));
  LS_TRY(check(views, tensors, &axis));
  LS_TRY(check_bits(options->bits, &views[KEYS]));
  LS_TRY(ls_view_ragged(&views[RAGGED], options, &views[KEYS], axis));
  LS_TRY(ls_view_status(&views[STATUS], &status, options, &views[KEYS]));

  ls_call call = {&sort_operation,
                  NULL,
                  options,
                  views,
                  .inputs = KEYS_OUT,
                  .outputs = VIEWS - KEYS_OUT,
                  .in_place = 2,
                  .offsets = options->offsets ? &views[OFFSETS] : NULL};
  if (!views[KEYS].count || !(keys_out || values_out || indices_out))
    return ls_run_for_status(call);
  ls_ragged_problem problem;
  make_problem(&problem, views, axis, options);
  call.problem = &problem.sort;
  if (options->offsets || options->lengths) {
    call.operation = &ls_ragged_sort_operation;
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
