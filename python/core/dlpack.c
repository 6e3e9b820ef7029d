/* Reads arrays that DLPack describes by a capsule. */
#include "dlpack.h"

#include "call.h"

static const struct {
  uint8_t code, bits;
} types[] = {
    [LANESORT_BOOL] = {LS_DL_BOOL, 8},      [LANESORT_I8] = {LS_DL_INT, 8},
    [LANESORT_U8] = {LS_DL_UINT, 8},        [LANESORT_I16] = {LS_DL_INT, 16},
    [LANESORT_U16] = {LS_DL_UINT, 16},      [LANESORT_I32] = {LS_DL_INT, 32},
    [LANESORT_U32] = {LS_DL_UINT, 32},      [LANESORT_I64] = {LS_DL_INT, 64},
    [LANESORT_U64] = {LS_DL_UINT, 64},      [LANESORT_F16] = {LS_DL_FLOAT, 16},
    [LANESORT_BF16] = {LS_DL_BFLOAT, 16},   [LANESORT_F32] = {LS_DL_FLOAT, 32},
    [LANESORT_F64] = {LS_DL_FLOAT, 64},     [LANESORT_F8_E4M3FN] = {LS_DL_E4M3FN, 8},
    [LANESORT_F8_E5M2] = {LS_DL_E5M2, 8},   [LANESORT_C64] = {LS_DL_COMPLEX, 64},
    [LANESORT_C128] = {LS_DL_COMPLEX, 128},
};

static int read_type(const ls_dl_tensor *view, lanesort_type *type) {
  for (*type = LANESORT_BOOL; *type <= LANESORT_C128 && view->type_lanes == 1; ++*type) {
    if (types[*type].code == view->type_code && types[*type].bits == view->type_bits) return 0;
  }
  PyErr_Format(PyExc_TypeError, "cannot read DLPack's type of code %d, with %d lanes of %d bits",
               view->type_code, view->type_lanes, view->type_bits);
  return -1;
}

static int read_device(const ls_dl_tensor *view, lanesort_device *device) {
  switch (view->device_kind) {
    case LS_DL_CPU:
    case LS_DL_PINNED: *device = lanesort_cpu(); return 0;
    case LS_DL_CUDA:
    case LS_DL_MANAGED: *device = lanesort_cuda(view->device_index); return 0;
    default: break;
  }
  PyErr_Format(PyExc_ValueError,
               "an array is on DLPack's device type %d, and must be on the CPU or on CUDA",
               view->device_kind);
  return -1;
}

static int read_view(const ls_dl_tensor *view, ls_py_operand *operand) {
  lanesort_tensor *tensor = &operand->tensor;
  if (ls_py_check_rank(view->rank) || read_type(view, &tensor->type) ||
      read_device(view, &tensor->device))
    return -1;
  tensor->data = view->data ? view->data + view->byte_offset : NULL;
  tensor->rank = view->rank;
  tensor->shape = operand->shape;
  tensor->strides = operand->strides;
  uint64_t dense = 1;
  for (int axis = view->rank - 1; axis >= 0; axis--) {
    operand->shape[axis] = view->shape[axis];
    operand->strides[axis] = view->strides ? view->strides[axis] : (int64_t)dense;
    dense *= (uint64_t)view->shape[axis];
  }
  return 0;
}

static int check_version(uint32_t major) {
  if (major == 1) return 0;
  PyErr_Format(PyExc_TypeError, "an array has DLPack's major version %u, and must have 1", major);
  return -1;
}

/* Reads a capsule without consuming it, so its own destructor calls the deleter, as DLPack's Python
 * specification has it. An unversioned one has no flags, and is taken to be writable. */
static int read_capsule(PyObject *capsule, ls_py_operand *operand, int *is_writable) {
  *is_writable = 1;
  if (!PyCapsule_IsValid(capsule, "dltensor_versioned")) {
    const ls_dl_tensor *view = PyCapsule_GetPointer(capsule, "dltensor");
    return view ? read_view(view, operand) : -1;
  }
  const ls_dl_versioned *versioned = PyCapsule_GetPointer(capsule, "dltensor_versioned");
  if (check_version(versioned->major)) return -1;
  *is_writable = !(versioned->flags & (LS_DL_READ_ONLY | LS_DL_COPIED));
  return read_view(&versioned->tensor, operand);
}

int ls_py_read_exported(PyObject *exporter, PyObject *array, ls_py_operand *operand) {
  operand->array = array;
  PyObject *capsule = PyObject_CallFunctionObjArgs(exporter, array, NULL);
  int is_writable = 0;
  const int failed = !capsule || read_capsule(capsule, operand, &is_writable) || !is_writable;
  Py_XDECREF(capsule);
  return -failed;
}

PyObject *ls_py_read_capsule(PyObject *Py_UNUSED(module), PyObject *capsule) {
  ls_py_operand operand;
  int is_writable = 0;
  if (read_capsule(capsule, &operand, &is_writable)) return NULL;
  const lanesort_tensor *tensor = &operand.tensor;
  return Py_BuildValue(
      "iiNNNiN", (int)tensor->type, types[tensor->type].bits / 8, PyLong_FromVoidPtr(tensor->data),
      ls_py_tuple_of(tensor->shape, tensor->rank), ls_py_tuple_of(tensor->strides, tensor->rank),
      tensor->device.kind == LANESORT_CPU ? -1 : tensor->device.index,
      PyBool_FromLong(is_writable));
}
