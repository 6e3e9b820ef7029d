/* A batch: some rows that one thread sorts together, or one row that a team shares. */
#ifndef LS_CPU_SORT_BATCH_H
#define LS_CPU_SORT_BATCH_H

#include "cpu/dispatch.h"
#include "cpu/sort/plan.h"
#include "cpu/threads/tasks.h"

typedef struct ls_batch {
  const ls_sort_problem *problem;
  const ls_cpu_plan *plan;
  ls_cpu_team team;
  int64_t first_row, rows;

  ls_segment_list segments; /* items outside them stay where they are */
  int relative;             /* whether their indices count from their starts */
  int64_t origin;           /* is added to every index */

  char *scratch;   /* a worker's, as the plan lays it out */
  int64_t *counts; /* a table for each of the team's threads */

  int *wide_batches; /* how many more this thread sorts before it tries narrow words again */
} ls_batch;

void ls_sort_batch(const ls_batch *batch);

#endif
