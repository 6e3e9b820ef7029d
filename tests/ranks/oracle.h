/* Right answers for the calls on ranks, from the formulas of docs/ranks.md and the C library's
 * arithmetic. It shares no code with the library. */
#ifndef RANKS_ORACLE_H
#define RANKS_ORACLE_H

#include "harness/oracle.h"

/* Between a key's bits and its value. The second takes a float type, and rounds to even. */
double oracle_number(lanesort_type type, uint64_t bits);
uint64_t oracle_float(lanesort_type type, double number);

/* A rank or a quantile. The positions are -1 if it is missing. */
typedef struct oracle_item {
  uint64_t bits;
  int64_t lower, upper;
  double weight;
} oracle_item;

typedef struct sorted_row {
  lanesort_type type;
  const uint64_t *keys;
  const int64_t *order; /* from oracle_sort */
  int64_t length;
} sorted_row;

lanesort_type oracle_quantile_type(lanesort_type type, lanesort_quantile_method method);
oracle_item oracle_quantile(sorted_row row, double q, lanesort_quantile_method method,
                            int skip_nan);

/* How many logits keep_top may keep, given its stated error. */
typedef struct kept_range {
  int64_t fewest, most;
} kept_range;

kept_range oracle_kept(sorted_row row, lanesort_nan nan, int64_t k, double p);

#endif
