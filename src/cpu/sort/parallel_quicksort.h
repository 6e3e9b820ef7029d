/* Sorts words in place, with a team of any size. */
#ifndef LS_CPU_SORT_PARALLEL_QUICKSORT_H
#define LS_CPU_SORT_PARALLEL_QUICKSORT_H

#include "cpu/sort/phase.h"

/* `make` writes the words first, and `finish`, if any, reads them once sorted. A team runs those
 * phases while it has the words in its caches, on slices of any size. It also samples words by
 * making them elsewhere. */
void ls_quicksort(const ls_sorter *sorter, ls_fused_phase make, ls_fused_phase finish);

#endif
