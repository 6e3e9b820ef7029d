/* A call as the extension holds it: read from Python objects, and run by the library. A function
 * here that returns an int gives 0, or -1 with an exception set. */
#ifndef LS_PYTHON_CALL_H
#define LS_PYTHON_CALL_H

#include <Python.h>

#include "operate.h"

/* A tensor and the storage that it points to. */
typedef struct ls_py_operand {
  PyObject *array; /* borrowed; NULL where the call has no such operand */
  lanesort_tensor tensor;
  int64_t shape[LANESORT_MAX_RANK], strides[LANESORT_MAX_RANK];
  Py_buffer buffer; /* held while `buffer.obj` is set */
} ls_py_operand;

/* The columns of `order_by`: the keys of each, and then its validity. */
enum { LS_PY_COLUMN_OPERANDS = 2 * LANESORT_MAX_COLUMNS };
typedef struct ls_py_columns {
  ls_py_operand operands[LS_PY_COLUMN_OPERANDS];
  const lanesort_tensor *at[LS_PY_COLUMN_OPERANDS];
} ls_py_columns;

typedef struct ls_py_call {
  ls_py_request request;
  ls_py_operand operands[LS_PY_PLACES];
  ls_py_columns *columns; /* owned; NULL but for `order_by` */
  lanesort_type index_type;
  lanesort_bit_range bits;
  lanesort_options options; /* less the operands, the stream and the workspace */
} ls_py_call;

/* ---- operands.c ---- */

int ls_py_check_rank(Py_ssize_t rank);

PyObject *ls_py_tuple_of(const int64_t *integers, int count);

/* Leaves the call with no operands. */
void ls_py_clear_operands(ls_py_call *call);

/* Finds the place of an operand of `_base/call.py` by its name. */
int ls_py_find_place(PyObject *name, ls_py_place *place);

/* Reads a dict of operands, as _core.pyi describes them. Release them whether it fails or not. */
int ls_py_read_operands(PyObject *operands, ls_py_call *call);
void ls_py_release_operands(ls_py_call *call);

/* ---- options.c ---- */

/* Reads an operation's name, and a dict of any of the fields of `Options`, `mode` and `stable`.
 * Release them whether it fails or not. */
int ls_py_read_options(PyObject *operation, PyObject *options, ls_py_call *call);
void ls_py_release_options(ls_py_call *call);

/* ---- outputs.c ---- */

static inline int ls_py_holds_indices(ls_py_place place) {
  return place >= LS_PY_INDICES_OUT && place <= LS_PY_TOTAL_OUT;
}

/* Describes a new output, with room for its extents in `shape`. It has strides only if it is to
 * have the axis order of its input. This fails, with no exception set, on any unusual call. */
int ls_py_describe_output(const ls_py_call *call, ls_py_place place, int64_t *shape,
                          lanesort_tensor *output);

/* ---- run.c ---- */

int ls_py_raise_if_failed(lanesort_status status);

/* Checks the call, and finds the bytes of workspace that it needs. */
int ls_py_query(const ls_py_call *call, size_t *bytes);

/* Runs the call, with the GIL released. On a GPU, `resources` lends the stream and workspace. It
 * gives LS_PY_BROKE_OFF in place of -1 if some of the call's kernels may have been queued. */
enum { LS_PY_BROKE_OFF = -2 };
int ls_py_run(const ls_py_call *call, PyObject *resources);

/* ---- dlpack.c ---- */

/* Reads a writable array that owns its memory. `exporter` is a function that gives its
 * capsule. This may fail with no exception set. */
int ls_py_read_exported(PyObject *exporter, PyObject *array, ls_py_operand *operand);

PyObject *ls_py_read_capsule(PyObject *module, PyObject *capsule);

/* ---- search_number.c ---- */

PyObject *ls_py_search_number(PyObject *module, PyObject *arguments);

/* ---- shortcut.c ---- */

PyObject *ls_py_shortcut(PyObject *module, PyObject *arguments);

#endif
