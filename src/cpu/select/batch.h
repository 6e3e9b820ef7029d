/* A selection's batch: some rows that one thread takes together, or one row that a team shares. */
#ifndef LS_CPU_SELECT_BATCH_H
#define LS_CPU_SELECT_BATCH_H

#include "cpu/select/plan.h"
#include "cpu/threads/tasks.h"

typedef struct ls_selection {
  const ls_select_problem *problem;
  const ls_cpu_select_plan *plan;
  ls_cpu_team team;
  int64_t first_row, rows;
  char *scratch;     /* a worker's, as the plan lays it out */
  int *wide_batches; /* the worker's counter, as in ls_batch */

  /* The batch sets the rest itself. */
  int staged; /* whether its keys are read from a dense copy */
  int sorted; /* whether there is an order to follow */
} ls_selection;

void ls_select_batch(ls_selection batch);

#endif
