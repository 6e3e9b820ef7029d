/* Merging on the CPU. It needs no workspace. */
#ifndef LS_CPU_MERGE_H
#define LS_CPU_MERGE_H

#include "problem.h"

/* `problem` is an ls_merge_problem. */
void ls_cpu_merge(const void *problem, const lanesort_options *options, void *workspace);

#endif
