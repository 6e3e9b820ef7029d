/* PyTorch's tensors from C, by its stable C ABI. The functions are declared here and found in the
 * PyTorch that is loaded, so the extension is built without it. A function here that returns an int
 * gives 0, or else declines with no exception set. Only those that say so need the GIL. */
#ifndef LS_PYTHON_TORCH_ABI_H
#define LS_PYTHON_TORCH_ABI_H

#include <Python.h>
#include <stdbool.h>

#include "operate.h"

/* The release whose ABI the kernels follow, 2.10, as PyTorch encodes it. */
#define LS_TORCH_ABI_VERSION ((uint64_t)2 << 56 | (uint64_t)10 << 48)

/* An AtenTensorHandle: one reference to a tensor, which `ls_torch.drop` gives up. */
typedef struct ls_torch_tensor *ls_torch_handle;

/* A kernel takes its arguments from `stack`, and leaves its results there. */
typedef void ls_torch_kernel(uint64_t *stack, uint64_t arguments, uint64_t results);

typedef struct ls_torch_vector {
  void *begin, *end, *capacity;
} ls_torch_vector;

/* torch_abi.c has PyTorch's names for these. They are NULL where its version lacks them. */
extern struct ls_torch_functions {
  bool serves_calls, serves_kernels; /* whether it has all that each of those needs */

  int32_t (*cpu)(void), (*cuda)(void);
  int32_t (*get_dtype)(ls_torch_handle, int32_t *);
  int32_t (*get_device_type)(ls_torch_handle, int32_t *);
  int32_t (*get_device_index)(ls_torch_handle, int32_t *);
  int32_t (*get_rank)(ls_torch_handle, int64_t *);
  int32_t (*get_shape)(ls_torch_handle, const int64_t **);
  int32_t (*get_strides)(ls_torch_handle, const int64_t **);
  int32_t (*get_data_to_write)(ls_torch_handle, void **);
  int32_t (*get_data_to_read)(ls_torch_handle, void **);
  int32_t (*get_stream)(int32_t device, void **);
  int32_t (*empty)(int64_t rank, const int64_t *shape, const int64_t *strides, int32_t dtype,
                   int32_t device_type, int32_t device_index, ls_torch_handle *);
  int32_t (*new_undefined)(ls_torch_handle *);
  int32_t (*drop)(ls_torch_handle);

  int32_t (*from_python)(PyObject *, ls_torch_handle *);
  int32_t (*to_python)(ls_torch_handle, PyObject *type, PyObject **);
  bool (*pybind_load)(ls_torch_handle, PyObject *, bool converts);
  PyObject *(*pybind_cast)(ls_torch_handle, uint8_t policy, PyObject *parent);

  int32_t (*new_library)(const char *space, const char *key, const char *file, uint32_t line,
                         void **);
  int32_t (*add_kernel)(void *library, const char *name, ls_torch_kernel *, uint64_t version);
  int32_t (*drop_library)(void *);
  int32_t (*call)(const char *name, const char *overload, uint64_t *stack, uint64_t version);
  int32_t (*view)(ls_torch_handle, int64_t rank, const int64_t *shape, const int64_t *strides,
                  int64_t offset, ls_torch_handle *);
  int32_t (*share)(ls_torch_handle, ls_torch_handle *);
  int32_t (*clone)(ls_torch_handle, ls_torch_handle *);
  int32_t (*get_item)(ls_torch_handle, int64_t *);
  int32_t (*get_threads)(uint32_t *);
  int32_t (*get_text)(void *string, const char **);
  int32_t (*get_text_length)(void *string, size_t *);
  int32_t (*drop_string)(void *);
  void (*drop_optional)(void *);
  void (*check)(bool, const char *function, const char *file, uint32_t line, const char *message);
  ls_torch_vector (*unpack_longs)(PyObject *);
} ls_torch;

/* These two need the GIL. Each gives a new reference, or NULL. */
ls_torch_handle ls_torch_from_python(PyObject *tensor);
PyObject *ls_torch_to_python(ls_torch_handle handle);

/* Describes a dense tensor of a real type. The shape and strides stay the tensor's own. */
int ls_torch_read(ls_torch_handle handle, bool is_written, lanesort_tensor *tensor);

/* A new tensor with the type, device and shape of `wanted`, which then describes it; or NULL. It is
 * contiguous, or if `wanted` has strides it has those that `torch.empty_like` would make of them.
 */
ls_torch_handle ls_torch_new(lanesort_tensor *wanted);

/* Describes all the items of a tensor as one row, whose shape is `length`. They may be in the order
 * of memory unless `keeps_order`. It declines if there are none, or if that would take a copy. */
int ls_torch_flatten(const lanesort_tensor *x, bool keeps_order, int64_t *length,
                     lanesort_tensor *row);

/* Runs a call, on a GPU with PyTorch's current stream and its memory. */
lanesort_status ls_torch_run(ls_py_request request, const lanesort_tensor *const *at,
                             lanesort_options options);

/* ---- The module's functions ---- */

PyObject *ls_py_bind_torch(PyObject *module, PyObject *path);
PyObject *ls_py_count_torch_calls(PyObject *module, PyObject *nothing);

/* torch_dispatch.c */
PyObject *ls_py_list_torch_kernels(PyObject *module, PyObject *nothing);
PyObject *ls_py_set_torch_kernels(PyObject *module, PyObject *arguments);

#endif
