/* Finds PyTorch's C functions, and with them reads tensors, makes them and runs a call. */
#include "torch_abi.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

struct ls_torch_functions ls_torch;

/* What a function is needed for. Kernels need all that calls do. */
enum { NO_USE, FOR_CALLS, FOR_KERNELS, IF_PRESENT };

/* The names that start with _Z are C++'s. The first two do what the stable ABI does from PyTorch
 * 2.14, and are used only before it. torch_dispatch.c says what the last two are for. */
static const struct {
  void *function;
  int use;
  const char *name;
} functions[] = {
    {&ls_torch.cpu, FOR_CALLS, "aoti_torch_device_type_cpu"},
    {&ls_torch.cuda, FOR_CALLS, "aoti_torch_device_type_cuda"},
    {&ls_torch.get_dtype, FOR_CALLS, "aoti_torch_get_dtype"},
    {&ls_torch.get_device_type, FOR_CALLS, "aoti_torch_get_device_type"},
    {&ls_torch.get_device_index, FOR_CALLS, "aoti_torch_get_device_index"},
    {&ls_torch.get_rank, FOR_CALLS, "aoti_torch_get_dim"},
    {&ls_torch.get_shape, FOR_CALLS, "aoti_torch_get_sizes"},
    {&ls_torch.get_strides, FOR_CALLS, "aoti_torch_get_strides"},
    {&ls_torch.get_data_to_write, FOR_CALLS, "aoti_torch_get_data_ptr"},
    {&ls_torch.get_data_to_read, FOR_KERNELS, "torch_get_const_data_ptr"},
    {&ls_torch.get_stream, IF_PRESENT, "aoti_torch_get_current_cuda_stream"},
    {&ls_torch.empty, FOR_CALLS, "aoti_torch_empty_strided"},
    {&ls_torch.new_undefined, FOR_CALLS, "aoti_torch_new_uninitialized_tensor"},
    {&ls_torch.drop, FOR_CALLS, "aoti_torch_delete_tensor_object"},
    {&ls_torch.from_python, IF_PRESENT, "torch_tensor_from_pyobject"},
    {&ls_torch.to_python, IF_PRESENT, "torch_tensor_to_pyobject"},
    {&ls_torch.new_library, FOR_KERNELS, "aoti_torch_library_init_impl"},
    {&ls_torch.add_kernel, FOR_KERNELS, "torch_library_impl"},
    {&ls_torch.drop_library, FOR_KERNELS, "aoti_torch_delete_library_object"},
    {&ls_torch.call, FOR_KERNELS, "torch_call_dispatcher"},
    {&ls_torch.view, FOR_KERNELS, "aoti_torch__reinterpret_tensor"},
    {&ls_torch.share, FOR_KERNELS, "aoti_torch_new_tensor_handle"},
    {&ls_torch.clone, FOR_KERNELS, "aoti_torch_clone"},
    {&ls_torch.get_item, FOR_KERNELS, "aoti_torch_item_int64"},
    {&ls_torch.get_threads, FOR_KERNELS, "torch_get_num_threads"},
    {&ls_torch.get_text, FOR_KERNELS, "torch_string_c_str"},
    {&ls_torch.get_text_length, FOR_KERNELS, "torch_string_length"},
    {&ls_torch.drop_string, FOR_KERNELS, "torch_delete_string"},
    {&ls_torch.check, FOR_KERNELS, "aoti_torch_check"},
    {&ls_torch.pybind_load, IF_PRESENT,
     "_ZN8pybind116detail11type_casterIN2at6TensorEvE4loadENS_6handleEb"},
    {&ls_torch.pybind_cast, IF_PRESENT,
     "_ZN8pybind116detail11type_casterIN2at6TensorEvE4castERKS3_NS_19return_value_policyENS_"
     "6handleE"},
    {&ls_torch.drop_optional, FOR_KERNELS, "_ZdlPv"},
    {&ls_torch.unpack_longs, FOR_KERNELS, "_Z20THPUtils_unpackLongsP7_object"},
};

/* Complex types are left out, since the ABI does not tell of a conjugation still to be done. */
static const char *const dtype_names[] = {
    [LANESORT_BOOL] = "bool",
    [LANESORT_I8] = "int8",
    [LANESORT_U8] = "uint8",
    [LANESORT_I16] = "int16",
    [LANESORT_U16] = "uint16",
    [LANESORT_I32] = "int32",
    [LANESORT_U32] = "uint32",
    [LANESORT_I64] = "int64",
    [LANESORT_U64] = "uint64",
    [LANESORT_F16] = "float16",
    [LANESORT_BF16] = "bfloat16",
    [LANESORT_F32] = "float32",
    [LANESORT_F64] = "float64",
    [LANESORT_F8_E4M3FN] = "float8_e4m3fn",
    [LANESORT_F8_E5M2] = "float8_e5m2",
};
enum { TYPES = sizeof dtype_names / sizeof *dtype_names };

