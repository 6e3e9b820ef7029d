/* Makes the outputs from sorted words: their positions, and the elements at those positions. */
#ifndef LS_CPU_KERNELS_GATHER_H
#define LS_CPU_KERNELS_GATHER_H

#include "cpu/kernels/convert.h"

static void unpack(const void *words, int64_t count, int position_bits, int64_t origin,
                   void *indices, int width) {
  const uword *from = words, mask = position_mask(position_bits);
  if (width == 4) {
    INDEPENDENT for (int64_t i = 0; i < count; i++)((uint32_t *)indices)[i] =
        (uint32_t)(from[i] & mask) + (uint32_t)origin;
  } else {
    INDEPENDENT for (int64_t i = 0; i < count; i++)((uint64_t *)indices)[i] =
        (from[i] & mask) + (uint64_t)origin;
  }
}

LS_INLINE void gather_loop(const uword *words, ls_shape shape, uword mask, const char *from,
                           char *to, size_t width) {
  for (int64_t row = 0; row < shape.rows; row++) {
    LS_UNROLL_4 for (int64_t i = 0; i < shape.length; i++) {
      ls_copy(to + i * width, from + (words[i] & mask) * width, width);
    }
    words += shape.length;
    from += shape.length * width;
    to += shape.length * width;
  }
}

static void gather(const void *words, ls_shape shape, int position_bits, const char *from, char *to,
                   int width) {
  const uword mask = position_mask(position_bits);
  switch (width) {
    case 1: gather_loop(words, shape, mask, from, to, 1); break;
    case 2: gather_loop(words, shape, mask, from, to, 2); break;
    case 4: gather_loop(words, shape, mask, from, to, 4); break;
    case 8: gather_loop(words, shape, mask, from, to, 8); break;
    default: gather_loop(words, shape, mask, from, to, 16);
  }
}

LS_INLINE void reverse_loop(char *restrict to, const char *restrict last, int64_t count,
                            int width) {
  for (int64_t i = 0; i < count; i++) {
    if (width == 1) ((uint8_t *)to)[i] = ((const uint8_t *)last)[-i];
    if (width == 2) ((uint16_t *)to)[i] = ((const uint16_t *)last)[-i];
    if (width > 2) ((uword *)to)[i] = ((const uword *)last)[-i];
  }
}

/* Copies keys that fit a word, from the one at `last` backwards. */
static void reverse_keys(char *to, const char *last, int64_t count, int width) {
  switch (WORD_BITS == 64 ? 8 : width) {
    case 1: reverse_loop(to, last, count, 1); break;
    case 2: reverse_loop(to, last, count, 2); break;
    default: reverse_loop(to, last, count, sizeof(word));
  }
}

#endif
