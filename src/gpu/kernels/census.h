/* What the first kernel of a ragged sort leaves for the others: the segments, binned by length.
 *
 * Short segments are not listed, since their kernel goes through all segments in order. Those that
 * fit on chip are listed by class, class c holding lengths over 2^(c - 1) and up to 2^c. The rest
 * are long. The order within a list varies from run to run, and no result depends on it. */
#ifndef LS_KERNELS_CENSUS_H
#define LS_KERNELS_CENSUS_H

#include "problem.h"

enum { LS_SHORT_CLASS = 5, LS_SHORT = 1 << LS_SHORT_CLASS, LS_CLASSES = 16 };

typedef struct ls_census {
  uint64_t counts[LS_CLASSES];
  uint64_t longs; /* their number, over that of their radix tiles in the low half */
  uint64_t bad;   /* whether the offsets are; the rest then means nothing */
} ls_census;

typedef struct __attribute__((aligned(16))) ls_listed {
  int64_t start;
  uint64_t row_and_length; /* the length in the low LS_CLASSES bits */
} ls_listed;

typedef struct ls_long_segment {
  int64_t start, length;
  uint32_t row, first_tile; /* tiles are numbered on through the list */
} ls_long_segment;

typedef struct ls_lists {
  ls_census *census;
  ls_listed *of_class[LS_CLASSES];
  ls_long_segment *longs;
  int32_t relative_indices;
} ls_lists;

/* The most segments over `length` that there can be, unless the offsets are bad. */
LS_INLINE int64_t ls_most_longer(const ls_rows *rows, const ls_segments *all, int64_t length) {
  if (rows->length <= length) return 0;
  return (int64_t)ls_min64(all->count, rows->count * (rows->length / (length + 1)));
}

#endif