static int32_t dtypes[TYPES]; /* PyTorch's number for each type */
static atomic_ullong calls_run;

PyObject *ls_py_bind_torch(PyObject *Py_UNUSED(module), PyObject *path) {
  const char *text = PyBytes_AsString(path);
  if (!text) return NULL;
  void *torch = dlopen(text, RTLD_LAZY | RTLD_NOLOAD);
  ls_torch.serves_calls = ls_torch.serves_kernels = false;
  if (!torch) return Py_NewRef(Py_None);

  int use = FOR_KERNELS;
  for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
    /* In the dynamic linker's order, since a program may replace C++'s `new` and `delete`. */
    void *found = dlsym(RTLD_DEFAULT, functions[i].name);
    if (!found) found = dlsym(torch, functions[i].name);
    memcpy(functions[i].function, &found, sizeof found);
    if (!found && use >= functions[i].use) use = functions[i].use - 1;
  }
  if (!(ls_torch.from_python && ls_torch.to_python) &&
      !(ls_torch.pybind_load && ls_torch.pybind_cast))
    use = NO_USE;
  for (int type = LANESORT_BOOL; type < TYPES; type++) {
    char name[64];
    int32_t (*dtype)(void) = NULL;
    (void)snprintf(name, sizeof name, "aoti_torch_dtype_%s", dtype_names[type]);
    *(void **)&dtype = dlsym(torch, name);
    dtypes[type] = dtype ? dtype() : -1;
  }
  ls_torch.serves_calls = use >= FOR_CALLS;
  ls_torch.serves_kernels = use >= FOR_KERNELS;
  return Py_NewRef(Py_None);
}

PyObject *ls_py_count_torch_calls(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing)) {
  return PyLong_FromUnsignedLongLong(calls_run);
}

/* ---- Tensors ---- */

ls_torch_handle ls_torch_from_python(PyObject *tensor) {
  ls_torch_handle handle = NULL;
  if (!ls_torch.serves_calls) return NULL;
  if (ls_torch.from_python) return ls_torch.from_python(tensor, &handle) ? NULL : handle;
  /* A handle points to an at::Tensor, which is all that pybind's caster holds. */
  if (ls_torch.new_undefined(&handle)) return NULL;
  if (ls_torch.pybind_load(handle, tensor, false)) return handle;
  ls_torch.drop(handle);
  return NULL;
}

PyObject *ls_torch_to_python(ls_torch_handle handle) {
  PyObject *tensor = NULL;
  if (!ls_torch.to_python) return ls_torch.pybind_cast(handle, 0, NULL);
  return ls_torch.to_python(handle, NULL, &tensor) ? NULL : tensor;
}

static int read_device(ls_torch_handle handle, lanesort_device *device) {
  int32_t kind = 0;
  if (ls_torch.get_device_type(handle, &kind)) return -1;
  *device = lanesort_cpu();
  if (kind == ls_torch.cpu()) return 0;
  device->kind = LANESORT_CUDA;
  return kind != ls_torch.cuda() || !ls_torch.get_stream ||
         ls_torch.get_device_index(handle, &device->index);
}

int ls_torch_read(ls_torch_handle handle, bool is_written, lanesort_tensor *tensor) {
  int32_t dtype = 0;
  int64_t rank = 0;
  if (read_device(handle, &tensor->device) || ls_torch.get_dtype(handle, &dtype) ||
      ls_torch.get_rank(handle, &rank) || rank > LANESORT_MAX_RANK)
    return -1;
  int type = LANESORT_BOOL;
  while (type < TYPES && dtypes[type] != dtype) type++;
  if (type == TYPES) return -1;
  tensor->type = (lanesort_type)type;
  tensor->rank = (int32_t)rank;
  if (ls_torch.get_shape(handle, &tensor->shape) || ls_torch.get_strides(handle, &tensor->strides))
    return -1;
  /* An address to write gives a copy-on-write tensor memory of its own. */
  return is_written || !ls_torch.get_data_to_read
             ? ls_torch.get_data_to_write(handle, &tensor->data)
             : ls_torch.get_data_to_read(handle, &tensor->data);
}

/* Whether the items fill a span of memory, each in a place of its own. */
static bool is_dense(const lanesort_tensor *x) {
  bool fills = true;
  for (int axis = 0; axis < x->rank; axis++) {
    if (!x->shape[axis]) return true;
    uint64_t inner = 1; /* the items of the axes that vary faster */
    for (int other = 0; other < x->rank; other++) {
      const int64_t gap = x->strides[axis] - x->strides[other];
      if (gap > 0 || (!gap && other > axis)) inner *= (uint64_t)x->shape[other];
    }
    fills &= x->shape[axis] == 1 || (uint64_t)x->strides[axis] == inner;
  }
  return fills;
}

