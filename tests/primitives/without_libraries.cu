/* Every header for kernels, which must compile under NVRTC with no folder but include/. */
#include <lanesort.h>
#include <lanesort/cub.hpp>

#define LANESORT_NAME few
#define LANESORT_KEY unsigned short
#define LANESORT_KEY_TYPE LANESORT_BF16
#define LANESORT_VALUE double
#define LANESORT_ITEMS 5
#include <lanesort/thread.h>

#define LANESORT_NAME row
#define LANESORT_KEY char
#define LANESORT_LESS(a, b) ((a) % 7 < (b) % 7)
#define LANESORT_ITEMS 2
#define LANESORT_LANES 8
#include <lanesort/warp.h>

__global__ void call_each(unsigned short *keys, double *values, char *letters, int *indices) {
  few_sort_pairs(keys, values, LANESORT_DESCENDING);
  row_top_k(letters, indices, 15, 3, LANESORT_ASCENDING);
}

__global__ void call_the_veneer(long long (*keys)[2], int (*values)[2]) {
  using Sort = lanesort::BlockRadixSort<long long, 64, 2, int>;
  __shared__ Sort::TempStorage storage;
  Sort(storage).Sort(keys[threadIdx.x], values[threadIdx.x]);
}
