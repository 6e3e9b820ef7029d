/* Shares a range of rows among threads, in even parts. */
#ifndef LS_CPU_TABLES_PARTS_H
#define LS_CPU_TABLES_PARTS_H

#include "cpu/sort/plan.h"
#include "cpu/threads/tasks.h"

enum {
  LS_PARTS_PER_THREAD = 4, /* so that a thread that starts late holds nobody up */
  LS_MAX_PARTS = LS_MAX_TEAM * LS_PARTS_PER_THREAD
};

typedef struct ls_row_range {
  int64_t begin, end;
} ls_row_range;

typedef void ls_part_task(void *context, ls_row_range rows, int64_t part);

typedef struct ls_parts {
  ls_row_range rows;
  ls_cpu_team team;
  int64_t count;
  ls_part_task *task;
  void *context;
} ls_parts;

static inline ls_parts ls_parts_of(ls_row_range rows, const lanesort_options *options) {
  const int threads = ls_team_size(rows.end - rows.begin, ls_thread_limit(options));
  return (ls_parts){
      rows, {threads, options}, .count = threads == 1 ? 1 : threads * LS_PARTS_PER_THREAD};
}

static inline int64_t ls_first_row_of(const ls_parts *parts, int64_t part) {
  return parts->rows.begin + ls_part_start(parts->rows.end - parts->rows.begin, parts->count, part);
}

static inline void ls_run_part(void *context, int64_t part, int worker) {
  (void)worker;
  const ls_parts *parts = context;
  const ls_row_range rows = {ls_first_row_of(parts, part), ls_first_row_of(parts, part + 1)};
  parts->task(parts->context, rows, part);
}

static inline void ls_run_parts(ls_parts parts, ls_part_task *task, void *context) {
  parts.task = task;
  parts.context = context;
  ls_run_tasks(parts.team, parts.count, ls_run_part, &parts);
}

#endif
