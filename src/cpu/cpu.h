/* The CPU back end. It allocates no scratch memory of its own. */
#ifndef LS_CPU_H
#define LS_CPU_H

#include "problem.h"

/* What the CPU path in use is called. */
const char *ls_cpu_name(void);

lanesort_workspace_size ls_cpu_sort_size(const ls_sort_problem *problem,
                                         const lanesort_options *options);
void ls_cpu_sort(const ls_sort_problem *problem, const lanesort_options *options, void *workspace);

/* The same for a window of each row, if there are `windows` and the plan batches the rows. */
void ls_cpu_sort_windows(const ls_sort_problem *problem, const ls_segments *windows,
                         const lanesort_options *options, void *workspace);

/* One of a series of sorts, each of one row or on one thread. `wide_batches` starts at zero, and
 * carries from each to the next what it learned of the keys. */
void ls_cpu_sort_next(const ls_sort_problem *problem, const lanesort_options *options,
                      void *workspace, int *wide_batches);

/* `problem` is an ls_ragged_problem, whose offsets are good. */
lanesort_workspace_size ls_cpu_ragged_size(const void *problem, const lanesort_options *options);
void ls_cpu_ragged_sort(const void *problem, const lanesort_options *options, void *workspace);

#endif
