/* Bose and Nelson's sorting network (A Sorting Problem, 1962) for any number of wires, as a list of
 * comparators. This is host code, for code generators; thread.h sorts by the same networks. */
#ifndef LANESORT_BOSE_NELSON_H
#define LANESORT_BOSE_NELSON_H

#include <stddef.h>

/* Leaves the lesser item on wire `low`; low < high. */
typedef struct lanesort_comparator {
  int low, high;
} lanesort_comparator;

/* Appends to a list of `size` comparators a merge of the m wires from `a` and the n from `b`. */
static inline size_t ls_bose_nelson_merge(lanesort_comparator *list, size_t size, int a, int m,
                                          int b, int n) {
  if (m == 0 || n == 0) return size;
  if (m + n <= 3) {
    for (int i = 0; i < m * n; i++, size++) {
      if (!list) continue;
      list[size].low = m == 2 ? a + i : a;
      list[size].high = n == 2 ? b + 1 - i : b;
    }
    return size;
  }
  const int a_half = m / 2, b_half = m % 2 ? n / 2 : (n + 1) / 2;
  size = ls_bose_nelson_merge(list, size, a, a_half, b, b_half);
  size = ls_bose_nelson_merge(list, size, a + a_half, m - a_half, b + b_half, n - b_half);
  return ls_bose_nelson_merge(list, size, a + a_half, m - a_half, b, b_half);
}

static inline size_t ls_bose_nelson_sort(lanesort_comparator *list, size_t size, int first,
                                         int wires) {
  const int half = wires / 2;
  if (wires < 2) return size;
  size = ls_bose_nelson_sort(list, size, first, half);
  size = ls_bose_nelson_sort(list, size, first + half, wires - half);
  return ls_bose_nelson_merge(list, size, first, half, first + half, wires - half);
}

/* Returns the number of comparators, and writes them in order unless `comparators` is NULL. */
static inline size_t lanesort_bose_nelson(int wires, lanesort_comparator *comparators) {
  return ls_bose_nelson_sort(comparators, 0, 0, wires);
}

#endif
