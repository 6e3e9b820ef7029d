/* The phases of a batch's sort. Each is one pass over dense arrays, which a team shares by slices.
 */
#ifndef LS_CPU_SORT_PHASE_H
#define LS_CPU_SORT_PHASE_H

#include "cpu/dispatch.h"
#include "cpu/threads/tasks.h"

/* Dense keys, and the words that stand for them. A team of several threads has one row. */
typedef struct ls_sorter {
  ls_cpu_team team;
  const ls_kernels *kernels;
  ls_shape shape;
  ls_segment_list segments; /* is empty if the team has several threads */
  ls_keys keys;
  char *words; /* NULL where keys alone are counted */
  int position_bits;
} ls_sorter;

/* Positions `begin` onwards of every row, which makes `count` words from `words` on. */
typedef struct ls_slice {
  int64_t number, begin, count;
  ls_shape shape;
  char *words;
} ls_slice;

typedef void ls_phase(const ls_sorter *sorter, ls_slice slice, void *argument);

/* A phase and its argument, which the quicksort runs on words while they are in its cache. The
 * phase may be NULL. */
typedef struct ls_fused_phase {
  ls_phase *phase;
  void *argument;
} ls_fused_phase;

static inline char *ls_words_at(const ls_sorter *s, int64_t position) {
  return s->words ? s->words + position * s->kernels->width : NULL;
}

/* The sorter of the keys from `first` on, as rows of this shape, with the threads that they merit.
 */
ls_sorter ls_part_of(const ls_sorter *s, int64_t first, ls_shape shape);

/* The slice of positions `begin` to `end` - 1. */
static inline ls_slice ls_slice_of(const ls_sorter *s, int64_t begin, int64_t end) {
  return (ls_slice){
      0, begin, s->shape.rows * (end - begin), {s->shape.rows, end - begin}, ls_words_at(s, begin)};
}

/* Runs the phase, if there is one, on positions `begin` to `end` - 1 and on this thread. */
static inline void ls_run_fused_phase(const ls_sorter *s, ls_fused_phase fused, int64_t begin,
                                      int64_t end) {
  if (fused.phase && begin < end) fused.phase(s, ls_slice_of(s, begin, end), fused.argument);
}

/* Runs a phase on one slice for each of the team's threads. */
void ls_run_phase(const ls_sorter *sorter, ls_phase *phase, void *argument);

#endif
