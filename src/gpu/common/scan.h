/* Reductions and scans over 32 lanes and over a block. The 32 are a warp, or half of a wide one. */
#ifndef LS_GPU_COMMON_SCAN_H
#define LS_GPU_COMMON_SCAN_H

#include "gpu/common/word.h"

LS_DEVICE ls_word ls_least_word_of_32(ls_word x) {
  if (LS_CODE_BITS == 32) return ls_least_of_32((uint32_t)x);
  const uint64_t high = ls_least_of_32(ls_upper(x));
  return (ls_word)(high << 32 | ls_least_of_32(ls_upper(x) == high ? (uint32_t)x : UINT32_MAX));
}

/* Widens [least, greatest] to the block's. A barrier must come before the 64 words are reused. */
LS_DEVICE void ls_block_range(ls_word *least, ls_word *greatest, ls_word *words) {
  const uint32_t lane = ls_thread() % LS_LANES, warp = ls_thread() / LS_LANES;
  const ls_word low = ls_least_word_of_32(*least), high = ls_least_word_of_32(~*greatest);
  if (lane < 2) words[LS_LANES * lane + warp] = lane ? high : low;
  ls_sync_block();
  const uint32_t other = lane < ls_threads() / LS_LANES ? lane : 0;
  *least = ls_least_word_of_32(words[other]);
  *greatest = ~ls_least_word_of_32(words[LS_LANES + other]);
}

/* The sum of x over this lane and the lower ones. */
LS_DEVICE uint32_t ls_inclusive_scan_of_32(uint32_t x) {
  LS_UNROLL for (uint32_t distance = 1; distance < LS_LANES; distance *= 2) {
    const uint32_t earlier = ls_shuffle_up(x, distance);
    if (ls_thread() % LS_LANES >= distance) x += earlier;
  }
  return x;
}

LS_DEVICE uint64_t ls_inclusive_scan64_of_32(uint64_t x) {
  LS_UNROLL for (uint32_t distance = 1; distance < LS_LANES; distance *= 2) {
    const uint64_t earlier =
        (uint64_t)ls_shuffle_up(ls_upper(x), distance) << 32 | ls_shuffle_up((uint32_t)x, distance);
    if (ls_thread() % LS_LANES >= distance) x += earlier;
  }
  return x;
}

/* The sum over the earlier threads, and over all. */
typedef struct ls_scan {
  uint32_t before, total;
} ls_scan;

/* The exclusive scan of x over the block. A barrier must come before the 32 words are reused. */
LS_DEVICE ls_scan ls_block_scan(uint32_t x, uint32_t *words) {
  LS_ASSERT(ls_threads() % LS_LANES == 0 && ls_threads() <= LS_LANES * LS_LANES);
  const uint32_t lane = ls_thread() % LS_LANES, warp = ls_thread() / LS_LANES;
  const uint32_t running = ls_inclusive_scan_of_32(x);
  if (lane == 31) words[warp] = running;
  ls_sync_block();
  const uint32_t of_warp = lane < ls_threads() / LS_LANES ? words[lane] : 0;
  const uint32_t before = ls_sum_of_32(lane < warp ? of_warp : 0);
  const ls_scan sums = {before + running - x, ls_sum_of_32(of_warp)};
  return sums;
}

/* The exclusive scan of an x too wide for that, in two parts. It takes twice the words. */
LS_DEVICE uint64_t ls_block_scan64(uint64_t x, uint32_t *words) {
  enum { LOW_BITS = 22 }; /* A sum of 1024 low parts fits a word. */
  LS_ASSERT(x >> LOW_BITS <= UINT32_MAX);
  const uint64_t high = ls_block_scan((uint32_t)(x >> LOW_BITS), words).before;
  return (high << LOW_BITS) + ls_block_scan((uint32_t)x % (1 << LOW_BITS), words + LS_LANES).before;
}

#endif
