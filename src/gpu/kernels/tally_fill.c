/* Writes sorted rows from the positions at which their codes end. A thread searches only when it
 * passes the end of its code, so long runs go out at the speed of memory. */
#include "tally.h"

typedef struct run {
  uint32_t code, key;
  int64_t end;
} run;

/* Moves on to the run that holds a position, by steps that grow and then halve. */
LS_DEVICE void seek(const ls_tally_params *params, const uint64_t *ends, int64_t position,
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

LS_DEVICE void fill_slab(const ls_tally_params *params, const ls_slab *slab) {
  const int width = params->keys.width, per_vector = (int)sizeof(ls_key_vector) >> (width - 1);
  const int64_t step = params->keys.step, stretch = (int64_t)LS_THREADS * per_vector;
  run own = {0, 0, 0};
  LS_ROLLED for (int64_t first = slab->begin + (int64_t)ls_thread() * per_vector; first < slab->end;
                 first += stretch) {
    seek(params, slab->ends, first, &own);
    if (step == width && first >= 0 && first + per_vector <= own.end) {
      const uint32_t word = own.key * (width == 1 ? 0x01010101 : 0x00010001);
      const ls_key_vector vector = {{word, word, word, word}};
      *(ls_key_vector *)(slab->row + first * width) = vector;
      continue;
    }
    const int64_t end = (int64_t)ls_min64(first + per_vector, slab->end);
    LS_ROLLED for (int64_t at = first < 0 ? 0 : first; at < end; at++) {
      seek(params, slab->ends, at, &own);
      ls_write_bits(slab->row + at * step, own.key, width);
    }
  }
}

LS_KERNEL(LS_NAME, LS_RESIDENT_THREADS, ls_tally_params) {
  const ls_tally_params *params = LS_PARAMS;
  ls_follow_previous_kernel();
  const int64_t slabs = params->rows.count * params->slabs_per_row;
  LS_ROLLED for (int64_t number = ls_block(); number < slabs; number += ls_blocks()) {
    const ls_slab slab = ls_slab_at(params, number);
    fill_slab(params, &slab);
  }
}
