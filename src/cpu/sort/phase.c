/* Cuts a phase into even slices. */
#include "cpu/sort/phase.h"

typedef struct running {
  const ls_sorter *sorter;
  ls_phase *phase;
  void *argument;
} running;

static void run_slice(void *context, int64_t number, int worker) {
  (void)worker;
  const running *r = context;
  const ls_sorter *s = r->sorter;
  ls_slice slice = ls_slice_of(s, ls_part_start(s->shape.length, s->team.threads, number),
                               ls_part_start(s->shape.length, s->team.threads, number + 1));
  slice.number = number;
  r->phase(s, slice, r->argument);
}

void ls_run_phase(const ls_sorter *sorter, ls_phase *phase, void *argument) {
  running r = {sorter, phase, argument};
  ls_run_tasks(sorter->team, sorter->team.threads, run_slice, &r);
}
