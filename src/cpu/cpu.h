/* The CPU back end. It allocates no scratch memory of its own. */
#ifndef LS_CPU_H
#define LS_CPU_H

#include "problem.h"

/* The name of the instruction set in use. */
const char *ls_cpu_name(void);

/* Each `problem` is its operation's struct in problem.h, and any offsets are known to be good. A
 * merge needs no workspace. A size need have its `bound` only for a query. */
lanesort_workspace_size ls_cpu_sort_size(const void *problem, const lanesort_options *options);
void ls_cpu_sort(const void *problem, const lanesort_options *options, void *workspace);
lanesort_workspace_size ls_cpu_ragged_size(const void *problem, const lanesort_options *options);
void ls_cpu_ragged_sort(const void *problem, const lanesort_options *options, void *workspace);
lanesort_workspace_size ls_cpu_select_size(const void *problem, const lanesort_options *options);
void ls_cpu_select(const void *problem, const lanesort_options *options, void *workspace);
void ls_cpu_merge(const void *problem, const lanesort_options *options, void *workspace);

#endif
