// One kernel that sorts 2048 float keys with values, to time its compilation with either library.
#ifdef TWIN_cub
#include <cub/block/block_radix_sort.cuh>
using Sort = cub::BlockRadixSort<float, 128, 16, int>;
#else
#include <lanesort/cub.hpp>
using Sort = lanesort::BlockRadixSort<float, 128, 16, int>;
#endif

__global__ void sort_tile(float *all_keys, int *all_values) {
  __shared__ Sort::TempStorage storage;
  float keys[16];
  int values[16];
  for (int i = 0; i < 16; i++) {
    keys[i] = all_keys[16 * threadIdx.x + i];
    values[i] = all_values[16 * threadIdx.x + i];
  }
  Sort(storage).Sort(keys, values);
  for (int i = 0; i < 16; i++) {
    all_keys[16 * threadIdx.x + i] = keys[i];
    all_values[16 * threadIdx.x + i] = values[i];
  }
}
