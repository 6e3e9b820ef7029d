/* Sorts words in place, with a team of any size. */
#ifndef LS_CPU_SPLIT_H
#define LS_CPU_SPLIT_H

#include "cpu/phase.h"

void ls_sort_words(const ls_sorter *sorter);

#endif
