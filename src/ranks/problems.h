/* The checked calls on ranks, as the back ends get them. Kernels include this too. */
#ifndef LS_RANKS_PROBLEMS_H
#define LS_RANKS_PROBLEMS_H

#include "problem.h"

enum { LS_BY_RANK = -1 }; /* the method of kth, beside those of lanesort_quantile_method */

/* `count` items, each a rank or a quantile, of every segment, with at least one output. Without
 * offsets a segment is a row, or its window. With them `rows` count the segments, and are all the
 * same keys. */
typedef struct ls_ranks_problem {
  ls_rows rows; /* their length may be 0 */
  int64_t count;
  const void *list; /* on the host: the items, of 8 bytes each; NULL if `wanted` has them */
  int32_t method, skip_nan;
  ls_key_format format;
  ls_codec codec;   /* with ties */
  uint64_t padding; /* the bits that `out` gets for a missing item, right-aligned */
  ls_operand keys, wanted, out, lower_indices, upper_indices, weights;
  ls_segments segments;
} ls_ranks_problem;

LS_INLINE int ls_wants_indices(const ls_ranks_problem *problem) {
  return problem->lower_indices.width || problem->upper_indices.width;
}

/* Whether an item may lie between two keys. */
LS_INLINE int ls_interpolates(int32_t method) {
  return method == LANESORT_QUANTILE_LINEAR || method == LANESORT_QUANTILE_MIDPOINT;
}

/* Whether the items depend on how many NaNs a segment has. */
LS_INLINE int ls_counts_nans(const ls_ranks_problem *problem) {
  return problem->method != LS_BY_RANK && problem->format.largest_number;
}

/* A keep_top of rows that are not empty. `out` is exactly `logits`, or apart from it. */
typedef struct ls_keep_problem {
  ls_rows rows;
  int64_t k; /* these two count where their operands are absent */
  double p;
  uint64_t fill; /* its bits, right-aligned */
  ls_key_format format;
  ls_codec codec, exact_codec; /* descending; with ties, and without */
  ls_operand logits, row_k, row_p, out;
} ls_keep_problem;

/* NOLINTBEGIN(clang-analyzer-core.NullDereference): only an absent operand has no data */

/* An element's bits, right-aligned. */
LS_INLINE uint64_t ls_read_element(const char *at, int32_t width) {
  return width == 1   ? *(const uint8_t *)at
         : width == 2 ? *(const uint16_t *)at
         : width == 4 ? *(const uint32_t *)at
                      : *(const uint64_t *)at;
}

LS_INLINE void ls_write_element(char *at, int32_t width, uint64_t bits) {
  if (width == 1) *(uint8_t *)at = (uint8_t)bits;
  if (width == 2) *(uint16_t *)at = (uint16_t)bits;
  if (width == 4) *(uint32_t *)at = (uint32_t)bits;
  if (width == 8) *(uint64_t *)at = bits;
}

/* A float of 4 or 8 bytes. */
LS_INLINE double ls_read_real(const char *at, int32_t width) {
  return width == 4 ? *(const float *)at : *(const double *)at;
}

LS_INLINE int64_t ls_read_integer(const char *at, int32_t width) {
  return width == 4 ? *(const int32_t *)at : *(const int64_t *)at;
}

/* NOLINTEND(clang-analyzer-core.NullDereference) */

#endif
