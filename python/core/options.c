/* Reads options of the plainest types. `_base/options.py` converts other types and words the
 * errors, so all that can be wrong after it is a number out of range. */
#include <string.h>

#include "call.h"

/* The functions here return a negative number on failure, maybe with no exception set. */

static int read_integer(PyObject *object, int64_t least, int64_t most, int64_t *result) {
  if (!PyIndex_Check(object) || PyBool_Check(object)) return -1;
  /* A tensor has __index__ too, and is left to Python. NumPy's integers have a denominator. */
  if (!PyLong_Check(object) && !PyObject_HasAttrString(object, "denominator")) return -1;
  *result = PyLong_AsLongLong(object);
  return (*result == -1 && PyErr_Occurred()) || *result < least || *result > most ? -1 : 0;
}

static int read_int32(PyObject *object, int32_t least, int32_t *result) {
  int64_t value = 0;
  if (read_integer(object, least, INT32_MAX, &value)) return -1;
  *result = (int32_t)value;
  return 0;
}

static int read_flag(PyObject *object) {
  return object == Py_True ? 1 : object == Py_False ? 0 : -1;
}

static int read_bits(PyObject *object, ls_py_call *call) {
  PyObject *begin = NULL, *end = NULL;
  call->options.bits = &call->bits;
  if (!PyArg_UnpackTuple(object, "bits", 2, 2, &begin, &end)) return -1;
  if (read_int32(begin, INT32_MIN, &call->bits.begin)) return -1;
  return read_int32(end, INT32_MIN, &call->bits.end);
}

static int read_real(PyObject *object, double *result) {
  if (!PyFloat_Check(object) && !PyLong_CheckExact(object)) return -1;
  *result = PyFloat_AsDouble(object);
  return *result == -1 && PyErr_Occurred() ? -1 : 0;
}

/* Reads a list or a tuple into memory that the request owns. */
static int read_list(PyObject *object, int holds_reals, ls_py_request *request) {
  if (request->list || !(PyTuple_Check(object) || PyList_Check(object))) return -1;
  request->count = PySequence_Size(object);
  void *list = request->count < 0 ? NULL : PyMem_Calloc((size_t)request->count, sizeof(int64_t));
  request->list = list;
  int failed = !list;
  for (Py_ssize_t i = 0; !failed && i < request->count; i++) {
    PyObject *item = PySequence_GetItem(object, i);
    failed = !item || (holds_reals ? read_real(item, (double *)list + i)
                                   : read_integer(item, INT64_MIN, INT64_MAX, (int64_t *)list + i));
    Py_XDECREF(item);
  }
  return -failed;
}

/* The words that name an enum's values, in order. Each list ends with NULL. */
static const char *const operations[] = {
    "sort",     "top_k",    "kth",    "merge",  "searchsorted", "kth_many", "quantile",
    "keep_top", "order_by", "gather", "unique", "group",        NULL};
static const char *const nan_rules[] = {"largest", "last", "total", NULL};
static const char *const modes[] = {"smallest", "largest", NULL};
static const char *const sides[] = {"left", "right", NULL};
static const char *const index_types[] = {"int64", "int32", NULL};
static const char *const algorithms[] = {"auto", "merge_path", "radix", NULL};
static const char *const methods[] = {"linear", "lower", "higher", "nearest", "midpoint", NULL};

enum {
  AXIS,
  K,
  DESCENDING,
  MODE,
  NAN_RULE,
  SIDE,
  SORTED,
  STABLE,
  RELATIVE,
  BITS,
  INDEX_TYPE,
  ALGORITHM,
  THREADS,
  RANKS,
  Q,
  P,
  FILL,
  METHOD,
  SKIP_NAN,
  PADS_TAIL,
  TERMS
};
static const char *const fields[] = {"axis",     "k",           "descending",
                                     "mode",     "nan",         "side",
                                     "sorted",   "stable",      "relative_indices",
                                     "bits",     "index_dtype", "algorithm",
                                     "threads",  "ranks",       "q",
                                     "p",        "fill",        "method",
                                     "skip_nan", "pads_tail",   "terms",
                                     NULL};

