/* One pass of a radix select counts the codes of a range by the leading bits of their distance from
 * its least, and narrows the range to one bin. So bits that the codes share cost no pass. */
#ifndef LS_GPU_SELECT_DIGIT_H
#define LS_GPU_SELECT_DIGIT_H

#include "gpu/common/word.h"

/* Codes of narrow keys are multiples of 1 << ls_unused_bits. */
LS_DEVICE int ls_unused_bits(int width) { return LS_CODE_BITS - 8 * width; }

LS_DEVICE int ls_digit_shift(ls_word least, ls_word greatest, int digit_bits, int width) {
  const int shift = LS_CODE_BITS - ls_leading_zeros(greatest - least) - digit_bits;
  return shift > ls_unused_bits(width) ? shift : ls_unused_bits(width);
}

/* A code outside the range goes to a spare bin after the `count` others, or at the earliest to the
 * range's last. That can only put off settling, and saves a branch. */
LS_DEVICE void ls_count_code(uint32_t *bins, uint32_t count, ls_word code, ls_word least,
                             int shift) {
  ls_atomic_add(&bins[(uint32_t)ls_min((code - least) >> shift, count)], 1);
}

LS_DEVICE void ls_narrow_to_bin(ls_word *least, ls_word *greatest, uint32_t bin, int shift,
                                int width) {
  const ls_word span = ((ls_word)1 << shift) - ((ls_word)1 << ls_unused_bits(width));
  *least += (ls_word)bin << shift;
  *greatest = *least + ls_min(*greatest - *least, span);
}

/* Whether the order within a bin of `count` no longer matters, the last item wanted being number
 * `rank` of them: all are taken, or, where only that item is, it is alone. */
LS_DEVICE int ls_is_settled(uint64_t rank, uint64_t count, int takes_under) {
  return takes_under ? rank + 1 == count : count == 1;
}

#endif
