/* How the two kernels of the counting sort go over a row: in slices of 16-byte vectors, which are
 * aligned wherever the row lies. A vector that sticks out of the row, or of a strided row, goes key
 * by key. */
#ifndef LS_GPU_COUNTING_SLICE_H
#define LS_GPU_COUNTING_SLICE_H

#include "gpu/common/word.h"
#include "gpu/counting/params.h"

typedef struct ls_row_slice {
  char *row;
  uint64_t *ends;     /* of the row's bins */
  int64_t begin, end; /* positions; the first may be negative */
} ls_row_slice;

LS_DEVICE ls_row_slice ls_row_slice_at(const ls_counting_params *params, int64_t number) {
  const ls_operand *keys = &params->keys;
  const int64_t row = number / params->slices_per_row,
                slice = number - row * params->slices_per_row;
  char *start = ls_global(ls_row_start(&params->rows, keys, row));
  const int64_t skew = (int64_t)((uintptr_t)start % sizeof(ls_vector) >> (keys->width - 1));
  const int64_t begin = slice * params->slice_length - skew;
  const int64_t end =
      slice + 1 < params->slices_per_row ? begin + params->slice_length : params->rows.length;
  const ls_row_slice found = {start, params->ends + (row << 8 * keys->width), begin, end};
  return found;
}

#endif
