/* Writes sorted rows from the positions at which their codes end. A thread searches only when it
 * passes the end of its code, so long runs go out at the speed of memory. */
#include "gpu/counting/slice.h"

typedef struct run {
  uint32_t code, key;
  int64_t end;
} run;

/* Moves on to the run that holds a position, by steps that grow and then halve. */
LS_DEVICE void seek(const ls_counting_params *params, const uint64_t *ends, int64_t position,
                    run *own) {
  if (position < own->end) return;
  const int width = params->keys.width == 1 ? 1 : 2;
  const uint32_t last = (1u << 8 * width) - 1;
  uint32_t low = own->code, high = low;
  for (uint32_t jump = 1; ends[high] <= (uint64_t)position; jump *= 4) {
    low = high + 1;
    high = ls_min32(high + jump, last);
  }
  while (low < high) {
    const uint32_t middle = (low + high) / 2;
    if (ends[middle] <= (uint64_t)position) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  own->code = low;
  own->key = ls_right_align(ls_decode_bits(&params->codec, low << (32 - 8 * width)), width);
  own->end = (int64_t)ends[low];
}

LS_DEVICE void fill_slice(const ls_counting_params *params, const ls_row_slice *slice) {
  const int width = params->keys.width, per_vector = (int)sizeof(ls_vector) >> (width - 1);
  const int64_t stride = params->keys.step, tile_keys = (int64_t)LS_THREADS * per_vector;
  run own = {0, 0, 0};
  LS_ROLLED for (int64_t first = slice->begin + (int64_t)ls_thread() * per_vector;
                 first < slice->end; first += tile_keys) {
    seek(params, slice->ends, first, &own);
    if (stride == width && first >= 0 && first + per_vector <= own.end) {
      const uint32_t word = own.key * (width == 1 ? 0x01010101 : 0x00010001);
      const ls_vector vector = {{word, word, word, word}};
      *(ls_vector *)(slice->row + first * width) = vector;
      continue;
    }
    const int64_t end = (int64_t)ls_min64(first + per_vector, slice->end);
    LS_ROLLED for (int64_t at = first < 0 ? 0 : first; at < end; at++) {
      seek(params, slice->ends, at, &own);
      ls_write_bits(slice->row + at * stride, own.key, width);
    }
  }
}

LS_KERNEL(LS_NAME, LS_RESIDENT_THREADS, ls_counting_params) {
  const ls_counting_params *params = LS_PARAMS;
  ls_grid_dependency_wait();
  const int64_t slices = params->rows.count * params->slices_per_row;
  LS_ROLLED for (int64_t number = ls_block(); number < slices; number += ls_blocks()) {
    const ls_row_slice slice = ls_row_slice_at(params, number);
    fill_slice(params, &slice);
  }
}
