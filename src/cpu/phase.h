/* The phases of a batch's sort. Each is one pass over dense arrays, which a team shares by slices.
 */
#ifndef LS_CPU_PHASE_H
#define LS_CPU_PHASE_H

#include "cpu/path.h"
#include "cpu/threads.h"

/* Dense keys, and the words that stand for them. A team of several threads has one row. */
typedef struct ls_sorter {
  ls_team team;
  const ls_kernels *kernels;
  ls_shape shape;
  ls_segment_list segments; /* never with a team */
  ls_keys keys;
  char *words;
  int position_bits;
} ls_sorter;

/* Positions `begin` onwards of every row, which makes `count` words from `words` on. */
typedef struct ls_slice {
  int64_t number, begin, count;
  ls_shape shape;
  char *words;
} ls_slice;

typedef void ls_phase(const ls_sorter *sorter, ls_slice slice, void *argument);

/* A phase with its argument; or none. */
typedef struct ls_step {
  ls_phase *phase;
  void *argument;
} ls_step;

static inline char *ls_words_at(const ls_sorter *s, int64_t position) {
  return s->words + position * s->kernels->width;
}

/* Positions `begin` to `end` - 1. */
static inline ls_slice ls_slice_of(const ls_sorter *s, int64_t begin, int64_t end) {
  return (ls_slice){
      0, begin, s->shape.rows * (end - begin), {s->shape.rows, end - begin}, ls_words_at(s, begin)};
}

/* Takes a step, if there is one, on those positions and on this thread. */
static inline void ls_take_step(const ls_sorter *s, ls_step step, int64_t begin, int64_t end) {
  if (step.phase && begin < end) step.phase(s, ls_slice_of(s, begin, end), step.argument);
}

/* Runs a phase on one slice for each of the team's threads. */
void ls_run_phase(const ls_sorter *sorter, ls_phase *phase, void *argument);

#endif
