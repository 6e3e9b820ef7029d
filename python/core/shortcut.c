/* A whole call on plain arrays, from the user's arguments to its outputs, in far less time than
 * `_perform.py` takes. It declines whatever is unusual or wrong, and that path then does the call
 * or words the error. So a function here may fail with no exception set. */
#include <string.h>

#include "call.h"

/* As _core.pyi describes it. */
typedef struct framework {
  PyObject *exporter, *empty, *resources;
} framework;

static int read_inputs(const framework *from, PyObject *arrays, ls_py_call *call) {
  PyObject *name = NULL, *array = NULL;
  for (Py_ssize_t at = 0; PyDict_Next(arrays, &at, &name, &array);) {
    ls_py_place place = LS_PY_KEYS;
    if (ls_py_find_place(name, &place)) return -1;
    if (array == Py_None && place >= LS_PY_STARTS) continue;
    ls_py_operand *operand = &call->operands[place];
    if (array == Py_None || ls_py_read_exported(from->exporter, array, operand)) return -1;
    /* DLPack does not tell of a conjugation that is still to be done. */
    if (operand->tensor.type >= LANESORT_C64) return -1;
  }
  return call->operands[LS_PY_KEYS].array ? 0 : -1;
}

/* As `Call.shape`. Returns the rank, or -1. */
static int find_output_shape(const ls_py_call *call, int64_t *shape) {
  const ls_py_operand *other = &call->operands[LS_PY_OTHER_KEYS],
                      *offsets = &call->operands[LS_PY_OFFSETS];
  const ls_py_operand *model =
      call->request.operation == LS_PY_SEARCH ? other : &call->operands[LS_PY_KEYS];
  if (!model->array || call->request.operation > LS_PY_SEARCH) return -1;
  int rank = model->tensor.rank,
      axis = call->request.axis < 0 ? call->request.axis + rank : call->request.axis;
  if (axis < 0 || axis >= rank) return -1;
  memcpy(shape, model->shape, (size_t)rank * sizeof *shape);
  if (call->request.operation == LS_PY_SORT || call->request.operation == LS_PY_SEARCH) return rank;
  if (call->request.operation == LS_PY_MERGE) {
    if (!other->array || other->tensor.rank != rank) return -1;
    return __builtin_add_overflow(shape[axis], other->shape[axis], &shape[axis]) ? -1 : rank;
  }

  const int is_ragged = offsets->array || call->operands[LS_PY_LENGTHS].array;
  if (call->request.k < 0 || (!is_ragged && call->request.k > shape[axis])) return -1;
  if (offsets->array) {
    if (rank != 1 || offsets->tensor.rank != 1) return -1;
    shape[0] = offsets->shape[0] - 1;
    axis = rank++;
  }
  shape[axis] = call->request.k;
  if (call->request.operation == LS_PY_TOP_K) return rank;
  memmove(&shape[axis], &shape[axis + 1], (size_t)(rank - 1 - axis) * sizeof *shape);
  return rank - 1;
}

static int find_output_place(PyObject *names, Py_ssize_t i, ls_py_place *place) {
  if (ls_py_find_place(PyTuple_GetItem(names, i), place)) return -1;
  return *place >= LS_PY_KEYS_OUT && *place != LS_PY_STATUS ? 0 : -1;
}

/* Returns the array, which is now the call's operand at that place. */
static PyObject *make_output(const framework *from, ls_py_call *call, ls_py_place place,
                             PyObject *shape) {
  static PyObject *index_dtypes[2];
  PyObject *like = call->operands[place == LS_PY_VALUES_OUT ? LS_PY_VALUES : LS_PY_KEYS].array;
  PyObject *dtype = Py_None;
  if (place == LS_PY_INDICES_OUT) {
    const int is_narrow = call->index_type == LANESORT_I32;
    if (!index_dtypes[is_narrow])
      index_dtypes[is_narrow] = PyUnicode_InternFromString(is_narrow ? "int32" : "int64");
    dtype = index_dtypes[is_narrow];
  }
  PyObject *array =
      like && dtype ? PyObject_CallFunctionObjArgs(from->empty, like, shape, dtype, NULL) : NULL;
  if (array && ls_py_read_exported(from->exporter, array, &call->operands[place])) Py_CLEAR(array);
  return array;
}

static PyObject *make_outputs(const framework *from, PyObject *names, ls_py_call *call) {
  int64_t extents[LANESORT_MAX_RANK];
  const int rank = find_output_shape(call, extents);
  if (rank < 0) return NULL;
  PyObject *shape =
      call->request.operation == LS_PY_SORT ? Py_NewRef(Py_None) : ls_py_tuple_of(extents, rank);
  const Py_ssize_t count = PyTuple_Size(names);
  PyObject *made = shape ? PyTuple_New(count) : NULL;
  for (Py_ssize_t i = 0; made && i < count; i++) {
    ls_py_place place = LS_PY_KEYS_OUT;
    PyObject *array =
        find_output_place(names, i, &place) ? NULL : make_output(from, call, place, shape);
    if (!array || PyTuple_SetItem(made, i, array)) Py_CLEAR(made);
  }
  Py_XDECREF(shape);
  return made;
}

/* Returns `targets`, whose arrays are now the call's operands. */
static PyObject *take_outputs(const framework *from, PyObject *names, PyObject *targets,
                              ls_py_call *call) {
  const Py_ssize_t count = PyTuple_Size(names);
  if (PyTuple_Size(targets) != count) return NULL;
  for (Py_ssize_t i = 0; i < count; i++) {
    ls_py_place place = LS_PY_KEYS_OUT;
    PyObject *array = PyTuple_GetItem(targets, i);
    if (array == Py_None) continue;
    if (find_output_place(names, i, &place) ||
        ls_py_read_exported(from->exporter, array, &call->operands[place]))
      return NULL;
    const lanesort_type type = call->operands[place].tensor.type;
    if (place == LS_PY_INDICES_OUT && type != LANESORT_I32 && type != call->index_type) return NULL;
  }
  return Py_NewRef(targets);
}

PyObject *ls_py_shortcut(PyObject *Py_UNUSED(module), PyObject *arguments) {
  PyObject *operation = NULL, *arrays = NULL, *options = NULL, *names = NULL, *targets = NULL;
  framework from;
  if (!PyArg_ParseTuple(arguments, "(OOO)OO!O!O!O", &from.exporter, &from.empty, &from.resources,
                        &operation, &PyDict_Type, &arrays, &PyDict_Type, &options, &PyTuple_Type,
                        &names, &targets)) {
    return NULL;
  }
  ls_py_call call;
  ls_py_clear_operands(&call);
  PyObject *outputs = NULL;
  if (!ls_py_read_options(operation, options, &call) && !read_inputs(&from, arrays, &call)) {
    outputs = targets == Py_None ? make_outputs(&from, names, &call)
                                 : take_outputs(&from, names, targets, &call);
  }
  const int result = outputs ? ls_py_run(&call, from.resources) : -1;
  ls_py_release_options(&call);
  if (!result) return outputs;
  Py_XDECREF(outputs);
  /* A sort in place may be half done, and a second try would sort what it left. */
  if (result == LS_PY_BROKE_OFF && targets != Py_None) return NULL;
  if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_Exception)) return NULL;
  PyErr_Clear();
  return Py_NewRef(Py_None);
}
