#define _DEFAULT_SOURCE /* NOLINT: the C library's name, for madvise */
#include "api/call.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "api/overlap.h"
#include "error.h"

_Static_assert(sizeof(void *) != 8 || sizeof(lanesort_options) == 256,
               "its size is fixed for good");

static lanesort_status check_taken(const lanesort_options *given, const char *operation,
                                   int takes) {
  const char *refused = NULL;
  if (!(takes & LS_TAKES_RAGGED))
    refused = given->lengths ? "lengths" : given->offsets ? "offsets" : NULL;
  if (!(takes & LS_TAKES_BITS) && given->bits) refused = "bits";
  if (!(takes & LS_TAKES_UNSORTED) && given->unsorted) refused = "unsorted";
  if (takes & LS_HAS_NO_DIRECTION && given->descending) refused = "descending";
  if (refused)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "options.%s is set, which %s does not take", refused,
                   operation);
  if (given->starts && !given->lengths)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "options.starts is set, but options.lengths is NULL");
  if (given->status && !given->offsets)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "options.status is set, but options.offsets is NULL");
  if (given->offsets && given->lengths)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "options.offsets and options.lengths are both set");
  return LANESORT_OK;
}

lanesort_status ls_check_options(const lanesort_options **options, const char *operation,
                                 int takes) {
  static const lanesort_options defaults;
  if (!*options) *options = &defaults;
  const lanesort_options *given = *options;
  if ((unsigned)given->nan > LANESORT_NAN_TOTAL)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "options.nan: unknown rule %d", (int)given->nan);
  if ((unsigned)given->algorithm > LANESORT_ALGORITHM_RADIX)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "options.algorithm: unknown algorithm %d",
                   (int)given->algorithm);
  if (given->threads < 0)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "options.threads is %d, which is negative",
                   given->threads);
  if (!given->workspace && given->workspace_bytes && !given->query)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "options.workspace is NULL, but workspace_bytes is %zu",
                   given->workspace_bytes);
  for (size_t i = 0; i < sizeof given->reserved / sizeof *given->reserved; i++)
    if (given->reserved[i])
      return LS_FAIL(LANESORT_ERROR_ARGUMENT,
                     "options.reserved[%zu] is not zero: the options were not cleared, or use a "
                     "field newer than lanesort %s",
                     i, lanesort_version());
  return check_taken(given, operation, takes);
}

lanesort_status ls_check_same_type(const ls_view *output, const ls_view *input) {
  if (!output->tensor || output->type == input->type) return LANESORT_OK;
  return LS_FAIL(LANESORT_ERROR_TYPE, "%s has type %s, but %s has type %s", output->name,
                 output->type->name, input->name, input->type->name);
}

lanesort_status ls_check_index_type(const ls_view *view) {
  if (!view->tensor || view->tensor->type == LANESORT_I64 || view->tensor->type == LANESORT_I32)
    return LANESORT_OK;
  return LS_FAIL(LANESORT_ERROR_TYPE, "%s has type %s, but must be i64 or i32", view->name,
                 view->type->name);
}

lanesort_status ls_check_ordered(const ls_view *keys) {
  if (keys->type->format.bits) return LANESORT_OK;
  return LS_FAIL(LANESORT_ERROR_TYPE, "%s: type %s has no order", keys->name, keys->type->name);
}

lanesort_status ls_check_types(const ls_view *keys, int32_t axis, const ls_view *keys_out,
                               const ls_view *indices_out) {
  LS_TRY(ls_check_ordered(keys));
  LS_TRY(ls_check_same_type(keys_out, keys));
  LS_TRY(ls_check_index_type(indices_out));
  if (indices_out->tensor && indices_out->type->width == 4 && keys->shape[axis] - 1 > INT32_MAX)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT,
                   "%s: positions along an axis of %" PRId64 " do not fit in i32",
                   indices_out->name, keys->shape[axis]);
  return LANESORT_OK;
}

/* ---- Memory ---- */

static lanesort_status check_apart(const ls_view *written, const ls_view *other) {
  if (!other->tensor || !ls_views_overlap(written, other)) return LANESORT_OK;
  return LS_FAIL(LANESORT_ERROR_OVERLAP, "%s at %p may overlap %s at %p", written->name,
                 written->tensor->data, other->name, other->tensor->data);
}

static lanesort_status check_workspace_apart(const ls_call *call) {
  const size_t bytes = call->options->workspace_bytes;
  const lanesort_tensor tensor = {.data = call->options->workspace};
  const int64_t count = bytes > INT64_MAX ? INT64_MAX : (int64_t)bytes;
  const ls_view workspace = {"the workspace", &tensor, ls_type_of(LANESORT_U8), count, 1,
                             {count},         {1}};
  for (int i = 0; i < call->inputs + call->outputs; i++)
    LS_TRY(check_apart(&workspace, &call->views[i]));
  return LANESORT_OK;
}

static lanesort_status check_overlaps(const ls_call *call) {
  for (int i = call->inputs; i < call->inputs + call->outputs; i++) {
    const ls_view *output = &call->views[i];
    if (!output->tensor) continue;
    if (ls_overlaps_itself(output))
      return LS_FAIL(LANESORT_ERROR_OVERLAP, "%s may overlap itself: its strides are too small",
                     output->name);
    for (int j = 0; j < i && !call->options->query; j++) {
      const ls_view *other = &call->views[j];
      const int twin = j < call->in_place && j == i - call->inputs;
      if (!twin || !ls_same_elements(output, other)) LS_TRY(check_apart(output, other));
    }
  }
  return call->options->workspace && !call->options->query ? check_workspace_apart(call)
                                                           : LANESORT_OK;
}

