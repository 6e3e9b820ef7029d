/* A whole call on plain arrays, from the user's arguments to its outputs, in far less time than
 * `_perform.py` takes. It declines whatever is unusual or wrong, and that path then does the call
 * or words the error. So a function here may fail with no exception set. */
#include <string.h>

#include "call.h"
#include "torch_abi.h"

/* As _core.pyi describes it. PyTorch has none of these, and is reached by torch_abi.h. */
typedef struct framework {
  PyObject *exporter, *empty, *resources;
} framework;

static int read_array(const framework *from, PyObject *array, ls_py_place place, ls_py_call *call) {
  ls_py_operand *operand = &call->operands[place];
  if (from->exporter) return ls_py_read_exported(from->exporter, array, operand);
  ls_torch_handle handle = ls_torch_from_python(array);
  if (!handle) return -1;
  operand->array = array; /* which keeps the tensor alive */
  const int failed = ls_torch_read(handle, place >= LS_PY_KEYS_OUT, &operand->tensor);
  ls_torch.drop(handle);
  return failed;
}

static int read_inputs(const framework *from, PyObject *arrays, ls_py_call *call) {
  PyObject *name = NULL, *array = NULL;
  for (Py_ssize_t at = 0; PyDict_Next(arrays, &at, &name, &array);) {
    ls_py_place place = LS_PY_KEYS;
    if (ls_py_find_place(name, &place)) return -1;
    if (array == Py_None && place >= LS_PY_STARTS) continue;
    if (array == Py_None || read_array(from, array, place, call)) return -1;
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
  memcpy(shape, model->tensor.shape, (size_t)rank * sizeof *shape);
  if (call->request.operation == LS_PY_SORT || call->request.operation == LS_PY_SEARCH) return rank;
  if (call->request.operation == LS_PY_MERGE) {
    if (!other->array || other->tensor.rank != rank) return -1;
    return __builtin_add_overflow(shape[axis], other->tensor.shape[axis], &shape[axis]) ? -1 : rank;
  }

  const int is_ragged = offsets->array || call->operands[LS_PY_LENGTHS].array;
  if (call->request.k < 0 || (!is_ragged && call->request.k > shape[axis])) return -1;
  if (offsets->array) {
    if (rank != 1 || offsets->tensor.rank != 1) return -1;
    shape[0] = offsets->tensor.shape[0] - 1;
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

/* `wanted` has strides if the array is to have the axis order of `like`. */
static PyObject *make_array(const framework *from, PyObject *like, lanesort_tensor wanted,
                            bool holds_indices, ls_py_operand *operand) {
  static PyObject *index_dtypes[2];
  const int is_narrow = wanted.type == LANESORT_I32;
  if (!index_dtypes[is_narrow])
    index_dtypes[is_narrow] = PyUnicode_InternFromString(is_narrow ? "int32" : "int64");
  PyObject *dtype = holds_indices ? index_dtypes[is_narrow] : Py_None;
  PyObject *shape = wanted.strides ? Py_NewRef(Py_None) : ls_py_tuple_of(wanted.shape, wanted.rank);
  PyObject *array =
      shape && dtype ? PyObject_CallFunctionObjArgs(from->empty, like, shape, dtype, NULL) : NULL;
  Py_XDECREF(shape);
  if (array && ls_py_read_exported(from->exporter, array, operand)) Py_CLEAR(array);
  return array;
}

static PyObject *make_tensor(lanesort_tensor wanted, ls_py_operand *operand) {
  operand->tensor = wanted;
  ls_torch_handle handle = ls_torch_new(&operand->tensor);
  if (!handle) return NULL;
  operand->array = ls_torch_to_python(handle);
  ls_torch.drop(handle);
  return operand->array;
}

/* Returns the array, which is now the call's operand at that place. */
static PyObject *make_output(const framework *from, ls_py_call *call, ls_py_place place, int rank,
                             const int64_t *shape) {
  const ls_py_operand *like =
      &call->operands[place == LS_PY_VALUES_OUT ? LS_PY_VALUES : LS_PY_KEYS];
  if (!like->array) return NULL;
  lanesort_tensor wanted = like->tensor;
  if (call->request.operation != LS_PY_SORT)
    wanted = (lanesort_tensor){NULL, wanted.type, rank, shape, NULL, wanted.device};
  if (place == LS_PY_INDICES_OUT) wanted.type = call->index_type;
  if (!from->exporter) return make_tensor(wanted, &call->operands[place]);
  return make_array(from, like->array, wanted, place == LS_PY_INDICES_OUT, &call->operands[place]);
}

static PyObject *make_outputs(const framework *from, PyObject *names, ls_py_call *call) {
  int64_t shape[LANESORT_MAX_RANK];
  const int rank = find_output_shape(call, shape);
  const Py_ssize_t count = PyTuple_Size(names);
  PyObject *made = rank < 0 ? NULL : PyTuple_New(count);
  for (Py_ssize_t i = 0; made && i < count; i++) {
    ls_py_place place = LS_PY_KEYS_OUT;
    PyObject *array =
        find_output_place(names, i, &place) ? NULL : make_output(from, call, place, rank, shape);
    if (!array || PyTuple_SetItem(made, i, array)) Py_CLEAR(made);
  }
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
    if (find_output_place(names, i, &place) || read_array(from, array, place, call)) return NULL;
    const lanesort_type type = call->operands[place].tensor.type;
    if (place == LS_PY_INDICES_OUT && type != LANESORT_I32 && type != call->index_type) return NULL;
  }
  return Py_NewRef(targets);
}

/* As `ls_py_run`, but it words only an error that the caller must hear of. */
static int run_in_torch(const ls_py_call *call) {
  const lanesort_tensor *at[LS_PY_PLACES];
  for (int i = 0; i < LS_PY_PLACES; i++)
    at[i] = call->operands[i].array ? &call->operands[i].tensor : NULL;
  PyThreadState *thread = PyEval_SaveThread();
  const lanesort_status status = ls_torch_run(call->request, at, call->options);
  PyEval_RestoreThread(thread);
  if (status == LANESORT_OK) return 0;
  if (at[LS_PY_KEYS]->device.kind == LANESORT_CPU ||
      (status != LANESORT_ERROR_DRIVER && status != LANESORT_ERROR_MEMORY))
    return -1;
  ls_py_raise_if_failed(status);
  return LS_PY_BROKE_OFF;
}

PyObject *ls_py_shortcut(PyObject *Py_UNUSED(module), PyObject *arguments) {
  PyObject *operation = NULL, *arrays = NULL, *options = NULL, *names = NULL, *targets = NULL;
  PyObject *given = NULL;
  framework from = {NULL, NULL, NULL};
  if (!PyArg_ParseTuple(arguments, "OOO!O!O!O", &given, &operation, &PyDict_Type, &arrays,
                        &PyDict_Type, &options, &PyTuple_Type, &names, &targets) ||
      (given != Py_None && !PyArg_UnpackTuple(given, "framework", 3, 3, &from.exporter, &from.empty,
                                              &from.resources))) {
    return NULL;
  }
  ls_py_call call;
  ls_py_clear_operands(&call);
  PyObject *outputs = NULL;
  if (!ls_py_read_options(operation, options, &call) && !read_inputs(&from, arrays, &call)) {
    outputs = targets == Py_None ? make_outputs(&from, names, &call)
                                 : take_outputs(&from, names, targets, &call);
  }
  const int result = !outputs        ? -1
                     : from.exporter ? ls_py_run(&call, from.resources)
                                     : run_in_torch(&call);
  ls_py_release_options(&call);
  if (!result) return outputs;
  Py_XDECREF(outputs);
  /* A sort in place may be half done, and a second try would sort what it left. */
  if (result == LS_PY_BROKE_OFF && targets != Py_None) return NULL;
  if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_Exception)) return NULL;
  PyErr_Clear();
  return Py_NewRef(Py_None);
}
