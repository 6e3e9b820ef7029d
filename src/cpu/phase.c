/* Cuts a phase into even slices. */
#include "cpu/phase.h"

typedef struct running {
  const ls_sorter *sorter;
  ls_phase *phase;
  void *argument;
} running;

static void run_slice(void *context, int64_t number, int worker) {
  (void)worker;
  const running *r = context;
  const ls_sorter *s = r->sorter;
  const int64_t begin = ls_part_start(s->shape.length, s->team.threads, number);
  const int64_t length = ls_part_start(s->shape.length, s->team.threads, number + 1) - begin;
  const ls_slice slice = {number, begin, s->shape.rows * length, (ls_shape){s->shape.rows, length},
                          s->words + begin * s->kernels->width};
  r->phase(s, slice, r->argument);
}

void ls_run_phase(const ls_sorter *sorter, ls_phase *phase, void *argument) {
  running r = {sorter, phase, argument};
  ls_run_tasks(sorter->team, sorter->team.threads, run_slice, &r);
}