/* Reads offsets on the CPU, and refuses the first that falls or leaves [0, length]. */
static lanesort_status check_offsets(const ls_view *offsets, int64_t length) {
  const ls_operand operand = ls_only_row(offsets);
  for (int64_t i = 0, before = 0; i < offsets->count; i++) {
    const int64_t offset = ls_offset(&operand, i);
    if (offset < 0 || offset > length)
      return LS_FAIL(LANESORT_ERROR_ARGUMENT,
                     "offsets[%" PRId64 "] is %" PRId64 ", which is not from 0 to %" PRId64, i,
                     offset, length);
    if (offset < before)
      return LS_FAIL(LANESORT_ERROR_ARGUMENT,
                     "offsets[%" PRId64 "] is %" PRId64 ", which falls from %" PRId64, i, offset,
                     before);
    before = offset;
  }
  return LANESORT_OK;
}

static lanesort_status check_reachable(const ls_call *call, const ls_gpu *gpu, size_t needed) {
  for (int i = 0; i < call->inputs + call->outputs; i++) {
    const ls_view *view = &call->views[i];
    if (view->tensor && view->count)
      LS_TRY(ls_gpu_check_memory(gpu, view->name, view->tensor->data));
  }
  if (!needed || !call->options->workspace) return LANESORT_OK;
  return ls_gpu_check_memory(gpu, "options.workspace", call->options->workspace);
}

/* ---- Running; `gpu` is NULL on the CPU ---- */

static size_t padded(size_t bytes) { return bytes ? bytes + LS_WORKSPACE_ALIGNMENT - 1 : 0; }

static lanesort_workspace_size workspace_size(const ls_call *call, const ls_gpu *gpu) {
  if (!call->problem || !(gpu || call->operation->cpu_size)) return (lanesort_workspace_size){0, 0};
  const lanesort_workspace_size size =
      gpu ? call->operation->gpu_size(call->problem, call->options, &gpu->limits)
          : call->operation->cpu_size(call->problem, call->options);
  return (lanesort_workspace_size){padded(size.bytes), padded(size.bound)};
}

static lanesort_status run_in(const ls_call *call, const ls_gpu *gpu, char *workspace) {
  if (workspace) workspace += (0 - (uintptr_t)workspace) % LS_WORKSPACE_ALIGNMENT;
  if (gpu && workspace && call->in_place) {
    /* A kernel that failed to load between two launches would leave an input half sorted. */
    ls_gpu rehearsal = *gpu;
    rehearsal.rehearses = 1;
    LS_TRY(call->operation->gpu_run(call->problem, call->options, &rehearsal, workspace));
  }
  if (gpu) return call->operation->gpu_run(call->problem, call->options, gpu, workspace);
  call->operation->cpu_run(call->problem, call->options, workspace);
  return LANESORT_OK;
}

/* Faulting in a large workspace by small pages is a good part of a call's time. */
static void ask_for_huge_pages(char *memory, size_t bytes) {
  const size_t page = (size_t)2 << 20, head = (0 - (uintptr_t)memory) % page;
  if (bytes >= 2 * page) (void)madvise(memory + head, (bytes - head) / page * page, MADV_HUGEPAGE);
}

static lanesort_status run_in_own_workspace(const ls_call *call, const ls_gpu *gpu, size_t bytes) {
  void *workspace = NULL;
  if (gpu) {
    LS_TRY(ls_gpu_allocate(gpu, bytes, &workspace));
  } else if (!(workspace = malloc(bytes))) {
    return LS_FAIL(LANESORT_ERROR_MEMORY, "out of memory for a workspace of %zu bytes", bytes);
  }
  if (!gpu) ask_for_huge_pages(workspace, bytes);
  const lanesort_status status = run_in(call, gpu, workspace);
  if (gpu) {
    ls_gpu_free(gpu, workspace);
  } else {
    free(workspace);
  }
  return status;
}

static lanesort_status run_on(const ls_call *call, const ls_gpu *gpu) {
  const lanesort_options *options = call->options;
  const lanesort_workspace_size size = workspace_size(call, gpu);
  if (options->query) *options->query = size;
  if (options->query || !call->problem) return LANESORT_OK;
  if (gpu) LS_TRY(check_reachable(call, gpu, size.bytes));
  if (!size.bytes) return run_in(call, gpu, NULL);
  if (!options->workspace) return run_in_own_workspace(call, gpu, size.bytes);
  if (options->workspace_bytes < size.bytes)
    return LS_FAIL(LANESORT_ERROR_WORKSPACE,
                   "options.workspace_bytes is %zu, but this call needs a workspace of %zu",
                   options->workspace_bytes, size.bytes);
  return run_in(call, gpu, options->workspace);
}

static lanesort_status run_on_cpu(const ls_call *call) {
  if (!call->offsets || call->options->query) return run_on(call, NULL);
  LS_TRY(check_offsets(call->offsets, call->views->count));
  LS_TRY(run_on(call, NULL));
  if (call->options->status) *call->options->status = LANESORT_OK;
  return LANESORT_OK;
}

lanesort_status ls_run(const ls_call *call) {
  for (int i = 0; i < call->inputs + call->outputs && !call->options->query; i++)
    LS_TRY(ls_check_pointer(&call->views[i]));
  LS_TRY(check_overlaps(call));

  const lanesort_device device = call->views->tensor->device;
  if (device.kind == LANESORT_CPU) return run_on_cpu(call);
  ls_gpu gpu;
  LS_TRY(ls_gpu_open(&gpu, device.index, call->options->stream));
  const lanesort_status status = run_on(call, &gpu);
  ls_gpu_close(&gpu);
  return status;
}
