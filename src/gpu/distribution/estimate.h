/* Gives each item a bin near its final place. There are as many bins as items, and a greater code
 * never gets a lower bin. Nothing else is promised, so rounding here cannot change a result.
 *
 * Keys from a narrow range are spread evenly over it. For a whole row, or where keys cluster, a
 * histogram first gives each cell of the range as many bins as it has keys. */
#ifndef LS_GPU_DISTRIBUTION_ESTIMATE_H
#define LS_GPU_DISTRIBUTION_ESTIMATE_H

#include "gpu/distribution/places.h"

/* A point of the range is a cell over this many bits of fraction. */
enum { LS_FRACTION_BITS = 19 };

/* Far enough under 1 to absorb the rounding of a few float operations. */
#define LS_UNDER_ONE 0.999999f

typedef struct ls_code_range {
  ls_word least, greatest;
} ls_code_range;

LS_DEVICE void ls_clear_counters(const ls_block_items *block, uint32_t *counters) {
  const ls_counter_quad zeros = {{0, 0, 0, 0}};
  ls_counter_quad *own = (ls_counter_quad *)(counters + ls_thread_here() * LS_ITEMS);
  if (!ls_has_items(block)) return;
  LS_UNROLL for (int i = 0; i < LS_ITEMS / 4; i++) own[i] = zeros;
}

LS_DEVICE ls_code_range ls_find_code_range(const ls_block_items *block, const ls_word *codes) {
  ls_code_range range = {LS_LAST_WORD, 0};
  if (ls_has_items(block)) {
    LS_EACH_ITEM(i) {
      range.least = ls_min(range.least, codes[i]);
      range.greatest = ls_max(range.greatest, codes[i]);
    }
  }
  ls_block_range(&range.least, &range.greatest, ls_shared_collectives()->range);
  return range;
}

/* The least and the greatest code are often padding or a mask, far from the rest. This moves each
 * to within a few cells of its nearest neighbour, so that it keeps a bin to itself. If the cells go
 * `by_log`, they are tiny at the least key and wide at the greatest. */
LS_DEVICE ls_code_range ls_draw_in_extremes(const ls_block_items *block, const ls_word *codes,
                                            ls_code_range range, int by_log) {
  ls_word low_gap = LS_LAST_WORD, high_gap = LS_LAST_WORD;
  if (ls_has_items(block)) {
    LS_EACH_ITEM(i) {
      low_gap = ls_min(low_gap, codes[i] + ~range.least);
      high_gap = ls_min(high_gap, range.greatest - 1 - codes[i]);
    }
  }
  high_gap = ~high_gap;
  ls_block_range(&low_gap, &high_gap, ls_shared_collectives()->inner_range);
  high_gap = ~high_gap;
  const ls_word width = range.greatest - range.least;
  if (low_gap + 1 >= width) return range; /* There is no third code. */
  const ls_word inner = width - low_gap - high_gap, margin = inner >> (by_log ? 2 : 8);
  const int descending = (int64_t)block->pass->codec.direction < 0;
  range.least += low_gap - (by_log && !descending ? 0 : ls_min(low_gap, margin));
  range.greatest -= high_gap - (by_log && descending ? 0 : ls_min(high_gap, margin));
  return range;
}

/* The factor whose high product with anything up to `top` is under `limit`. */
LS_DEVICE uint32_t ls_scale_under(uint32_t limit, uint32_t top) {
  LS_ASSERT(limit < 1u << 31 && top >= 1u << 31);
  return (uint32_t)ls_rough_divide((float)limit * (4294967296.0f * LS_UNDER_ONE), (float)top);
}

LS_DEVICE uint32_t ls_leading_bits(ls_word x, int shift) {
  return (uint32_t)(x << shift >> (LS_CODE_BITS - 32));
}

/* Maps the range, which holds the codes, evenly onto [0, limit). */
LS_DEVICE void ls_spread_evenly(const ls_word *codes, ls_code_range range, uint32_t limit,
                                uint32_t *points) {
  const int shift = ls_leading_zeros(range.greatest - range.least);
  const uint32_t scale =
      ls_scale_under(limit, ls_leading_bits(range.greatest - range.least, shift));
  LS_EACH_ITEM(i) {
    points[i] = ls_multiply_high(ls_leading_bits(codes[i] - range.least, shift), scale);
  }
}

/* log2(x + 1), linear between powers of two, with 23 bits of fraction. */
LS_DEVICE uint32_t ls_rough_log(ls_word x) {
  return ls_float_bits((float)x + 1) - ls_float_bits(1);
}

/* The same by the logarithm of the distance from the least key, which suits counts and ids as well
 * as uniform integers. A float's code is such a logarithm already. */
LS_DEVICE void ls_spread_by_log(const ls_word *codes, ls_code_range range, int descending,
                                uint32_t limit, uint32_t *points) {
  const uint32_t top = ls_rough_log(range.greatest - range.least), shift = ls_leading_zeros32(top);
  const uint32_t scale = ls_scale_under(limit, top << shift);
  const ls_word flip = descending ? LS_LAST_WORD : 0;
  const ls_word origin = descending ? ~range.greatest : range.least;
  const uint32_t factor = (descending ? UINT32_MAX : 1) << shift,
                 base = descending ? top << shift : 0;
  LS_EACH_ITEM(i) {
    points[i] = ls_multiply_high(ls_rough_log((codes[i] ^ flip) - origin) * factor + base, scale);
  }
}

