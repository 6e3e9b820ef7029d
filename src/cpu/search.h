/* Searching sorted tables on the CPU. It needs no workspace. */
#ifndef LS_CPU_SEARCH_H
#define LS_CPU_SEARCH_H

#include "problem.h"

/* `problem` is an ls_search_problem. */
void ls_cpu_search(const void *problem, const lanesort_options *options, void *workspace);

#endif
