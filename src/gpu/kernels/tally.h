/* How the two tally kernels go over a row: in slabs of 16-byte vectors, which are aligned wherever
 * the row lies. A vector that sticks out of the row, or of a strided row, goes key by key. */
#ifndef LS_KERNELS_TALLY_H
#define LS_KERNELS_TALLY_H

#include "radix_params.h"
#include "word.h"

typedef struct __attribute__((aligned(16))) ls_key_vector {
  uint32_t words[4];
} ls_key_vector;

typedef struct ls_slab {
  char *row;
  uint64_t *ends;     /* of the row's bins */
  int64_t begin, end; /* positions; the first may be negative */
} ls_slab;

LS_DEVICE ls_slab ls_slab_at(const ls_tally_params *params, int64_t number) {
  const ls_operand *keys = &params->keys;
  const int64_t row = number / params->slabs_per_row, slab = number - row * params->slabs_per_row;
  char *start = ls_global(ls_row_start(&params->rows, keys, row));
  const int64_t skew = (int64_t)((uintptr_t)start % sizeof(ls_key_vector) >> (keys->width - 1));
  const int64_t begin = slab * params->slab_length - skew;
  const int64_t end =
      slab + 1 < params->slabs_per_row ? begin + params->slab_length : params->rows.length;
  const ls_slab found = {start, params->ends + (row << 8 * keys->width), begin, end};
  return found;
}

#endif
