/* Top-k and kth on the CPU. Threads take batches of rows, and a team the last long rows. Segments
 * are shared by their keys. */
#include <string.h>

#include "cpu/cpu.h"
#include "cpu/row_view.h"
#include "cpu/select/batch.h"
#include "cpu/select/kernels.h"
#include "cpu/threads/segments.h"

enum {
  /* The repeated minimum takes about as long for an item as for this many more keys in its row. */
  ITEM_KEYS = 256,
  SMALL_CALL_KEYS = 12288, /* it reads so many keys in the time that a plan takes to repay itself */
  MIRRORED_RATIO = 8       /* a kth in the last 1/8 of a row is counted from the end */
};

typedef struct call {
  const ls_select_problem *problem;
  const lanesort_options *options;
  const ls_cpu_select_plan *plan; /* of rows */
  size_t worker_bytes;
  char *workspace;
  int *wide_batches; /* of each worker */
  int mirrored;
} call;

static void run_batch(const call *c, const ls_cpu_select_plan *plan, int worker, int threads,
                      int64_t first_row, int64_t rows) {
  ls_select_batch((ls_selection){.problem = c->problem,
                                 .plan = plan,
                                 .team = {threads, c->options},
                                 .first_row = first_row,
                                 .rows = rows,
                                 .scratch = c->workspace + worker * c->worker_bytes,
                                 .wide_batches = &c->wide_batches[worker],
                                 .mirrored = c->mirrored});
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

/* ---- A small call takes the repeated minimum on the stack, with no plan and no workspace ---- */

/* A call with smaller extents or a smaller k is then small too. */
static int is_small(const ls_select_problem *problem) {
  const ls_rows *rows = &problem->rows;
  return !problem->lengths.width && rows->length <= LS_CHUNK_KEYS &&
         rows->count <= SMALL_CALL_KEYS &&
         rows->count * (problem->first + problem->count) * (rows->length + ITEM_KEYS) <=
             SMALL_CALL_KEYS;
}

static void select_directly(const ls_select_problem *problem) {
  const ls_rows *rows = &problem->rows;
  const int width = problem->keys.width;
  const ls_select_kernels *kernels = ls_kernels_for(width)->select;
  const ls_short_segment whole = {0, (int32_t)rows->length};
  _Alignas(LS_CACHE_LINE_BYTES) int64_t words[LS_CHUNK_KEYS + LS_MINIMUM_OVERRUN];
  int64_t positions[SMALL_CALL_KEYS / ITEM_KEYS];
  for (int64_t row = 0; row < rows->count; row++) {
    const ls_cpu_row keys = ls_cpu_row_of(rows, &problem->keys, row),
                     keys_out = ls_cpu_row_of(rows, &problem->keys_out, row),
                     indices = ls_cpu_row_of(rows, &problem->indices_out, row);
    const ls_source source = {keys.start, rows->length, keys.stride, width, &problem->codec, NULL};
    kernels->group_minima(&source, (ls_item_range){0, rows->length}, 0, words);
    kernels->repeated_minimum(words, (ls_segment_list){&whole, 1}, problem->first + problem->count,
                              positions);
    for (int64_t j = 0; j < problem->count; j++) {
      const int64_t at = positions[problem->first + j];
      if (keys_out.start)
        memcpy(ls_cpu_element(keys_out, j), ls_cpu_element(keys, at), (size_t)width);
      if (indices.start) ls_put_index(ls_cpu_element(indices, j), problem->indices_out.width, at);
    }
  }
}

/* ---- The last items of a stable sort are the first of the reversed row's, in the reverse order
 * ---- */

static int is_mirrored(const ls_select_problem *problem) {
  return !problem->lengths.width &&
         MIRRORED_RATIO * (problem->rows.length - problem->first) <= problem->rows.length;
}

/* Moves `*data`, unless it is NULL, to the last of `count` elements, and negates their stride. */
static void reverse_axis(char **data, int64_t *stride, int64_t count) {
  if (*data) *data += (count - 1) * *stride;
  *stride = -*stride;
}

/* Complements each code. The rows are taken in reverse too, so that those which lay back to back
 * still do. A workspace query's pointers need not point at anything, and are dropped. */
static ls_select_problem mirror(const ls_select_problem *problem, int has_data) {
  ls_select_problem m = *problem;
  const ls_codec c = problem->codec;
  ls_operand *const operands[] = {&m.keys, &m.keys_out, &m.indices_out};
  m.codec = (ls_codec){c.fold, -c.direction, ~c.bias, -c.zero_gap, ~c.greatest, ~c.least};
  m.first = m.rows.length - 1 - m.first;
  for (int i = 0; i < 3; i++) {
    if (!has_data) operands[i]->data = NULL;
    reverse_axis(&operands[i]->data, &operands[i]->strides[0], m.rows.shape[0]);
  }
  reverse_axis(&m.keys.data, &m.keys.step, m.rows.length);
  return m;
}

lanesort_workspace_size ls_cpu_select_size(const void *selection, const lanesort_options *options) {
  const ls_select_problem *problem = selection;
  if (is_small(problem)) return (lanesort_workspace_size){0, 0};
  const int threads = ls_thread_limit(options);
  if (problem->by_offsets) return ls_cpu_segment_select_size(problem, threads);
  const ls_select_problem planned = is_mirrored(problem) ? mirror(problem, 0) : *problem;
  const ls_cpu_select_plan plan = ls_cpu_plan_select(&planned, threads);
  return (lanesort_workspace_size){plan.workers * plan.scratch.bytes,
                                   options->query ? ls_cpu_rows_select_bound(problem, threads) : 0};
}

void ls_cpu_select(const void *selection, const lanesort_options *options, void *workspace) {
  const ls_select_problem *problem = selection;
  if (is_small(problem)) {
    select_directly(problem);
    return;
  }
  int wide_batches[LS_MAX_THREADS] = {0};
  call c = {problem, options, .workspace = workspace, .wide_batches = wide_batches,
            .mirrored = is_mirrored(problem)};
  ls_select_problem mirrored;
  if (c.mirrored) {
    mirrored = mirror(problem, 1);
    c.problem = &mirrored;
  }
  (problem->by_offsets ? select_in_segments : select_in_rows)(c);
}
