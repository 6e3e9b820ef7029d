/* Orders the rows of a table. A word holds some bits of a row's string (tables/fields.h) above its
 * position, so any sort of words is stable. Each round sorts the runs of rows that still tie by the
 * next bits, until none tie or the strings end. */
#include <string.h>

#include "cpu/cpu.h"
#include "cpu/extents.h"
#include "cpu/row_view.h"
#include "cpu/tables/parts.h"
#include "cpu/tables/tables.h"
#include "tables/fields.h"
#include "tables/sorts.h"

enum { BATCH = 1024 }; /* rows that are packed a field at a time, within the L1 cache */

typedef struct ordering {
  const ls_order_problem *problem;
  const ls_table *table;
  ls_code_range ranges[LANESORT_MAX_COLUMNS];
  int64_t *words;
  char *heads; /* 1 for each word that starts a run, and after the last; else 0 */
  uint64_t position_mask;
  int64_t first_bit; /* of the strings, in this round */
  int is_last_round;
  ls_row_range shared[LS_MAX_PARTS + 1]; /* the long run, if any, where each part begins */
} ordering;

/* ---- The ranges of the columns ---- */

typedef struct measuring {
  const ls_table *table;
  const ls_column *column;
  ls_code_range found[LS_MAX_PARTS];
} measuring;

static void encode(const ls_column *column, ls_cpu_row keys, int64_t first, int64_t count,
                   uint64_t *codes) {
  const ls_key_format format = {8 * column->keys.width, 0, column->codec.fold};
  ls_encode_row(format, column->codec, keys, first, count, codes);
}

static ls_code_range widened(ls_code_range a, ls_code_range b) {
  return (ls_code_range){ls_max64(a.inverted_least, b.inverted_least),
                         ls_max64(a.greatest, b.greatest)};
}

static void measure_part(void *context, ls_row_range rows, int64_t part) {
  measuring *m = context;
  const ls_column *column = m->column;
  ls_code_range range = {0, 0};
  uint64_t codes[BATCH];
  for (int64_t first = rows.begin; first < rows.end; first += BATCH) {
    const int64_t count = least(BATCH, rows.end - first);
    for (int64_t entry = 0; entry < m->table->parts; entry++) {
      const ls_cpu_row keys = {column->keys.data + entry * m->table->part_step, column->keys.step};
      encode(column, keys, first, count, codes);
      for (int64_t i = 0; i < count; i++) {
        const uint64_t counts =
            column->validity.width && ls_is_null(column, first + i) ? 0 : UINT64_MAX;
        range = widened(range, (ls_code_range){~codes[i] & counts, codes[i] & counts});
      }
    }
  }
  m->found[part] = range;
}

static ls_code_range measure(const ls_table *table, const ls_column *column, ls_parts parts) {
  measuring m = {table, column, {{0}}};
  ls_code_range range = {0, 0};
  ls_run_parts(parts, measure_part, &m);
  for (int64_t i = 0; i < parts.count; i++) range = widened(range, m.found[i]);
  return range;
}

/* ---- A round ---- */

static int64_t position_of(const ordering *o, int64_t word) {
  return (int64_t)((uint64_t)word & o->position_mask);
}

/* The loop is short, so that many of its cache misses overlap. */
LS_INLINE void fetch(int width, const ls_field *field, const int64_t *rows, int64_t count,
                     char *keys) {
  const int64_t step = field->column->keys.step;
  for (int64_t i = 0; i < count; i++)
    ls_copy(keys + i * width, field->keys + rows[i] * step, (size_t)width);
}

static void add_field(const ls_field *field, const int64_t *rows, int64_t count, uint64_t *bits) {
  const ls_column *column = field->column;
  const int width = column->keys.width;
  uint64_t codes[BATCH];
  _Alignas(uint64_t) char keys[sizeof codes];
  switch (width) {
    case 1: fetch(1, field, rows, count, keys); break;
    case 2: fetch(2, field, rows, count, keys); break;
    case 4: fetch(4, field, rows, count, keys); break;
    default: fetch(8, field, rows, count, keys);
  }
  encode(column, (ls_cpu_row){keys, width}, 0, count, codes);
  const ls_field own = *field;
  if (column->validity.width) {
    for (int64_t i = 0; i < count; i++)
      bits[i] |= ls_field_bits(&own, codes[i], ls_is_null(column, rows[i]));
  } else {
    for (int64_t i = 0; i < count; i++) bits[i] |= ls_field_bits(&own, codes[i], 0);
  }
}

