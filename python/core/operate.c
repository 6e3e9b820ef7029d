#include "operate.h"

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
    case LS_PY_TOP_K: break;
  }
  const lanesort_mode mode = options->descending ? LANESORT_LARGEST : LANESORT_SMALLEST;
  options->descending = 0;
  return lanesort_top_k(keys, request.axis, request.k, mode, keys_out, indices_out, options);
}
