/* Sorts words in place: quicksort down to ranges that fit a network.
 *
 * Each range carries bounds on its words, and is finished when they meet, which disposes of equal
 * keys. After a lopsided split the pivot is the middle of the range's true bounds. So every other
 * split takes a fixed share off the count or halves the bounds, and a word takes part in
 * O(log n + WORD_BITS) of them whatever the input. */
#ifndef LS_CPU_KERNELS_QUICKSORT_H
#define LS_CPU_KERNELS_QUICKSORT_H

#include "cpu/kernels/network.h"
#include "cpu/kernels/partition.h"

enum {
  LOPSIDED = 16,                    /* a split whose smaller side has under 1/16 of the words */
  WIDE_SAMPLE = 32 * NETWORK_WORDS, /* ranges from this size get a larger sample */
  MAX_PENDING = 64                  /* the smaller side goes first, so each halves the count */
};

typedef struct range {
  word *words;
  int64_t count;
  word least, greatest;
  int bisect; /* whether it is the larger side of a lopsided split */
} range;

LS_INLINE vec median_of_three(const word *words, int64_t stride) {
  vec a = vec_load(words), b = vec_load(words + stride);
  order(&a, &b);
  return vec_max(a, vec_min(b, vec_load(words + 2 * stride)));
}

static void tighten_bounds(range *r) {
  word least = WORD_MAX, greatest = WORD_MIN;
  for (int64_t i = 0; i < r->count; i++) {
    least = r->words[i] < least ? r->words[i] : least;
    greatest = r->words[i] > greatest ? r->words[i] : greatest;
  }
  r->least = least;
  r->greatest = greatest;
}

/* A quartile of the medians of three that evenly spaced vectors give. Where that is also their
 * greatest, its many copies are split off from the lesser words; and where it is their only one, it
 * may be the range's too, which true bounds tell sooner than a partition. */
LS_INLINE word sample_quartile(range *r, int64_t vectors, int quartile) {
  _Alignas(vec) word sample[8 * LANES];
  const int64_t stride = (r->count - LANES) / (3 * vectors);
  for (int64_t i = 0; i < vectors; i++) {
    const word *first = r->words + stride / 2 + i * stride;
    vec_store(sample + i * LANES, median_of_three(first, vectors * stride));
  }
  sort_window(sample, vectors * LANES);
  const word chosen = sample[(vectors * LANES - 1) * quartile / 4];
  if (chosen < sample[vectors * LANES - 1]) return chosen;
  if (chosen == sample[0]) tighten_bounds(r);
  return chosen > r->least ? chosen - 1 : chosen;
}

/* At least the lower bound and less than the upper, so that both sides' bounds are narrower; unless
 * it finds that the bounds meet. */
LS_INLINE word choose_pivot(range *r) {
  if (r->bisect) tighten_bounds(r);
  if (r->bisect) return r->least + (word)(((uword)r->greatest - (uword)r->least) / 2);
  /* Halves of a range that just overflows a network would fill two poorly. A third fits a half. */
  const int quartile = 2 * r->count < 3 * (int64_t)NETWORK_WORDS ? 1 : 2;
  return r->count < WIDE_SAMPLE ? sample_quartile(r, 2, quartile) : sample_quartile(r, 8, 2);
}

/* Ranges are in order among themselves, so sorting a window that takes in some of the neighbours
 * leaves every word in its own range. That fills the network without padding. */
LS_INLINE void sort_leaf(const range *r, word *end) {
  const int64_t size = network_size(r->count);
  sort_window(end - r->words < size ? end - size : r->words, size);
}

LS_INLINE int fits_network(int64_t count) {
  return count <= NETWORK_WORDS || (count <= ROW_WORDS && count > ROW_WORDS - ROW_WORDS / 16);
}

static void quicksort(word *words, int64_t count) {
  if (fits_network(count)) {
    sort_few(words, count);
    return;
  }
  range pending[MAX_PENDING];
  int waiting = 0;
  range r = {words, count, WORD_MIN, WORD_MAX, 0};
  for (;;) {
    if (r.count > NETWORK_WORDS && r.least < r.greatest) {
      const word pivot = choose_pivot(&r);
      if (r.least == r.greatest) continue;
      const int64_t lows = partition(r.words, r.count, pivot), highs = r.count - lows;
      const int64_t few = r.bisect ? 0 : r.count / LOPSIDED;
      const range sides[2] = {{r.words, lows, r.least, pivot, highs < few},
                              {r.words + lows, highs, pivot + 1, r.greatest, lows < few}};
      pending[waiting++] = sides[lows < highs];
      r = sides[lows >= highs];
      continue;
    }
    if (r.count > 1 && r.least < r.greatest) sort_leaf(&r, words + count);
    if (!waiting) return;
    r = pending[--waiting];
  }
}

#endif