/* Gives the words that tie with a neighbour this round's bits. */
static void pack(void *context, ls_row_range range, int64_t part) {
  (void)part;
  const ordering *o = context;
  for (int64_t first = range.begin; first < range.end; first += BATCH) {
    int64_t *words = o->words + first, rows[BATCH], count = 0;
    uint16_t places[BATCH];
    uint64_t bits[BATCH];
    for (int64_t i = 0; i < least(BATCH, range.end - first); i++) {
      places[count] = (uint16_t)i;
      rows[count] = o->first_bit ? position_of(o, words[i]) : first + i;
      count += !(o->heads[first + i] & o->heads[first + i + 1]);
    }
    memset(bits, 0, (size_t)count * sizeof *bits);
    ls_field field;
    ls_field_cursor cursor = {-o->first_bit, 0, 0};
    while (ls_next_field(o->table, o->ranges, &cursor, &field))
      add_field(&field, rows, count, bits);
    for (int64_t i = 0; i < count; i++)
      /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): `count` are set */
      words[places[i]] = ((int64_t)(bits[i] & ~o->position_mask) ^ INT64_MIN) | rows[i];
  }
}

/* Starts a run at each sorted word whose bits are not those of the one before. */
static void split(void *context, ls_row_range range, int64_t part) {
  (void)part;
  const ordering *o = context;
  const uint64_t *restrict words = (const uint64_t *)o->words, mask = o->position_mask;
  char *restrict heads = o->heads;
  if (o->is_last_round) return;
  for (int64_t i = range.begin; i < range.end; i++)
    heads[i] = (char)(heads[i] | ((words[i] ^ words[i - 1]) > mask));
}

static int64_t end_of_run(const ordering *o, int64_t word) {
  return (char *)memchr(o->heads + word + 1, 1, (size_t)(o->table->rows - word)) - o->heads;
}

/* Sorts whole runs: many that fit a batch together, or one of any length. */
static void sort_runs(ordering *o, ls_row_range range) {
  const ls_kernels *kernels = ls_kernels_for(sizeof *o->words);
  const int64_t length = range.end - range.begin;
  pack(o, range, 0);
  if (length > BATCH) {
    kernels->sort(o->words + range.begin, (ls_shape){1, length});
  } else {
    ls_short_segment runs[BATCH / 2 + 1];
    int64_t count = 0;
    for (int32_t i = 1, start = 0; i <= length; i++) {
      const int ends = o->heads[range.begin + i] != 0;
      runs[count] = (ls_short_segment){start, i - start};
      count += ends & (i - start > 1);
      start = ends ? i : start;
    }
    kernels->sort_segments(o->words + range.begin, (ls_segment_list){runs, count});
  }
  split(o, (ls_row_range){range.begin + 1, range.end}, 0);
}

static void sort_part(void *context, int64_t part, int worker) {
  (void)worker;
  ordering *o = context;
  const int64_t end = o->shared[part + 1].begin;
  for (ls_row_range batch = {0, o->shared[part].end}; batch.end < end;) {
    const char *tied = memchr(o->heads + batch.end, 0, (size_t)(end - batch.end));
    if (!tied) return;
    batch.begin = tied - o->heads - 1;
    batch.end = least(batch.begin + BATCH, end);
    while (!o->heads[batch.end]) batch.end--;
    if (batch.end == batch.begin) batch.end = end_of_run(o, batch.begin);
    sort_runs(o, batch);
  }
}

