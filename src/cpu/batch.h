/* A batch: some rows that one thread sorts together, or one row that a team shares. */
#ifndef LS_CPU_BATCH_H
#define LS_CPU_BATCH_H

#include "cpu/plan.h"
#include "cpu/threads.h"

typedef struct ls_batch {
  const ls_sort_problem *problem;
  const ls_cpu_plan *plan;
  ls_team team;
  int64_t first_row, rows;

  char *words, *input, *output, *ranges; /* scratch memory, of the plan's sizes */
  int64_t *counts;                       /* a table for each of the team's threads */

  int *wide_batches; /* how many more this thread sorts before it tries narrow words again */
} ls_batch;

void ls_sort_batch(const ls_batch *batch);

#endif
