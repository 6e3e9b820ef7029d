/* The override's kernels for plain calls, which PyTorch enters with no Python between. They
 * decline whatever is unusual or in error. */
#ifndef LS_PYTHON_TORCH_KERNELS_H
#define LS_PYTHON_TORCH_KERNELS_H

#include "torch_abi.h"

typedef struct ls_torch_argument {
  bool is_none;
  union {
    int64_t number;
    ls_torch_handle tensor;
    void *string;
  };
} ls_torch_argument;

/* Takes the arguments of an operator's schema, and gives 0 or declines. Either way the caller owns
 * what is then in `results`. */
typedef int ls_torch_operator(const ls_torch_argument *given, ls_torch_handle *results);

/* torch_select.c */
ls_torch_operator ls_torch_sort, ls_torch_topk, ls_torch_kthvalue, ls_torch_median,
    ls_torch_median_dim, ls_torch_nanmedian, ls_torch_nanmedian_dim;
ls_torch_operator ls_torch_searchsorted, ls_torch_bucketize; /* torch_search.c */
ls_torch_operator ls_torch_unique, ls_torch_unique_dim;      /* torch_unique.c */

/* PyTorch takes these types in all of the operators. It raises for some others. */
static inline int ls_torch_read_keys(ls_torch_handle handle, lanesort_tensor *keys) {
  const unsigned usual = 1U << LANESORT_U8 | 1U << LANESORT_I8 | 1U << LANESORT_I16 |
                         1U << LANESORT_I32 | 1U << LANESORT_I64 | 1U << LANESORT_F16 |
                         1U << LANESORT_BF16 | 1U << LANESORT_F32 | 1U << LANESORT_F64;
  return ls_torch_read(handle, false, keys) || !(usual >> keys->type & 1);
}

/* The default options, but with PyTorch's number of threads. */
static inline lanesort_options ls_torch_options(const lanesort_tensor *keys) {
  uint32_t threads = 0;
  if (keys->device.kind == LANESORT_CPU) ls_torch.get_threads(&threads);
  return (lanesort_options){.threads = (int32_t)threads};
}

#endif
