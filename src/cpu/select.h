/* Top-k and kth on the CPU. */
#ifndef LS_CPU_SELECT_H
#define LS_CPU_SELECT_H

#include "problem.h"

/* `problem` is an ls_select_problem. */
lanesort_workspace_size ls_cpu_select_size(const void *problem, const lanesort_options *options);
void ls_cpu_select(const void *problem, const lanesort_options *options, void *workspace);

#endif
