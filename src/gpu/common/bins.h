/* What the first kernel of a ragged sort leaves for the others: the segments, binned by length.
 *
 * Short segments are not listed, since their kernel goes through all segments in order. Those that
 * fit on chip are listed by class, class c holding lengths over 2^(c - 1) and up to 2^c. The rest
 * are long. The order within a list varies from run to run, and no result depends on it. */
#ifndef LS_GPU_COMMON_BINS_H
#define LS_GPU_COMMON_BINS_H

#include "gpu/common/params.h"

enum { LS_SHORT_CLASS = 5, LS_SHORT = 1 << LS_SHORT_CLASS, LS_CLASSES = 16 };

typedef struct ls_bin_counts {
  uint64_t counts[LS_CLASSES];
  uint64_t longs; /* The high half counts the long segments, and the low half their radix tiles. */
  uint64_t bad;   /* Whether the offsets are bad. If so, the counts mean nothing. */
} ls_bin_counts;

typedef struct __attribute__((aligned(16))) ls_binned_segment {
  int64_t start;
  uint64_t row_and_length; /* the length in the low LS_CLASSES bits */
} ls_binned_segment;

typedef struct ls_long_segment {
  int64_t start, length;
  uint32_t row, first_tile; /* tiles are numbered on through the list */
} ls_long_segment;

typedef struct ls_bins {
  ls_bin_counts *bin_counts;
  ls_binned_segment *of_class[LS_CLASSES];
  ls_long_segment *longs;
  int32_t relative_indices;
} ls_bins;

/* The most segments over `length` that there can be, unless the offsets are bad. */
LS_INLINE int64_t ls_most_longer(const ls_rows *rows, const ls_segments *all, int64_t length) {
  if (rows->length <= length) return 0;
  return (int64_t)ls_min64(all->count, rows->count * (rows->length / (length + 1)));
}

#endif
