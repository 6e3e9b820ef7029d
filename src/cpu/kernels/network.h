/* Sorts up to 2^MAX_DEPTH vectors of words in registers.
 *
 * Consecutive words are thought of as lying down a lane, so that most comparisons are between whole
 * vectors. Batcher's odd-even network sorts each lane, bitonic merges join the lanes, and a
 * transposition puts the result in memory order. A run that must descend is complemented instead.
 * The only shuffle is vec_exchange. */
#ifndef LS_CPU_KERNELS_NETWORK_H
#define LS_CPU_KERNELS_NETWORK_H

#include <string.h>

enum {
  MAX_COLUMN = LS_LANE_LENGTH,
  NETWORK_WORDS = LANES << MAX_DEPTH,
  ROW_WORDS = LANES << ROW_DEPTH
};

/* One comparator a byte. The first 1, 5 and 19 sort 2, 4 and 8 inputs. */
static const uint8_t odd_even_network[] = {
    0x01, 0x23, 0x02, 0x13, 0x12, 0x45, 0x67, 0x46, 0x57, 0x56, 0x04, 0x26, 0x24, 0x15, 0x37, 0x35,
    0x12, 0x34, 0x56, 0x89, 0xAB, 0x8A, 0x9B, 0x9A, 0xCD, 0xEF, 0xCE, 0xDF, 0xDE, 0x8C, 0xAE, 0xAC,
    0x9D, 0xBF, 0xBD, 0x9A, 0xBC, 0xDE, 0x08, 0x4C, 0x48, 0x2A, 0x6E, 0x6A, 0x24, 0x68, 0xAC, 0x19,
    0x5D, 0x59, 0x3B, 0x7F, 0x7B, 0x35, 0x79, 0xBD, 0x12, 0x34, 0x56, 0x78, 0x9A, 0xBC, 0xDE};
static const int odd_even_sizes[] = {0, 1, 5, 19, 63};

LS_INLINE void order(vec *low, vec *high) {
  const vec a = *low, b = *high;
  *low = vec_min(a, b);
  *high = vec_other(a, b, *low);
}

/* The n-th number that has `bit` clear. */
LS_INLINE int with_bit_clear(int n, int bit) { return n + (n >> bit << bit); }

/* Swaps `bit` of the vector number with the same bit of the lane number. */
LS_INLINE void transpose_bit(vec *v, int vectors, int bit) {
  LS_UNROLL for (int n = 0; n < vectors / 2; n++) {
    const int i = with_bit_clear(n, bit);
    vec pair[2] = {v[i], v[i + (1 << bit)]};
    vec_exchange(pair, bit);
    v[i] = pair[0];
    v[i + (1 << bit)] = pair[1];
  }
}

/* The bit of the lane number that holds bit `rank` of a lane's place, once all are merged. With few
 * vectors, the lane bits that the last transposition cannot move are then already in place. */
LS_INLINE int merged_bit(int depth, int rank) {
  return (depth + rank) % (LANE_BITS ? LANE_BITS : 1);
}

/* The bit of the lane number that merge number `level` joins over. */
LS_INLINE int lane_bit(int depth, int level) { return merged_bit(depth, LANE_BITS - 1 - level); }

/* All ones in the lanes whose runs descend as they enter merge number `level`. */
LS_INLINE vec descending_lanes(int depth, int level) {
  if (level == LANE_BITS) return vec_fill(0);
  vec pair[2] = {vec_fill(0), vec_fill(-1)};
  vec_exchange(pair, lane_bit(depth, level));
  return pair[0];
}

/* The stages of a merge that compare lanes. An exchange is not undone before the next, so each bit
 * of a lane's place moves on to where the one below it was, and the lowest to the merge's own. */
LS_INLINE void order_lanes(vec pair[2], int depth, int level) {
  LS_UNROLL for (int stage = 0; stage < LANE_BITS; stage++) {
    if (stage > level) continue;
    vec_exchange(pair, lane_bit(depth, stage ? stage - 1 : level));
    const vec least = vec_min(pair[0], pair[1]);
    pair[1] = vec_max(pair[0], pair[1]); /* The next exchange waits, so not by way of the least. */
    pair[0] = least;
  }
  vec_exchange(pair, lane_bit(depth, level));
}

