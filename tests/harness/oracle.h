/* The right order of a row. It shares no code or method with the library: keys are decoded into
 * numbers by arithmetic, and qsort compares those. */
#ifndef ORACLE_H
#define ORACLE_H

#include <lanesort.h>

typedef struct ordering {
  lanesort_type type;
  int descending;
  lanesort_nan nan;
  int keys_alone; /* tied zeros, and tied NaNs, go by their bits */
} ordering;

/* Writes the positions of `keys` (bits, in the low end of each word) in stable sorted order. */
void oracle_sort(ordering rule, const uint64_t *keys, int64_t length, int64_t *positions);

/* Writes for each query how many keys of `table`, in any order, come before it; or with `right` do
 * not come after it. */
void oracle_search(ordering rule, const uint64_t *table, int64_t length, const uint64_t *queries,
                   int64_t count, int right, int64_t *places);

/* Puts `keys` in stable sorted order. */
void oracle_arrange(ordering rule, uint64_t *keys, int64_t length);

/* As oracle_sort, comparing only a range of the bits of integer keys. */
void oracle_sort_bits(ordering rule, lanesort_bit_range range, const uint64_t *keys, int64_t length,
                      int64_t *positions);

#endif
