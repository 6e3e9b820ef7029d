/* The entry points of top-k and kth: from the caller's tensors to an ls_select_problem. */
#include <inttypes.h>

#include "api/ragged.h"
#include "cpu/cpu.h"
#include "error.h"
#include "gpu/gpu.h"

static const ls_operation select_operation = {ls_cpu_select_size, ls_cpu_select, ls_gpu_select_size,
                                              ls_gpu_select};

/* The inputs, then the outputs. */
enum { KEYS, RAGGED, KEYS_OUT = RAGGED + LS_RAGGED_VIEWS, INDICES_OUT, STATUS, VIEWS };
enum { OFFSETS = RAGGED + LS_OFFSETS };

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

static lanesort_status check_output(ls_view *views, ls_view *output, const request *asked) {
  if (!output->tensor) return LANESORT_OK;
  if (views[OFFSETS].tensor) {
    const int64_t shape[] = {views[OFFSETS].count - 1, asked->k};
    return ls_check_shape(output, &views[KEYS], asked->is_kth ? 1 : 2, shape);
  }
  return asked->is_kth ? ls_check_per_row(output, &views[KEYS], asked->axis)
                       : ls_check_like(output, &views[KEYS], asked->axis, asked->k);
}

static lanesort_status check(ls_view *views, request *asked, const lanesort_options *options) {
  const ls_view *keys = &views[KEYS];
  if (!asked->keys) return LS_FAIL(LANESORT_ERROR_ARGUMENT, "keys is NULL");
  LS_TRY(ls_view_tensor(&views[KEYS], "keys", asked->keys));
  LS_TRY(ls_view_tensor(&views[KEYS_OUT], "keys_out", asked->keys_out));
  LS_TRY(ls_view_tensor(&views[INDICES_OUT], "indices_out", asked->indices_out));
  LS_TRY(ls_check_axis(keys, &asked->axis));
  LS_TRY(check_k(asked, keys->shape[asked->axis], options->lengths || options->offsets));
  LS_TRY(ls_check_types(keys, asked->axis, &views[KEYS_OUT], &views[INDICES_OUT]));
  LS_TRY(ls_view_ragged(&views[RAGGED], options, keys, asked->axis));
  LS_TRY(check_output(views, &views[KEYS_OUT], asked));
  return check_output(views, &views[INDICES_OUT], asked);
}

/* An output of a row a segment. */
static ls_operand by_segment(const ls_view *output) {
  if (!output->tensor) return (ls_operand){0};
  const int32_t width = output->type->width;
  const int64_t step = output->rank == 2 && output->shape[1] > 1 ? output->strides[1] : width;
  return (ls_operand){output->tensor->data, width, step, {output->strides[0]}};
}

static void set_operands(ls_select_problem *problem, const ls_view *views, int32_t axis) {
  ls_operand offsets;
  ls_operand *const operands[] = {&problem->keys, &problem->starts,   &problem->lengths,
                                  &offsets,       &problem->keys_out, &problem->indices_out};
  problem->by_offsets = views[OFFSETS].tensor != NULL;
  ls_views_to_rows(views, problem->by_offsets ? KEYS_OUT : STATUS, axis, &problem->rows, operands);
  if (!problem->by_offsets) return;
  problem->rows.count = problem->rows.shape[0] = views[OFFSETS].count - 1;
  offsets.strides[0] = offsets.step;
  problem->starts = problem->lengths = offsets;
  problem->keys_out = by_segment(&views[KEYS_OUT]);
  problem->indices_out = by_segment(&views[INDICES_OUT]);
}

static lanesort_status select_items(request asked, const lanesort_options *options) {
  ls_view views[VIEWS];
  lanesort_tensor status;
  LS_TRY(check(views, &asked, options));
  LS_TRY(ls_view_status(&views[STATUS], &status, options, &views[KEYS]));

  ls_call call = {&select_operation,
                  NULL,
                  options,
                  views,
                  .inputs = KEYS_OUT,
                  .outputs = VIEWS - KEYS_OUT,
                  .offsets = options->offsets ? &views[OFFSETS] : NULL};
  const ls_view *output = &views[asked.keys_out ? KEYS_OUT : INDICES_OUT];
  if (!output->tensor || !output->count) return ls_run_for_status(call);
  ls_select_problem problem;
  set_operands(&problem, views, asked.axis);
  /* A segment ends at the next offset. A query's pointers need not point at anything. */
  if (problem.by_offsets && !options->query && problem.lengths.data)
    problem.lengths.data += problem.lengths.step;
  problem.format = views[KEYS].type->format;
  problem.codec = ls_make_codec(problem.format, asked.descending, (int)options->nan, 1);
  /* Every item past the row is padding, so one such k stands for all. */
  problem.first = asked.is_kth ? (int64_t)ls_min64(asked.k, problem.rows.length) : 0;
  problem.count = asked.is_kth ? 1 : asked.k;
  problem.sorted = !options->unsorted;
  problem.relative_indices = options->relative_indices != 0;
  problem.padding = ls_far_end(asked.keys->type, !asked.descending);
  problem.status = ls_gpu_status(options, &views[KEYS]);
  call.problem = &problem;
  return ls_run(&call);
}

lanesort_status lanesort_top_k(const lanesort_tensor *keys, int32_t axis, int64_t k,
                               lanesort_mode mode, const lanesort_tensor *keys_out,
                               const lanesort_tensor *indices_out,
                               const lanesort_options *options) {
  LS_TRY(ls_check_options(&options, "top-k", LS_TAKES_RAGGED | LS_TAKES_UNSORTED));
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
  LS_TRY(ls_check_options(&options, "kth", LS_TAKES_RAGGED | LS_TAKES_UNSORTED));
  return select_items((request){keys, keys_out, indices_out, axis, k, 1, options->descending != 0},
                      options);
}