static void sort_shared_run(ordering *o, ls_row_range run, const lanesort_options *options) {
  ls_sort_problem sort =
      ls_sort_of_words(ls_dense(o->words + run.begin, sizeof *o->words), run.end - run.begin, 1);
  sort.keys_out = sort.keys;
  sort.ties = 0;
  LS_ASSERT(!ls_cpu_sort_size(&sort, options).bytes);
  ls_run_parts(ls_parts_of(run, options), pack, o);
  ls_cpu_sort(&sort, options, NULL);
  ls_run_parts(ls_parts_of((ls_row_range){run.begin + 1, run.end}, options), split, o);
}

/* Moves each border between parts to the start of its run. Threads share that if it is long. */
static void run_round(ordering *o, ls_parts parts) {
  o->shared[0] = (ls_row_range){0, 0};
  o->shared[parts.count] = (ls_row_range){o->table->rows, o->table->rows};
  for (int64_t i = 1; i < parts.count; i++) {
    const int64_t taken = o->shared[i - 1].end;
    ls_row_range run = {greatest(ls_first_row_of(&parts, i), taken), taken};
    if (run.begin > taken) run.end = end_of_run(o, run.begin);
    while (!o->heads[run.begin]) run.begin--;
    if (ls_team_size(run.end - run.begin, parts.team.threads) == 1) run.end = run.begin;
    o->shared[i] = run;
  }
  ls_run_tasks(parts.team, parts.count, sort_part, o);
  for (int64_t i = 1; i < parts.count; i++) {
    if (o->shared[i].end > o->shared[i].begin) sort_shared_run(o, o->shared[i], parts.team.options);
  }
}

/* ---- The call ---- */

static void write_indices(void *context, ls_row_range rows, int64_t part) {
  (void)part;
  const ordering *o = context;
  const ls_series out = o->problem->indices_out;
  for (int64_t i = rows.begin; i < rows.end; i++)
    ls_put_count(&out, i, o->first_bit ? position_of(o, o->words[i]) : i);
}

static int output_holds_words(const ls_order_problem *problem) {
  return problem->indices_out.width == 8 && problem->indices_out.step == 8;
}

lanesort_workspace_size ls_cpu_order_size(const void *order, const lanesort_options *options) {
  const ls_order_problem *problem = order;
  const size_t rows = (size_t)problem->table.rows;
  if (!ls_is_plain(&problem->table))
    return (lanesort_workspace_size){(output_holds_words(problem) ? 1 : 9) * rows + 1,
                                     9 * rows + 1};
  const ls_sort_problem sort = ls_plain_sort(&problem->table, (ls_series){0}, problem->indices_out);
  return ls_cpu_sort_size(&sort, options);
}

void ls_cpu_order(const void *order, const lanesort_options *options, void *workspace) {
  const ls_order_problem *problem = order;
  const ls_table *table = &problem->table;
  if (ls_is_plain(table)) {
    const ls_sort_problem sort = ls_plain_sort(table, (ls_series){0}, problem->indices_out);
    ls_cpu_sort(&sort, options, workspace);
    return;
  }
  const int position_bits = ls_bit_length((uint64_t)table->rows - 1);
  const ls_parts parts = ls_parts_of((ls_row_range){0, table->rows}, options);
  ordering o = {problem, table, .words = (int64_t *)problem->indices_out.data, .heads = workspace,
                .position_mask = ((uint64_t)1 << position_bits) - 1};
  if (!output_holds_words(problem)) {
    o.words = workspace;
    o.heads = (char *)(o.words + table->rows);
  }
  for (int32_t i = 0; i < table->count; i++)
    o.ranges[i] = measure(table, &table->columns[i], parts);
  memset(o.heads, 0, (size_t)table->rows);
  o.heads[0] = o.heads[table->rows] = 1;

  const int64_t bits = ls_row_bits(table, o.ranges), round_bits = 64 - position_bits;
  for (; o.first_bit < bits && memchr(o.heads, 0, (size_t)table->rows); o.first_bit += round_bits) {
    o.is_last_round = o.first_bit + round_bits >= bits;
    run_round(&o, parts);
  }
  ls_run_parts(parts, write_indices, &o);
}
