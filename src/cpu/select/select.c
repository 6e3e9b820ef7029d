/* Top-k and kth on the CPU. Threads take batches of rows, and a team the last long rows. Segments
 * are shared by their keys. */
#include "cpu/cpu.h"
#include "cpu/select/batch.h"
#include "cpu/threads/segments.h"

typedef struct call {
  const ls_select_problem *problem;
  const lanesort_options *options;
  const ls_cpu_select_plan *plan; /* of rows */
  size_t worker_bytes;
  char *workspace;
  int *wide_batches; /* of each worker */
} call;

static void run_batch(const call *c, const ls_cpu_select_plan *plan, int worker, int threads,
                      int64_t first_row, int64_t rows) {
  ls_select_batch((ls_selection){.problem = c->problem,
                                 .plan = plan,
                                 .team = {threads, c->options},
                                 .first_row = first_row,
                                 .rows = rows,
                                 .scratch = c->workspace + worker * c->worker_bytes,
                                 .wide_batches = &c->wide_batches[worker]});
}

static void select_task(void *context, int64_t index, int worker) {
  const call *c = context;
  const ls_cpu_select_plan *plan = c->plan;
  const int64_t first = index * plan->batch_rows;
  const int64_t left = c->problem->rows.count - plan->shared_rows - first;
  run_batch(c, plan, worker, 1, first, (int64_t)ls_min64(plan->batch_rows, left));
}

static void select_in_rows(call c) {
  const ls_cpu_select_plan planned = ls_cpu_plan_select(c.problem, ls_thread_limit(c.options));
  const ls_cpu_select_plan *plan = c.plan = &planned;
  c.worker_bytes = plan->scratch.bytes;
  const int64_t count = c.problem->rows.count, unshared = count - plan->shared_rows;
  const int64_t batches = (unshared + plan->batch_rows - 1) / plan->batch_rows;
  ls_run_tasks((ls_cpu_team){plan->workers, c.options}, batches, select_task, &c);
  for (int64_t row = unshared; row < count; row++) run_batch(&c, plan, 0, plan->team, row, 1);
}

static void select_piece(void *context, int64_t begin, int64_t end, int worker, int threads) {
  const call *c = context;
  while (begin < end) {
    const ls_cpu_select_plan plan = ls_cpu_plan_segment_batch(c->problem, begin, end, threads);
    run_batch(c, &plan, worker, plan.team, begin, plan.batch_rows);
    begin += plan.batch_rows;
  }
}

static void select_in_segments(call c) {
  const ls_select_problem *problem = c.problem;
  const ls_segment_select_plan plan =
      ls_cpu_plan_segment_select(problem, ls_thread_limit(c.options));
  const ls_segments segments = {.count = problem->rows.count, .offsets = problem->starts};
  const ls_segment_work work = {&problem->rows, &segments, plan.overhead, plan.workers,
                                plan.longest};
  c.worker_bytes = plan.worker_bytes;
  ls_run_pieces((ls_cpu_team){plan.threads, c.options}, work, select_piece, &c);
}

void ls_cpu_select(const void *problem, const lanesort_options *options, void *workspace) {
  int wide_batches[LS_MAX_THREADS] = {0};
  const call c = {problem, options, .workspace = workspace, .wide_batches = wide_batches};
  (c.problem->by_offsets ? select_in_segments : select_in_rows)(c);
}
