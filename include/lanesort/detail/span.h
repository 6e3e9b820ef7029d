/* Finds which bits of a tile's codes matter. Real keys seldom fill their type, and once the least
 * code is subtracted, a radix sort has fewer digits to pass over and a packed word fewer to drop.
 */
#ifndef LANESORT_DETAIL_SPAN_H
#define LANESORT_DETAIL_SPAN_H

#include "plane.h"

typedef struct ls_span {
  uint64_t least;
  int low, high; /* a code less the least has no bits outside [low, high) */
} ls_span;

LS_DEVICE uint64_t ls_least_number_of_32(uint64_t x, int words) {
  if (words == 1) return ls_least_of_32((uint32_t)x);
  const uint32_t upper = ls_least_of_32(ls_upper(x));
  return (uint64_t)upper << 32 | ls_least_of_32(ls_upper(x) == upper ? (uint32_t)x : UINT32_MAX);
}

/* Replaces each of two numbers by the block's least. */
LS_DEVICE void ls_share_least(const ls_team *team, uint64_t *pair, int words) {
  const uint32_t lane = team->thread % 32, warps = team->size / 32;
  LS_UNROLL for (int n = 0; n < 2; n++) pair[n] = ls_least_number_of_32(pair[n], words);
  if (warps == 1) return;
  ls_sync_block();
  if (lane < 2)
    ls_set_number(&team->scratch[team->thread / 32 * 4 + 2 * lane], words,
                  lane ? pair[1] : pair[0]);
  ls_sync_block();
  LS_UNROLL for (uint32_t n = 0; n < 2; n++) {
    const uint32_t *posted = &team->scratch[ls_min32(lane, warps - 1) * 4 + 2 * n];
    pair[n] = ls_least_number_of_32(ls_get_number(posted, words), words);
  }
}

/* Also lowers the padding, from all ones to the greatest code. */
LS_DEVICE ls_span ls_find_span(const ls_entries *entries, const ls_team *team,
                               const ls_coder *coder) {
  const ls_spec *spec = &entries->spec;
  const int words = spec->key_words, padded = ls_has_padding(entries);
  const uint64_t ones = ls_low_bits(32 * words);
  uint64_t least = ones, greatest = 0;
  LS_UNROLL for (int i = 0; i < spec->items; i++) {
    const uint64_t code = ls_get_number(ls_entry(entries, i), words);
    const uint32_t position = ls_position(spec, team->thread, i, LANESORT_BLOCKED);
    least = ls_min64(least, code);
    greatest = ls_max64(greatest, padded && position >= entries->valid ? 0 : code);
  }
  uint64_t pair[2] = {least, greatest ^ ones};
  ls_share_least(team, pair, words);
  greatest = pair[1] ^ ones;
  least = ls_min64(pair[0], greatest); /* in case nothing is valid */
  LS_UNROLL for (int i = 0; i < spec->items; i++) {
    uint32_t *code = ls_entry(entries, i);
    if (padded) ls_set_number(code, words, ls_min64(ls_get_number(code, words), greatest));
  }
  const ls_span span = {least, ls_spare_bits(spec) + coder->begin,
                        words == 2 ? 64 - ls_leading_zeros64(greatest - least)
                                   : 32 - ls_leading_zeros32((uint32_t)(greatest - least))};
  return span;
}

/* Gives each entry the code from the position in `sources`, and that position. */
LS_DEVICE void ls_gather_entries(const ls_entries *entries, const ls_team *team,
                                 const uint32_t *sources) {
  const ls_spec *spec = &entries->spec;
  LS_UNROLL for (int w = 0; w < spec->key_words; w++) {
    ls_gather_words(spec, team, entries->words + w, entries->width, sources);
  }
  LS_UNROLL for (int i = 0; i < spec->items; i++) ls_entry(entries, i)[spec->key_words] =
      sources[i];
}

#endif