/* Returns the number of the word. */
static int choose(PyObject *object, const char *const *words) {
  Py_ssize_t length = 0;
  const char *text = PyUnicode_Check(object) ? PyUnicode_AsUTF8AndSize(object, &length) : NULL;
  for (int i = 0; text && words[i]; i++)
    if (*words[i] == *text && !strcmp(words[i], text) && strlen(text) == (size_t)length) return i;
  return -1;
}

static int read_option(int field, PyObject *value, ls_py_call *call) {
  lanesort_options *options = &call->options;
  int read = -1;
  switch (field) {
    case AXIS: return read_int32(value, INT32_MIN, &call->request.axis);
    case K: return read_integer(value, INT64_MIN, INT64_MAX, &call->request.k);
    case BITS: return value == Py_None ? 0 : read_bits(value, call);
    case THREADS: return value == Py_None ? 0 : read_int32(value, 1, &options->threads);
    case RANKS:
    case TERMS:
    case Q: return value == Py_None ? 0 : read_list(value, field == Q, &call->request);
    case P: return read_real(value, &call->request.p);
    case FILL: return read_real(value, &call->request.fill);
    case METHOD:
      call->request.method = (lanesort_quantile_method)(read = choose(value, methods));
      break;
    case SKIP_NAN: call->request.skip_nan = read = read_flag(value); break;
    case PADS_TAIL:
      call->request.tail =
          (read = read_flag(value)) ? LANESORT_TAIL_PADDED : LANESORT_TAIL_UNTOUCHED;
      break;
    case STABLE: return read_flag(value);
    case DESCENDING: options->descending = read = read_flag(value); break;
    case MODE: options->descending = read = choose(value, modes); break;
    case RELATIVE: options->relative_indices = read = read_flag(value); break;
    case SORTED: options->unsorted = !(read = read_flag(value)); break;
    case NAN_RULE: options->nan = (lanesort_nan)(read = choose(value, nan_rules)); break;
    case SIDE: call->request.side = (lanesort_side)(read = choose(value, sides)); break;
    case ALGORITHM:
      options->algorithm = (lanesort_algorithm)(read = choose(value, algorithms));
      break;
    case INDEX_TYPE:
      call->index_type = (read = choose(value, index_types)) ? LANESORT_I32 : LANESORT_I64;
      break;
    default: break;
  }
  return read;
}

/* Only numbers are printed. The shortcut may bring a tensor here, whose repr waits for its GPU. */
static int refuse(PyObject *name, PyObject *value) {
  if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_Exception)) return -1;
  PyErr_Clear();
  if (PyLong_Check(value) || PyTuple_Check(value)) {
    PyErr_Format(PyExc_ValueError, "%S is %R, which is out of range", name, value);
  } else {
    PyErr_Format(PyExc_ValueError, "%S is out of range", name);
  }
  return -1;
}

int ls_py_read_options(PyObject *operation, PyObject *options, ls_py_call *call) {
  const int chosen = choose(operation, operations);
  call->request = (ls_py_request){(ls_py_operation)chosen, .axis = -1, .p = 1};
  if (chosen < 0) {
    PyErr_Format(PyExc_ValueError, "there is no operation %R", operation);
    return -1;
  }
  call->index_type = LANESORT_I64;
  call->options = (lanesort_options){0};
  PyObject *name = NULL, *value = NULL;
  for (Py_ssize_t at = 0; PyDict_Next(options, &at, &name, &value);)
    if (read_option(choose(name, fields), value, call) < 0) return refuse(name, value);
  return 0;
}

void ls_py_release_options(ls_py_call *call) {
  if (call->request.list) PyMem_Free((void *)call->request.list);
}
