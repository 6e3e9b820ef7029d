/* Cuts a phase into even slices. */
#include "cpu/sort/phase.h"

#include "cpu/sort/plan.h"

ls_sorter ls_part_of(const ls_sorter *s, int64_t first, ls_shape shape) {
  ls_sorter part = *s;
  part.team.threads = ls_team_size(shape.length, s->team.threads);
  part.shape = shape;
  part.keys = ls_keys_from(s->keys, first);
  part.words = ls_words_at(s, first);
  return part;
}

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
  if (sorter->team.threads == 1) {
    phase(sorter, ls_slice_of(sorter, 0, sorter->shape.length), argument);
    return;
  }
  running r = {sorter, phase, argument};
  ls_run_tasks(sorter->team, sorter->team.threads, run_slice, &r);
}
