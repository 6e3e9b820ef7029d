#include "api/overlap.h"

#include <stdlib.h>
#include <string.h>

int ls_overlaps_itself(const ls_view *view) {
  if (!view->count) return 0;
  for (int32_t axis = 0; axis < view->rank; axis++) {
    if (view->shape[axis] == 1) continue;
    const int64_t stride = llabs(view->strides[axis]);
    int64_t below = view->type->width;
    for (int32_t other = 0; other < view->rank; other++)
      if (other != axis && llabs(view->strides[other]) <= stride)
        below += llabs(view->strides[other]) * (view->shape[other] - 1);
    if (stride < below) return 1;
  }
  return 0;
}

typedef struct range {
  uint64_t start, bytes;
} range;

/* The bytes that a view reaches, leaving out the axes that step by multiples of `period`, if any.
 */
LS_INLINE range reach(const ls_view *view, int64_t period) {
  range found = {(uintptr_t)view->tensor->data, (uint64_t)view->type->width};
  for (int32_t axis = 0; axis < view->rank; axis++) {
    if (period && view->strides[axis] % period == 0) continue;
    const int64_t distance = view->strides[axis] * (view->shape[axis] - 1);
    if (distance < 0) found.start += (uint64_t)distance;
    found.bytes += (uint64_t)llabs(distance);
  }
  return found;
}

static int own_columns(const ls_view *a, const ls_view *b, int64_t stride) {
  if (!stride) return 0;
  const uint64_t period = (uint64_t)llabs(stride);
  const range first = reach(a, stride), second = reach(b, stride);
  const uint64_t ahead = (second.start % period + period - first.start % period) % period;
  return first.bytes <= ahead && ahead + second.bytes <= period;
}

int ls_views_overlap(const ls_view *a, const ls_view *b) {
  if (!a->count || !b->count) return 0;
  const range first = reach(a, 0), second = reach(b, 0);
  if (second.start - first.start >= first.bytes && first.start - second.start >= second.bytes)
    return 0;
  for (int32_t axis = 0; axis < a->rank; axis++)
    if (own_columns(a, b, a->strides[axis])) return 0;
  for (int32_t axis = 0; axis < b->rank; axis++)
    if (own_columns(a, b, b->strides[axis])) return 0;
  return 1;
}

int ls_same_elements(const ls_view *a, const ls_view *b) {
  return a->tensor->data == b->tensor->data && a->type->width == b->type->width &&
         !memcmp(a->strides, b->strides, (size_t)a->rank * sizeof *a->strides);
}
