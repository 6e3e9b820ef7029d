/* Puts the kernels of torch_kernels.h in PyTorch's dispatcher, and hands what they decline to
 * Python. Exceptions of C++ pass through this file, which is compiled for that. */
#include "torch_kernels.h"

#include <ctype.h>
#include <string.h>

enum { MOST_ARGUMENTS = 6, MOST_RESULTS = 3 };

typedef struct kernel {
  const char *name;
  /* A letter an argument: tensor, integer, bool or string, as a capital if it may be None. */
  const char *signature;
  ls_torch_operator *serve;
  ls_torch_kernel *entry;
} kernel;

static PyObject *fallback;  /* (name, *arguments) -> a tuple of tensors */
static PyObject *minus_one; /* the tuple (-1,) */

/* ---- Declining a call ---- */

static PyObject *as_object(char letter, ls_torch_argument given) {
  const char *text = NULL;
  size_t length = 0;
  if (given.is_none) return Py_NewRef(Py_None);
  switch (tolower(letter)) {
    case 't': return ls_torch_to_python(given.tensor);
    case 'i': return PyLong_FromLongLong(given.number);
    case 'b': return PyBool_FromLong((long)given.number);
    default: break;
  }
  if (ls_torch.get_text(given.string, &text) || ls_torch.get_text_length(given.string, &length))
    return NULL;
  return PyUnicode_FromStringAndSize(text, (Py_ssize_t)length);
}

static int call_fallback(const kernel *called, const ls_torch_argument *given,
                         ls_torch_handle *results, int result_count) {
  const Py_ssize_t count = (Py_ssize_t)strlen(called->signature);
  PyObject *arguments = PyTuple_New(1 + count);
  for (Py_ssize_t i = 0; arguments && i <= count; i++) {
    PyObject *item =
        i ? as_object(called->signature[i - 1], given[i - 1]) : PyUnicode_FromString(called->name);
    if (!item || PyTuple_SetItem(arguments, i, item)) Py_CLEAR(arguments);
  }
  PyObject *made = arguments ? PyObject_CallObject(fallback, arguments) : NULL;
  int failed = !made;
  for (int i = 0; i < result_count && !failed; i++) {
    PyObject *tensor = PyTuple_GetItem(made, i);
    failed = !tensor || !(results[i] = ls_torch_from_python(tensor));
  }
  Py_XDECREF(made);
  Py_XDECREF(arguments);
  return failed;
}

static void drop_arguments(const kernel *called, const ls_torch_argument *given) {
  for (int i = 0; called->signature[i]; i++) {
    const int kind = given[i].is_none ? 0 : tolower(called->signature[i]);
    if (kind == 't') ls_torch.drop(given[i].tensor);
    if (kind == 's') ls_torch.drop_string(given[i].string);
  }
}

static void drop_results(ls_torch_handle *results, int count) {
  for (int i = 0; i < count; i++) {
    if (results[i]) ls_torch.drop(results[i]);
    results[i] = NULL;
  }
}

static void release_gil(const PyGILState_STATE *state) { PyGILState_Release(*state); }

/* A kernel fails by a C++ exception. The stable ABI throws only RuntimeError, and programs catch
 * PyTorch's IndexError and OutOfMemoryError. So the fallback's exception is left set, and PyTorch
 * is given -1 to read as an integer, on which it looks for such an exception and passes it on. */
static void decline(const kernel *called, const ls_torch_argument *given, ls_torch_handle *results,
                    int result_count) {
  drop_results(results, result_count);
  __attribute__((cleanup(release_gil), unused)) const PyGILState_STATE gil = PyGILState_Ensure();
  if (!call_fallback(called, given, results, result_count)) return;
  drop_results(results, result_count);
  drop_arguments(called, given);
  ls_torch.unpack_longs(minus_one);
  PyErr_Clear();
  ls_torch.check(false, __func__, __FILE__, __LINE__, "lanesort's override could not run a call");
}

/* ---- The dispatcher's side ---- */

/* An optional is NULL, or the address of a word from C++'s `new`. A bool fills one byte. */
static ls_torch_argument take_argument(char letter, uint64_t word) {
  if (isupper(letter)) {
    uint64_t *optional = (uint64_t *)(uintptr_t)word;
    if (!optional) return (ls_torch_argument){.is_none = true};
    word = *optional;
    ls_torch.drop_optional(optional);
  }
  return (ls_torch_argument){.number = (int64_t)(tolower(letter) == 'b' ? word & 1 : word)};
}

