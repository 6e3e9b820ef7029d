/* How a selection is cut into batches of rows, and what scratch memory a batch needs. A plan is a
 * pure function of the problem's descriptors, the instruction set and the thread limit. */
#ifndef LS_CPU_SELECT_PLAN_H
#define LS_CPU_SELECT_PLAN_H

#include "problem.h"

enum { LS_BATCH_ITEMS = 2048 }; /* a batch of several rows keeps at most so many items */

/* Where each array starts in a worker's scratch memory, and the size of it all, in bytes. */
typedef struct ls_select_scratch {
  size_t staged, encoded, words, candidate_words, candidate_positions;
  size_t kept_words, kept_positions, order, sort, bytes;
} ls_select_scratch;

typedef struct ls_cpu_select_plan {
  int whole;      /* whether every item of a row is kept, and none picked */
  int by_minima;  /* whether the repeated minimum finds the items, and so in order */
  int64_t need;   /* the items of a row's sort up to the last one wanted */
  int last_alone; /* whether only the last of them is kept */
  int64_t kept;   /* the most items that are kept of a row */
  int sorts;      /* whether those are then sorted */
  int seeks_runs; /* whether a batch first looks for rows that are in order, or in reverse */
  int word_width;

  int64_t batch_rows;
  int staged;          /* whether a batch's keys may go through a dense copy */
  int dense;           /* whether they then lie back to back, with no windows */
  int workers;         /* threads that take a batch each */
  int64_t shared_rows; /* the last rows, which a team takes one by one */
  int team;            /* its threads; they use the first worker's memory */
  ls_select_scratch scratch;
} ls_cpu_select_plan;

ls_cpu_select_plan ls_cpu_plan_select(const ls_select_problem *problem, int threads);

/* A workspace that is enough for any selection in rows of these extents and k, or smaller ones. */
size_t ls_cpu_rows_select_bound(const ls_select_problem *problem, int threads);

/* With offsets, the lengths are not known ahead. Each batch is planned for its own longest segment,
 * within memory that was sized for any. */
typedef struct ls_segment_select_plan {
  int workers, threads; /* the pieces that run at once, and the most threads, a team's included */
  int64_t overhead;     /* what a segment costs besides its keys, in keys */
  int64_t longest;      /* a segment of more keys outgrows a worker's memory, and takes it all */
  size_t worker_bytes;
} ls_segment_select_plan;

ls_segment_select_plan ls_cpu_plan_segment_select(const ls_select_problem *problem, int threads);
lanesort_workspace_size ls_cpu_segment_select_size(const ls_select_problem *problem, int threads);

/* Plans one batch of the segments from `begin` to at most `end` - 1, for a team of `threads`. */
ls_cpu_select_plan ls_cpu_plan_segment_batch(const ls_select_problem *problem, int64_t begin,
                                             int64_t end, int threads);

/* Offsets are known to be good. */
LS_INLINE ls_window ls_select_window(const ls_select_problem *problem, int64_t row) {
  if (!problem->by_offsets) return ls_row_window(problem, row);
  const int64_t start = ls_offset(&problem->starts, row);
  return (ls_window){start, ls_offset(&problem->starts, row + 1) - start};
}

/* The argsort of `rows` rows of words, `stride` items apart, with no data yet. */
ls_sort_problem ls_sort_of_words(int word_width, int64_t rows, int64_t length, int64_t stride);

#endif
