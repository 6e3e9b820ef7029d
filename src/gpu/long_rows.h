/* Chooses the method for rows that do not fit on chip: merge path, the sample sort, the radix sort
 * or the counting sort, whichever should be faster. */
#ifndef LS_GPU_LONG_ROWS_H
#define LS_GPU_LONG_ROWS_H

#include "gpu/plan.h"

size_t ls_long_rows_bytes(const ls_sort_problem *problem, lanesort_algorithm algorithm,
                          const ls_gpu_limits *limits);
lanesort_status ls_sort_long_rows(const ls_sort_problem *problem, lanesort_algorithm algorithm,
                                  const ls_gpu *gpu, void *workspace);

#endif
