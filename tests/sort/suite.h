/* The tests of the sorts, and the lengths at which a GPU changes how it sorts. */
#ifndef SORT_SUITE_H
#define SORT_SUITE_H

#include "sort/case.h"

extern const test sort_known_answers[], sort_orders[], sort_lengths[], sort_layouts[],
    sort_properties[], sort_distribution[], sort_sample[], sort_radix[], sort_bits[], sort_ragged[],
    sort_bad_offsets[], sort_workspaces[], sort_refusals[];

/* A row on chip takes a power of two of threads times 4, 8, ... 32 items. Gives the least such
 * product above `length`. */
static inline int64_t next_threshold(int64_t length) {
  int64_t step = 4;
  while (8 * step <= length) step *= 2;
  return length / step * step + step;
}

/* The longest row that an H100 sorts on chip at any strides, as the contract promises. */
static inline int64_t longest_on_chip(lanesort_type type, int outputs) {
  if (types[type].width == 8) return 8192;
  return outputs & ~(KEYS_OUT | KEYS_IN_PLACE) ? 16384 : 32768;
}

/* Draws the direction and the NaN rule from the case's seed. */
static inline sort_case any_order(sort_case c) {
  c.descending = (int)(c.seed >> 63);
  c.nan = (lanesort_nan)(c.seed % 3);
  return c;
}

/* A case with every choice drawn from its seed, of up to `most` keys. */
sort_case random_case(int64_t most);

#endif
