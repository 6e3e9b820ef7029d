/* Reads a custom call's attribute and buffers, and hands them to the library. */
#include "call.h"

#include <string.h>

static const char foreign[] = "this custom call was not made by this version of lanesort";

static const char *read_words(const ls_xla_attributes *attributes, ls_xla_words *words) {
  if (attributes->count != 1 || attributes->kinds[0] != LS_XLA_ARRAY_ATTRIBUTE) return foreign;
  const ls_xla_array *array = attributes->items[0];
  if (array->type != LS_XLA_S64 || array->count != sizeof *words / sizeof(int64_t)) return foreign;
  memcpy(words, array->data, sizeof *words);
  return NULL;
}

static const ls_xla_buffer *find_buffer(const ls_xla_frame *frame, int64_t number) {
  const int64_t inputs = frame->arguments.count;
  if (number < 0 || number >= inputs + frame->results.count) return NULL;
  return number < inputs ? frame->arguments.items[number] : frame->results.items[number - inputs];
}

static void lay_out(ls_xla_operand *operand, const int64_t *leading_shape, int64_t leading) {
  int64_t stride = 1;
  for (int64_t axis = operand->buffer->rank - 1; axis >= 0; axis--) {
    const int64_t extent = operand->buffer->shape[axis];
    const int is_broadcast = axis < leading && extent == 1 && leading_shape[axis] != 1;
    operand->shape[axis] = is_broadcast ? leading_shape[axis] : extent;
    operand->strides[axis] = is_broadcast ? 0 : stride;
    stride *= extent;
  }
}

const char *ls_xla_read(const ls_xla_frame *frame, ls_xla_call *call) {
  const char *fault = read_words(&frame->attributes, &call->words);
  if (fault) return fault;
  for (int i = 0; i < LS_PY_PLACES; i++)
    call->operands[i].buffer = find_buffer(frame, call->words.operands[i].buffer);
  const ls_xla_buffer *keys = call->operands[LS_PY_KEYS].buffer,
                      *result = find_buffer(frame, frame->arguments.count);
  if (!keys || !result) return foreign;

  const int64_t leading = keys->rank + call->words.axis;
  for (int i = 0; i < LS_PY_PLACES; i++) {
    const ls_xla_buffer *buffer = call->operands[i].buffer;
    if (!buffer) continue;
    if (buffer->rank > LANESORT_MAX_RANK) return "with those of vmap, an array has too many axes";
    lay_out(&call->operands[i], result->shape, leading);
  }
  call->looped_axes = call->operands[LS_PY_OFFSETS].buffer ? (int32_t)leading : 0;
  call->parts = 1;
  for (int32_t axis = 0; axis < call->looped_axes; axis++) call->parts *= result->shape[axis];
  return NULL;
}

static lanesort_tensor part_of(const ls_xla_call *call, int place, int64_t part,
                               lanesort_device device) {
  const ls_xla_operand *operand = &call->operands[place];
  const int32_t looped = call->looped_axes;
  int64_t skipped = 0;
  for (int32_t axis = looped - 1; axis >= 0; axis--) {
    skipped += part % operand->shape[axis] * operand->strides[axis];
    part /= operand->shape[axis];
  }
  char *data = operand->buffer->data;
  return (lanesort_tensor){skipped ? data + skipped * call->words.operands[place].width : data,
                           (lanesort_type)call->words.operands[place].type,
                           (int32_t)operand->buffer->rank - looped,
                           operand->shape + looped,
                           operand->strides + looped,
                           device};
}

lanesort_status ls_xla_run(const ls_xla_call *call, int64_t part, lanesort_device device,
                           lanesort_options options) {
  lanesort_tensor tensors[LS_PY_PLACES];
  const lanesort_tensor *at[LS_PY_PLACES] = {0};
  for (int i = 0; i < LS_PY_PLACES; i++) {
    if (!call->operands[i].buffer) continue;
    tensors[i] = part_of(call, i, part, device);
    at[i] = &tensors[i];
  }
  const ls_xla_words *words = &call->words;
  const lanesort_bit_range bits = {(int32_t)words->bits_begin, (int32_t)words->bits_end};
  options.descending = (int32_t)words->descending;
  options.nan = (lanesort_nan)words->nan;
  options.algorithm = (lanesort_algorithm)words->algorithm;
  options.threads = (int32_t)words->threads;
  options.relative_indices = (int32_t)words->relative_indices;
  options.unsorted = (int32_t)words->unsorted;
  options.bits = words->has_bits ? &bits : NULL;
  const ls_py_request request = {(ls_py_operation)words->operation, (int32_t)words->axis, words->k,
                                 (lanesort_side)words->side};
  return ls_py_operate(request, at, &options);
}
