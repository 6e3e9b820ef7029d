/* Reads a custom call's attribute and buffers, and hands them to the library. */
#include "call.h"

#include <stddef.h>
#include <string.h>

static const char foreign[] = "this custom call was not made by this version of lanesort";

/* The first release wrote the words before `method`, and then only these places. Functions that
 * were exported with it still hold that form. */
static const ls_py_place first_places[] = {LS_PY_KEYS,         LS_PY_VALUES,      LS_PY_OTHER_KEYS,
                                           LS_PY_OTHER_VALUES, LS_PY_STARTS,      LS_PY_LENGTHS,
                                           LS_PY_OFFSETS,      LS_PY_SORTER,      LS_PY_KEYS_OUT,
                                           LS_PY_VALUES_OUT,   LS_PY_INDICES_OUT, LS_PY_STATUS};
enum {
  FIRST_OPTIONS = offsetof(ls_xla_words, method) / sizeof(int64_t),
  FIRST_PLACES = sizeof first_places / sizeof *first_places
};

static void read_first_form(const int64_t *data, ls_xla_call *call) {
  ls_xla_words *words = &call->words;
  *words = (ls_xla_words){.count = -1};
  memcpy(words, data, FIRST_OPTIONS * sizeof *data);
  for (int i = 0; i < LS_PY_PLACES; i++) words->operands[i].buffer = -1;
  for (size_t i = 0; i < FIRST_PLACES; i++)
    memcpy(&words->operands[first_places[i]], data + FIRST_OPTIONS + 3 * i, 3 * sizeof *data);
  call->list = NULL;
  call->operand_count = LS_PY_PLACES;
}

static const char *read_words(const ls_xla_attributes *attributes, ls_xla_call *call) {
  ls_xla_words *words = &call->words;
  const size_t fixed = sizeof *words / sizeof(int64_t);
  if (attributes->count != 1 || attributes->kinds[0] != LS_XLA_ARRAY_ATTRIBUTE) return foreign;
  const ls_xla_array *array = attributes->items[0];
  if (array->type != LS_XLA_S64) return foreign;
  if (array->count == FIRST_OPTIONS + 3 * FIRST_PLACES) {
    read_first_form(array->data, call);
    return NULL;
  }
  if (array->count < fixed) return foreign;
  memcpy(words, array->data, sizeof *words);
  const int64_t listed = words->count < 0 ? 0 : words->count,
                columns = words->operation == LS_PY_ORDER_BY ? listed : 0;
  if (columns > LANESORT_MAX_COLUMNS || array->count - fixed != (size_t)(listed + 2 * columns))
    return foreign;
  call->list = words->count < 0 ? NULL : (const int64_t *)array->data + fixed;
  call->operand_count = LS_PY_PLACES + (int)columns;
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

/* The columns are the first arguments. */
static void find_operands(const ls_xla_frame *frame, ls_xla_call *call) {
  for (int i = 0; i < LS_PY_PLACES; i++) {
    call->operands[i].buffer = find_buffer(frame, call->words.operands[i].buffer);
    call->operands[i].type = call->words.operands[i].type;
    call->operands[i].width = call->words.operands[i].width;
  }
  for (int64_t i = 0; i < call->operand_count - LS_PY_PLACES; i++) {
    ls_xla_operand *column = &call->operands[LS_PY_PLACES + i];
    column->buffer = find_buffer(frame, i);
    column->type = call->list[call->words.count + 2 * i];
    column->width = call->list[call->words.count + 2 * i + 1];
  }
}

static int takes_rows(const ls_xla_call *call) {
  const int64_t operation = call->words.operation;
  return !call->operands[LS_PY_OFFSETS].buffer && operation != LS_PY_ORDER_BY &&
         operation != LS_PY_UNIQUE && operation != LS_PY_GROUP;
}

const char *ls_xla_read(const ls_xla_frame *frame, ls_xla_call *call) {
  const char *fault = read_words(&frame->attributes, call);
  if (fault) return fault;
  find_operands(frame, call);
  const ls_xla_buffer *keys = call->operands[LS_PY_KEYS].buffer,
                      *result = find_buffer(frame, frame->arguments.count);
  if (!keys || !result) return foreign;

  const int64_t leading = keys->rank + call->words.axis;
  for (int i = 0; i < call->operand_count; i++) {
    const ls_xla_buffer *buffer = call->operands[i].buffer;
    if (!buffer) continue;
    if (buffer->rank > LANESORT_MAX_RANK) return "with those of vmap, an array has too many axes";
    lay_out(&call->operands[i], result->shape, leading);
  }
  call->looped_axes = takes_rows(call) ? 0 : (int32_t)leading;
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
  return (lanesort_tensor){skipped ? data + skipped * operand->width : data,
                           (lanesort_type)operand->type,
                           (int32_t)operand->buffer->rank - looped,
                           operand->shape + looped,
                           operand->strides + looped,
                           device};
}

lanesort_status ls_xla_run(const ls_xla_call *call, int64_t part, lanesort_device device,
                           lanesort_options options) {
  lanesort_tensor tensors[LS_PY_PLACES + LANESORT_MAX_COLUMNS];
  const lanesort_tensor *at[LS_PY_PLACES] = {0}, *columns[2 * LANESORT_MAX_COLUMNS] = {0};
  for (int i = 0; i < call->operand_count; i++) {
    if (!call->operands[i].buffer) continue;
    tensors[i] = part_of(call, i, part, device);
    *(i < LS_PY_PLACES ? &at[i] : &columns[2 * (ptrdiff_t)(i - LS_PY_PLACES)]) = &tensors[i];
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
  const ls_py_request request = {.operation = (ls_py_operation)words->operation,
                                 .axis = (int32_t)words->axis,
                                 .k = words->k,
                                 .side = (lanesort_side)words->side,
                                 .method = (lanesort_quantile_method)words->method,
                                 .skip_nan = (int32_t)words->skip_nan,
                                 .tail = (lanesort_tail)words->tail,
                                 .p = words->p,
                                 .fill = words->fill,
                                 .list = call->list,
                                 .count = call->list ? words->count : 0,
                                 .columns = columns};
  return ls_py_operate(request, at, &options);
}
