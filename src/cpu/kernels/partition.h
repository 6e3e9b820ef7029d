/* Partitions words in place, a vector at a time (after Bramas, arXiv 1704.08579).
 *
 * A block at each end is set aside to make room. Each vector is then written to both ends, which
 * keep only their own lanes of it, and the next block is read from the end with less room. */
#ifndef LS_CPU_KERNELS_PARTITION_H
#define LS_CPU_KERNELS_PARTITION_H

#include "cpu/kernels/network.h"

enum {
  BLOCK_VECTORS = 8,
  BLOCK_WORDS = BLOCK_VECTORS * LANES,
  AHEAD_BYTES = 4096,     /* the processor's own prefetching stops at each page */
  LEAST_PREFETCHED = 8192 /* fewer words are in a near cache */
};

_Static_assert(2 * BLOCK_WORDS <= NETWORK_WORDS && 2 * BLOCK_WORDS <= LS_LEAST_PARTITION,
               "whatever is partitioned holds two blocks");

/* The words before `low` and from `high` on are placed. */
typedef struct ends {
  word *low, *high;
} ends;

/* Places the first `count` lanes. */
LS_INLINE void place(ends *placed, vec v, vec pivot, int count) {
  unsigned mask = vec_greater(v, pivot);
  if (count < LANES) mask &= (1U << count) - 1;
  vec_store_split(v, mask, placed->low, placed->high);
  const int64_t highs = vec_count(mask);
  placed->low += count - highs;
  placed->high -= highs;
}

/* Moves the words up to `bound` to the front, and counts them. */
static int64_t partition(word *words, int64_t count, word bound) {
  const vec pivot = vec_fill(bound);
  ends placed = {words, words + count};
  const word *next = words + BLOCK_WORDS, *end = words + count - BLOCK_WORDS;
  vec aside[2 * BLOCK_VECTORS];
  LS_UNROLL for (int64_t i = 0; i < BLOCK_VECTORS; i++) {
    aside[i] = vec_load(words + i * LANES);
    aside[BLOCK_VECTORS + i] = vec_load(end + i * LANES);
  }

  /* What does not make a whole block is less than the room at either end. */
  const int odd_words = (int)(count & (LANES - 1));
  place(&placed, vec_load(next), pivot, odd_words);
  next += odd_words;
  for (; (end - next) & (BLOCK_WORDS - 1); next += LANES) {
    place(&placed, vec_load(next), pivot, LANES);
  }

  while (next < end) {
    const word *block = next;
    int64_t ahead = AHEAD_BYTES;
    if (next - placed.low <= BLOCK_WORDS) {
      next += BLOCK_WORDS;
    } else {
      block = end -= BLOCK_WORDS;
      ahead = -AHEAD_BYTES;
    }
    if (count >= LEAST_PREFETCHED && end - next > AHEAD_BYTES / (int)sizeof(word)) {
      LS_UNROLL for (int i = 0; i < BLOCK_VECTORS * (int)sizeof(vec); i += LS_CACHE_LINE_BYTES)
          ls_cpu_prefetch(block, ahead + i);
    }
    vec v[BLOCK_VECTORS];
    LS_UNROLL for (int64_t i = 0; i < BLOCK_VECTORS; i++) v[i] = vec_load(block + i * LANES);
    LS_UNROLL for (int i = 0; i < BLOCK_VECTORS; i++) place(&placed, v[i], pivot, LANES);
  }
  LS_UNROLL for (int i = 0; i < 2 * BLOCK_VECTORS; i++) place(&placed, aside[i], pivot, LANES);
  return placed.low - words;
}

#endif
