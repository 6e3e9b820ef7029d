/* An input of the fuzzer, read as a series of choices. Each takes whole bytes, so that a change to
 * one byte changes one choice. Past the end every choice is 0, which is always the plainest. */
#ifndef FUZZ_CHOICES_H
#define FUZZ_CHOICES_H

#include <stddef.h>

#include "harness/random.h"

typedef struct choices {
  const uint8_t *next;
  size_t left;
} choices;

static inline uint64_t choose_bytes(choices *from, int count) {
  uint64_t word = 0;
  for (int i = 0; i < count && from->left; i++, from->left--)
    word |= (uint64_t)*from->next++ << 8 * i;
  return word;
}

/* From 0 to bound - 1. */
static inline int64_t choose(choices *from, int64_t bound) {
  return (int64_t)(choose_bytes(from, bound <= 256 ? 1 : 4) % (uint64_t)bound);
}

static inline int choose_rarely(choices *from, int one_in) {
  return choose(from, one_in) == one_in - 1;
}

/* From 0 to `most`. Each power of two is as likely as the next, and half are next to one. */
static inline int64_t choose_size(choices *from, int64_t most) {
  const int64_t power = (int64_t)1 << choose(from, 64 - __builtin_clzll((uint64_t)most | 1));
  const int64_t near = choose(from, 6), any = (int64_t)(choose_bytes(from, 3) % (uint64_t)power);
  const int64_t size = power + (near < 2 ? near : near == 2 ? -1 : any);
  return size < most ? size : most;
}

#define CHOOSE_ITEM(from, array) (array)[choose(from, sizeof(array) / sizeof *(array))]

enum { SEEDED_BYTES = 256 };

/* An input made of a seed alone. */
static inline choices seeded_choices(uint64_t seed, uint8_t bytes[SEEDED_BYTES]) {
  random_bits random = {seed};
  for (int i = 0; i < SEEDED_BYTES; i++) bytes[i] = (uint8_t)random_word(&random);
  return (choices){bytes, SEEDED_BYTES};
}

#endif
