/* Runs independent tasks on the caller's parallel-for, or else on the library's own pool. */
#ifndef LS_CPU_THREADS_TASKS_H
#define LS_CPU_THREADS_TASKS_H

#include <lanesort.h>

#include "cpu/threads/limit.h"

/* The threads that work on something together. One thread means the caller alone. */
typedef struct ls_cpu_team {
  int threads;
  const lanesort_options *options;
} ls_cpu_team;

/* No two tasks that run at once have the same `worker`, which is less than the team's threads. */
typedef void ls_task(void *context, int64_t index, int worker);

/* Runs tasks 0 to count - 1, handing them out in order, and returns when all are done. */
void ls_run_tasks(ls_cpu_team team, int64_t count, ls_task *task, void *context);

/* Where part `index` starts when `count` things are cut into `parts` nearly equal ones. */
static inline int64_t ls_part_start(int64_t count, int64_t parts, int64_t index) {
  return count / parts * index + count % parts * index / parts;
}

#endif
