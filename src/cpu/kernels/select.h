/* The kernels that select/kernels.h declares. Group minima take the same time on any data. The
 * filter reads again only the groups that reach the threshold, and branches once an item that
 * passes. */
#ifndef LS_CPU_KERNELS_SELECT_H
#define LS_CPU_KERNELS_SELECT_H

#include "cpu/kernels/convert.h"
#include "cpu/kernels/quicksort.h"
#include "cpu/kernels/repeated_minimum.h"
#include "cpu/select/kernels.h"

enum {
  MASK_WORDS = 64,
  STREAMED_KEYS = 8192 / WORD_BITS, /* few enough that their prefetches are all in flight at once */
  PREFETCH_KEYS = 4 * STREAMED_KEYS
};

_Static_assert((int)LANES <= (int)LS_MAX_LANES, "a chunk holds whole groups");

LS_INLINE void copy_keys(char *to, const char *from, int64_t stride, int64_t count, size_t width) {
  LS_UNROLL_4 for (int64_t i = 0; i < count; i++) ls_copy(to + i * width, from + i * stride, width);
}

/* Encodes up to a chunk of the source's keys. */
static void encode_source(const ls_source *source, int64_t begin, int64_t count, word *words) {
  const int64_t stride = source->stride;
  conversion c = {.from = source->data + begin * stride, .to = (char *)words, .count = count};
  word dense[LS_CHUNK_KEYS];
  if (stride == -source->width) {
    reverse_keys((char *)dense, c.from, count, source->width);
    c.from = (const char *)dense;
  } else if (stride != source->width) {
    switch (WORD_BITS == 64 ? 8 : source->width) {
      case 1: copy_keys((char *)dense, c.from, stride, count, 1); break;
      case 2: copy_keys((char *)dense, c.from, stride, count, 2); break;
      default: copy_keys((char *)dense, c.from, stride, count, sizeof(word));
    }
    c.from = (const char *)dense;
  }
  convert(ENCODE, &c, source->codec, source->width);
}

/* Gives up to a chunk of the source's words, which are in `buffer` unless the source has them. */
LS_INLINE const word *fetch(const ls_source *source, int64_t begin, int64_t count, word *buffer) {
  if (!source->codec) return (const word *)source->data + begin;
  encode_source(source, begin, count, buffer);
  return buffer;
}

/* ---- Group minima ---- */

LS_INLINE vec least_of(const word *words, int64_t vectors) {
  vec even = vec_load(words), odd = vec_load(words + (vectors - 1) * LANES);
  LS_UNROLL_4 for (int64_t i = 1; i + 1 < vectors; i += 2) {
    odd = vec_min(odd, vec_load(words + i * LANES));
    even = vec_min(even, vec_load(words + (i + 1) * LANES));
  }
  return vec_min(even, odd);
}

/* Keeps memory busy while the keys before these are encoded. */
LS_INLINE void prefetch(const ls_source *source, int64_t begin, int64_t end) {
  const int64_t direction = source->stride < 0 ? -1 : 1;
  if (source->stride != direction * source->width) return;
  for (int64_t at = begin * source->width; at < end * source->width; at += LS_CACHE_LINE_BYTES) {
    __builtin_prefetch(source->data + direction * at);
  }
}

static void group_minima(const ls_source *source, ls_item_range items, int group_bits,
                         void *minima) {
  _Alignas(vec) word buffer[LS_CHUNK_KEYS];
  word *next = (word *)minima + (items.begin >> group_bits);
  const int64_t group = (int64_t)1 << group_bits,
                step = (int64_t)ls_max64(group * LANES, STREAMED_KEYS);
  for (int64_t begin = items.begin; begin < items.end; begin += step) {
    const int64_t count = (int64_t)ls_min64(step, items.end - begin), ahead = begin + PREFETCH_KEYS;
    prefetch(source, ahead, (int64_t)ls_min64(ahead + step, items.end));
    const word *words = fetch(source, begin, count, group_bits ? buffer : next);
    if (!group_bits) {
      if (words != next) memcpy(next, words, (size_t)count * sizeof(word));
      next += count;
      continue;
    }
    const int64_t vectors = count / LANES;
    for (int64_t i = 0; i < vectors; i += group, next += LANES) {
      vec_store(next, least_of(words + i * LANES, (int64_t)ls_min64(group, vectors - i)));
    }
  }
}

/* ---- Quickselect: quicksort's splits, and so its worst case, but on one side only ---- */

