/* Seeded random numbers (SplitMix64), the same on every machine. */
#ifndef RANDOM_H
#define RANDOM_H

#include <stdint.h>

typedef struct random_bits {
  uint64_t state;
} random_bits;

static inline uint64_t random_word(random_bits *random) {
  uint64_t x = random->state += 0x9e3779b97f4a7c15U;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9U;
  x = (x ^ x >> 27) * 0x94d049bb133111ebU;
  return x ^ x >> 31;
}

/* From 0 to bound - 1, for a bound from 1 to 2^32. */
static inline int64_t random_below(random_bits *random, int64_t bound) {
  return (int64_t)((random_word(random) >> 32) * (uint64_t)bound >> 32);
}

/* From 1 to `most`, with each power of two about as likely as the next. */
static inline int64_t random_size(random_bits *random, int64_t most) {
  const int64_t limit = most >> random_below(random, 64 - __builtin_clzll((uint64_t)most));
  return limit - random_below(random, (limit + 1) / 2);
}

#define RANDOM_ITEM(random, array) (array)[random_below(random, sizeof(array) / sizeof *(array))]

#endif
