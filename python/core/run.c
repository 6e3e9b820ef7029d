/* Hands a call to the library, and turns its status into an exception. */
#include "call.h"

int ls_py_raise_if_failed(lanesort_status status) {
  PyObject *type = PyExc_RuntimeError;
  switch (status) {
    case LANESORT_OK: return 0;
    case LANESORT_ERROR_TYPE: type = PyExc_TypeError; break;
    case LANESORT_ERROR_ARGUMENT:
    case LANESORT_ERROR_OVERLAP: type = PyExc_ValueError; break;
    case LANESORT_ERROR_MEMORY: type = PyExc_MemoryError; break;
    default: break;
  }
  PyErr_SetString(type, lanesort_error_message());
  return -1;
}

static lanesort_status operate(const ls_py_call *call, lanesort_options *options) {
  const lanesort_tensor *at[LS_PY_PLACES];
  for (int i = 0; i < LS_PY_PLACES; i++)
    at[i] = call->operands[i].array ? &call->operands[i].tensor : NULL;
  return ls_py_operate(call->request, at, options);
}

/* The library takes the status as a bare address, so it cannot check this. */
static int check_status_device(const ls_py_call *call) {
  const ls_py_operand *status = &call->operands[LS_PY_STATUS];
  if (!status->array) return 0;
  const lanesort_device has = status->tensor.device,
                        wanted = call->operands[LS_PY_KEYS].tensor.device;
  if (has.kind == wanted.kind && has.index == wanted.index) return 0;
  PyErr_SetString(PyExc_ValueError, "status is not on the device of the keys");
  return -1;
}

int ls_py_query(const ls_py_call *call, size_t *bytes) {
  lanesort_workspace_size size = {0};
  lanesort_options options = call->options;
  options.query = &size;
  const lanesort_status status = operate(call, &options);
  *bytes = size.bytes;
  return ls_py_raise_if_failed(status);
}

static lanesort_status run_on(const ls_py_call *call, void *stream, void *workspace, size_t bytes) {
  lanesort_options options = call->options;
  options.stream = stream;
  options.workspace = workspace;
  options.workspace_bytes = workspace ? bytes : 0; /* with none lent, the library takes its own */
  PyThreadState *thread = PyEval_SaveThread();
  const lanesort_status status = operate(call, &options);
  PyEval_RestoreThread(thread);
  return status;
}

static int run_on_lent(const ls_py_call *call, PyObject *lent, size_t bytes) {
  PyObject *owner = NULL;
  unsigned long long stream = 0, workspace = 0;
  if (!PyArg_ParseTuple(lent, "KKO", &stream, &workspace, &owner)) return -1;
  const lanesort_status status =
      /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
      run_on(call, (void *)(uintptr_t)stream, (void *)(uintptr_t)workspace, bytes);
  if (!ls_py_raise_if_failed(status)) return 0;
  return status == LANESORT_ERROR_DRIVER || status == LANESORT_ERROR_MEMORY ? LS_PY_BROKE_OFF : -1;
}

int ls_py_run(const ls_py_call *call, PyObject *resources) {
  const ls_py_operand *keys = &call->operands[LS_PY_KEYS];
  if (keys->array && check_status_device(call)) return -1;
  if (!keys->array || keys->tensor.device.kind == LANESORT_CPU)
    return ls_py_raise_if_failed(run_on(call, NULL, NULL, 0));
  size_t bytes = 0;
  if (ls_py_query(call, &bytes)) return -1;

  PyObject *lent = PyObject_CallFunction(resources, "Oin", keys->array, keys->tensor.device.index,
                                         (Py_ssize_t)bytes);
  if (!lent) return -1;
  const int result = run_on_lent(call, lent, bytes);
  Py_DECREF(lent);
  return result;
}
