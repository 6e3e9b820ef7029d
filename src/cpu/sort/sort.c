/* Shares a sort's rows: threads take batches of them, and then a team takes the last long ones. */
#include "cpu/sort/sort.h"

#include "cpu/cpu.h"
#include "cpu/sort/batch.h"

enum { TASK_KEYS = 1 << 14 }; /* batches are claimed this many keys at a time */

typedef struct call {
  const ls_sort_problem *problem;
  const ls_segments *windows;
  ls_cpu_plan plan;
  char *workspace;
  int64_t rows, task_rows; /* of those that are not shared */
  int *wide_batches;       /* of each worker */
} call;

static ls_batch worker_batch(call *c, int worker, ls_cpu_team team) {
  const ls_cpu_plan *plan = &c->plan;
  ls_batch batch = {
      .problem = c->problem, .plan = plan, .team = team, .wide_batches = &c->wide_batches[worker]};
  if (!c->workspace) return batch;
  batch.scratch = c->workspace + worker * ls_worker_bytes(plan);
  char *tables = c->workspace + plan->workers * ls_worker_bytes(plan);
  batch.counts = (int64_t *)(tables + worker * plan->count_bytes);
  return batch;
}

static void sort_windows(ls_batch batch, const ls_segments *windows) {
  const ls_rows *rows = &batch.problem->rows;
  ls_short_segment each[LS_BATCH_KEYS];
  int64_t count = 0;
  for (int64_t i = 0; i < batch.rows; i++) {
    const ls_window window =
        ls_clamped_window(rows, &windows->starts, &windows->lengths, batch.first_row + i);
    each[count] =
        (ls_short_segment){(int32_t)(i * rows->length + window.start), (int32_t)window.length};
    count += window.length > 0;
  }
  if (!count) each[count++] = (ls_short_segment){0, 1}; /* which changes nothing */
  batch.segments = (ls_segment_list){each, count};
  batch.relative = windows->relative_indices;
  ls_sort_batch(&batch);
}

static void sort_task(void *context, int64_t index, int worker) {
  call *c = context;
  const int64_t begin = index * c->task_rows;
  const int64_t end = (int64_t)ls_min64(begin + c->task_rows, c->rows);
  ls_batch batch = worker_batch(c, worker, (ls_cpu_team){1, NULL});
  for (batch.first_row = begin; batch.first_row < end; batch.first_row += batch.rows) {
    batch.rows = (int64_t)ls_min64(c->plan.batch_rows, end - batch.first_row);
    if (c->windows) {
      sort_windows(batch, c->windows);
    } else {
      ls_sort_batch(&batch);
    }
  }
}

void ls_cpu_sort_rows(const ls_sort_problem *problem, const ls_segments *windows,
                      const lanesort_options *options, void *workspace, int *wide_batches) {
  const ls_cpu_plan plan =
      ls_cpu_make_plan(problem, ls_thread_limit(options), windows ? problem->rows.length : 0);
  const int64_t batch_keys = plan.batch_rows * problem->rows.length;
  call c = {problem,
            windows,
            plan,
            workspace,
            problem->rows.count - plan.shared_rows,
            (TASK_KEYS + batch_keys - 1) / batch_keys * plan.batch_rows,
            wide_batches};
  const int64_t tasks = (c.rows + c.task_rows - 1) / c.task_rows;
  ls_run_tasks((ls_cpu_team){plan.workers, options}, tasks, sort_task, &c);

  ls_batch shared = worker_batch(&c, 0, (ls_cpu_team){plan.team, options});
  shared.rows = 1;
  for (shared.first_row = c.rows; shared.first_row < problem->rows.count; shared.first_row++) {
    ls_sort_batch(&shared);
  }
}

lanesort_workspace_size ls_cpu_sort_size(const void *problem, const lanesort_options *options) {
  const int threads = ls_thread_limit(options);
  return (lanesort_workspace_size){ls_cpu_plan_bytes(problem, threads, 0),
                                   options->query ? ls_cpu_sort_bound(problem, threads) : 0};
}

void ls_cpu_sort(const void *problem, const lanesort_options *options, void *workspace) {
  ls_cpu_sort_rows(problem, NULL, options, workspace, (int[LS_MAX_THREADS]){0});
}