static ls_threshold quickselect(void *words, int64_t count, int64_t rank) {
  word *const first = words, *const wanted = first + rank;
  range r = {first, count, WORD_MIN, WORD_MAX, 0};
  if (!rank) {
    tighten_bounds(&r);
    return (ls_threshold){r.least, 0};
  }
  while (r.count > NETWORK_WORDS) {
    const word pivot = r.least < r.greatest ? choose_pivot(&r) : r.least;
    if (r.least == r.greatest) return (ls_threshold){r.least, r.words - first};
    const int64_t lows = partition(r.words, r.count, pivot), highs = r.count - lows;
    const int64_t few = r.bisect ? 0 : r.count / LOPSIDED;
    r = wanted < r.words + lows ? (range){r.words, lows, r.least, pivot, highs < few}
                                : (range){r.words + lows, highs, pivot + 1, r.greatest, lows < few};
  }
  sort_few(r.words, r.count);
  const word *tie = wanted;
  while (tie > r.words && tie[-1] == *wanted) tie--;
  return (ls_threshold){*wanted, tie - first};
}

/* ---- The filter ---- */

typedef struct filter_state {
  const ls_cpu_filter *restrict filter;
  const int64_t *positions;
  ls_items out;
  ls_filter_counts passed;
  int64_t ties_seen;
} filter_state;

/* One bit for each of up to MASK_WORDS words that is equal to `bound`, or else that is less. */
LS_INLINE uint64_t compare(const word *words, int64_t count, vec bound, int equal) {
  uint64_t mask = 0;
  LS_UNROLL for (int i = 0; i < MASK_WORDS; i += LANES) {
    if (i >= count) break;
    const vec v = vec_load(words + i);
    mask |= (uint64_t)(equal ? vec_equal(v, bound) : vec_greater(bound, v)) << i;
  }
  return mask & UINT64_MAX >> (MASK_WORDS - count);
}

/* The mask less its lowest `count` set bits. */
LS_INLINE uint64_t drop_bits(uint64_t mask, int64_t count) {
  if (count >= __builtin_popcountll(mask)) return 0;
  for (; count > 0; count--) mask &= mask - 1;
  return mask;
}

LS_INLINE void filter_some(filter_state *s, const word *words, int64_t begin, int64_t count) {
  const vec bound = vec_fill((word)s->filter->word);
  const uint64_t below = s->filter->passes_below ? compare(words, count, bound, 0) : 0;
  uint64_t ties = s->ties_seen < s->filter->end_tie ? compare(words, count, bound, 1) : 0;
  int64_t next = s->passed.below + s->passed.ties;
  if (ties) {
    const int64_t seen = s->ties_seen;
    s->ties_seen += __builtin_popcountll(ties);
    ties =
        drop_bits(ties, s->filter->first_tie - seen) ^ drop_bits(ties, s->filter->end_tie - seen);
    s->passed.ties += __builtin_popcountll(ties);
  }
  s->passed.below += __builtin_popcountll(below);
  if (!s->out.words) return;
  for (uint64_t mask = below | ties; mask; mask &= mask - 1, next++) {
    const int i = __builtin_ctzll(mask);
    ((word *)s->out.words)[next] = words[i];
    s->out.positions[next] = s->positions ? s->positions[begin + i] : begin + i;
  }
}

/* Whether any of the groups whose minima these are can have an item that passes. */
LS_INLINE int may_pass(const filter_state *s, const word *minima) {
  const vec bound = vec_fill((word)s->filter->word), least = vec_load(minima);
  return vec_greater(bound, least) ||
         (s->ties_seen < s->filter->end_tie && vec_equal(least, bound));
}

static ls_filter_counts filter_items(const ls_source *source, ls_item_range items,
                                     const ls_cpu_filter *filter, ls_items out) {
  _Alignas(vec) word buffer[LS_CHUNK_KEYS];
  filter_state s = {filter, source->positions, out, {0, 0}, 0};
  const word *const minima = filter->minima;
  const int64_t tile = minima ? LANES << filter->group_bits : LS_CHUNK_KEYS;
  for (int64_t begin = items.begin; begin < items.end; begin += tile) {
    const int64_t count = (int64_t)ls_min64(tile, items.end - begin);
    if (minima && count == tile && !may_pass(&s, minima + (begin >> filter->group_bits))) continue;
    if (!filter->passes_below && s.ties_seen >= filter->end_tie) break;
    const word *words = fetch(source, begin, count, buffer);
    int64_t i = 0;
    for (; i + MASK_WORDS <= count; i += MASK_WORDS)
      filter_some(&s, words + i, begin + i, MASK_WORDS);
    if (i < count) filter_some(&s, words + i, begin + i, count - i);
  }
  return s.passed;
}

static const ls_select_kernels select_kernels = {group_minima, quickselect, filter_items,
                                                 repeated_minimum};

#endif
