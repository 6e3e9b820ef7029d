/* lanesort._core: the C API as Python functions, which _core.pyi describes. It knows no framework.
 * Every operation goes through `run`, which finds the workspace and releases the GIL. */
#include "arguments.h"

enum { MAX_OPERANDS = 5 };

typedef struct call {
  ls_argument operands[MAX_OPERANDS]; /* the keys come first */
  int32_t axis;
  lanesort_options options;
  ls_selection selection; /* only for top-k and kth */
} call;

typedef lanesort_status operation(const call *);

static int raise_if_failed(lanesort_status status) {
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

/* Asks the framework for the stream and the workspace. Returns what keeps that workspace alive. */
static PyObject *borrow_resources(operation *operate, call *c, PyObject *resources) {
  lanesort_workspace_size size = {0};
  c->options.query = &size;
  const lanesort_status status = operate(c);
  c->options.query = NULL;
  if (raise_if_failed(status)) return NULL;

  PyObject *lent = PyObject_CallFunction(resources, "in", c->operands[0].tensor.device.index,
                                         (Py_ssize_t)size.bytes);
  if (!lent) return NULL;
  PyObject *owner = NULL;
  unsigned long long stream = 0, workspace = 0;
  if (!PyArg_ParseTuple(lent, "KKO", &stream, &workspace, &owner)) {
    Py_DECREF(lent);
    return NULL;
  }
  c->options.stream = (void *)(uintptr_t)stream;       /* NOLINT(performance-no-int-to-ptr) */
  c->options.workspace = (void *)(uintptr_t)workspace; /* NOLINT(performance-no-int-to-ptr) */
  c->options.workspace_bytes = size.bytes;
  return lent;
}

static int run(operation *operate, call *c, PyObject *resources) {
  PyObject *lent = NULL;
  const lanesort_tensor *keys = c->operands[0].given;
  if (keys && keys->device.kind == LANESORT_CUDA) {
    lent = borrow_resources(operate, c, resources);
    if (!lent) return -1;
  }
  PyThreadState *thread = PyEval_SaveThread();
  const lanesort_status status = operate(c);
  PyEval_RestoreThread(thread);
  Py_XDECREF(lent);
  return raise_if_failed(status);
}

static int check_count(Py_ssize_t count, int expected) {
  if (count == expected) return 0;
  PyErr_Format(PyExc_TypeError, "expected %d arguments, got %zd", expected, count);
  return -1;
}

/* The arguments begin with `operand_count` operands, the axis, the options and the resources. */
static PyObject *read_and_run(operation *operate, call *c, int operand_count,
                              PyObject *const *arguments) {
  PyObject *const *rest = arguments + operand_count;
  if (ls_read_axis(rest[0], &c->axis) || ls_read_options(rest[1], &c->options) ||
      ls_read_operands(arguments, operand_count, c->operands)) {
    return NULL;
  }
  const int failed = run(operate, c, rest[2]);
  ls_release_operands(c->operands, operand_count);
  return failed ? NULL : Py_NewRef(Py_None);
}

static lanesort_status sort_operation(const call *c) {
  const lanesort_tensor *keys = c->operands[0].given, *values = c->operands[1].given;
  const lanesort_tensor *keys_out = c->operands[2].given, *values_out = c->operands[3].given;
  const lanesort_tensor *indices_out = c->operands[4].given;
  if (!values) return lanesort_sort(keys, c->axis, keys_out, indices_out, &c->options);
  return lanesort_sort_by_key(keys, values, c->axis, keys_out, values_out, indices_out,
                              &c->options);
}

static PyObject *sort(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t count) {
  call c;
  return check_count(count, 8) ? NULL : read_and_run(sort_operation, &c, 5, arguments);
}

static lanesort_status select_operation(const call *c) {
  const lanesort_tensor *keys = c->operands[0].given;
  const lanesort_tensor *keys_out = c->operands[3].given, *indices_out = c->operands[4].given;
  const ls_selection *asked = &c->selection;
  lanesort_options options = c->options;
  options.starts = c->operands[1].given;
  options.lengths = c->operands[2].given;
  if (!asked->is_top_k)
    return lanesort_kth(keys, c->axis, asked->k, keys_out, indices_out, &options);
  return lanesort_top_k(keys, c->axis, asked->k, asked->mode, keys_out, indices_out, &options);
}

static PyObject *select_items(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                              Py_ssize_t count) {
  call c;
  if (check_count(count, 9) || ls_read_selection(arguments[8], &c.selection)) return NULL;
  return read_and_run(select_operation, &c, 5, arguments);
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
  return raise_if_failed(status) ? NULL : PyUnicode_FromString(name);
}

static PyObject *version(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing)) {
  return PyUnicode_FromString(lanesort_version());
}

static PyMethodDef functions[] = {
    {"sort", (PyCFunction)(void (*)(void))sort, METH_FASTCALL, NULL},
    {"select", (PyCFunction)(void (*)(void))select_items, METH_FASTCALL, NULL},
    {"device_name", device_name, METH_VARARGS, NULL},
    {"version", version, METH_NOARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "lanesort._core",
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__core(void) { return PyModuleDef_Init(&definition); }
