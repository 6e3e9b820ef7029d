/* The kernel of with_cupy.py: a block argsorts each row of up to 1024 floats, the largest first. */
#define LANESORT_NAME tile
#define LANESORT_KEY float
#define LANESORT_ITEMS 8
#define LANESORT_THREADS 128
#include <lanesort/block.h>

extern "C" __global__ void sort_rows(const float *rows, int *positions, int length) {
  __shared__ tile_storage storage;
  const size_t start = (size_t)blockIdx.x * length;
  float keys[8];
  int indices[8];
  tile_load_keys(keys, rows + start, length, LANESORT_BLOCKED);
  tile_argsort(keys, indices, length, LANESORT_DESCENDING | LANESORT_STRIPED, &storage);
  tile_store_indices(positions + start, indices, length, LANESORT_STRIPED);
}
