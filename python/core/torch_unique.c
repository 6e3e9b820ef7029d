/* The operators behind torch.unique as calls of the library. Like PyTorch's, they wait for a GPU to
 * count the distinct keys. */
#include "torch_kernels.h"

enum { VALUES, INVERSE, COUNTS };

/* Gives the number of distinct keys, or else a negative one. */
static int64_t run(const lanesort_tensor **at) {
  const lanesort_tensor *keys = at[LS_PY_KEYS];
  int64_t count = -1;
  lanesort_tensor total = {&count, LANESORT_I64, .device = keys->device};
  const bool on_gpu = keys->device.kind != LANESORT_CPU;
  ls_torch_handle word = on_gpu ? ls_torch_new(&total) : NULL;
  if (on_gpu && !word) return -1;
  at[LS_PY_TOTAL_OUT] = &total;
  const ls_py_request request = {.operation = LS_PY_UNIQUE, .tail = LANESORT_TAIL_UNTOUCHED};
  const bool failed = ls_torch_run(request, at, ls_torch_options(keys)) != LANESORT_OK ||
                      (word && ls_torch.get_item(word, &count));
  at[LS_PY_TOTAL_OUT] = NULL;
  if (word) ls_torch.drop(word);
  return failed ? -1 : count;
}

/* Replaces a tensor by its first rows. On a GPU they keep its memory, as PyTorch's results do. */
static int cut(ls_torch_handle *handle, const lanesort_tensor *whole, int64_t rows) {
  if (rows >= whole->shape[0]) return 0;
  const int64_t shape[] = {rows, whole->shape[whole->rank - 1]};
  ls_torch_handle part = NULL, copy = NULL;
  if (ls_torch.view(*handle, whole->rank, shape, whole->strides, 0, &part)) return -1;
  if (whole->device.kind == LANESORT_CPU && !ls_torch.clone(part, &copy)) {
    ls_torch.drop(part);
    part = copy;
  }
  ls_torch.drop(*handle);
  *handle = part;
  return 0;
}

/* `keys` has rank 1, or a row for each key. The inverse gets the shape of `model`. An output that
 * is not wanted is empty. */
static int find_unique(lanesort_tensor keys, lanesort_tensor model, bool has_inverse,
                       bool has_counts, ls_torch_handle *results) {
  static const int64_t zero = 0;
  const lanesort_tensor empty = {NULL, LANESORT_I64, 1, &zero, NULL, keys.device};
  lanesort_tensor made[] = {keys, empty, empty};
  made[VALUES].strides = NULL;
  if (has_counts) made[COUNTS].shape = keys.shape;
  if (has_inverse) {
    made[INVERSE].rank = model.rank;
    made[INVERSE].shape = model.shape;
  }
  for (int i = VALUES; i <= COUNTS; i++)
    if (!(results[i] = ls_torch_new(&made[i]))) return -1;
  const lanesort_tensor inverse = {made[INVERSE].data, LANESORT_I64, 1,
                                   keys.shape,         NULL,         keys.device};
  const lanesort_tensor *at[LS_PY_PLACES] = {
      [LS_PY_KEYS] = &keys,
      [LS_PY_KEYS_OUT] = &made[VALUES],
      [LS_PY_INVERSE_OUT] = has_inverse ? &inverse : NULL,
      [LS_PY_COUNTS_OUT] = has_counts ? &made[COUNTS] : NULL};
  const int64_t count = run(at);
  return count < 0 || cut(&results[VALUES], &made[VALUES], count) ||
         cut(&results[COUNTS], &made[COUNTS], count);
}

/* (self, sorted, return_inverse, return_counts) */
int ls_torch_unique(const ls_torch_argument *given, ls_torch_handle *results) {
  lanesort_tensor keys, row;
  int64_t length = 0;
  return ls_torch_read_keys(given[0].tensor, &keys) ||
         ls_torch_flatten(&keys, given[2].number, &length, &row) ||
         find_unique(row, keys, given[2].number, given[3].number, results);
}

/* (self, dim, sorted, return_inverse, return_counts), for the rows of a matrix. */
int ls_torch_unique_dim(const ls_torch_argument *given, ls_torch_handle *results) {
  lanesort_tensor keys;
  if (ls_torch_read_keys(given[0].tensor, &keys) || keys.rank != 2 || !keys.shape[0] ||
      !keys.shape[1] || (given[1].number != 0 && given[1].number != -2))
    return -1;
  const lanesort_tensor rows = {.rank = 1, .shape = keys.shape};
  const bool gives_all = keys.device.kind == LANESORT_CPU; /* as PyTorch does, asked or not */
  return find_unique(keys, rows, gives_all || given[3].number, gives_all || given[4].number,
                     results);
}
