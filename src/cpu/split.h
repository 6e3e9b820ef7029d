/* Sorts one long array of words in place, with a team of threads. */
#ifndef LS_CPU_SPLIT_H
#define LS_CPU_SPLIT_H

#include "cpu/path.h"
#include "cpu/threads.h"

void ls_sort_in_team(ls_team team, const ls_kernels *kernels, char *words, int64_t count);

#endif
