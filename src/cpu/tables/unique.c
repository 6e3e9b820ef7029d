/* Finds the distinct keys, or rows, in their sorted order. Each part counts the runs that start in
 * it, and then writes them after those of the earlier parts. */
#include <string.h>

#include "cpu/cpu.h"
#include "cpu/tables/parts.h"
#include "cpu/tables/tables.h"
#include "tables/sorts.h"

enum { AHEAD = 32 }; /* memory that the order leads to is asked for this many rows early */

typedef struct finding {
  const ls_unique_problem *problem;
  ls_series sorted; /* absent for a matrix */
  ls_series order;  /* absent if nothing needs it */
  char *heads;      /* 1 for each sorted row that starts a run, and after the last; else 0 */
  size_t bytes;     /* of those three. The sort's workspace comes next. */
  int64_t earlier[LS_MAX_PARTS + 1]; /* the runs before each part */
} finding;

static void *take(finding *f, char *workspace, int64_t count, int32_t width) {
  char *taken = workspace ? workspace + f->bytes : NULL;
  f->bytes += ls_line_aligned_bytes(count, width);
  return taken;
}

static void lay_out(finding *f, const ls_unique_problem *problem, char *workspace) {
  const ls_table *table = &problem->table;
  const int32_t key_width = ls_is_plain(table) ? table->columns->keys.width : 0;
  const int32_t index_width = ls_needs_order(problem) ? sizeof(int64_t) : 0;
  *f = (finding){.problem = problem};
  f->sorted = ls_dense(take(f, workspace, table->rows, key_width), key_width);
  f->order = ls_dense(take(f, workspace, table->rows, index_width), index_width);
  f->heads = take(f, workspace, table->rows + 1, 1);
}

static int64_t origin_of(const finding *f, int64_t i) {
  return f->order.width ? ((int64_t *)f->order.data)[i] : i;
}

static const char *sorted_row(const finding *f, int64_t i) {
  const ls_series *keys = &f->problem->table.columns->keys;
  if (f->sorted.width) return f->sorted.data + i * f->sorted.step;
  return keys->width ? keys->data + origin_of(f, i) * keys->step : NULL;
}

LS_INLINE void mark_keys(int32_t width, const finding *f, ls_row_range rows) {
  const ls_equality rule = f->problem->equality;
  const char *restrict keys = f->sorted.data;
  char *restrict heads = f->heads;
  for (int64_t i = rows.begin; i < rows.end; i++)
    heads[i] = (char)ls_differ(rule, ls_bits_at(keys + i * width, width),
                               ls_bits_at(keys + (i - 1) * width, width));
}

static void mark_rows(const finding *f, ls_row_range rows) {
  const ls_table *table = &f->problem->table;
  const int32_t width = table->columns->keys.width;
  for (int64_t i = rows.begin; i < rows.end; i++) {
    if (i + AHEAD < rows.end) ls_cpu_prefetch(sorted_row(f, i + AHEAD), 0);
    const char *own = sorted_row(f, i), *before = sorted_row(f, i - 1);
    int differs = 0;
    for (int64_t part = 0; part < table->parts && !differs; part++)
      differs = ls_differ(f->problem->equality, ls_bits_at(own + part * table->part_step, width),
                          ls_bits_at(before + part * table->part_step, width));
    f->heads[i] = (char)differs;
  }
}

static void count_runs(void *context, ls_row_range rows, int64_t part) {
  finding *f = context;
  const ls_row_range compared = {rows.begin + !rows.begin, rows.end};
  switch (f->sorted.width) {
    case 1: mark_keys(1, f, compared); break;
    case 2: mark_keys(2, f, compared); break;
    case 4: mark_keys(4, f, compared); break;
    case 8: mark_keys(8, f, compared); break;
    default: mark_rows(f, compared);
  }
  int64_t count = 0;
  for (int64_t i = rows.begin; i < rows.end; i++) count += f->heads[i];
  f->earlier[part + 1] = count;
}

