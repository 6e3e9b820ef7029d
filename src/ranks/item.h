/* Which keys of a sorted segment make a rank or a quantile, and how. Both back ends use this alone,
 * and so agree to the bit. */
#ifndef LS_RANKS_ITEM_H
#define LS_RANKS_ITEM_H

#include "ranks/number.h"
#include "ranks/problems.h"

/* The ranks of an item's keys, and the upper one's share. Both are -1 if the item is missing. They
 * differ, by one, only if the weight is not 0. */
typedef struct ls_item_ranks {
  int64_t lower, upper;
  double weight;
} ls_item_ranks;

/* Of `count` keys, at least one, for a q from 0 to 1. */
LS_INLINE ls_item_ranks ls_quantile_ranks(int32_t method, double q, int64_t count) {
  const double place = ls_product64(q, (double)(count - 1));
  const int64_t below = (int64_t)ls_min64((uint64_t)place, (uint64_t)count - 1);
  const double past = place - (double)below;
  ls_item_ranks ranks = {below, below, 0};
  if (past == 0 || below == count - 1) return ranks;
  if (ls_interpolates(method)) {
    ranks.upper++;
    ranks.weight = method == LANESORT_QUANTILE_LINEAR ? past : 0.5;
  } else if (method == LANESORT_QUANTILE_HIGHER ||
             (method == LANESORT_QUANTILE_NEAREST && (past > 0.5 || (past == 0.5 && below % 2)))) {
    ranks.upper = ++ranks.lower;
  }
  return ranks;
}

/* Of item `item` of segment `number`, which has `nans` among `length` keys. `listed` is the item's
 * entry in the problem's list, or in a copy; it is not read if there is none. */
LS_INLINE ls_item_ranks ls_ranks_of_item(const ls_ranks_problem *problem, int64_t number,
                                         int64_t item, const char *listed, int64_t length,
                                         int64_t nans) {
  const ls_operand *wanted = &problem->wanted;
  const int32_t width = wanted->width ? wanted->width : 8;
  const char *at =
      wanted->width ? ls_row_start(&problem->rows, wanted, number) + item * wanted->step : listed;
  ls_item_ranks ranks = {-1, -1, 0};
  if (problem->method == LS_BY_RANK) {
    const int64_t rank = ls_read_integer(at, width);
    if (rank >= 0 && rank < length) ranks.lower = ranks.upper = rank;
    return ranks;
  }
  const double q = ls_read_real(at, width);
  if (!(q >= 0 && q <= 1)) return ranks;
  if (nans && !problem->skip_nan) {
    ranks.lower = ranks.upper = length - nans;
    return ranks;
  }
  return nans < length ? ls_quantile_ranks(problem->method, q, length - nans) : ranks;
}

/* NumPy's formula, which is exact at both ends. Where the difference is not finite, a weighted sum
 * gives the limit instead. */
LS_INLINE double ls_interpolate(double lower, double upper, double weight) {
  const double difference = upper - lower;
  if (!(difference < ls_as_double(LS_INFINITY64)))
    return ls_product64(lower, 1 - weight) + ls_product64(upper, weight);
  return weight < 0.5 ? lower + ls_product64(difference, weight)
                      : upper - ls_product64(difference, 1 - weight);
}

/* A key that was found: its bits, right-aligned, and its index as the caller wants it. */
typedef struct ls_found_key {
  uint64_t bits;
  int64_t index;
} ls_found_key;

LS_INLINE uint64_t ls_item_value(const ls_ranks_problem *problem, double weight, uint64_t lower,
                                 uint64_t upper) {
  const ls_key_format format = problem->format;
  if (!ls_interpolates(problem->method) || (format.largest_number && weight == 0)) return lower;
  double number = ls_key_to_double(format, lower);
  if (weight != 0) number = ls_interpolate(number, ls_key_to_double(format, upper), weight);
  return format.largest_number ? ls_double_to_key(format, number) : ls_bits_of_double(number);
}

LS_INLINE void ls_write_output(const ls_rows *rows, const ls_operand *output, int64_t row,
                               int64_t item, uint64_t bits) {
  if (output->width)
    ls_write_element(ls_row_start(rows, output, row) + item * output->step, output->width, bits);
}

/* Writes all the outputs of an item. The keys of a missing one may hold anything. */
LS_INLINE void ls_write_item(const ls_ranks_problem *problem, int64_t number, int64_t item,
                             ls_item_ranks ranks, ls_found_key lower, ls_found_key upper) {
  const ls_rows *rows = &problem->rows;
  const int missing = ranks.lower < 0;
  ls_write_output(
      rows, &problem->out, number, item,
      missing ? problem->padding : ls_item_value(problem, ranks.weight, lower.bits, upper.bits));
  ls_write_output(rows, &problem->lower_indices, number, item, missing ? -1 : lower.index);
  ls_write_output(rows, &problem->upper_indices, number, item, missing ? -1 : upper.index);
  ls_write_output(rows, &problem->weights, number, item, ls_bits_of_double(ranks.weight));
}

/* Whether keys of different bits have this code, as the zeros and the NaNs may. */
LS_INLINE int ls_is_shared_code(const ls_ranks_problem *problem, uint64_t code) {
  const uint64_t key = ls_key_of_code(problem->format, &problem->codec, code);
  return problem->codec.zero_gap &&
         (!ls_magnitude(problem->format, key) || ls_is_nan(problem->format, key));
}

/* Whether an item with this code needs its position: for an index, or to find its bits. */
LS_INLINE int ls_needs_position(const ls_ranks_problem *problem, uint64_t code) {
  return ls_wants_indices(problem) || ls_is_shared_code(problem, code);
}

#endif
