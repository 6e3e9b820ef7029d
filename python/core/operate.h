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
  LS_PY_SEARCH,
  LS_PY_KTH_MANY,
  LS_PY_QUANTILE,
  LS_PY_KEEP_TOP,
  LS_PY_ORDER_BY,
  LS_PY_GATHER,
  LS_PY_UNIQUE,
  LS_PY_GROUP
} ls_py_operation;

/* The places of a call's operands. `a`, the table, a gather's indices and the first column stand as
 * the keys, and `b` and the queries as the other keys. */
typedef enum ls_py_place {
  LS_PY_KEYS,
  LS_PY_VALUES,
  LS_PY_OTHER_KEYS,
  LS_PY_OTHER_VALUES,
  LS_PY_STARTS,
  LS_PY_LENGTHS,
  LS_PY_OFFSETS,
  LS_PY_SORTER,
  LS_PY_RANKS,     /* or each row's k */
  LS_PY_FRACTIONS, /* the quantiles, or each row's p */
  LS_PY_KEYS_OUT,
  LS_PY_VALUES_OUT,
  LS_PY_INDICES_OUT,
  LS_PY_UPPER_OUT,
  LS_PY_INVERSE_OUT,
  LS_PY_COUNTS_OUT, /* or the groups' offsets */
  LS_PY_TOTAL_OUT,
  LS_PY_WEIGHTS_OUT,
  LS_PY_STATUS,
  LS_PY_PLACES
} ls_py_place;

/* The bits of a term of `order_by`, as in _base/call.py. */
enum { LS_PY_DESCENDING = 1, LS_PY_NULLS_FIRST = 2 };

/* The arguments that have no place and are not options. */
typedef struct ls_py_request {
  ls_py_operation operation;
  int32_t axis;
  int64_t k;
  lanesort_side side;
  lanesort_quantile_method method;
  int32_t skip_nan;
  lanesort_tail tail;
  double p, fill;   /* `p` is also the quantile of a call that has just one, and drops the axis */
  const void *list; /* NULL, or `count` quantiles as double, or ranks or terms as int64_t */
  int64_t count;
  const lanesort_tensor *const *columns; /* for each term, its keys and then its validity or NULL */
} ls_py_request;

/* `at` has a tensor or NULL for each place. Top-k takes its mode from `descending`. The
 * options are completed where they are. */
lanesort_status ls_py_operate(ls_py_request request, const lanesort_tensor *const *at,
                              lanesort_options *options);

#endif
