/* Sorts short rows a row a lane: transposes LANES of them, runs one network on whole vectors, and
 * transposes back. The network is a list made for the exact length, so none is padded. */
#ifndef LS_CPU_LANES_H
#define LS_CPU_LANES_H

#include "cpu/kernels/network.h"

enum { MAX_LANE_LENGTH = 32, MAX_COMPARATORS = 191 };

typedef struct comparators {
  int count;
  uint16_t offsets[MAX_COMPARATORS][2]; /* in words */
} comparators;

/* Listing the comparators costs about as much as running them. */
static int suits_lanes(ls_shape shape) {
  return shape.length <= MAX_LANE_LENGTH && shape.rows >= 8;
}

/* Batcher's merge exchange (Knuth, Algorithm 5.2.2M). */
static void list_comparators(comparators *list, int length) {
  const int half = 1 << ls_bit_length((uint64_t)length - 1) >> 1;
  int count = 0;
  for (int p = half; p > 0; p /= 2) {
    for (int q = half, r = 0, distance = p; distance > 0; distance = q - p, q /= 2, r = p) {
      for (int i = r; i + distance < length; i = (((i | p) + 1) & ~p) | r) {
        list->offsets[count][0] = (uint16_t)(i * LANES);
        list->offsets[count++][1] = (uint16_t)((i + distance) * LANES);
      }
    }
  }
  list->count = count;
}

LS_INLINE void transpose(const word *from, int64_t from_step, word *to, int64_t to_step) {
  vec v[LANES];
  LS_UNROLL for (int i = 0; i < LANES; i++) v[i] = vec_load(from + i * from_step);
  LS_UNROLL for (int bit = 0; bit < LANE_BITS; bit++) transpose_bit(v, LANES, bit);
  LS_UNROLL for (int i = 0; i < LANES; i++) vec_store(to + i * to_step, v[i]);
}

/* Sorts LANES rows. A row's last vector runs on into the next row, so those are stored first and
 * then overwritten. The words just after the last row are read, and written back unchanged. */
static void sort_group(word *words, int64_t length, const comparators *list) {
  _Alignas(vec) word columns[MAX_LANE_LENGTH * LANES];
  int64_t column = 0;
  for (; column < length; column += LANES) {
    transpose(words + column, length, columns + column * LANES, LANES);
  }
  const int count = list->count;
  LS_UNROLL_4 for (int i = 0; i < count; i++) {
    word *low = columns + list->offsets[i][0], *high = columns + list->offsets[i][1];
    const vec a = vec_load(low), b = vec_load(high);
    vec_store(low, vec_min(a, b));
    vec_store(high, vec_max(a, b));
  }
  for (column -= LANES; column >= 0; column -= LANES) {
    transpose(columns + column * LANES, LANES, words + column, length);
  }
}

static void sort_across_lanes(word *words, ls_shape shape) {
  comparators list;
  list_comparators(&list, (int)shape.length);
  const int64_t group = LANES * shape.length, overrun = -shape.length & (LANES - 1);
  int64_t left = shape.rows * shape.length;
  for (; left >= group + overrun; left -= group, words += group) {
    sort_group(words, shape.length, &list);
  }
  for (; left > 0; left -= group, words += group) {
    word padded[(MAX_LANE_LENGTH + 1) * LANES] = {0};
    const size_t bytes = (size_t)(left < group ? left : group) * sizeof(word);
    memcpy(padded, words, bytes);
    sort_group(padded, shape.length, &list);
    memcpy(words, padded, bytes);
  }
}

#endif
