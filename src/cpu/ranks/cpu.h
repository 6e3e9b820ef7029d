/* The calls on ranks on the CPU. As in ../cpu.h, offsets are known to be good. */
#ifndef LS_CPU_RANKS_CPU_H
#define LS_CPU_RANKS_CPU_H

#include "ranks/problems.h"

/* `problem` is an ls_ranks_problem. */
lanesort_workspace_size ls_cpu_ranks_size(const void *problem, const lanesort_options *options);
void ls_cpu_ranks(const void *problem, const lanesort_options *options, void *workspace);

/* `problem` is an ls_keep_problem. */
lanesort_workspace_size ls_cpu_keep_size(const void *problem, const lanesort_options *options);
void ls_cpu_keep(const void *problem, const lanesort_options *options, void *workspace);

#endif
