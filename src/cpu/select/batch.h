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

  int mirrored; /* whether the problem's rows are the caller's in reverse, so that indices fall */

  /* The batch sets the rest itself. */
  const uint16_t *live; /* with windows or offsets, lists the rows that are not all padding */
  int padded;           /* whether all of its outputs hold padding already */
  int staged;           /* whether its keys are read from a dense copy */
  int presorted;        /* whether its rows were runs, whose items are kept in order */
  int sorted;           /* whether there is an order to follow */
} ls_selection;

void ls_select_batch(ls_selection batch);

#endif