/* Whether the strides fall from each axis to the next, leaving out those that are zero. */
static bool is_in_order(const lanesort_tensor *x) {
  int64_t outer = INT64_MAX;
  for (int axis = 0; axis < x->rank; axis++) {
    if (x->strides[axis] >= outer) return false;
    if (x->strides[axis]) outer = x->strides[axis];
  }
  return true;
}

int ls_torch_flatten(const lanesort_tensor *x, bool keeps_order, int64_t *length,
                     lanesort_tensor *row) {
  bool is_contiguous = true;
  *length = 1;
  for (int axis = x->rank - 1; axis >= 0; axis--) {
    is_contiguous &= x->shape[axis] == 1 || x->strides[axis] == *length;
    if (!x->shape[axis] || __builtin_mul_overflow(*length, x->shape[axis], length)) return -1;
  }
  *row =
      (lanesort_tensor){x->data, x->type, 1, length, x->rank == 1 ? x->strides : NULL, x->device};
  return x->rank == 1 || is_contiguous || (!keeps_order && is_dense(x)) ? 0 : -1;
}

ls_torch_handle ls_torch_new(lanesort_tensor *wanted) {
  int64_t contiguous[LANESORT_MAX_RANK];
  const int64_t *strides = wanted->strides;
  if (!strides || !is_dense(wanted)) {
    if (strides && !is_in_order(wanted)) return NULL; /* PyTorch has rules of its own for these */
    int64_t inner = 1;
    for (int axis = wanted->rank - 1; axis >= 0; axis--) {
      contiguous[axis] = inner;
      if (wanted->shape[axis] && __builtin_mul_overflow(inner, wanted->shape[axis], &inner))
        return NULL;
    }
    strides = contiguous;
  }
  const bool on_cpu = wanted->device.kind == LANESORT_CPU;
  ls_torch_handle handle = NULL;
  if (ls_torch.empty(wanted->rank, wanted->shape, strides, dtypes[wanted->type],
                     on_cpu ? ls_torch.cpu() : ls_torch.cuda(), on_cpu ? -1 : wanted->device.index,
                     &handle))
    return NULL;
  if (!ls_torch_read(handle, true, wanted)) return handle;
  ls_torch.drop(handle);
  return NULL;
}

/* ---- Running ---- */

/* `ls_py_operate` changes its options, so each try gets a copy. */
static lanesort_status operate(ls_py_request request, const lanesort_tensor *const *at,
                               lanesort_options options) {
  return ls_py_operate(request, at, &options);
}

/* A small call needs no workspace, so each is first offered an empty one, and is planned only once.
 * If that will not do, the library refuses with nothing written, and only then is asked for a size.
 */
static lanesort_status run_on_gpu(ls_py_request request, const lanesort_tensor *const *at,
                                  lanesort_options options) {
  const lanesort_tensor *keys = at[LS_PY_KEYS];
  if (ls_torch.get_stream(keys->device.index, &options.stream)) return LANESORT_ERROR_NO_GPU;
  options.workspace = keys->data; /* with none, the library would allocate its own */
  lanesort_status status = keys->data ? operate(request, at, options) : LANESORT_ERROR_WORKSPACE;
  if (status != LANESORT_ERROR_WORKSPACE) return status;

  lanesort_workspace_size size = {0};
  options.query = &size;
  if ((status = operate(request, at, options)) != LANESORT_OK) return status;
  const int64_t bytes = (int64_t)size.bytes;
  lanesort_tensor workspace = {NULL, LANESORT_U8, 1, &bytes, NULL, keys->device};
  ls_torch_handle handle = ls_torch_new(&workspace);
  if (!handle) return LANESORT_ERROR_WORKSPACE;
  options.query = NULL;
  options.workspace = workspace.data;
  options.workspace_bytes = size.bytes;
  status = operate(request, at, options);
  ls_torch.drop(handle); /* PyTorch hands a freed block only to later work on this stream */
  return status;
}

lanesort_status ls_torch_run(ls_py_request request, const lanesort_tensor *const *at,
                             lanesort_options options) {
  const lanesort_status status = at[LS_PY_KEYS]->device.kind == LANESORT_CPU
                                     ? operate(request, at, options)
                                     : run_on_gpu(request, at, options);
  atomic_fetch_add_explicit(&calls_run, status == LANESORT_OK, memory_order_relaxed);
  return status;
}
