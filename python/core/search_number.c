/* searchsorted of one Python number in a buffer, with no array made for it or for its place. As the
 * shortcut does, it declines whatever is unusual or wrong. */
#include "call.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define EXACT_INTEGERS 0x1p53 /* below this, a double holds every integer */

/* A key of the table's type with no other between it and the number. */
typedef struct neighbour {
  union {
    int64_t integer; /* a narrower one is its first bytes */
    float f32;
    double f64;
  } key;
  int sign; /* of the key less the number */
} neighbour;

static int read_type(const Py_buffer *table, lanesort_type *type) {
  static const lanesort_type integers[2][4] = {
      {LANESORT_I8, LANESORT_I16, LANESORT_I32, LANESORT_I64},
      {LANESORT_U8, LANESORT_U16, LANESORT_U32, LANESORT_U64}};
  const char letter = table->format[0];
  if (!letter || table->format[1] || !strchr("fdbhilqBHILQ", letter)) return -1;
  *type = letter == 'f'   ? LANESORT_F32
          : letter == 'd' ? LANESORT_F64
                          : integers[letter < 'a'][__builtin_ctz((unsigned)table->itemsize)];
  return 0;
}

static int round_to_float(PyObject *number, lanesort_type type, neighbour *found) {
  const double value = PyFloat_AsDouble(number), size = fabs(value);
  if (PyErr_Occurred() || (PyLong_Check(number) && size >= EXACT_INTEGERS)) return -1;
  *found = (neighbour){.key.f64 = value};
  if (type == LANESORT_F64) return 0;
  if (found->key.integer & INT64_MAX && !(size >= FLT_MIN && size <= FLT_MAX)) return -1;
  found->key.f32 = (float)value;
  found->sign = (found->key.f32 > value) - (found->key.f32 < value);
  return 0;
}

static int round_to_integer(PyObject *number, const Py_buffer *table, neighbour *found) {
  if (PyLong_Check(number)) {
    *found = (neighbour){.key.integer = PyLong_AsLongLong(number)};
    if (PyErr_Occurred()) return -1;
  } else {
    const double value = PyFloat_AsDouble(number);
    if (!(fabs(value) < EXACT_INTEGERS)) return -1;
    const double whole = (double)(int64_t)value;
    *found = (neighbour){.key.integer = (int64_t)whole, (whole > value) - (whole < value)};
  }
  const int is_signed = table->format[0] >= 'a', bits = 8 * (int)table->itemsize - is_signed;
  const int64_t key = found->key.integer, magnitude = is_signed && key < 0 ? ~key : key;
  return magnitude >= 0 && (bits == 64 || !(magnitude >> bits)) ? 0 : -1;
}

static int search(const Py_buffer *table, PyObject *number, ls_py_call *call, int64_t *place) {
  lanesort_type type = LANESORT_F64;
  neighbour query;
  if (table->ndim != 1 || read_type(table, &type) || table->strides[0] % table->itemsize) return -1;
  const int is_float = type == LANESORT_F32 || type == LANESORT_F64;
  if (is_float ? round_to_float(number, type, &query) : round_to_integer(number, table, &query))
    return -1;

  /* The number ties with no key, and so lies before or after all that equal its neighbour. */
  lanesort_side side = call->request.side;
  if (query.sign)
    side = (query.sign > 0) != call->options.descending ? LANESORT_LEFT : LANESORT_RIGHT;
  const int64_t length = table->shape[0], stride = table->strides[0] / table->itemsize;
  const lanesort_tensor keys = {table->buf, type, 1, &length, &stride, lanesort_cpu()},
                        queries = {&query.key, type, .device = keys.device},
                        places = {place, call->index_type, .device = keys.device};
  return lanesort_searchsorted(&keys, NULL, &queries, side, &places, &call->options) ? -1 : 0;
}

PyObject *ls_py_search_number(PyObject *Py_UNUSED(module), PyObject *arguments) {
  PyObject *operation = NULL, *array = NULL, *number = NULL, *options = NULL;
  if (!PyArg_ParseTuple(arguments, "OOOO!", &operation, &array, &number, &PyDict_Type, &options))
    return NULL;
  ls_py_call call;
  Py_buffer table;
  int64_t place = 0;
  int failed = ls_py_read_options(operation, options, &call) ||
               PyObject_GetBuffer(array, &table, PyBUF_RECORDS_RO);
  if (!failed) {
    failed = search(&table, number, &call, &place);
    PyBuffer_Release(&table);
  }
  ls_py_release_options(&call);
  if (!failed) return PyLong_FromLongLong(place);
  if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_Exception)) return NULL;
  PyErr_Clear();
  return Py_NewRef(Py_None);
}
