/* Reads operands and options. An operand is a buffer or a bare address with its layout, so the
 * extension needs no framework's headers. Options come as the user wrote them and are checked here,
 * where it costs least. */
#include "arguments.h"

static int check_rank(Py_ssize_t rank) {
  if (rank <= LANESORT_MAX_RANK) return 0;
  PyErr_Format(PyExc_ValueError, "an array has %zd axes, and the most is %d", rank,
               LANESORT_MAX_RANK);
  return -1;
}

/* The format is not asked for: NumPy has none for bf16 and fp8, and the adapter knows the type. */
static int read_buffer(PyObject *array, ls_argument *operand) {
  Py_buffer *buffer = &operand->buffer;
  if (PyObject_GetBuffer(array, buffer, PyBUF_STRIDES) || check_rank(buffer->ndim)) return -1;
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

static int read_operand(PyObject *object, ls_argument *operand) {
  operand->given = NULL;
  operand->buffer.obj = NULL;
  if (object == Py_None) return 0;

  PyObject *array = NULL, *shape = NULL, *strides = NULL;
  unsigned long long address = 0;
  int type = 0, device = -1;
  if (!PyArg_ParseTuple(object, "Oi|KOOi", &array, &type, &address, &shape, &strides, &device)) {
    return -1;
  }
  operand->given = &operand->tensor;
  operand->tensor.type = (lanesort_type)type;
  operand->tensor.shape = operand->shape;
  operand->tensor.strides = operand->strides;
  if (!strides) return read_buffer(array, operand);

  const Py_ssize_t rank = PyTuple_Size(shape);
  if (rank < 0 || check_rank(rank) || read_integers(shape, rank, operand->shape)) return -1;
  operand->tensor.data = (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
  operand->tensor.rank = (int32_t)rank;
  operand->tensor.device = device < 0 ? lanesort_cpu() : lanesort_cuda(device);
  return read_integers(strides, rank, operand->strides);
}

void ls_release_operands(ls_argument *operands, int count) {
  for (int i = 0; i < count; i++) {
    if (operands[i].buffer.obj) PyBuffer_Release(&operands[i].buffer);
  }
}

int ls_read_operands(PyObject *const *objects, int count, ls_argument *operands) {
  for (int i = 0; i < count; i++) {
    if (read_operand(objects[i], &operands[i])) {
      ls_release_operands(operands, i + 1);
      return -1;
    }
  }
  return 0;
}

/* Reads an integer of at most `most` either side of zero. `kinds` is what its error calls right. */
static int read_integer(PyObject *object, const char *name, const char *kinds, int64_t most,
                        int64_t *result) {
  if (!PyIndex_Check(object) || PyBool_Check(object)) {
    PyErr_Format(PyExc_TypeError, "%s must be %s, not %R", name, kinds, object);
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
  if (read_integer(object, name, "an integer or None", INT32_MAX, &value)) return -1;
  *result = (int32_t)value;
  return 0;
}

int ls_read_axis(PyObject *object, int32_t *axis) { return read_int32(object, "axis", axis); }

static int read_threads(PyObject *object, int32_t *threads) {
  if (object == Py_None) return 0;
  if (read_int32(object, "threads", threads)) return -1;
  if (*threads > 0) return 0;
  PyErr_Format(PyExc_ValueError, "threads must be at least 1, or None, not %R", object);
  return -1;
}

/* The words that name an enum's values, in order. */
typedef struct choices {
  const char *rule;
  const char *words[4]; /* ends with NULL */
} choices;

static const choices nan_choices = {"nan must be 'largest', 'last' or 'total'",
                                    {"largest", "last", "total"}};
static const choices algorithm_choices = {"algorithm must be 'auto', 'merge_path' or 'radix'",
                                          {"auto", "merge_path", "radix"}};
static const choices mode_choices = {"mode must be 'largest' or 'smallest'",
                                     {"largest", "smallest"}};

static int read_choice(PyObject *object, const choices *known, int *choice) {
  for (*choice = 0; PyUnicode_Check(object) && known->words[*choice]; ++*choice) {
    if (!PyUnicode_CompareWithASCIIString(object, known->words[*choice])) return 0;
  }
  PyErr_Format(PyExc_ValueError, "%s, not %R", known->rule, object);
  return -1;
}

int ls_read_options(PyObject *tuple, lanesort_options *options) {
  PyObject *nan_word = NULL, *algorithm_word = NULL, *threads = NULL;
  int descending = 0, nan_rule = 0, algorithm = 0, relative_indices = 0, unsorted = 0;
  if (!PyArg_ParseTuple(tuple, "pOOO|pp", &descending, &nan_word, &algorithm_word, &threads,
                        &relative_indices, &unsorted) ||
      read_choice(nan_word, &nan_choices, &nan_rule) ||
      read_choice(algorithm_word, &algorithm_choices, &algorithm)) {
    return -1;
  }
  *options = (lanesort_options){.descending = descending,
                                .nan = (lanesort_nan)nan_rule,
                                .algorithm = (lanesort_algorithm)algorithm,
                                .relative_indices = relative_indices,
                                .unsorted = unsorted};
  return read_threads(threads, &options->threads);
}

int ls_read_selection(PyObject *tuple, ls_selection *selection) {
  PyObject *k = NULL, *mode_word = NULL;
  int mode = 0;
  if (!PyArg_ParseTuple(tuple, "O|O", &k, &mode_word) ||
      (mode_word && read_choice(mode_word, &mode_choices, &mode))) {
    return -1;
  }
  *selection = (ls_selection){.is_top_k = mode_word != NULL, .mode = (lanesort_mode)mode};
  return read_integer(k, "k", "an integer", INT64_MAX, &selection->k);
}
