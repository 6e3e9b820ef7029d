/* The sort of whole rows, as the segmented sort and the selection call it. */
#ifndef LS_CPU_SORT_SORT_H
#define LS_CPU_SORT_SORT_H

#include "problem.h"

/* Sorts each row, or only a window of each if `windows` is not NULL; the plan must then batch the
 * rows. `wide_batches` has a counter for each thread, which starts at zero; see ls_batch. */
void ls_cpu_sort_rows(const ls_sort_problem *problem, const ls_segments *windows,
                      const lanesort_options *options, void *workspace, int *wide_batches);

#endif
