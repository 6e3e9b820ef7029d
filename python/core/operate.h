/* The library's operations as one function, for Python's calls and XLA's. It needs no Python. */
#ifndef LS_PYTHON_OPERATE_H
#define LS_PYTHON_OPERATE_H

#include <lanesort.h>

/* _jax/lowering.py has these two enums in the same order. */
typedef enum ls_py_operation {
  LS_PY_SORT,
  LS_PY_TOP_K,
  LS_PY_KTH,
  LS_PY_MERGE,
  LS_PY_SEARCH
} ls_py_operation;

/* The places of a call's operands. `a` and the table stand as the keys, and `b` and the queries as
 * the other keys. */
typedef enum ls_py_place {
  LS_PY_KEYS,
  LS_PY_VALUES,
  LS_PY_OTHER_KEYS,
  LS_PY_OTHER_VALUES,
  LS_PY_STARTS,
  LS_PY_LENGTHS,
  LS_PY_OFFSETS,
  LS_PY_SORTER,
  LS_PY_KEYS_OUT,
  LS_PY_VALUES_OUT,
  LS_PY_INDICES_OUT,
  LS_PY_STATUS,
  LS_PY_PLACES
} ls_py_place;

/* The arguments that are neither tensors nor options. */
typedef struct ls_py_request {
  ls_py_operation operation;
  int32_t axis;
  int64_t k;
  lanesort_side side;
} ls_py_request;

/* `at` has a tensor or NULL for each place. Top-k takes its mode from `descending`. The
 * options are completed where they are. */
lanesort_status ls_py_operate(ls_py_request request, const lanesort_tensor *const *at,
                              lanesort_options *options);

#endif
