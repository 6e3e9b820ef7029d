/* Sorts words that are nearly in order, in place and in about one pass.
 *
 * Words that are a few places off are put right by networks over overlapping windows. Those that
 * are far off are split from the rest, sorted, and merged back: dropping both words of each descent
 * leaves a rising sequence, and drops at most twice as many as must move (Splitsort, by Levcopoulos
 * and Petersson). The merge needs room, and takes that of the greatest words, whose order it spoils
 * and which are then sorted again. */
#ifndef LS_CPU_KERNELS_NEARLY_SORTED_H
#define LS_CPU_KERNELS_NEARLY_SORTED_H

#include "cpu/kernels/quicksort.h"

enum {
  TREND_WORDS = 32,   /* so many pairs of far words tell whether a row rises */
  PROBED_WORDS = 128, /* and so many pairs of near ones, how it departs from that */
  /* A descent costs about as much as quicksort takes for this many words. */
  DESCENT_WORDS = LANES < 4 ? 16 : 4 * LANES,
  REACH = NETWORK_WORDS / 4 /* windows overlap by so many words */
};

/* Of `pairs` pairs of words `distance` apart, all along the row, how many do not rise. */
LS_INLINE int count_level_or_falling(const word *words, int64_t count, int64_t distance,
                                     int pairs) {
  const int64_t vectors = pairs / LANES, stride = (count - distance - LANES) / vectors;
  int rises = 0;
  for (int64_t i = 0; i < vectors; i++) {
    const word *at = words + stride / 2 + i * stride;
    rises += vec_count(vec_greater(vec_load(at + distance), vec_load(at)));
  }
  return pairs - rises;
}

/* Moves `count` words by `gap` places, up if `direction` is 1 and down if it is -1. The words that
 * they displace take the places that they leave, in any order. */
LS_INLINE void slide(word *words, int64_t count, int64_t gap, int64_t direction) {
  const int64_t distance = direction * gap;
  word *next = direction < 0 ? words : words + count - 1;
  if (!gap) return;
  if (gap < LANES && count > gap) {
    word held[LANES];
    LS_ROLLED for (int64_t i = 0; i < gap; i++) held[i] = next[direction * (i + 1)];
    memmove(words + distance, words, (size_t)count * sizeof(word));
    LS_ROLLED for (int64_t i = 0; i < gap; i++) next[direction * (i + 1 - count)] = held[i];
    return;
  }
  for (; count >= LANES; count -= LANES, next -= direction * LANES) {
    word *const from = direction < 0 ? next : next + 1 - LANES;
    const vec displaced = vec_load(from + distance);
    vec_store(from + distance, vec_load(from));
    vec_store(from, displaced);
  }
  LS_ROLLED for (; count > 0; count--, next -= direction) {
    const word displaced = next[distance];
    next[distance] = *next;
    *next = displaced;
  }
}

/* Where the words from `at` on first fall, or `end`. */
LS_INLINE word *end_of_rise(word *at, word *end) {
  for (; end - at > LANES; at += LANES) {
    const unsigned falls = vec_greater(vec_load(at), vec_load(at + 1));
    if (falls) return at + __builtin_ctz(falls) + 1;
  }
  while (at + 1 < end && at[0] <= at[1]) at++;
  return at + 1;
}

/* Brings a rising sequence to the front and gives its length, or gives 0 if it would be short. */
static int64_t split_off_strays(word *words, int64_t count) {
  word *kept = words, *next = words, *const end = words + count;
  while (next < end) {
    if (kept > words && kept[-1] > *next) {
      kept--, next++;
      if (next - kept > 4 * count / DESCENT_WORDS) return 0;
      continue;
    }
    const int64_t rising = end_of_rise(next, end) - next;
    slide(next, rising, next - kept, -1);
    kept += rising;
    next += rising;
  }
  return kept - words;
}

/* How many of the sorted words before `end` are greater than `bound`. */
LS_INLINE int64_t count_greater(const word *words, const word *end, word bound) {
  const word *at = end;
  for (; at - words >= LANES && at[-LANES] > bound;) at -= LANES;
  if (at - words >= LANES)
    return end - at + vec_count(vec_greater(vec_load(at - LANES), vec_fill(bound)));
  while (at > words && at[-1] > bound) at--;
  return end - at;
}

/* The last places are to hold the greatest words. Some strays are among those, and for each that is
 * not, one of the last kept words is. The other kept words and strays are merged from the top down,
 * by trading places with these. */
static void merge_strays(word *words, int64_t kept, int64_t count) {
  word *const strays = words + kept;
  int64_t left = 0;
  quicksort(strays, count - kept);
  while (kept + left < count && strays[left] < words[kept - 1 - left]) left++;
  for (word *end = strays - left; left > 0; left--) {
    const word stray = strays[left - 1];
    const int64_t above = count_greater(words, end, stray);
    end -= above;
    slide(end, above, left, 1);
    strays[left - 1] = end[left - 1];
    end[left - 1] = stray;
  }
  quicksort(strays, count - kept);
}

/* Sorts a row in which no word is more than REACH places after its own. */
static void sort_overlapping_windows(word *words, int64_t count) {
  for (int64_t at = 0; at + NETWORK_WORDS < count; at += NETWORK_WORDS - REACH)
    sort_window(words + at, NETWORK_WORDS);
  sort_window(words + count - NETWORK_WORDS, NETWORK_WORDS);
}

LS_INLINE int mostly_rises(const word *words, int64_t count, int64_t distance, int pairs) {
  return count_level_or_falling(words, count, distance, pairs) <= pairs / DESCENT_WORDS;
}

/* Returns whether it sorted the words. If not, it may have changed their order. */
static int sort_if_nearly_sorted(word *words, int64_t count) {
  const int pairs = count < 4 * PROBED_WORDS ? TREND_WORDS : PROBED_WORDS;
  if (!mostly_rises(words, count, 1, pairs)) {
    if (!mostly_rises(words, count, REACH, pairs)) return 0;
    sort_overlapping_windows(words, count);
  }
  const int64_t kept = split_off_strays(words, count);
  if (kept && kept < count) merge_strays(words, kept, count);
  return kept > 0;
}

/* One network beats any search for order, except the largest one on vectors of few lanes. */
static void sort_words(word *words, int64_t count) {
  const int is_short =
      LANES > 4 ? fits_network(count) : count <= (int64_t)ls_max64(NETWORK_WORDS, 2 * TREND_WORDS);
  if (is_short || count_level_or_falling(words, count, count / 4, TREND_WORDS) > TREND_WORDS / 8 ||
      !sort_if_nearly_sorted(words, count))
    quicksort(words, count);
}

#endif
