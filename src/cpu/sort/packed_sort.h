/* The stable sort behind every output but keys alone. */
#ifndef LS_CPU_SORT_PACKED_SORT_H
#define LS_CPU_SORT_PACKED_SORT_H

#include "cpu/sort/phase.h"

/* Leaves the positions of each row's sorted keys in the low bits of its words. Returns what a
 * lone thread lost because the words were too narrow, as a number of keys sorted twice. */
int64_t ls_sort_positions(const ls_sorter *sorter);

#endif
