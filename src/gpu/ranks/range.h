/* A range of a row's stable order, which each round of a radix select narrows to one bin of a
 * histogram. The digits come from the codes until only one is left, and then from the positions. So
 * ties need no pass in order, and no number of them can overflow anything. */
#ifndef LS_GPU_RANKS_RANGE_H
#define LS_GPU_RANKS_RANGE_H

#include "gpu/common/scan.h"
#include "gpu/select/digit.h"

/* The keys with codes from `least` to `greatest`; but of those with the last, only the ones at
 * positions from `first` to `last`. `first` is 0 until there is one code. */
typedef struct ls_range {
  ls_word least, greatest;
  uint32_t first, last;
} ls_range;

LS_DEVICE uint64_t ls_left_aligned(ls_word word) { return (uint64_t)word << (64 - LS_CODE_BITS); }

LS_DEVICE ls_range ls_whole_range(uint32_t length, int width) {
  const ls_range range = {0, (ls_word)(UINT64_MAX << (64 - 8 * width) >> (64 - LS_CODE_BITS)), 0,
                          length - 1};
  return range;
}

LS_DEVICE int ls_has_one_code(ls_range range) { return range.least == range.greatest; }

LS_DEVICE int ls_in_range(ls_range range, ls_word code, uint32_t position) {
  return (code - range.least <= range.greatest - range.least) &
         ((code != range.greatest) | (position - range.first <= range.last - range.first));
}

LS_DEVICE int ls_is_past_range(ls_range range, ls_word code, uint32_t position) {
  return ls_comes_before(range.greatest, range.last, code, position);
}

/* The shift that spreads a range over a power of two of `bins`. */
LS_DEVICE int ls_range_shift(ls_range range, uint32_t bins, int width) {
  if (!ls_has_one_code(range))
    return ls_digit_shift(range.least, range.greatest, ls_log(bins), width);
  const int shift = 32 - ls_leading_zeros32(range.last - range.first) - ls_log(bins);
  return shift > 0 ? shift : 0;
}

LS_DEVICE uint32_t ls_bin_in_range(ls_range range, int shift, ls_word code, uint32_t position) {
  const ls_word offset = ls_has_one_code(range) ? position - range.first : code - range.least;
  return (uint32_t)(offset >> shift);
}

LS_DEVICE ls_range ls_range_of_bin(ls_range range, int shift, uint32_t bin, uint32_t length,
                                   int width) {
  if (ls_has_one_code(range)) {
    range.first += bin << shift;
    range.last = ls_min32(range.last, range.first + ((1u << shift) - 1));
    return range;
  }
  const ls_word before = range.greatest;
  ls_narrow_to_bin(&range.least, &range.greatest, bin, shift, width);
  if (range.greatest != before) range.last = length - 1;
  return range;
}

/* ---- Bins ---- */

typedef struct __attribute__((aligned(LS_VECTOR_BYTES))) ls_four_bins {
  uint32_t bin[4];
} ls_four_bins;

/* The first bin at which a running sum passes some goal. */
typedef struct ls_bin {
  uint32_t number;
  uint64_t weight, rest; /* its own, and what is left of the goal after the bins before it */
} ls_bin;

/* Zeroes so many words for each thread of the block. */
LS_DEVICE void ls_clear_bins(uint32_t *bins, int per_thread) {
  const ls_four_bins empty = {{0}};
  LS_UNROLL for (int i = 0; i < per_thread / 4; i++) {
    ((ls_four_bins *)bins)[i * ls_threads() + ls_thread()] = empty;
  }
}

#endif
