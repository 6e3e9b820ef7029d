/* Chooses a 2:4 sparsity mask for each 4 x 4 tile of a weight matrix, one thread a tile.
 *
 * At most two weights survive in each row and in each column of a tile, so the mask suits the
 * matrix and its transpose, as training needs. The 16-key network orders the magnitudes in
 * registers, and the weights are then taken greedily, the largest first. */
#include <math.h>
#include <stdint.h>

#define LANESORT_NAME magnitudes
#define LANESORT_KEY float
#define LANESORT_ITEMS 16
#include <lanesort/thread.h>

typedef struct sparsity_job {
  const float *weights; /* rows x columns, both multiples of 4 */
  uint16_t *masks;      /* one a tile; bit 4 r + c keeps the weight in its row r and column c */
  int rows, columns;
} sparsity_job;

/* Launch a thread for each tile. */
__global__ void choose_masks(sparsity_job job) {
  const size_t tile = (size_t)blockIdx.x * blockDim.x + threadIdx.x, across = job.columns / 4;
  if (tile >= job.rows / 4 * across) return;
  const float *corner = job.weights + tile / across * 4 * job.columns + tile % across * 4;

  float keys[16];
  int cells[16];
  for (int i = 0; i < 16; i++) keys[i] = fabsf(corner[i / 4 * job.columns + i % 4]);
  magnitudes_argsort(keys, cells, LANESORT_DESCENDING);

  unsigned mask = 0;
  for (int i = 0; i < 16; i++) {
    const unsigned row = 0xFu << (cells[i] & 12), column = 0x1111u << (cells[i] & 3);
    if (__popc(mask & row) < 2 && __popc(mask & column) < 2) mask |= 1u << cells[i];
  }
  job.masks[tile] = (uint16_t)mask;
}
