#include "api/view.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "error.h"

/* Under these, no count of bytes that the library forms can overflow. */
#define MAX_ELEMENTS ((int64_t)1 << 54)
#define MAX_SPAN ((int64_t)1 << 60)

enum { BRIEF_AXES = 3 }; /* up to this rank, the CPU's operands have only so many strides set */

lanesort_status ls_check_device(const char *name, lanesort_device device) {
  if (device.kind != LANESORT_CPU && device.kind != LANESORT_CUDA)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "%s: unknown device kind %d", name, (int)device.kind);
  if (device.index < 0 || (device.kind == LANESORT_CPU && device.index != 0))
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "%s: bad device index %d", name, device.index);
  return LANESORT_OK;
}

static lanesort_status read_shape(ls_view *view) {
  const lanesort_tensor *tensor = view->tensor;
  int64_t count = 1;
  int empty = 0, too_many = 0;
  for (int32_t axis = 0; axis < view->rank; axis++) {
    const int64_t extent = tensor->rank ? tensor->shape[axis] : 1;
    if (extent < 0)
      return LS_FAIL(LANESORT_ERROR_ARGUMENT, "%s: shape[%d] is %" PRId64 ", which is negative",
                     view->name, axis, extent);
    view->shape[axis] = extent;
    empty |= extent == 0;
    too_many |= __builtin_mul_overflow(count, extent, &count) || count > MAX_ELEMENTS;
  }
  if (too_many && !empty)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "%s: shape has more than 2^54 elements", view->name);
  view->count = empty ? 0 : count;
  return LANESORT_OK;
}

static lanesort_status read_strides(ls_view *view) {
  const int64_t *given = view->tensor->strides, width = view->type->width;
  int64_t contiguous = 1, span = 0;
  for (int32_t axis = view->rank - 1; axis >= 0; axis--) {
    const int64_t extent = view->shape[axis];
    view->strides[axis] = 0;
    if (!view->count || extent == 1) continue;
    const int64_t stride = given ? given[axis] : contiguous;
    int64_t reach;
    if (__builtin_mul_overflow(stride, (extent - 1) * width, &reach) || reach < -MAX_SPAN ||
        llabs(reach) > MAX_SPAN - span)
      return LS_FAIL(LANESORT_ERROR_ARGUMENT,
                     "%s: strides[%d] is %" PRId64 ", which spans more than 2^60 bytes", view->name,
                     axis, stride);
    span += llabs(reach);
    view->strides[axis] = stride * width;
    contiguous *= extent;
  }
  return LANESORT_OK;
}

lanesort_status ls_view_tensor(ls_view *view, const char *name, const lanesort_tensor *tensor) {
  view->name = name;
  view->tensor = tensor;
  if (!tensor) return LANESORT_OK;
  view->type = ls_type_of(tensor->type);
  if (!view->type)
    return LS_FAIL(LANESORT_ERROR_TYPE, "%s: unknown type %d", name, (int)tensor->type);
  if (tensor->rank < 0 || tensor->rank > LANESORT_MAX_RANK)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "%s: rank %d is not from 0 to %d", name, tensor->rank,
                   LANESORT_MAX_RANK);
  if (tensor->rank && !tensor->shape)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "%s: shape is NULL at rank %d", name, tensor->rank);
  LS_TRY(ls_check_device(name, tensor->device));
  view->rank = tensor->rank ? tensor->rank : 1;
  LS_TRY(read_shape(view));
  return read_strides(view);
}

lanesort_status ls_check_pointer(const ls_view *view) {
  if (!view->tensor || !view->count) return LANESORT_OK;
  const void *data = view->tensor->data;
  if (!data) return LS_FAIL(LANESORT_ERROR_ARGUMENT, "%s: data is NULL", view->name);
  if ((uintptr_t)data & (uintptr_t)(view->type->alignment - 1))
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "%s: data at %p is not aligned to the %d bytes of %s",
                   view->name, data, view->type->alignment, view->type->name);
  return LANESORT_OK;
}

lanesort_status ls_check_axis(const ls_view *view, int32_t *axis) {
  if (*axis < -view->rank || *axis >= view->rank)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "axis %d is out of range for %s of rank %d", *axis,
                   view->name, view->tensor->rank);
  if (*axis < 0) *axis += view->rank;
  return LANESORT_OK;
}

static const char *kind_name(lanesort_device device) {
  return device.kind == LANESORT_CPU ? "cpu" : "cuda";
}

lanesort_status ls_check_shape(const ls_view *view, const ls_view *model, int32_t rank,
                               const int64_t *shape) {
  const lanesort_device has = view->tensor->device, wanted = model->tensor->device;
  if (has.kind != wanted.kind || has.index != wanted.index)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "%s is on device %s:%d, but %s is on %s:%d", view->name,
                   kind_name(has), has.index, model->name, kind_name(wanted), wanted.index);
  if (view->tensor->rank != rank)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT, "%s has a shape of rank %d, but must have rank %d",
                   view->name, view->tensor->rank, rank);
  for (int32_t i = 0; i < rank; i++)
    if (view->shape[i] != shape[i])
      return LS_FAIL(LANESORT_ERROR_ARGUMENT, "%s: shape[%d] is %" PRId64 ", but must be %" PRId64,
                     view->name, i, view->shape[i], shape[i]);
  return LANESORT_OK;
}

