/* Finds which bits of a tile's codes matter. Real keys seldom fill their type, and once the least
 * code is subtracted, a radix sort has fewer digits to pass over and a packed word fewer to drop.
 *
 * The last code is left out, and counts as just above the others: it is that of padding, and of the
 * filler that callers used to other libraries put after their keys. */
#ifndef LANESORT_DETAIL_SPAN_H
#define LANESORT_DETAIL_SPAN_H

#include "tile_keys.h"

typedef struct ls_span {
  uint64_t least, top; /* the last code counts as `top`, and no other does */
  uint64_t last;
  int low, high; /* an offset has no bits outside [low, high) */
} ls_span;

/* How far a code lies above the least. */
LS_DEVICE uint64_t ls_offset_in(const ls_span *span, uint64_t code, int words) {
  if (words == 1) return ls_min32((uint32_t)code, (uint32_t)span->top) - (uint32_t)span->least;
  return ls_min64(code, span->top) - span->least;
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
  ls_share_least(&tile->team, pair, words);
  const uint64_t top = pair[1] == ones ? last : last - 1 - pair[1] + ((uint64_t)1 << (low & 63));
  const int high = words == 2 ? 64 - ls_leading_zeros64(top - pair[0])
                              : 32 - ls_leading_zeros32((uint32_t)(top - pair[0]));
  const ls_span span = {pair[0], top, last, low, high};
  return span;
}

#endif
