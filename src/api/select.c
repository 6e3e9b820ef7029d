/* The entry points of top-k and kth: from the caller's tensors to an ls_select_problem. */
#include "cpu/select.h"

#include <inttypes.h>

#include "api/call.h"
#include "error.h"
#include "gpu/gpu.h"

static const ls_operation select_operation = {ls_cpu_select_size, ls_cpu_select, ls_gpu_select_size,
                                              ls_gpu_select};

enum { KEYS, STARTS, LENGTHS, KEYS_OUT, INDICES_OUT, OPERANDS };

typedef struct request {
  const lanesort_tensor *keys, *keys_out, *indices_out;
  int32_t axis;
  int64_t k;
  int is_kth, descending;
} request;

static lanesort_status check_k(const request *asked, int64_t length, int ragged) {
  if (asked->k < 0)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "k is %" PRId64 ", which is negative", asked->k);
  if (!ragged && asked->k > length - asked->is_kth)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT,
                   "k is %" PRId64 ", but must be %s the length of the axis, %" PRId64, asked->k,
                   asked->is_kth ? "less than" : "at most", length);
  return LANESORT_OK;
}

static lanesort_status check(ls_view *views, request *asked, const lanesort_options *options) {
  static const char *const names[] = {"keys", "starts", "lengths", "keys_out", "indices_out"};
  const lanesort_tensor *const tensors[] = {asked->keys, options->starts, options->lengths,
                                            asked->keys_out, asked->indices_out};
  const ls_view *keys = &views[KEYS];
  if (!asked->keys) return LS_FAIL(LANESORT_ERROR_ARGUMENT, "keys is NULL");
  for (int i = 0; i < OPERANDS; i++) LS_TRY(ls_view_tensor(&views[i], names[i], tensors[i]));
  LS_TRY(ls_check_axis(keys, &asked->axis));
  LS_TRY(check_k(asked, keys->shape[asked->axis], options->lengths != NULL));
  LS_TRY(ls_check_types(keys, asked->axis, &views[KEYS_OUT], &views[INDICES_OUT]));
  for (int i = STARTS; i <= LENGTHS; i++) {
    LS_TRY(ls_check_index_type(&views[i]));
    LS_TRY(ls_check_per_row(&views[i], keys, asked->axis));
  }
  for (int i = KEYS_OUT; i <= INDICES_OUT; i++)
    LS_TRY(asked->is_kth ? ls_check_per_row(&views[i], keys, asked->axis)
                         : ls_check_like(&views[i], keys, asked->axis, asked->k));
  return LANESORT_OK;
}

static lanesort_status select_items(request asked, const lanesort_options *options) {
  ls_view views[OPERANDS];
  LS_TRY(check(views, &asked, options));

  ls_select_problem problem;
  ls_call call = {&select_operation, NULL, options, views, .inputs = 3, .outputs = 2};
  const ls_view *output = &views[asked.keys_out ? KEYS_OUT : INDICES_OUT];
  if (output->tensor && output->count) {
    ls_operand *const operands[] = {&problem.keys, &problem.starts, &problem.lengths,
                                    &problem.keys_out, &problem.indices_out};
    ls_views_to_rows(views, OPERANDS, asked.axis, &problem.rows, operands);
    problem.format = views[KEYS].type->format;
    problem.codec = ls_make_codec(problem.format, asked.descending, (int)options->nan, 1);
    /* Every item past the row is padding, so one such k stands for all. */
    problem.first = asked.is_kth ? (int64_t)ls_min64(asked.k, problem.rows.length) : 0;
    problem.count = asked.is_kth ? 1 : asked.k;
    problem.sorted = !options->unsorted;
    problem.relative_indices = options->relative_indices != 0;
    problem.padding = ls_far_end(asked.keys->type, !asked.descending);
    call.problem = &problem;
  }
  return ls_run(&call);
}

lanesort_status lanesort_top_k(const lanesort_tensor *keys, int32_t axis, int64_t k,
                               lanesort_mode mode, const lanesort_tensor *keys_out,
                               const lanesort_tensor *indices_out,
                               const lanesort_options *options) {
  LS_TRY(ls_check_options(&options));
  if (mode != LANESORT_LARGEST && mode != LANESORT_SMALLEST)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "mode: unknown mode %d", (int)mode);
  if (options->descending)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT,
                   "options.descending is set, but top-k takes its direction from mode");
  return select_items((request){keys, keys_out, indices_out, axis, k, 0, mode == LANESORT_LARGEST},
                      options);
}

lanesort_status lanesort_kth(const lanesort_tensor *keys, int32_t axis, int64_t k,
                             const lanesort_tensor *keys_out, const lanesort_tensor *indices_out,
                             const lanesort_options *options) {
  LS_TRY(ls_check_options(&options));
  return select_items((request){keys, keys_out, indices_out, axis, k, 1, options->descending != 0},
                      options);
}
