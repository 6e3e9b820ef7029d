/* A whole call on plain arrays, from the user's arguments to its outputs, in far less time than
 * `_perform.py` takes. It declines whatever is unusual or wrong, and that path then does the call
 * or words the error. So a function here may fail with no exception set. */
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

static int find_output_place(PyObject *names, Py_ssize_t i, ls_py_place *place) {
  if (ls_py_find_place(PyTuple_GetItem(names, i), place)) return -1;
  return *place >= LS_PY_KEYS_OUT && *place != LS_PY_STATUS ? 0 : -1;
}

/* The name of a type that an output does not share with its input. */
static PyObject *name_of(lanesort_type type) {
  static PyObject *names[3];
  static const char *const texts[] = {"int64", "int32", "float64"};
  const int i = type == LANESORT_I64 ? 0 : type == LANESORT_I32 ? 1 : 2;
  if (!names[i]) names[i] = PyUnicode_InternFromString(texts[i]);
  return names[i];
}

static PyObject *make_array(const framework *from, PyObject *like, lanesort_tensor wanted,
                            bool has_own_type, ls_py_operand *operand) {
  PyObject *dtype = has_own_type ? name_of(wanted.type) : Py_None;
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
static PyObject *make_output(const framework *from, ls_py_call *call, ls_py_place place) {
  int64_t shape[LANESORT_MAX_RANK];
  lanesort_tensor wanted;
  if (ls_py_describe_output(call, place, shape, &wanted)) return NULL;
  if (!from->exporter) return make_tensor(wanted, &call->operands[place]);
  const ls_py_operand *like =
      &call->operands[place == LS_PY_VALUES_OUT ? LS_PY_VALUES : LS_PY_KEYS];
  const bool has_own_type = ls_py_holds_indices(place) || wanted.type != like->tensor.type;
  return make_array(from, like->array, wanted, has_own_type, &call->operands[place]);
}

static PyObject *make_outputs(const framework *from, PyObject *names, ls_py_call *call) {
  const Py_ssize_t count = PyTuple_Size(names);
  PyObject *made = PyTuple_New(count);
  for (Py_ssize_t i = 0; made && i < count; i++) {
    ls_py_place place = LS_PY_KEYS_OUT;
    PyObject *array = find_output_place(names, i, &place) ? NULL : make_output(from, call, place);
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
    if (ls_py_holds_indices(place) && type != LANESORT_I32 && type != call->index_type) return NULL;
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