LS_INLINE void order_vectors(vec *v, int vectors, int bit) {
  LS_UNROLL for (int n = 0; n < vectors / 2; n++) {
    const int i = with_bit_clear(n, bit);
    order(&v[i], &v[i + (1 << bit)]);
  }
}

/* Sorts lanes that are bitonic. Each half is finished in turn, which keeps it in registers. */
LS_INLINE void merge_columns(vec *v, int depth) {
  const int half = 1 << (depth - 1);
  order_vectors(v, 2 * half, depth - 1);
  LS_UNROLL for (int bit = depth - 2; bit >= 0; bit--) order_vectors(v, half, bit);
  LS_UNROLL for (int bit = depth - 2; bit >= 0; bit--) order_vectors(v + half, half, bit);
}

LS_INLINE void run_odd_even(vec *v, int depth) {
  const int comparators = odd_even_sizes[depth];
  LS_UNROLL for (int i = 0; i < comparators; i++) {
    order(&v[odd_even_network[i] >> 4], &v[odd_even_network[i] & 15]);
  }
}

/* Sorts each lane of 2^depth vectors, up to MAX_COLUMN. */
LS_INLINE void sort_columns(vec *v, int depth) {
  run_odd_even(v, depth < 5 ? depth : 4);
  if (depth < 5) return;
  run_odd_even(v + 16, 4);
  LS_UNROLL for (int i = 0; i < 8; i++) {
    const vec held = v[16 + i];
    v[16 + i] = v[31 - i];
    v[31 - i] = held;
  }
  merge_columns(v, depth);
}

LS_INLINE void merge_lanes(vec *v, int depth, int level) {
  const int vectors = 1 << depth;
  const vec flip = descending_lanes(depth, level) ^ descending_lanes(depth, level + 1);
  LS_UNROLL for (int i = 0; i < vectors; i += 2) {
    v[i] ^= flip;
    v[i + 1] ^= flip;
    order_lanes(v + i, depth, level);
  }
  merge_columns(v, depth);
}

/* Where vector `i` belongs once the lanes are merged and transposed. */
LS_INLINE int vector_place(int depth, int i) {
  if (depth < LANE_BITS) return i;
  int place = i >> LANE_BITS;
  LS_UNROLL for (int level = 0; level < LANE_BITS; level++) {
    place |= (i >> merged_bit(depth, level) & 1) << (depth - LANE_BITS + level);
  }
  return place;
}

/* Sorts LANES << depth words. */
LS_INLINE void sort_network(word *words, int depth) {
  const int vectors = 1 << depth;
  vec v[MAX_COLUMN];
  LS_UNROLL for (int64_t i = 0; i < vectors; i++) {
    v[i] = vec_load(words + i * LANES) ^ descending_lanes(depth, 0);
  }
  sort_columns(v, depth);
  LS_UNROLL for (int level = 0; level < LANE_BITS; level++) merge_lanes(v, depth, level);
  const int bits = depth < LANE_BITS ? depth : LANE_BITS;
  LS_UNROLL for (int bit = 0; bit < bits; bit++) transpose_bit(v, vectors, bit);
  LS_UNROLL for (int i = 0; i < vectors; i++) {
    vec_store(words + (int64_t)vector_place(depth, i) * LANES, v[i]);
  }
}

/* The size of the least network that holds `count` words. */
LS_INLINE int64_t network_size(int64_t count) {
  return (int64_t)1 << ls_bit_length((uint64_t)(count - 1) | (2 * LANES - 1));
}

static void sort_window(word *words, int64_t size) {
  const int64_t vectors = size / LANES;
  if (vectors == 2) sort_network(words, 1);
  if (vectors == 4) sort_network(words, 2);
  if (vectors == 8) sort_network(words, 3);
  if (vectors == 16) sort_network(words, 4);
  if (vectors == 32 && ROW_DEPTH == 5) sort_network(words, 5);
}

/* Sorts 1 to ROW_WORDS words, and touches no others. */
static void sort_few(word *words, int64_t count) {
  const int64_t size = network_size(count);
  if (size == count) {
    sort_window(words, size);
    return;
  }
  _Alignas(vec) word padded[ROW_WORDS];
  for (int64_t i = count / LANES * LANES; i < size; i += LANES) {
    vec_store(padded + i, vec_fill(WORD_MAX));
  }
  memcpy(padded, words, (size_t)count * sizeof(word));
  sort_window(padded, size);
  memcpy(words, padded, (size_t)count * sizeof(word));
}

#endif
