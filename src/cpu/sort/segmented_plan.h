/* The scratch memory of a ragged sort. Like every plan, this looks only at descriptors. */
#ifndef LS_CPU_SORT_SEGMENTED_PLAN_H
#define LS_CPU_SORT_SEGMENTED_PLAN_H

#include "cpu/sort/plan.h"

/* The workspace holds each worker's own memory, then the tables, then the common memory. */
typedef struct ls_cpu_ragged_plan {
  int batched;          /* whether the rows are short enough to be batched, windows and all */
  int workers, threads; /* the pieces that run at once, and the most threads, a team's included */
  size_t own_bytes;     /* each worker's memory: enough for any window, and for short segments */
  size_t count_bytes;   /* each thread's table, for the counting sort */
  size_t key_bytes;     /* the common memory for each key, where there are offsets */
} ls_cpu_ragged_plan;

ls_cpu_ragged_plan ls_cpu_plan_ragged(const ls_ragged_problem *problem, int threads);

/* Where the common memory of the keys from `position` on starts. A segment that does not fit a
 * worker's own memory fits that of any run of keys which includes it. */
size_t ls_common_start(const ls_cpu_ragged_plan *plan, int64_t position);

/* The first `length` keys of the first row. */
ls_sort_problem ls_one_row(const ls_sort_problem *sort, int64_t length);

#endif
