/* The stable sort behind every output but keys alone. */
#ifndef LS_CPU_POSITIONS_H
#define LS_CPU_POSITIONS_H

#include "cpu/phase.h"

/* Leaves the positions of each row's sorted keys in the low bits of its words. Returns what a
 * lone thread lost because the words were too narrow, as a number of keys sorted twice. */
int64_t ls_sort_positions(const ls_sorter *sorter);

#endif
