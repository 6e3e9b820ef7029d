/* Shares segments of any mix of lengths among threads, by their keys. */
#ifndef LS_CPU_THREADS_SEGMENTS_H
#define LS_CPU_THREADS_SEGMENTS_H

#include "cpu/threads/tasks.h"
#include "problem.h"

/* Does segments `begin` to `end` - 1. With several `threads` there is one segment, no other piece
 * is running, and `worker` is 0. */
typedef void ls_piece_task(void *context, int64_t begin, int64_t end, int worker, int threads);

typedef struct ls_segment_work {
  const ls_rows *rows;
  const ls_segments *segments;
  int64_t overhead; /* what a segment costs besides its keys, in keys */
  int workers;      /* the most pieces that may run at once */

  /* A longer segment runs with no other piece, as worker 0. At least all the keys / `workers`. */
  int64_t longest_beside_others;
} ls_segment_work;

void ls_run_pieces(ls_cpu_team team, ls_segment_work work, ls_piece_task *task, void *context);

#endif
