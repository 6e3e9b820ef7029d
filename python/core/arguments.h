/* Turns the Python objects that the adapters pass into the C API's descriptors. A function here
 * that returns an int gives 0, or -1 with an exception set. */
#ifndef LS_PYTHON_ARGUMENTS_H
#define LS_PYTHON_ARGUMENTS_H

#include <Python.h>
#include <lanesort.h>

/* A tensor and the storage that it points to. */
typedef struct ls_argument {
  const lanesort_tensor *given; /* `tensor`, or NULL for None */
  lanesort_tensor tensor;
  int64_t shape[LANESORT_MAX_RANK], strides[LANESORT_MAX_RANK];
  Py_buffer buffer; /* held while `buffer.obj` is set */
} ls_argument;

/* Reads `count` operands, as _core.pyi describes them. On failure nothing is left to release. */
int ls_read_operands(PyObject *const *objects, int count, ls_argument *operands);
void ls_release_operands(ls_argument *operands, int count);

int ls_read_axis(PyObject *object, int32_t *axis);

/* Reads the tuple (descending, nan, algorithm, threads[, relative_indices, unsorted]), and clears
 * every other option. */
int ls_read_options(PyObject *tuple, lanesort_options *options);

typedef struct ls_selection {
  int64_t k;
  int is_top_k; /* or else it is kth, which has no mode */
  lanesort_mode mode;
} ls_selection;

/* Reads the tuple (k[, mode]). */
int ls_read_selection(PyObject *tuple, ls_selection *selection);

#endif
