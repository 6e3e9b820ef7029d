/* Finds which bits of a tile's codes matter. Real keys seldom fill their type, and once the least
 * code is subtracted, a radix sort has fewer digits to pass over and a packed word fewer to drop.
 *
 * The last code is left out, and counts as just above the others: it is that of padding, and of the
 * filler that callers used to other libraries put after their keys. A least code
 * far under the rest, such as a zero for what is missing, likewise counts as just below them. */
#ifndef LANESORT_DETAIL_SPAN_H
#define LANESORT_DETAIL_SPAN_H

#include "tile_keys.h"

typedef struct ls_span {
  uint64_t least, top; /* what the tile's first code and the last count as, and no others do */
  uint64_t first, last;
  int low, high; /* an offset has no bits outside [low, high) */
} ls_span;

/* How far a code lies above the least. */
LS_DEVICE uint64_t ls_offset_in(const ls_span *span, uint64_t code, int words) {
  if (words == 2) return ls_max64(ls_min64(code, span->top), span->least) - span->least;
  const uint32_t least = (uint32_t)span->least;
  return ls_max32(ls_min32((uint32_t)code, (uint32_t)span->top), least) - least;
}

/* The least code of the tile but for `first`. */
LS_DEVICE uint64_t ls_second_code(const ls_tile_keys *tile, uint64_t first) {
  const int words = tile->spec.key_words;
  uint64_t gaps[2] = {ls_low_bits(32 * words), 0};
  uint32_t gap = UINT32_MAX;
  LS_UNROLL for (int i = 0; i < tile->spec.items; i++) {
    const uint64_t code = ls_own_code(tile, i);
    gap = ls_min32(gap, (uint32_t)code + ~(uint32_t)first);
    gaps[0] = words == 2 ? ls_min64(gaps[0], code + ~first) : gap;
  }
  ls_share_least(&tile->team, gaps, words);
  return first + gaps[0] + 1;
}

LS_DEVICE ls_span ls_find_span(const ls_tile_keys *tile) {
  const ls_spec *spec = &tile->spec;
  const ls_coder *coder = &tile->coder;
  const int words = spec->key_words, low = ls_spare_bits(spec) + coder->begin;
  const uint64_t ones = ls_low_bits(32 * words), last = ls_last_code(spec, coder);
  /* The least code, and the least gap under the last code, less one: for that itself, this wraps.
   */
  uint64_t pair[2] = {ones, ones};
  uint32_t least = UINT32_MAX, most = 0; /* for one word, as compilers do not narrow the pair */
  LS_UNROLL for (int i = 0; i < spec->items; i++) {
    const uint64_t code = ls_own_code(tile, i);
    least = ls_min32(least, (uint32_t)code);
    most = ls_max32(most, (uint32_t)code - (uint32_t)last);
    pair[0] = words == 2 ? ls_min64(pair[0], code) : least;
    pair[1] = words == 2 ? ls_min64(pair[1], last - 1 - code) : ~most;
  }
  const uint64_t own_least = pair[0], unit = (uint64_t)1 << (low & 63);
  ls_share_least(&tile->team, pair, words);
  ls_span span = {pair[0], pair[1] == ones ? last : last - 1 - pair[1] + unit, pair[0], last, low,
                  0};
  /* It shows that the first code is far off if all of some thread's are in the top eighth. */
  const uint64_t width = span.top - span.first;
  const int far_off = own_least != last && own_least - span.first > width - width / 8;
  if (ls_team_any(&tile->team, far_off)) {
    const uint64_t second = ls_second_code(tile, span.first);
    if (second > span.first && second < span.top) span.least = second - unit;
  }
  span.high = words == 2 ? 64 - ls_leading_zeros64(span.top - span.least)
                         : 32 - ls_leading_zeros32((uint32_t)(span.top - span.least));
  return span;
}

#endif
