/* What the first kernel of a ragged sort leaves for the others: the segments, binned by length.
 *
 * Those that fit on chip are listed by class, class c holding lengths over 2^(c - 1) and up to 2^c.
 * The rest are long. The order within a list varies from call to call, and no result depends on it.
 *
 * Where segments lie end to end and are mostly short, neighbours are *joined* into runs that a warp
 * sorts at once. A run is listed as one segment, and the least class takes any shorter ones too.
 * Otherwise short segments are not listed, since their kernel goes through all segments in order.
 */
#ifndef LS_GPU_COMMON_BINS_H
#define LS_GPU_COMMON_BINS_H

#include "gpu/common/params.h"

enum { LS_SHORT_CLASS = 5, LS_SHORT = 1 << LS_SHORT_CLASS, LS_CLASSES = 16 };

typedef struct ls_bin_counts {
  uint64_t counts[LS_CLASSES];
  uint64_t longs; /* The high half counts the long segments, and the low half their radix tiles. */
  uint64_t bad;   /* Whether the offsets are bad. If so, the counts mean nothing. */
  uint32_t tickets[LS_CLASSES]; /* of the launch that sorts up to each class */
} ls_bin_counts;

typedef struct __attribute__((aligned(16))) ls_binned_segment {
  int64_t start;
  uint64_t row_and_length; /* The length is in the low LS_CLASSES bits. A run has its first
                              segment's number for a row. */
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
  uint32_t run_class; /* The classes up to this hold runs; it is 0 if segments are not joined. */
} ls_bins;

/* The most segments over `length` that there can be, unless the offsets are bad. */
LS_INLINE int64_t ls_most_longer(const ls_rows *rows, const ls_segments *all, int64_t length) {
  if (rows->length <= length) return 0;
  return (int64_t)ls_min64(all->count, rows->count * (rows->length / (length + 1)));
}

/* A warp joins the segments of a *stretch* of this many. */
enum { LS_STRETCH = 8 * LS_LANES - 1 };

/* The most entries of a class. A run too short for it ends a stretch, or comes before far more keys
 * than it lacks. */
LS_INLINE int64_t ls_most_of_class(const ls_rows *rows, const ls_segments *all, uint32_t size,
                                   int joined) {
  const int64_t longer = ls_most_longer(rows, all, 1 << (size - 1));
  if (!joined || size > LS_SHORT_CLASS + 1) return longer;
  return (int64_t)ls_min64(all->count, longer + all->count / LS_STRETCH + 1);
}

#endif