lanesort_status ls_check_like(const ls_view *view, const ls_view *model, int32_t axis,
                              int64_t extent) {
  if (!view->tensor) return LANESORT_OK;
  int64_t shape[LANESORT_MAX_RANK];
  shape[0] = 0;
  for (int32_t i = 0; i < model->rank; i++) shape[i] = i == axis ? extent : model->shape[i];
  /* A row of one, at rank 0, takes an axis to give any other number of items. */
  return ls_check_shape(view, model, extent == 1 ? model->tensor->rank : model->rank, shape);
}

lanesort_status ls_check_per_row(ls_view *view, const ls_view *model, int32_t axis) {
  if (!view->tensor) return LANESORT_OK;
  int64_t shape[LANESORT_MAX_RANK] = {0};
  for (int32_t i = 0; i + 1 < model->rank; i++) shape[i] = model->shape[i + (i >= axis)];
  LS_TRY(ls_check_shape(view, model, model->rank - 1, shape));
  view->rank = model->rank;
  for (int32_t i = view->rank - 1; i > axis; i--) {
    view->shape[i] = view->shape[i - 1];
    view->strides[i] = view->strides[i - 1];
  }
  view->shape[axis] = 1;
  view->strides[axis] = 0;
  return LANESORT_OK;
}

/* Lists the axes that number the rows, by rising stride of the input; broadcast ones come last. */
static int order_axes(const ls_view *input, int32_t axis, int32_t *order) {
  int count = 0;
  for (int32_t next = input->rank - 1; next >= 0; next--) {
    if (next == axis || input->shape[next] == 1) continue;
    const uint64_t distance = (uint64_t)llabs(input->strides[next]) - 1;
    int at = count++;
    for (; at > 0 && (uint64_t)llabs(input->strides[order[at - 1]]) - 1 > distance; at--)
      order[at] = order[at - 1];
    order[at] = next;
  }
  return count;
}

/* An empty tensor's data may be NULL, to which C lets nothing be added. */
static char *data_of(const ls_view *view) {
  static max_align_t never_read;
  return view->count || view->tensor->data ? view->tensor->data : (void *)&never_read;
}

void ls_views_to_rows(const ls_view *views, int count, int32_t axis, ls_rows *rows,
                      ls_operand *const *operands) {
  /* Clearing every stride would be a fifth of a small call's time. A GPU gets whole structs. */
  const int is_brief = views->tensor->device.kind == LANESORT_CPU && views->rank <= BRIEF_AXES;
  if (!is_brief) *rows = (ls_rows){0};
  memset(rows, 0, offsetof(ls_rows, shape[BRIEF_AXES]));
  rows->count = rows->shape[0] = 1;
  rows->length = views->shape[axis];
  for (int i = 0; i < count; i++) {
    if (!is_brief) *operands[i] = (ls_operand){0};
    memset(operands[i], 0, offsetof(ls_operand, strides[BRIEF_AXES]));
    if (!views[i].tensor) continue;
    operands[i]->data = data_of(&views[i]);
    operands[i]->width = views[i].type->width;
    operands[i]->step = views[i].shape[axis] == 1 ? operands[i]->width : views[i].strides[axis];
  }

  int32_t order[LANESORT_MAX_RANK];
  const int axes = order_axes(views, axis, order);
  for (int next = 0; next < axes; next++) {
    const int32_t from = order[next], last = rows->rank - 1;
    int continues = last >= 0;
    for (int i = 0; i < count && continues; i++)
      continues = !views[i].tensor ||
                  views[i].strides[from] == operands[i]->strides[last] * rows->shape[last];
    rows->count *= views->shape[from];
    if (continues) {
      rows->shape[last] *= views->shape[from];
      continue;
    }
    for (int i = 0; i < count; i++)
      if (views[i].tensor) operands[i]->strides[rows->rank] = views[i].strides[from];
    rows->shape[rows->rank++] = views->shape[from];
  }
  if (!rows->rank) rows->rank = 1;
}

void ls_views_to_long_rows(const ls_view *views, int count, ls_rows *rows,
                           ls_operand *const *operands) {
  int32_t order[LANESORT_MAX_RANK];
  ls_views_to_rows(views, count, order_axes(views, -1, order) ? order[0] : 0, rows, operands);
  for (int i = 0; i < count; i++)
    if (operands[i]->strides[0] != operands[i]->step * rows->length) return;

  /* The fastest of the other axes continues the rows. */
  rows->length *= rows->shape[0];
  rows->count /= rows->shape[0];
  for (int32_t axis = 0; axis < rows->rank; axis++) {
    const int last = axis + 1 == rows->rank;
    rows->shape[axis] = last ? 1 : rows->shape[axis + 1];
    for (int i = 0; i < count; i++)
      operands[i]->strides[axis] = last ? 0 : operands[i]->strides[axis + 1];
  }
  if (rows->rank > 1) rows->rank--;
}

ls_operand ls_only_row(const ls_view *view) {
  if (!view->tensor) return (ls_operand){0};
  const int32_t width = view->type->width;
  return (ls_operand){view->tensor->data, width, view->count > 1 ? view->strides[0] : width, {0}};
}
