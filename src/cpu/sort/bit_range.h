/* A sort by a range of bits compares narrower keys, which hold just those bits. */
#ifndef LS_CPU_SORT_BIT_RANGE_H
#define LS_CPU_SORT_BIT_RANGE_H

#include "cpu/sort/phase.h"

/* Writes the range of each of the sorter's keys to `ranges`, as an unsigned key of `width` bytes
 * whose ascending order is the wanted one, and gives those keys. */
ls_keys ls_extract_ranges(const ls_sorter *sorter, uint64_t ignored, char *ranges, int width);

#endif
