/* Ragged sorts. Neighbouring short segments are one batch: a row whose words are sorted a segment
 * at a time. Any other segment, or a long row's window, is a row of its own. */
#include "cpu/cpu.h"
#include "cpu/sort/batch.h"
#include "cpu/sort/segmented_plan.h"
#include "cpu/sort/sort.h"
#include "cpu/stage.h"
#include "cpu/threads/segments.h"

enum {
  SEGMENT_KEYS = 4, /* a segment costs about as much as sorting so many more keys */
  COPY_SPEED = 16   /* sorting one key costs about as much as copying so many */
};

typedef struct call {
  const ls_sort_problem *sort;
  const ls_segments *segments;
  const lanesort_options *options;
  ls_cpu_ragged_plan plan;
  char *workspace;
} call;

static char *element(const call *c, const ls_operand *operand, int64_t row, int64_t at) {
  return operand->width ? ls_row_start(&c->sort->rows, operand, row) + at * operand->step : NULL;
}

/* ---- Items outside the segments ---- */

typedef struct gap {
  const call *call;
  ls_segment items;
  int slices;
} gap;

static void copy_through(const call *c, const ls_operand *from, const ls_operand *to,
                         ls_segment items) {
  if (!to->width || to->data == from->data) return;
  ls_copy_row(element(c, to, items.row, items.start), to->step,
              element(c, from, items.row, items.start), from->step, items.length, to->width);
}

static void fill_slice(void *context, int64_t slice, int worker) {
  (void)worker;
  const gap *g = context;
  const ls_sort_problem *sort = g->call->sort;
  const int64_t begin = g->items.start + ls_part_start(g->items.length, g->slices, slice);
  const int64_t end = g->items.start + ls_part_start(g->items.length, g->slices, slice + 1);
  const ls_segment items = {g->items.row, begin, end - begin};
  copy_through(g->call, &sort->keys, &sort->keys_out, items);
  copy_through(g->call, &sort->values, &sort->values_out, items);

  char *indices = element(g->call, &sort->indices_out, items.row, 0);
  const int64_t step = sort->indices_out.step;
  if (sort->indices_out.width == 4) {
    for (int64_t i = begin; i < end; i++) *(int32_t *)(indices + i * step) = (int32_t)i;
  } else if (sort->indices_out.width == 8) {
    for (int64_t i = begin; i < end; i++) *(int64_t *)(indices + i * step) = i;
  }
}

/* Copies through what a row has before and after `inside`. */
static void fill_gaps(const call *c, ls_segment inside, int threads) {
  const int64_t end = inside.start + inside.length;
  const ls_segment sides[] = {{inside.row, 0, inside.start},
                              {inside.row, end, c->sort->rows.length - end}};
  for (int i = 0; i < 2; i++) {
    gap g = {c, sides[i], ls_team_size(sides[i].length, threads)};
    if (g.items.length) ls_run_tasks((ls_cpu_team){g.slices, c->options}, g.slices, fill_slice, &g);
  }
}

/* ---- Segments ---- */

/* What a thread keeps while it sorts a piece. */
typedef struct piece {
  const call *call;
  ls_cpu_team team;
  char *own, *common;
  int64_t *counts;
  int wide_batches;
  ls_sort_problem row;
} piece;

/* Sorts a part of a row: as a whole, or else the listed segments of it. */
static void sort_part(piece *p, ls_segment part, ls_segment_list list, int64_t longest) {
  const call *c = p->call;
  ls_sort_problem *row = &p->row;
  if (!part.length) return;
  row->rows.length = part.length;
  row->keys.data = element(c, &c->sort->keys, part.row, part.start);
  row->values.data = element(c, &c->sort->values, part.row, part.start);
  row->keys_out.data = element(c, &c->sort->keys_out, part.row, part.start);
  row->values_out.data = element(c, &c->sort->values_out, part.row, part.start);
  row->indices_out.data = element(c, &c->sort->indices_out, part.row, part.start);
  const ls_cpu_plan plan = ls_cpu_make_plan(row, 1, longest);
  const int relative = c->segments->relative_indices;
  const ls_batch batch = {
      .problem = row,
      .plan = &plan,
      .team = {ls_team_size(part.length, p->team.threads), c->options},
      .rows = 1,
      .segments = list,
      .relative = relative,
      .origin = relative ? 0 : part.start,
      .scratch = ls_worker_bytes(&plan) <= c->plan.own_bytes ? p->own : p->common,
      .counts = p->counts,
      .wide_batches = &p->wide_batches};
  ls_sort_batch(&batch);
}

/* Sorts as many segments from `number` on as make a batch, or else one, and gives the next. */
static int64_t sort_neighbours(piece *p, int64_t number, int64_t end) {
  const ls_operand offsets = p->call->segments->offsets;
  ls_short_segment each[LS_BATCH_KEYS + 1];
  ls_segment part = {0, ls_offset(&offsets, number), 0};
  int64_t count = 0, longest = 0;
  for (; number < end; number++) {
    const int64_t reach = ls_offset(&offsets, number + 1) - part.start,
                  length = reach - part.length;
    if (reach > LS_BATCH_KEYS && part.length) break;
    each[count] = (ls_short_segment){(int32_t)part.length, (int32_t)length};
    count += length > 0;
    longest = length > longest ? length : longest;
    part.length = reach;
  }
  sort_part(p, part, (ls_segment_list){count > 1 ? each : NULL, count}, count > 1 ? longest : 0);
  return number;
}

static void sort_piece(void *context, int64_t begin, int64_t end, int worker, int threads) {
  const call *c = context;
  const ls_cpu_ragged_plan *plan = &c->plan;
  char *tables = c->workspace + plan->workers * plan->own_bytes;
  piece p = {.call = c,
             .team = {threads, c->options},
             .own = c->workspace + worker * plan->own_bytes,
             .counts = (int64_t *)(tables + worker * plan->count_bytes),
             .row = ls_one_row(c->sort, 0)};
  if (c->segments->offsets.width) {
    p.common = c->workspace + ls_common_start(plan, ls_offset(&c->segments->offsets, begin));
    while (begin < end) begin = sort_neighbours(&p, begin, end);
  }
  for (; begin < end; begin++) {
    const ls_segment window = ls_segment_at(&c->sort->rows, c->segments, begin);
    fill_gaps(c, window, threads);
    sort_part(&p, window, (ls_segment_list){0}, 0);
  }
}

void ls_cpu_ragged_sort(const void *ragged, const lanesort_options *options, void *workspace) {
  const ls_ragged_problem *problem = ragged;
  const ls_segments *segments = &problem->segments;
  call c = {&problem->sort, segments, options,
            ls_cpu_plan_ragged(problem, ls_thread_limit(options)), workspace};
  if (c.plan.batched) {
    ls_cpu_sort_rows(c.sort, segments, options, workspace, (int[LS_MAX_THREADS]){0});
    return;
  }
  ls_segment_work work = {&c.sort->rows, segments, SEGMENT_KEYS, c.plan.workers, INT64_MAX};
  if (segments->offsets.width) {
    const int64_t first = ls_offset(&segments->offsets, 0);
    const ls_segment all = {0, first, ls_offset(&segments->offsets, segments->count) - first};
    fill_gaps(&c, all, c.plan.threads);
  } else {
    work.overhead += c.sort->rows.length / COPY_SPEED;
  }
  ls_run_pieces((ls_cpu_team){c.plan.threads, options}, work, sort_piece, &c);
}
