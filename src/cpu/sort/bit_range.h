/* A sort by a range of bits compares narrower keys, which hold just those bits. */
#ifndef LS_CPU_SORT_BIT_RANGE_H
#define LS_CPU_SORT_BIT_RANGE_H

#include "cpu/sort/phase.h"
#include "problem.h"

/* How many bits of each key the problem compares. */
static inline int ls_cpu_compared_bits(const ls_sort_problem *problem) {
  return problem->ignored ? __builtin_clzll(problem->ignored) : problem->format.bits;
}

/* Writes the range of each of the sorter's keys to `ranges`, as an unsigned key of `width` bytes
 * whose ascending order is the wanted one, and gives those keys. */
ls_keys ls_extract_ranges(const ls_sorter *sorter, uint64_t ignored, char *ranges, int width);

#endif
