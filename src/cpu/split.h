/* Sorts words in place, with a team of any size. */
#ifndef LS_CPU_SPLIT_H
#define LS_CPU_SPLIT_H

#include "cpu/phase.h"

/* `make` writes the words first, and `finish`, if any, reads them once sorted. A team takes those
 * steps while it has the words in its caches, on slices of any size. It also samples words by
 * making them elsewhere. */
void ls_sort_words(const ls_sorter *sorter, ls_step make, ls_step finish);

#endif
