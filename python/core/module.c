/* lanesort._core: the C API as Python functions, which _core.pyi describes. */
#include "call.h"
#include "torch_abi.h"

static PyObject *run(PyObject *Py_UNUSED(module), PyObject *arguments) {
  PyObject *operation = NULL, *operands = NULL, *options = NULL, *resources = NULL;
  ls_py_call call;
  if (!PyArg_ParseTuple(arguments, "OO!O!O", &operation, &PyDict_Type, &operands, &PyDict_Type,
                        &options, &resources)) {
    return NULL;
  }
  ls_py_clear_operands(&call);
  size_t bytes = 0;
  const int failed =
      ls_py_read_options(operation, options, &call) || ls_py_read_operands(operands, &call) ||
      (resources == Py_None ? ls_py_query(&call, &bytes) : ls_py_run(&call, resources));
  ls_py_release_operands(&call);
  ls_py_release_options(&call);
  return failed ? NULL : Py_NewRef(Py_None);
}

static PyObject *device_name(PyObject *Py_UNUSED(module), PyObject *arguments) {
  int kind = 0, index = 0, preloads = 0;
  if (!PyArg_ParseTuple(arguments, "iip", &kind, &index, &preloads)) return NULL;
  const lanesort_device device = {(lanesort_device_kind)kind, index};
  char name[128];
  PyThreadState *thread = PyEval_SaveThread();
  lanesort_status status = lanesort_device_name(device, name, sizeof name);
  if (status == LANESORT_OK && preloads) status = lanesort_preload(device);
  PyEval_RestoreThread(thread);
  return ls_py_raise_if_failed(status) ? NULL : PyUnicode_FromString(name);
}

static PyObject *version(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing)) {
  return PyUnicode_FromString(lanesort_version());
}

static PyMethodDef functions[] = {
    {"run", run, METH_VARARGS, NULL},
    {"shortcut", ls_py_shortcut, METH_VARARGS, NULL},
    {"search_number", ls_py_search_number, METH_VARARGS, NULL},
    {"bind_torch", ls_py_bind_torch, METH_O, NULL},
    {"list_torch_kernels", ls_py_list_torch_kernels, METH_NOARGS, NULL},
    {"set_torch_kernels", ls_py_set_torch_kernels, METH_VARARGS, NULL},
    {"count_torch_calls", ls_py_count_torch_calls, METH_NOARGS, NULL},
    {"read_capsule", ls_py_read_capsule, METH_O, NULL},
    {"device_name", device_name, METH_VARARGS, NULL},
    {"version", version, METH_NOARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "lanesort._core",
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__core(void) { return PyModuleDef_Init(&definition); }
