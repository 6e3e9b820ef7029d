#include "operate.h"

#include <string.h>

static lanesort_status quantiles(const ls_py_request *request, const lanesort_tensor *const *at,
                                 const lanesort_options *options) {
  const lanesort_quantiles q = {request->list, request->count, at[LS_PY_FRACTIONS], request->method,
                                request->skip_nan};
  const lanesort_quantile_sources sources = {at[LS_PY_INDICES_OUT], at[LS_PY_UPPER_OUT],
                                             at[LS_PY_WEIGHTS_OUT]};
  return lanesort_quantile(at[LS_PY_KEYS], request->axis, &q, at[LS_PY_KEYS_OUT], &sources,
                           options);
}

/* The library's quantiles always lie along an axis, so outputs that lack it get one of extent 1. */
static lanesort_status one_quantile(ls_py_request request, const lanesort_tensor *const *at,
                                    lanesort_options *options) {
  static const ls_py_place places[] = {LS_PY_KEYS_OUT, LS_PY_INDICES_OUT, LS_PY_UPPER_OUT,
                                       LS_PY_WEIGHTS_OUT};
  enum { OUTPUTS = sizeof places / sizeof *places };
  const lanesort_tensor *widened[LS_PY_PLACES];
  lanesort_tensor outputs[OUTPUTS];
  int64_t shapes[OUTPUTS][LANESORT_MAX_RANK + 1], strides[OUTPUTS][LANESORT_MAX_RANK + 1];
  memcpy((void *)widened, (const void *)at, sizeof widened);
  for (int i = 0; i < OUTPUTS; i++) {
    const lanesort_tensor *given = at[places[i]];
    if (!given) continue;
    const int32_t rank = given->rank + 1;
    int32_t axis = request.axis < 0 ? request.axis + rank : request.axis;
    if (at[LS_PY_OFFSETS] || axis < 0 || axis >= rank) axis = rank - 1;
    for (int32_t to = 0; to < rank; to++) {
      const int32_t from = to - (to > axis);
      shapes[i][to] = to == axis ? 1 : given->shape[from];
      strides[i][to] = to == axis || !given->strides ? 1 : given->strides[from];
    }
    outputs[i] = (lanesort_tensor){
        given->data,  given->type, rank, shapes[i], given->strides ? strides[i] : NULL,
        given->device};
    widened[places[i]] = &outputs[i];
  }
  request.list = &request.p;
  request.count = 1;
  return quantiles(&request, widened, options);
}

static lanesort_status order_by(const ls_py_request *request, const lanesort_tensor *indices_out,
                                const lanesort_options *options) {
  lanesort_column columns[LANESORT_MAX_COLUMNS];
  const int64_t *terms = request->list;
  const int32_t count = request->columns ? (int32_t)request->count : 0;
  for (int64_t i = 0; i < count && i < LANESORT_MAX_COLUMNS; i++) {
    columns[i] = (lanesort_column){
        .keys = request->columns[2 * i],
        .validity = request->columns[2 * i + 1],
        .descending = (terms[i] & LS_PY_DESCENDING) != 0,
        .nulls = terms[i] & LS_PY_NULLS_FIRST ? LANESORT_NULLS_FIRST : LANESORT_NULLS_LAST};
  }
  return lanesort_order_by(columns, count, indices_out, options);
}

lanesort_status ls_py_operate(ls_py_request request, const lanesort_tensor *const *at,
                              lanesort_options *options) {
  const lanesort_tensor *keys = at[LS_PY_KEYS], *keys_out = at[LS_PY_KEYS_OUT],
                        *indices_out = at[LS_PY_INDICES_OUT];
  options->starts = at[LS_PY_STARTS];
  options->lengths = at[LS_PY_LENGTHS];
  options->offsets = at[LS_PY_OFFSETS];
  options->status = at[LS_PY_STATUS] ? at[LS_PY_STATUS]->data : NULL;

  switch (request.operation) {
    case LS_PY_SORT:
      return lanesort_sort_by_key(keys, at[LS_PY_VALUES], request.axis, keys_out,
                                  at[LS_PY_VALUES_OUT], indices_out, options);
    case LS_PY_KTH:
      return lanesort_kth(keys, request.axis, request.k, keys_out, indices_out, options);
    case LS_PY_MERGE:
      return lanesort_merge_by_key(keys, at[LS_PY_VALUES], at[LS_PY_OTHER_KEYS],
                                   at[LS_PY_OTHER_VALUES], request.axis, keys_out,
                                   at[LS_PY_VALUES_OUT], indices_out, options);
    case LS_PY_SEARCH:
      return lanesort_searchsorted(keys, at[LS_PY_SORTER], at[LS_PY_OTHER_KEYS], request.side,
                                   indices_out, options);
    case LS_PY_KTH_MANY: {
      const lanesort_ranks ranks = {request.list, request.count, at[LS_PY_RANKS]};
      return lanesort_kth_many(keys, request.axis, &ranks, keys_out, indices_out, options);
    }
    case LS_PY_QUANTILE:
      return request.list || at[LS_PY_FRACTIONS] ? quantiles(&request, at, options)
                                                 : one_quantile(request, at, options);
    case LS_PY_KEEP_TOP:
      return lanesort_keep_top(keys, request.k, at[LS_PY_RANKS], request.p, at[LS_PY_FRACTIONS],
                               request.fill, keys_out, options);
    case LS_PY_ORDER_BY: return order_by(&request, indices_out, options);
    case LS_PY_GATHER:
      return lanesort_gather(at[LS_PY_VALUES], keys, request.axis, at[LS_PY_VALUES_OUT], options);
    case LS_PY_UNIQUE:
      return lanesort_unique(keys, request.tail, keys_out, indices_out, at[LS_PY_INVERSE_OUT],
                             at[LS_PY_COUNTS_OUT], at[LS_PY_TOTAL_OUT], options);
    case LS_PY_GROUP:
      return lanesort_group(keys, request.k, indices_out, at[LS_PY_COUNTS_OUT],
                            at[LS_PY_INVERSE_OUT], options);
    case LS_PY_TOP_K: break;
  }
  const lanesort_mode mode = options->descending ? LANESORT_LARGEST : LANESORT_SMALLEST;
  options->descending = 0;
  return lanesort_top_k(keys, request.axis, request.k, mode, keys_out, indices_out, options);
}
