/* Finds the first few items of short rows one at a time: takes the least word of a row, finds its
 * first place, and overwrites it with the greatest word. They come out in order, and take about the
 * same time on any keys. */
#ifndef LS_CPU_KERNELS_REPEATED_MINIMUM_H
#define LS_CPU_KERNELS_REPEATED_MINIMUM_H

#include "cpu/kernels/network.h"
#include "cpu/select/kernels.h"

enum { SEARCHED_WORDS = LS_MINIMUM_OVERRUN }; /* between two branches */

/* Gives it in every lane. `padding` has LANES least words, then LANES greatest. */
LS_INLINE vec least_word(const word *words, int64_t length, const word *padding) {
  const int64_t last = (length - 1) & -LANES;
  vec pair[2] = {vec_max(vec_load(words + last), vec_load(padding + LANES - (length - last))),
                 vec_fill(WORD_MAX)};
  int64_t i = 0;
  for (; i + 4 * LANES <= last; i += 4 * LANES) {
    pair[0] = vec_min(pair[0], vec_min(vec_load(words + i), vec_load(words + i + LANES)));
    pair[1] =
        vec_min(pair[1], vec_min(vec_load(words + i + 2 * LANES), vec_load(words + i + 3 * LANES)));
  }
  for (; i < last; i += LANES) pair[1] = vec_min(pair[1], vec_load(words + i));
  LS_UNROLL for (int bit = 0; bit < LANE_BITS; bit++) {
    pair[0] = pair[1] = vec_min(pair[0], pair[1]);
    vec_exchange(pair, bit);
  }
  return vec_min(pair[0], pair[1]);
}

/* The word must be there. Looks at `step` words at a time, and so maybe past it. */
LS_INLINE int64_t find_word(const word *words, vec wanted, int step) {
  for (int64_t begin = 0;; begin += step) {
    uint64_t found = 0;
    LS_UNROLL for (int i = 0; i < step; i += LANES) {
      found |= (uint64_t)vec_equal(vec_load(words + begin + i), wanted) << i;
    }
    if (found) return begin + __builtin_ctzll(found);
  }
}

/* All that is left of the row is the greatest word, so the next item is the first not taken. */
static int64_t first_left(const int64_t *taken, int64_t count) {
  uint64_t near = 0;
  for (int64_t i = 0; i < count; i++) near |= taken[i] < 64 ? (uint64_t)1 << taken[i] : 0;
  return __builtin_ctzll(~near);
}

/* Rows take turns, so that the processor can overlap them. */
static void repeated_minimum(void *words, ls_segment_list rows, int64_t need, int64_t *positions) {
  word padding[2 * LANES];
  LS_ASSERT(need <= 64); /* first_left has a bit for each item */
  vec_store(padding, vec_fill(WORD_MIN));
  vec_store(padding + LANES, vec_fill(WORD_MAX));
  for (int64_t item = 0; item < need; item++) {
    for (int64_t i = 0; i < rows.count; i++) {
      word *row = (word *)words + rows.each[i].start;
      const int64_t length = rows.each[i].length;
      if (item >= length) continue;
      const vec least = least_word(row, length, padding);
      int64_t at = length <= SEARCHED_WORDS / 4 ? find_word(row, least, SEARCHED_WORDS / 4)
                                                : find_word(row, least, SEARCHED_WORDS);
      if (vec_equal(least, vec_fill(WORD_MAX))) at = first_left(positions + i * need, item);
      row[at] = WORD_MAX;
      positions[i * need + item] = at;
    }
  }
}

#endif
