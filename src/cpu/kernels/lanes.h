/* Sorts short rows a row a lane: transposes LANES of them, runs one network on whole vectors, and
 * transposes back. */
#ifndef LS_CPU_KERNELS_LANES_H
#define LS_CPU_KERNELS_LANES_H

#include "cpu/kernels/network.h"

/* Fewer rows would leave most lanes idle. */
static int suits_lanes(ls_shape shape) {
  return shape.length <= MAX_COLUMN && 2 * shape.rows >= LANES;
}

LS_INLINE void transpose(const word *from, int64_t from_stride, word *to, int64_t to_stride) {
  vec v[LANES];
  LS_UNROLL for (int i = 0; i < LANES; i++) v[i] = vec_load(from + i * from_stride);
  LS_UNROLL for (int bit = 0; bit < LANE_BITS; bit++) transpose_bit(v, LANES, bit);
  LS_UNROLL for (int i = 0; i < LANES; i++) vec_store(to + i * to_stride, v[i]);
}

/* Rows are padded with the greatest word to 2^depth. More than half of that is theirs. */
LS_INLINE void sort_transposed(word *transposed, int64_t length, int depth) {
  const int vectors = 1 << depth;
  vec v[MAX_COLUMN];
  LS_UNROLL for (int64_t i = 0; i < vectors; i++) {
    v[i] = 2 * i <= vectors || i < length ? vec_load(transposed + i * LANES) : vec_fill(WORD_MAX);
  }
  sort_columns(v, depth);
  LS_UNROLL for (int64_t i = 0; i < vectors; i++) vec_store(transposed + i * LANES, v[i]);
}

/* Sorts LANES rows. A row's last vector overlaps the one before it. Rows shorter than a vector run
 * on into the next, which is stored later; after the last that takes one more vector, kept as it
 * was. */
static void sort_group(word *words, int64_t length) {
  _Alignas(vec) word transposed[MAX_COLUMN * LANES];
  const int overruns = length < LANES;
  const int64_t last = overruns ? 0 : length - LANES;
  for (int64_t next = 0; next < length; next += LANES) {
    const int64_t column = next < last ? next : last;
    transpose(words + column, length, transposed + column * LANES, LANES);
  }
  switch (ls_bit_length((uint64_t)length - 1)) {
    case 0: return;
    case 1: sort_transposed(transposed, length, 1); break;
    case 2: sort_transposed(transposed, length, 2); break;
    case 3: sort_transposed(transposed, length, 3); break;
    case 4: sort_transposed(transposed, length, 4); break;
    default: sort_transposed(transposed, length, 5);
  }
  const vec after = overruns ? vec_load(words + LANES * length) : vec_fill(0);
  for (int64_t next = 0; next < length; next += LANES) {
    const int64_t column = next < last ? next : last;
    transpose(transposed + column * LANES, LANES, words + column, length);
  }
  if (overruns) vec_store(words + LANES * length, after);
}

static void sort_across_lanes(word *words, ls_shape shape) {
  const int64_t group = LANES * shape.length, overrun = shape.length < LANES ? LANES : 0;
  int64_t left = shape.rows * shape.length;
  for (; left >= group + overrun; left -= group, words += group) sort_group(words, shape.length);
  for (; left > 0; left -= group, words += group) {
    word padded[(MAX_COLUMN + 1) * LANES];
    const int64_t count = left < group ? left : group;
    for (int64_t i = count & -LANES; i < group + overrun; i += LANES)
      vec_store(padded + i, vec_fill(0));
    memcpy(padded, words, (size_t)count * sizeof(word));
    sort_group(padded, shape.length);
    memcpy(words, padded, (size_t)count * sizeof(word));
  }
}

#endif
