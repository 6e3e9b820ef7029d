/* Reductions and scans over 32 lanes and over a block. The 32 are a warp, or half of a wide one. */
#ifndef LS_KERNELS_COLLECTIVE_H
#define LS_KERNELS_COLLECTIVE_H

#include "word.h"

LS_DEVICE ls_word ls_least_word_of_32(ls_word x) {
  if (LS_CODE_BITS == 32) return ls_least_of_32((uint32_t)x);
  const uint64_t high = ls_least_of_32(ls_upper(x));
  return (ls_word)(high << 32 | ls_least_of_32(ls_upper(x) == high ? (uint32_t)x : UINT32_MAX));
}

/* Widens [least, greatest] to the block's. A barrier must come before the 64 words are reused. */
LS_DEVICE void ls_block_range(ls_word *least, ls_word *greatest, ls_word *words) {
  const uint32_t lane = ls_thread() % 32, warp = ls_thread() / 32;
  const ls_word low = ls_least_word_of_32(*least), high = ls_least_word_of_32(~*greatest);
  if (lane < 2) words[32 * lane + warp] = lane ? high : low;
  ls_sync_block();
  const uint32_t other = lane < ls_threads() / 32 ? lane : 0;
  *least = ls_least_word_of_32(words[other]);
  *greatest = ~ls_least_word_of_32(words[32 + other]);
}

/* The sum of x over this lane and the lower ones. */
LS_DEVICE uint32_t ls_running_sum_of_32(uint32_t x) {
  LS_UNROLL for (uint32_t distance = 1; distance < 32; distance *= 2) {
    const uint32_t earlier = ls_shuffle_up(x, distance);
    if (ls_thread() % 32 >= distance) x += earlier;
  }
  return x;
}

typedef struct ls_sums {
  uint32_t before, total;
} ls_sums;

/* Sums x over the block. A barrier must come before the 32 words are reused. */
LS_DEVICE ls_sums ls_block_sums(uint32_t x, uint32_t *words) {
  const uint32_t lane = ls_thread() % 32, warp = ls_thread() / 32;
  const uint32_t running = ls_running_sum_of_32(x);
  if (lane == 31) words[warp] = running;
  ls_sync_block();
  const uint32_t of_warp = lane < ls_threads() / 32 ? words[lane] : 0;
  const uint32_t before = ls_sum_of_32(lane < warp ? of_warp : 0);
  const ls_sums sums = {before + running - x, ls_sum_of_32(of_warp)};
  return sums;
}

#endif