static void enter(const kernel *called, uint64_t *stack, uint64_t count, uint64_t result_count) {
  ls_torch_argument given[MOST_ARGUMENTS];
  ls_torch_handle results[MOST_RESULTS] = {NULL};
  if (count != strlen(called->signature) || result_count > MOST_RESULTS) {
    ls_torch.check(false, __func__, __FILE__, __LINE__, "lanesort does not know this schema");
    return;
  }
  for (uint64_t i = 0; i < count; i++) given[i] = take_argument(called->signature[i], stack[i]);
  if (called->serve(given, results)) decline(called, given, results, (int)result_count);
  drop_arguments(called, given);
  for (uint64_t i = 0; i < result_count; i++) stack[i] = (uintptr_t)results[i];
}

/* Each has its function in torch_kernels.h, its name in `aten` and its signature. */
#define EACH_KERNEL(X)                             \
  X(sort, "sort.stable", "tBib")                   \
  X(topk, "topk", "tiibb")                         \
  X(kthvalue, "kthvalue", "tiib")                  \
  X(median, "median", "t")                         \
  X(median_dim, "median.dim", "tib")               \
  X(nanmedian, "nanmedian", "t")                   \
  X(nanmedian_dim, "nanmedian.dim", "tib")         \
  X(searchsorted, "searchsorted.Tensor", "ttbbST") \
  X(bucketize, "bucketize.Tensor", "ttbb")         \
  X(unique, "_unique2", "tbbb")                    \
  X(unique_dim, "unique_dim", "tibbb")

/* The dispatcher tells a kernel nothing of its operator, so each has an entry of its own. */
#define DEFINE(serve, name, signature)                                                     \
  static ls_torch_kernel enter_##serve;                                                    \
  static const kernel serve##_kernel = {name, signature, ls_torch_##serve, enter_##serve}; \
  static void enter_##serve(uint64_t *stack, uint64_t count, uint64_t result_count) {      \
    enter(&serve##_kernel, stack, count, result_count);                                    \
  }
EACH_KERNEL(DEFINE)

#define LIST(serve, name, signature) &serve##_kernel,
static const kernel *const kernels[] = {EACH_KERNEL(LIST)};
enum { KERNELS = sizeof kernels / sizeof(const kernel *) };

PyObject *ls_py_list_torch_kernels(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing)) {
  PyObject *names = PyList_New(ls_torch.serves_kernels ? KERNELS : 0);
  for (int i = 0; names && i < PyList_Size(names); i++)
    if (PyList_SetItem(names, i, PyUnicode_FromString(kernels[i]->name)) || PyErr_Occurred())
      Py_CLEAR(names);
  return names;
}

static int add_kernels(const char *key, void **library) {
  if (ls_torch.new_library("aten", key, __FILE__, __LINE__, library)) return -1;
  for (int i = 0; i < KERNELS; i++)
    if (ls_torch.add_kernel(*library, kernels[i]->name, kernels[i]->entry, LS_TORCH_ABI_VERSION))
      return -1;
  return 0;
}

PyObject *ls_py_set_torch_kernels(PyObject *Py_UNUSED(module), PyObject *arguments) {
  static const char *const keys[] = {"CPU", "CUDA"};
  static void *libraries[2];
  PyObject *given = NULL;
  int key_count = 0;
  if (!PyArg_ParseTuple(arguments, "Oi", &given, &key_count)) return NULL;
  if (!minus_one && !(minus_one = Py_BuildValue("(i)", -1))) return NULL;
  PyObject *former = fallback;
  fallback = Py_NewRef(given);
  Py_XDECREF(former);
  for (int i = 0; i < 2; i++) {
    if (libraries[i]) ls_torch.drop_library(libraries[i]);
    libraries[i] = NULL;
    if (i < key_count && add_kernels(keys[i], &libraries[i]))
      return PyErr_Format(PyExc_RuntimeError, "PyTorch refused lanesort's %s kernels", keys[i]);
  }
  return Py_NewRef(Py_None);
}