/* Writes entry `number` from sorted row `start`, or zeros if there are no rows. */
LS_INLINE void write_entry(const finding *f, int64_t number, int64_t start, int64_t count) {
  const ls_table *table = &f->problem->table;
  const ls_distinct *out = &f->problem->out;
  const int32_t width = out->keys.width;
  for (int64_t part = 0; width && part < table->parts; part++) {
    ls_put_bits(
        out->keys.data + number * out->keys.step + part * out->part_step, width,
        table->rows ? ls_bits_at(sorted_row(f, start) + part * table->part_step, width) : 0);
  }
  if (out->indices.width)
    ls_put_count(&out->indices, number, table->rows ? origin_of(f, start) : 0);
  ls_put_count(&out->counts, number, count);
}

static void write_runs(void *context, ls_row_range rows, int64_t part) {
  const finding *f = context;
  const int64_t size = f->problem->out.size;
  const int64_t end = f->earlier[part + 1] < size ? f->earlier[part + 1] : size;
  const char *const last = f->heads + f->problem->table.rows;
  const char *head = memchr(f->heads + rows.begin, 1, (size_t)(rows.end - rows.begin));
  for (int64_t number = f->earlier[part]; number < end; number++) {
    const char *next = head[1] ? head + 1 : memchr(head + 1, 1, (size_t)(last - head));
    write_entry(f, number, head - f->heads, next - head);
    head = next;
  }
  const ls_series inverse = f->problem->out.inverse;
  for (int64_t i = rows.begin, number = f->earlier[part] - 1; inverse.width && i < rows.end; i++) {
    if (i + AHEAD < rows.end) ls_cpu_prefetch(inverse.data, origin_of(f, i + AHEAD) * inverse.step);
    number += f->heads[i];
    ls_put_count(&inverse, origin_of(f, i), number);
  }
}

static void pad(void *context, ls_row_range entries, int64_t part) {
  (void)part;
  for (int64_t number = entries.begin; number < entries.end; number++)
    write_entry(context, number, 0, 0);
}

static lanesort_workspace_size size_of(const ls_unique_problem *problem,
                                       const lanesort_options *options) {
  const ls_table *table = &problem->table;
  finding f;
  lay_out(&f, problem, NULL);
  const ls_sort_problem sort = ls_plain_sort(table, f.sorted, f.order);
  lanesort_workspace_size inner = {0, 0};
  if (table->parts == 1) inner = ls_cpu_sort_size(&sort, options);
  if (table->parts > 1) inner = ls_cpu_order_size(&(ls_order_problem){f.order, *table}, options);
  return (lanesort_workspace_size){f.bytes + inner.bytes, f.bytes + inner.bound};
}

lanesort_workspace_size ls_cpu_unique_size(const void *unique, const lanesort_options *options) {
  const ls_unique_problem *problem = unique;
  if (!problem->table.rows) return (lanesort_workspace_size){0, 0};
  lanesort_workspace_size size = size_of(problem, options);
  if (problem->table.parts > 1 && options->query) { /* The bound covers one column too. */
    ls_unique_problem narrow = *problem;
    narrow.table.parts = 1;
    size.bound = ls_max64(size.bound, size_of(&narrow, options).bound);
  }
  return size;
}

static int64_t find_runs(finding *f, const lanesort_options *options, char *workspace) {
  const ls_table *table = &f->problem->table;
  if (f->sorted.width) {
    const ls_sort_problem sort = ls_plain_sort(table, f->sorted, f->order);
    ls_cpu_sort(&sort, options, workspace);
  } else if (table->parts) {
    ls_cpu_order(&(ls_order_problem){f->order, *table}, options, workspace);
  }
  const ls_parts parts = ls_parts_of((ls_row_range){0, table->rows}, options);
  f->heads[0] = f->heads[table->rows] = 1;
  ls_run_parts(parts, count_runs, f);
  for (int64_t i = 0; i < parts.count; i++) f->earlier[i + 1] += f->earlier[i];
  ls_run_parts(parts, write_runs, f);
  return f->earlier[parts.count];
}

void ls_cpu_unique(const void *unique, const lanesort_options *options, void *workspace) {
  const ls_unique_problem *problem = unique;
  finding f;
  lay_out(&f, problem, workspace);
  const int64_t total =
      problem->table.rows ? find_runs(&f, options, (char *)workspace + f.bytes) : 0;
  ls_put_count(&problem->out.total, 0, total);
  if (problem->out.padded && total < problem->out.size)
    ls_run_parts(ls_parts_of((ls_row_range){total, problem->out.size}, options), pad, &f);
}
