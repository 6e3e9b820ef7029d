/* Reads operands. Each is a buffer or a bare address with its layout, so the extension needs no
 * framework's headers. */
#include <stdlib.h>
#include <string.h>

#include "call.h"

static const struct {
  const char *name;
  ls_py_place place;
} places[] = {
    {"keys", LS_PY_KEYS},
    {"offsets", LS_PY_OFFSETS},
    {"starts", LS_PY_STARTS},
    {"lengths", LS_PY_LENGTHS},
    {"keys_out", LS_PY_KEYS_OUT},
    {"indices_out", LS_PY_INDICES_OUT},
    {"values", LS_PY_VALUES},
    {"values_out", LS_PY_VALUES_OUT},
    {"status", LS_PY_STATUS},
    {"a", LS_PY_KEYS},
    {"a_values", LS_PY_VALUES},
    {"b", LS_PY_OTHER_KEYS},
    {"b_values", LS_PY_OTHER_VALUES},
    {"table", LS_PY_KEYS},
    {"queries", LS_PY_OTHER_KEYS},
    {"sorter", LS_PY_SORTER},
    {"ranks", LS_PY_RANKS},
    {"q", LS_PY_FRACTIONS},
    {"row_k", LS_PY_RANKS},
    {"row_p", LS_PY_FRACTIONS},
    {"indices", LS_PY_KEYS},
    {"floats_out", LS_PY_KEYS_OUT},
    {"upper_out", LS_PY_UPPER_OUT},
    {"weights_out", LS_PY_WEIGHTS_OUT},
    {"inverse_out", LS_PY_INVERSE_OUT},
    {"counts_out", LS_PY_COUNTS_OUT},
    {"offsets_out", LS_PY_COUNTS_OUT},
    {"total_out", LS_PY_TOTAL_OUT},
};

int ls_py_find_place(PyObject *name, ls_py_place *place) {
  const char *text = PyUnicode_AsUTF8AndSize(name, NULL);
  if (!text) return -1;
  for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
    *place = places[i].place;
    if (!strcmp(text, places[i].name)) return 0;
  }
  PyErr_Format(PyExc_TypeError, "no call has an operand %R", name);
  return -1;
}

int ls_py_check_rank(Py_ssize_t rank) {
  if (rank <= LANESORT_MAX_RANK) return 0;
  PyErr_Format(PyExc_ValueError, "an array has %zd axes, and the most is %d", rank,
               LANESORT_MAX_RANK);
  return -1;
}

/* The format is not asked for: NumPy has none for bf16 and fp8, and the adapter knows the type. */
static int read_buffer(ls_py_operand *operand) {
  Py_buffer *buffer = &operand->buffer;
  if (PyObject_GetBuffer(operand->array, buffer, PyBUF_STRIDES) || ls_py_check_rank(buffer->ndim))
    return -1;
  for (int axis = 0; axis < buffer->ndim; axis++) {
    operand->shape[axis] = buffer->shape[axis];
    operand->strides[axis] = buffer->strides[axis] / buffer->itemsize;
  }
  operand->tensor.data = buffer->len ? buffer->buf : NULL;
  operand->tensor.rank = buffer->ndim;
  operand->tensor.device = lanesort_cpu();
  return 0;
}

static int read_integers(PyObject *tuple, Py_ssize_t count, int64_t *integers) {
  for (Py_ssize_t i = 0; i < count; i++) {
    PyObject *item = PyTuple_GetItem(tuple, i);
    if (!item) return -1;
    integers[i] = PyLong_AsLongLong(item);
    if (integers[i] == -1 && PyErr_Occurred()) return -1;
  }
  return 0;
}

PyObject *ls_py_tuple_of(const int64_t *integers, int count) {
  PyObject *tuple = PyTuple_New(count);
  for (int i = 0; tuple && i < count; i++) {
    PyObject *item = PyLong_FromLongLong(integers[i]);
    if (!item || PyTuple_SetItem(tuple, i, item)) Py_CLEAR(tuple);
  }
  return tuple;
}

static int read_operand(PyObject *object, ls_py_operand *operand) {
  PyObject *shape = NULL, *strides = NULL;
  unsigned long long address = 0;
  int type = 0, device = -1;
  if (!PyArg_ParseTuple(object, "Oi|KOOi", &operand->array, &type, &address, &shape, &strides,
                        &device)) {
    return -1;
  }
  operand->tensor.type = (lanesort_type)type;
  operand->tensor.shape = operand->shape;
  operand->tensor.strides = strides == Py_None ? NULL : operand->strides;
  if (!strides) return read_buffer(operand);

  const Py_ssize_t rank = PyTuple_Size(shape);
  if (rank < 0 || ls_py_check_rank(rank) || read_integers(shape, rank, operand->shape)) return -1;
  operand->tensor.data = (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
  operand->tensor.rank = (int32_t)rank;
  operand->tensor.device = device < 0 ? lanesort_cpu() : lanesort_cuda(device);
  return strides == Py_None ? 0 : read_integers(strides, rank, operand->strides);
}

void ls_py_clear_operands(ls_py_call *call) {
  for (int i = 0; i < LS_PY_PLACES; i++)
    call->operands[i].array = call->operands[i].buffer.obj = NULL;
  call->columns = NULL;
}

/* The number among `ls_py_columns` of an operand such as `column2` or `validity2`, or else -1. */
static int find_column(PyObject *name) {
  const char *text = PyUnicode_AsUTF8AndSize(name, NULL);
  if (!text) return -1;
  const int is_validity = !strncmp(text, "validity", strlen("validity"));
  if (!is_validity && strncmp(text, "column", strlen("column")) != 0) return -1;
  const long term = strtol(text + strcspn(text, "0123456789"), NULL, 10);
  return term < LANESORT_MAX_COLUMNS ? (int)(2 * term) + is_validity : -1;
}

static int read_column(PyObject *object, int number, ls_py_call *call) {
  if (!call->columns) call->columns = PyMem_Calloc(1, sizeof *call->columns);
  if (!call->columns) {
    PyErr_NoMemory();
    return -1;
  }
  ls_py_operand *operand = &call->columns->operands[number];
  if (read_operand(object, operand)) return -1;
  call->columns->at[number] = &operand->tensor;
  call->request.columns = call->columns->at;
  if (number == 0) {
    call->operands[LS_PY_KEYS].array = operand->array;
    call->operands[LS_PY_KEYS].tensor = operand->tensor;
  }
  return 0;
}

int ls_py_read_operands(PyObject *operands, ls_py_call *call) {
  PyObject *name = NULL, *operand = NULL;
  for (Py_ssize_t at = 0; PyDict_Next(operands, &at, &name, &operand);) {
    ls_py_place place = LS_PY_KEYS;
    const int column = call->request.operation == LS_PY_ORDER_BY ? find_column(name) : -1;
    if (column >= 0
            ? read_column(operand, column, call)
            : ls_py_find_place(name, &place) || read_operand(operand, &call->operands[place]))
      return -1;
  }
  return 0;
}

void ls_py_release_operands(ls_py_call *call) {
  for (int i = 0; i < LS_PY_PLACES; i++) {
    if (call->operands[i].buffer.obj) PyBuffer_Release(&call->operands[i].buffer);
  }
  for (int i = 0; call->columns && i < LS_PY_COLUMN_OPERANDS; i++) {
    if (call->columns->operands[i].buffer.obj) PyBuffer_Release(&call->columns->operands[i].buffer);
  }
  PyMem_Free(call->columns);
}
