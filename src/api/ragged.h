/* The operands that make a call ragged. */
#ifndef LS_API_RAGGED_H
#define LS_API_RAGGED_H

#include "api/call.h"

/* Their views lie together, in this order, as the last of a call's inputs. */
enum { LS_STARTS, LS_LENGTHS, LS_OFFSETS, LS_RAGGED_VIEWS };

lanesort_status ls_view_ragged(ls_view *views, const lanesort_options *options, const ls_view *keys,
                               int32_t axis);

/* Views the status word as an output, described in `tensor`. */
lanesort_status ls_view_status(ls_view *view, lanesort_tensor *tensor,
                               const lanesort_options *options, const ls_view *keys);

/* The status word, if a GPU has to set it. */
static inline int32_t *ls_gpu_status(const lanesort_options *options, const ls_view *keys) {
  return keys->tensor->device.kind == LANESORT_CPU ? NULL : options->status;
}

extern const ls_operation ls_ragged_sort_operation;

/* Runs a call that has nothing to write but perhaps its status. */
lanesort_status ls_run_for_status(ls_call call);

#endif
