/* PyTorch's searchsorted and bucketize as calls of the library. */
#include "torch_kernels.h"

#include <math.h>
#include <string.h>

static bool is_nan(const lanesort_tensor *x, int64_t at) {
  uint16_t half = 0;
  float single = 0;
  double wide = 0;
  const char *items = x->data;
  switch (x->type) {
    case LANESORT_F16:
    case LANESORT_BF16:
      memcpy(&half, items + 2 * at, 2);
      return (half & 0x7fff) > (x->type == LANESORT_F16 ? 0x7c00 : 0x7f80);
    case LANESORT_F32: memcpy(&single, items + 4 * at, 4); return isnan(single);
    case LANESORT_F64: memcpy(&wide, items + 8 * at, 8); return isnan(wide);
    default: return false;
  }
}

/* Whether any row ends in a NaN, among the rows that start from `at` and differ from `axis` on. */
static bool ends_in_nan(const lanesort_tensor *table, int32_t axis, int64_t at) {
  const int64_t extent = table->shape[axis], stride = table->strides[axis];
  if (axis == table->rank - 1) return extent && is_nan(table, at + (extent - 1) * stride);
  for (int64_t i = 0; i < extent; i++)
    if (ends_in_nan(table, axis + 1, at + i * stride)) return true;
  return false;
}

/* In a table with NaNs, PyTorch's answer depends on which keys it happens to probe. On the CPU such
 * a table is left to it. On a GPU that would take a wait. */
static int search(ls_torch_handle sorted, int32_t most_rank, ls_torch_handle sought, bool is_narrow,
                  bool is_right, ls_torch_handle *results) {
  lanesort_tensor table, queries;
  if (ls_torch_read_keys(sorted, &table) || ls_torch_read_keys(sought, &queries) ||
      table.type != queries.type || table.rank < 1 || table.rank > most_rank ||
      (is_narrow && table.shape[table.rank - 1] >= INT32_MAX))
    return -1;
  if (table.device.kind == LANESORT_CPU && (!table.data || ends_in_nan(&table, 0, 0))) return -1;
  lanesort_tensor places = queries;
  places.type = is_narrow ? LANESORT_I32 : LANESORT_I64;
  places.strides = NULL;
  const lanesort_tensor *at[LS_PY_PLACES] = {
      [LS_PY_KEYS] = &table, [LS_PY_OTHER_KEYS] = &queries, [LS_PY_INDICES_OUT] = &places};
  const ls_py_request request = {.operation = LS_PY_SEARCH,
                                 .side = is_right ? LANESORT_RIGHT : LANESORT_LEFT};
  results[0] = ls_torch_new(&places);
  return !results[0] || ls_torch_run(request, at, ls_torch_options(&table)) != LANESORT_OK;
}

static bool is_word(void *string, const char *word) {
  const char *text = NULL;
  size_t length = 0;
  return !ls_torch.get_text(string, &text) && !ls_torch.get_text_length(string, &length) &&
         length == strlen(word) && !memcmp(text, word, length);
}

/* (sorted_sequence, self, out_int32, right, side, sorter). PyTorch checks a sorter's range. */
int ls_torch_searchsorted(const ls_torch_argument *given, ls_torch_handle *results) {
  bool is_right = given[3].number;
  if (!given[4].is_none) {
    if (is_word(given[4].string, "right")) {
      is_right = true;
    } else if (is_right || !is_word(given[4].string, "left")) {
      return -1;
    }
  }
  return !given[5].is_none || search(given[0].tensor, LANESORT_MAX_RANK, given[1].tensor,
                                     given[2].number, is_right, results);
}

/* (self, boundaries, out_int32, right) */
int ls_torch_bucketize(const ls_torch_argument *given, ls_torch_handle *results) {
  return search(given[1].tensor, 1, given[0].tensor, given[2].number, given[3].number, results);
}
