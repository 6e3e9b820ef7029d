/* Judges from a sample how many keys of a row share some bits. Digits that each look uniform may
 * still go together, as they do in clustered or repeated keys, and only a sample shows that. The
 * pairs of samples that agree are counted in a hash table; a slot counts only for the hash that
 * wins it, so the count errs low. */
#ifndef LS_GPU_RADIX_GROUP_ESTIMATE_H
#define LS_GPU_RADIX_GROUP_ESTIMATE_H

#include "gpu/radix/schedule.h"

LS_DEVICE uint64_t ls_scramble(uint64_t x) {
  x = (x ^ x >> 32) * 0x9e3779b97f4a7c15;
  return (x ^ x >> 29) * 0x9e3779b97f4a7c15;
}

/* Twice the square root of the length has about two pairs for each copy of a typical key. */
LS_DEVICE uint32_t ls_sample_size(const ls_radix_params *params, int64_t length) {
  const int bits = 64 - ls_leading_zeros64((uint64_t)length - 1);
  return ls_min32(ls_max32(2u << bits / 2, LS_THREADS), params->most_samples);
}

LS_DEVICE int ls_is_sampled(uint32_t samples, int i) { return (uint32_t)i * LS_THREADS < samples; }

LS_DEVICE void ls_draw_sample(const ls_radix_params *params, const ls_long_segment *segment,
                              ls_word *codes) {
  const char *keys = ls_element(params, LS_INPUT, LS_KEYS, segment->row, segment->start);
  const uint64_t length = (uint64_t)segment->length;
  const uint32_t samples = ls_sample_size(params, segment->length);
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const uint32_t fraction = ls_upper(ls_scramble(1 + ls_here(ls_thread()) + i * LS_THREADS));
    const uint64_t position =
        (uint64_t)fraction * ls_upper(length) + ls_multiply_high(fraction, (uint32_t)length);
    const char *key = keys + (int64_t)position * params->places[LS_INPUT][LS_KEYS].step;
    codes[i] = ls_is_sampled(samples, i) ? *(const ls_word *)key : 0;
  }
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) codes[i] = ls_radix_code(params, codes[i]);
}

/* About how many keys agree with a typical one in `bits`. Up to two pairs are put down to chance.
 */
LS_DEVICE float ls_sampled_company(const ls_radix_params *params, int64_t length,
                                   const ls_word *codes, ls_word bits, uint32_t *table,
                                   uint32_t *sums) {
  enum { COUNTS = LS_THREADS * LS_ITEMS * 2, CHANCE = 2 };
  const uint32_t samples = ls_sample_size(params, length);
  uint32_t hashes[LS_ITEMS], winners = 0, pairs = 0;
  for (uint32_t slot = ls_thread(); slot < samples; slot += LS_THREADS) table[slot] = 0;
  ls_sync_block();
  LS_UNROLL for (int i = 0; i < LS_ITEMS && ls_is_sampled(samples, i); i++) {
    hashes[i] = ls_upper(ls_scramble(~(codes[i] & bits)));
    ls_atomic_max(&table[hashes[i] & (samples - 1)], hashes[i] / COUNTS * COUNTS);
  }
  ls_sync_block();
  LS_UNROLL for (int i = 0; i < LS_ITEMS && ls_is_sampled(samples, i); i++) {
    winners |= (uint32_t)(table[hashes[i] & (samples - 1)] == hashes[i] / COUNTS * COUNTS) << i;
  }
  ls_sync_block();
  LS_UNROLL for (int i = 0; i < LS_ITEMS && ls_is_sampled(samples, i); i++) {
    if (winners >> i & 1) pairs += ls_atomic_add(&table[hashes[i] & (samples - 1)], 1) % COUNTS;
  }
  pairs = ls_max32(ls_block_scan(pairs, sums).total, CHANCE) - CHANCE;
  return 2 * (float)pairs * (float)length / (float)(samples * samples);
}

#endif
