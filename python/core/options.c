/* Reads options. They come as the user wrote them and are checked here, where it costs least. */
#include <string.h>

#include "call.h"

/* Reads an integer of at most `most` either side of zero. */
static int read_integer(PyObject *object, const char *name, int64_t most, int64_t *result) {
  if (!PyIndex_Check(object) || PyBool_Check(object)) {
    PyErr_Format(PyExc_TypeError, "%s must be an integer, not %R", name, object);
    return -1;
  }
  int overflow = 0;
  *result = PyLong_AsLongLongAndOverflow(object, &overflow);
  if (*result == -1 && PyErr_Occurred()) return -1;
  if (overflow || *result < -most || *result > most) {
    PyErr_Format(PyExc_ValueError, "%s is %R, which is out of range", name, object);
    return -1;
  }
  return 0;
}

static int read_int32(PyObject *object, const char *name, int32_t *result) {
  int64_t value = 0;
  if (read_integer(object, name, INT32_MAX, &value)) return -1;
  *result = (int32_t)value;
  return 0;
}

static int read_threads(PyObject *object, int32_t *threads) {
  if (object == Py_None) return 0;
  if (read_int32(object, "threads", threads)) return -1;
  if (*threads > 0) return 0;
  PyErr_Format(PyExc_ValueError, "threads must be at least 1, or None, not %R", object);
  return -1;
}

static int read_bits(PyObject *object, ls_py_call *call) {
  if (object == Py_None) return 0;
  PyObject *begin = NULL, *end = NULL;
  call->options.bits = &call->bits;
  if (!PyArg_UnpackTuple(object, "bits", 2, 2, &begin, &end)) return -1;
  return read_int32(begin, "bits[0]", &call->bits.begin) ||
                 read_int32(end, "bits[1]", &call->bits.end)
             ? -1
             : 0;
}

/* The words that name an enum's values, in order. */
typedef struct choices {
  const char *rule;
  const char *words[12]; /* ends with NULL */
} choices;

static const choices operations = {"no such operation",
                                   {"sort", "top_k", "kth", "merge", "searchsorted"}};
static const choices nan_rules = {"nan must be 'largest', 'last' or 'total'",
                                  {"largest", "last", "total"}};
static const choices sides = {"side must be 'left' or 'right'", {"left", "right"}};
static const choices index_types = {"index_dtype must be int64 or int32", {"int64", "int32"}};
static const choices algorithms = {"algorithm must be 'auto', 'merge_path' or 'radix'",
                                   {"auto", "merge_path", "radix"}};

enum {
  AXIS,
  K,
  DESCENDING,
  NAN_RULE,
  SIDE,
  SORTED,
  RELATIVE,
  BITS,
  INDEX_TYPE,
  ALGORITHM,
  THREADS
};
static const choices fields = {"no such option",
                               {"axis", "k", "descending", "nan", "side", "sorted",
                                "relative_indices", "bits", "index_dtype", "algorithm", "threads"}};

/* The number of the word, or -1. */
static int choose(PyObject *object, const choices *known) {
  Py_ssize_t length = 0;
  const char *text = PyUnicode_Check(object) ? PyUnicode_AsUTF8AndSize(object, &length) : "";
  if (!text) return -1;
  for (int i = 0; known->words[i]; i++) {
    const char *word = known->words[i];
    if (*word == *text && !strcmp(word, text) && strlen(word) == (size_t)length) return i;
  }
  PyErr_Format(PyExc_ValueError, "%s, not %R", known->rule, object);
  return -1;
}

/* Returns a negative number on failure. */
static int read_option(int field, PyObject *value, ls_py_call *call) {
  lanesort_options *options = &call->options;
  int read = -1;
  switch (field) {
    case AXIS: return read_int32(value, "axis", &call->request.axis);
    case K: return read_integer(value, "k", INT64_MAX, &call->request.k);
    case BITS: return read_bits(value, call);
    case THREADS: return read_threads(value, &options->threads);
    case DESCENDING: options->descending = read = PyObject_IsTrue(value); break;
    case RELATIVE: options->relative_indices = read = PyObject_IsTrue(value); break;
    case SORTED: options->unsorted = read = PyObject_Not(value); break;
    case NAN_RULE: options->nan = (lanesort_nan)(read = choose(value, &nan_rules)); break;
    case SIDE: call->request.side = (lanesort_side)(read = choose(value, &sides)); break;
    case ALGORITHM:
      options->algorithm = (lanesort_algorithm)(read = choose(value, &algorithms));
      break;
    case INDEX_TYPE:
      call->index_type = (read = choose(value, &index_types)) ? LANESORT_I32 : LANESORT_I64;
      break;
    default: break;
  }
  return read;
}

int ls_py_read_options(PyObject *operation, PyObject *options, ls_py_call *call) {
  const int chosen = choose(operation, &operations);
  if (chosen < 0) return -1;
  call->request = (ls_py_request){(ls_py_operation)chosen, .axis = -1};
  call->index_type = LANESORT_I64;
  call->options = (lanesort_options){0};
  PyObject *name = NULL, *value = NULL;
  for (Py_ssize_t at = 0; PyDict_Next(options, &at, &name, &value);) {
    if (read_option(choose(name, &fields), value, call) < 0) return -1;
  }
  return 0;
}
