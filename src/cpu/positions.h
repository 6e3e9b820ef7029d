/* The stable sort behind every output but keys alone. */
#ifndef LS_CPU_POSITIONS_H
#define LS_CPU_POSITIONS_H

#include "cpu/phase.h"

/* Leaves the positions of each row's sorted keys in the low bits of its words. Returns about how
 * many keys a lone thread had to sort twice, since the words were too narrow for them. */
int64_t ls_sort_positions(const ls_sorter *sorter);

#endif