/* Turns points into bins, by a histogram of their cells, which were cleared before a barrier. */
LS_DEVICE void ls_equalize(const ls_block_items *block, uint32_t *points) {
  uint32_t *cells = (uint32_t *)ls_side_area();
  if (ls_has_items(block)) {
    LS_EACH_ITEM(i) ls_atomic_add(&cells[points[i] >> LS_FRACTION_BITS], 1);
  }
  ls_sync_block();
  ls_counter_quad own = ((ls_counter_quad *)cells)[ls_thread_here()];
  const uint32_t total = own.counter[0] + own.counter[1] + own.counter[2] + own.counter[3];
  uint32_t first_bin = ls_block_scan(total, ls_shared_collectives()->cell_scan).before;
  LS_UNROLL for (int i = 0; i < 4; i++) {
    const uint32_t bins = own.counter[i];
    own.counter[i] = first_bin << 16 | bins;
    first_bin += bins;
  }
  ((ls_counter_quad *)cells)[ls_thread_here()] = own;
  ls_sync_block();
  if (!ls_has_items(block)) return;
  LS_EACH_ITEM(i) {
    const uint32_t cell = cells[points[i] >> LS_FRACTION_BITS];
    points[i] =
        (cell >> 16) + ls_multiply_high(points[i] << (32 - LS_FRACTION_BITS), cell & 0xffff);
  }
}

LS_DEVICE void ls_bins_by_histogram(const ls_block_items *block, ls_word *codes,
                                    ls_code_range range, int by_log, uint32_t *bins) {
  const ls_pass *pass = block->pass;
  const ls_counter_quad zeros = {{0, 0, 0, 0}};
  ((ls_counter_quad *)ls_side_area())[ls_thread_here()] = zeros;
  range = ls_draw_in_extremes(block, codes, range, by_log);
  if (ls_has_items(block)) {
    const uint32_t padding_cell = (4 * ls_threads_here() - 1) << LS_FRACTION_BITS;
    LS_EACH_ITEM(i) codes[i] = ls_min(ls_max(codes[i], range.least), range.greatest);
    if (by_log) {
      ls_spread_by_log(codes, range, (int64_t)pass->codec.direction < 0, padding_cell, bins);
    } else {
      ls_spread_evenly(codes, range, padding_cell, bins);
    }
    if (ls_has_padding(block)) {
      const int real = (int)(block->count - ls_first_striped());
      LS_EACH_ITEM(i) bins[i] = LS_LANES * i < real ? bins[i] : padding_cell;
    }
  } else {
    /* These are never read. Copying the codes lets both share registers. */
    LS_EACH_ITEM(i) bins[i] = (uint32_t)codes[i];
  }
  ls_equalize(block, bins);
}

/* Whether many of a warp's keys are close to one that came from far off, and yet differ from it. Of
 * 128 such pairs of evenly spread keys, one is within a 256th of the range. */
LS_DEVICE int ls_are_clustered(const ls_word *codes, ls_word width) {
  enum { PAIRS = LS_ITEMS < 8 ? 2 : 4, MOST_CLOSE = 7 };
  uint32_t close = 0;
  LS_UNROLL for (int i = 0; i < PAIRS; i++) {
    const ls_word a = codes[i], b = codes[LS_ITEMS - PAIRS + i];
    close += ls_max(a, b) - ls_min(a, b) - 1 < width / 256;
  }
  return ls_sum_of_32(close) > MOST_CLOSE;
}

/* Returns 0 if all codes are equal. Otherwise it also clears the counters, before its last barrier.
 * An item of padding gets the bin of its own position. */
LS_DEVICE int ls_estimate_bins(const ls_block_items *block, const ls_word *items, int whole_row,
                               uint32_t *counters, uint32_t *bins) {
  ls_word codes[LS_ITEMS];
  LS_EACH_ITEM(i) codes[i] = ls_item_code(block->pass, items[i]);
  const ls_code_range range = ls_find_code_range(block, codes);
  const ls_word width = range.greatest - range.least;
  const uint32_t first = ls_first_striped();
  if (!ls_any_in_warp(width != 0)) {
    LS_EACH_ITEM(i) bins[i] = first + LS_LANES * i;
    return 0;
  }
  ls_clear_counters(block, counters);
  if (whole_row || ls_sync_block_any(ls_has_items(block) && ls_are_clustered(codes, width))) {
    ls_bins_by_histogram(block, codes, range, whole_row && block->pass->integers, bins);
  } else if (ls_has_items(block)) {
    ls_spread_evenly(codes, range, block->count, bins);
  } else {
    LS_UNSET(bins);
  }
  if (!ls_has_items(block) || !ls_has_padding(block)) return 1;
  const int real = (int)(block->count - first);
  LS_EACH_ITEM(i) bins[i] = LS_LANES * i < real ? bins[i] : first + LS_LANES * i;
  return 1;
}

#endif
