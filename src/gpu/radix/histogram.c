/* Counts every digit of every key in one read, and notes whether the rows are already in order.
 *
 * Blocks take equal shares of all the keys, so any number of rows fills the device. A counter
 * has a copy for each lane, or for a few, which keeps the atomics off each other's banks. */
#include "gpu/radix/tile_io.h"

typedef struct trend {
  int falls, rises;
} trend;

/* Items i with 32 i < valid are keys. `step` and `valid` are constants for most tiles. */
LS_DEVICE void count_items(const ls_radix_params *params, const char *keys, int64_t step, int width,
                           int valid, ls_word *codes) {
  /* Hidden, so that an address is one multiply-add and not a shift and an add. */
  const uint32_t bin_bytes = ls_here((uint32_t)sizeof(uint32_t) << params->copies_log);
  const uint32_t own = ls_here(ls_thread()) * (uint32_t)sizeof(uint32_t) & (bin_bytes - 1);
  uint32_t firsts[LS_WORD_BYTES];
  LS_UNROLL for (int digit = 0; digit < LS_WORD_BYTES; digit++) {
    firsts[digit] = digit < width ? ls_here(own + digit * LS_BINS * bin_bytes) : 0;
  }
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++, keys += LS_LANES * step) {
    codes[i] = LS_LANES * i < valid ? ls_read_word(keys, width) : 0;
  }
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    codes[i] = ls_radix_code(params, codes[i]);
    LS_UNROLL for (int digit = 0; digit < LS_WORD_BYTES; digit++) {
      if (digit >= width) continue;
      const uint32_t bin = ls_digit(codes[i], LS_WORD_BYTES - width + digit);
      if (LS_LANES * i < valid)
        ls_atomic_add((uint32_t *)((char *)ls_shared() + (bin * bin_bytes + firsts[digit])), 1);
    }
  }
}

/* Compares keys with their predecessors. A tie counts as a rise where reversing it would show. */
LS_DEVICE void follow_trend(const ls_radix_params *params, const ls_word *codes, const char *before,
                            int valid, trend *seen) {
  const int width = ls_radix_key_width(params);
  const ls_word first =
      before && valid > 0 ? ls_radix_code(params, ls_read_word(before, width)) : 0;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const ls_word previous = i ? ls_previous_code(codes, i) : first;
    const int counts = (LS_LANES * i < valid) & (i || before);
    seen->falls |= counts & (previous > codes[i]);
    seen->rises |= counts & ((previous < codes[i]) | (params->ties & (previous == codes[i])));
  }
}

/* Adds the block's counts to the segment's, and zeroes them. */
LS_DEVICE void flush(const ls_radix_params *params, uint32_t segment, uint32_t *counters) {
  const int width = ls_radix_key_width(params);
  const uint32_t copies = 1u << params->copies_log;
  uint64_t *counts = ls_segment_counts(params, segment, LS_WORD_BYTES - width);
  ls_sync_block();
  LS_ROLLED for (uint32_t bin = ls_thread(); bin < (uint32_t)width * LS_BINS; bin += LS_THREADS) {
    uint32_t sum = 0;
    LS_UNROLL_4 for (uint32_t copy = 0; copy < copies; copy++) {
      uint32_t *counter = &counters[bin * copies + ((bin + copy) & (copies - 1))];
      sum += *counter;
      *counter = 0;
    }
    if (sum) ls_atomic_add64(&counts[bin], sum);
  }
  ls_sync_block();
}

LS_KERNEL(LS_NAME, LS_RESIDENT_THREADS, ls_radix_params) {
  const ls_radix_params *params = LS_PARAMS;
  const int width = ls_radix_key_width(params);
  const int64_t stride = params->places[LS_INPUT][LS_KEYS].step;
  uint32_t *counters = (uint32_t *)ls_shared();
  const uint32_t counter_count = (uint32_t)width * LS_BINS << params->copies_log;
  for (uint32_t at = ls_thread(); at < counter_count; at += LS_THREADS) counters[at] = 0;
  ls_sync_block();
  ls_grid_dependency_wait();
  if (ls_is_called_off(params)) return;

  trend seen = {0, 0};
  for (ls_share share = ls_block_share(params, LS_TILE); share.left > 0;) {
    const uint32_t number = share.segment, origin = ls_first_striped();
    const ls_long_segment segment = ls_radix_segment(params, number);
    const uint32_t count =
        (uint32_t)ls_min64(ls_min64(segment.length - share.done, share.left), LS_TILE);
    const char *keys =
        ls_element(params, LS_INPUT, LS_KEYS, segment.row, segment.start + share.done + origin);
    const char *before = share.done + origin ? keys - stride : NULL;
    ls_advance(params, &share, count, segment.length);
    const int valid = (int)count - (int)origin;
    ls_word codes[LS_ITEMS] = {0};
    LS_UNROLL for (int each = LS_CODE_BITS == 64 ? 8 : 1; each <= LS_WORD_BYTES; each *= 2) {
      if (!ls_has_width(width, each)) continue;
      if (count == LS_TILE && stride == width) {
        count_items(params, keys, each, each, LS_TILE, codes);
      } else {
        count_items(params, keys, stride, each, valid, codes);
      }
    }
    if (!ls_ballot(seen.falls) || !ls_ballot(seen.rises))
      follow_trend(params, codes, before, valid, &seen);
    if (!share.done || share.left <= 0) flush(params, number, counters);
  }
  if (ls_sync_block_any(seen.falls) && !ls_thread()) ls_atomic_or(&params->summary->falls, 1);
  if (ls_sync_block_any(seen.rises) && !ls_thread()) ls_atomic_or(&params->summary->rises, 1);
}
