/* PyTorch's sorts and selections as calls of the library. */
#include "torch_kernels.h"

static int read_rows(ls_torch_handle handle, int64_t dim, lanesort_tensor *keys, int32_t *axis) {
  if (ls_torch_read_keys(handle, keys) || dim < -keys->rank || dim >= keys->rank) return -1;
  *axis = (int32_t)(dim < 0 ? dim + keys->rank : dim);
  return 0;
}

typedef struct pair {
  lanesort_tensor values, indices;
} pair;

static int make_pair(lanesort_tensor like, pair *made, ls_torch_handle *results) {
  *made = (pair){like, like};
  made->indices.type = LANESORT_I64;
  results[0] = ls_torch_new(&made->values);
  results[1] = results[0] ? ls_torch_new(&made->indices) : NULL;
  return !results[1];
}

static int run_into(const pair *made, ls_py_request request, const lanesort_tensor *keys,
                    bool is_descending, bool is_sorted) {
  lanesort_options options = ls_torch_options(keys);
  options.descending = is_descending;
  options.unsorted = !is_sorted;
  const lanesort_tensor *at[LS_PY_PLACES] = {
      [LS_PY_KEYS] = keys, [LS_PY_KEYS_OUT] = &made->values, [LS_PY_INDICES_OUT] = &made->indices};
  return ls_torch_run(request, at, options) != LANESORT_OK;
}

enum { NO_AXIS = -1 };

/* `x` made contiguous, with another extent along one axis. `shape` gets its shape. */
static lanesort_tensor with_extent(lanesort_tensor x, int32_t axis, int64_t extent,
                                   int64_t *shape) {
  int32_t rank = 0;
  for (int32_t i = 0; i < x.rank; i++)
    if (i != axis || extent != NO_AXIS) shape[rank++] = i == axis ? extent : x.shape[i];
  return (lanesort_tensor){x.data, x.type, rank, shape, NULL, x.device};
}

/* (self, stable, dim, descending) */
int ls_torch_sort(const ls_torch_argument *given, ls_torch_handle *results) {
  lanesort_tensor keys;
  pair made;
  ls_py_request request = {.operation = LS_PY_SORT};
  return read_rows(given[0].tensor, given[2].number, &keys, &request.axis) ||
         make_pair(keys, &made, results) || run_into(&made, request, &keys, given[3].number, true);
}

/* (self, k, dim, largest, sorted) */
int ls_torch_topk(const ls_torch_argument *given, ls_torch_handle *results) {
  lanesort_tensor keys;
  pair made;
  int64_t shape[LANESORT_MAX_RANK];
  ls_py_request request = {.operation = LS_PY_TOP_K, .k = given[1].number};
  return read_rows(given[0].tensor, given[2].number, &keys, &request.axis) || request.k < 0 ||
         request.k > keys.shape[request.axis] ||
         make_pair(with_extent(keys, request.axis, request.k, shape), &made, results) ||
         run_into(&made, request, &keys, given[3].number, given[4].number);
}

/* (self, k, dim, keepdim) */
int ls_torch_kthvalue(const ls_torch_argument *given, ls_torch_handle *results) {
  lanesort_tensor keys;
  pair made;
  int64_t shape[LANESORT_MAX_RANK];
  ls_py_request request = {.operation = LS_PY_KTH};
  const int64_t k = given[1].number, keeps_axis = given[3].number;
  if (read_rows(given[0].tensor, given[2].number, &keys, &request.axis) || k < 1 ||
      k > keys.shape[request.axis] ||
      make_pair(with_extent(keys, request.axis, keeps_axis ? 1 : NO_AXIS, shape), &made, results))
    return -1;
  if (keeps_axis) {
    made.values = with_extent(made.values, request.axis, NO_AXIS, shape);
    made.indices = with_extent(made.indices, request.axis, NO_AXIS, shape);
  }
  request.k = k - 1;
  return run_into(&made, request, &keys, false, true);
}
