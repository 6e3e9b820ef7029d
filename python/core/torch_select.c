/* PyTorch's sorts, selections and medians as calls of the library. */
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

/* For a request that takes one item of each row, whose outputs in the library lack the axis. */
static int pick(const lanesort_tensor *keys, ls_py_request request, bool keeps_axis,
                ls_torch_handle *results) {
  pair made;
  int64_t shape[LANESORT_MAX_RANK];
  if (make_pair(with_extent(*keys, request.axis, keeps_axis ? 1 : NO_AXIS, shape), &made, results))
    return -1;
  if (keeps_axis) {
    made.values = with_extent(made.values, request.axis, NO_AXIS, shape);
    made.indices = with_extent(made.indices, request.axis, NO_AXIS, shape);
  }
  return run_into(&made, request, keys, false, true);
}

/* (self, k, dim, keepdim) */
int ls_torch_kthvalue(const ls_torch_argument *given, ls_torch_handle *results) {
  lanesort_tensor keys;
  ls_py_request request = {.operation = LS_PY_KTH};
  const int64_t k = given[1].number;
  if (read_rows(given[0].tensor, given[2].number, &keys, &request.axis) || k < 1 ||
      k > keys.shape[request.axis])
    return -1;
  request.k = k - 1;
  return pick(&keys, request, given[3].number, results);
}

/* ---- Medians: PyTorch takes the lower of two ---- */

static ls_py_request median(bool skips_nan) {
  return (ls_py_request){.operation = LS_PY_QUANTILE,
                         .method = LANESORT_QUANTILE_LOWER,
                         .skip_nan = skips_nan,
                         .p = 0.5};
}

/* (self) */
static int median_of_all(const ls_torch_argument *given, bool skips_nan, ls_torch_handle *results) {
  lanesort_tensor keys, row;
  int64_t length = 0;
  if (ls_torch_read_keys(given[0].tensor, &keys) || ls_torch_flatten(&keys, false, &length, &row))
    return -1;
  lanesort_tensor value = {NULL, keys.type, .device = keys.device};
  const lanesort_tensor *at[LS_PY_PLACES] = {[LS_PY_KEYS] = &row, [LS_PY_KEYS_OUT] = &value};
  results[0] = ls_torch_new(&value);
  return !results[0] || ls_torch_run(median(skips_nan), at, ls_torch_options(&keys)) != LANESORT_OK;
}

/* The library gives a row of nothing but NaNs the index -1, where PyTorch needs one of theirs. */
static int raise_to_zero(ls_torch_handle *indices) {
  uint64_t stack[] = {(uintptr_t)*indices};
  *indices = NULL; /* the dispatcher takes the reference, and gives another */
  if (ls_torch.call("aten::relu_", "", stack, LS_TORCH_ABI_VERSION)) return -1;
  *indices = (ls_torch_handle)(uintptr_t)stack[0]; /* NOLINT(performance-no-int-to-ptr) */
  return 0;
}

/* PyTorch's one launch, of a block for each row, beats the library's several on a few short rows.
 * The limits come from an H200. */
static bool suits_pytorch(const lanesort_tensor *keys, int32_t axis, bool skips_nan) {
  const double scale = skips_nan ? 4 : 1;
  double count = 1;
  for (int32_t i = 0; i < keys->rank; i++) count *= (double)keys->shape[i];
  return keys->device.kind != LANESORT_CPU && count <= scale * (1 << 18) &&
         (double)keys->shape[axis] <= scale * 4096;
}

/* Calls the overload with `out`, which is still PyTorch's; declining would cost more than it saves.
 * The dispatcher takes the references on the stack. It must not get the last ones, since PyTorch
 * 2.11 drops them before it returns the outputs. */
static int leave_to_pytorch(const char *name, const ls_torch_argument *given,
                            const ls_torch_handle *results) {
  const ls_torch_handle tensors[] = {given[0].tensor, results[0], results[1]};
  ls_torch_handle shared[3];
  for (int i = 0; i < 3; i++) {
    if (!ls_torch.share(tensors[i], &shared[i])) continue;
    while (i--) ls_torch.drop(shared[i]);
    return -1;
  }
  uint64_t stack[] = {(uintptr_t)shared[0], (uint64_t)given[1].number, (uint64_t)given[2].number,
                      (uintptr_t)shared[1], (uintptr_t)shared[2]};
  if (ls_torch.call(name, "dim_values", stack, LS_TORCH_ABI_VERSION)) return -1;
  for (int i = 0; i < 2; i++)
    ls_torch.drop((ls_torch_handle)(uintptr_t)stack[i]); /* NOLINT(performance-no-int-to-ptr) */
  return 0;
}

/* (self, dim, keepdim) */
static int median_of_rows(const ls_torch_argument *given, bool skips_nan,
                          ls_torch_handle *results) {
  lanesort_tensor keys;
  ls_py_request request = median(skips_nan);
  const bool keeps_axis = given[2].number;
  if (read_rows(given[0].tensor, given[1].number, &keys, &request.axis) ||
      !keys.shape[request.axis])
    return -1;
  if (suits_pytorch(&keys, request.axis, skips_nan)) {
    pair made;
    int64_t shape[LANESORT_MAX_RANK];
    return make_pair(with_extent(keys, request.axis, keeps_axis ? 1 : NO_AXIS, shape), &made,
                     results) ||
           leave_to_pytorch(skips_nan ? "aten::nanmedian" : "aten::median", given, results);
  }
  return pick(&keys, request, keeps_axis, results) ||
         (skips_nan && keys.type >= LANESORT_F16 && raise_to_zero(&results[1]));
}

int ls_torch_median(const ls_torch_argument *given, ls_torch_handle *results) {
  return median_of_all(given, false, results);
}

int ls_torch_nanmedian(const ls_torch_argument *given, ls_torch_handle *results) {
  return median_of_all(given, true, results);
}

int ls_torch_median_dim(const ls_torch_argument *given, ls_torch_handle *results) {
  return median_of_rows(given, false, results);
}

int ls_torch_nanmedian_dim(const ls_torch_argument *given, ls_torch_handle *results) {
  return median_of_rows(given, true, results);
}
