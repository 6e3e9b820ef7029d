/* Binary search without branches, for a group of queries in step, so that their loads overlap.
 *
 * The first steps read pivots: evenly spaced keys of the table, encoded once for a thread's
 * queries. A small table is all pivots. The number of steps depends on lengths alone, so a table
 * that is not sorted cannot lead a search astray. */
#include "cpu/search.h"

#include "cpu/extents.h"
#include "cpu/row_view.h"
#include "cpu/threads/items.h"

enum {
  GROUP = 64,
  MOST_PIVOTS = 4096,
  WORKER_QUERIES = 1 << 12 /* the least work that is worth waking a thread for */
};

typedef struct table {
  ls_codec codec;
  ls_cpu_row keys, sorter;
  int64_t length;
  int sorter_width;
} table;

LS_INLINE uint64_t table_code(const table *t, int64_t place, int width, int is_float) {
  if (t->sorter_width)
    place = ls_clamped_count(ls_cpu_element(t->sorter, place), t->sorter_width, t->length - 1);
  return ls_code_at(&t->codec, ls_cpu_element(t->keys, place), width, is_float);
}

/* Each query counts the codes under its bound. */
typedef struct group {
  int64_t count;
  uint64_t bounds[GROUP];
  int64_t places[GROUP];
} group;

/* Of `length` candidates, a step looks at number `half` and leaves `length - half`. */
static int64_t half_of(int64_t length) { return length > 1 ? length / 2 : 1; }

static void search_pivots(const uint64_t *pivots, int64_t length, group *restrict g) {
  for (int64_t q = 0; q < g->count; q++) g->places[q] = 0;
  for (; length; length -= half_of(length)) {
    const int64_t half = half_of(length);
    for (int64_t q = 0; q < g->count; q++)
      g->places[q] += half & -(int64_t)(pivots[g->places[q] + half - 1] < g->bounds[q]);
  }
}

LS_INLINE void search_keys_as(int width, int is_float, table t, int64_t length, group *restrict g) {
  for (; length; length -= half_of(length)) {
    const int64_t half = half_of(length);
    const ls_cpu_row first = t.sorter_width ? t.sorter : t.keys;
    for (int64_t q = 0; q < g->count; q++)
      __builtin_prefetch(ls_cpu_element(first, g->places[q] + half - 1));
    for (int64_t q = 0; q < g->count; q++) {
      const uint64_t code = table_code(&t, g->places[q] + half - 1, width, is_float);
      g->places[q] += half & -(int64_t)(code < g->bounds[q]);
    }
  }
}

/* Goes on among the `length` keys from each query's place. */
static void search_keys(ls_key_format format, const table *t, int64_t length, group *g) {
  const int is_float = format.largest_number != 0;
  switch (format.bits) {
    case 8: search_keys_as(1, is_float, *t, length, g); break;
    case 16: search_keys_as(2, is_float, *t, length, g); break;
    case 32: search_keys_as(4, is_float, *t, length, g); break;
    default: search_keys_as(8, is_float, *t, length, g);
  }
}

static void search_items(const void *search, int64_t row, int64_t begin, int64_t end) {
  const ls_search_problem *problem = search;
  const ls_rows *rows = &problem->rows;
  const table t = {problem->codec, ls_cpu_row_of(rows, &problem->table, row),
                   ls_cpu_row_of(rows, &problem->sorter, row), problem->table_length,
                   problem->sorter.width};
  const ls_cpu_row queries = ls_cpu_row_of(rows, &problem->queries, row);
  const ls_cpu_row out = ls_cpu_row_of(rows, &problem->indices_out, row);
  const uint64_t right = problem->right != 0;
  const int index_width = problem->indices_out.width;

  /* A pivot is the last key of its interval. More pivots than queries would not repay their cost.
   */
  uint64_t pivots[MOST_PIVOTS];
  const int64_t spacing = t.length ? (t.length - 1) / least(MOST_PIVOTS, end - begin) + 1 : 1;
  const int64_t pivot_count = t.length / spacing;
  for (int64_t i = 0; i < pivot_count; i++)
    pivots[i] = table_code(&t, (i + 1) * spacing - 1, problem->table.width, 1);

  for (; begin < end; begin += GROUP) {
    group g;
    uint64_t codes[GROUP];
    g.count = least(GROUP, end - begin);
    ls_encode_row(problem->format, t.codec, queries, begin, g.count, codes);
    for (int64_t q = 0; q < g.count; q++) g.bounds[q] = codes[q] + right;
    search_pivots(pivots, pivot_count, &g);
    /* The last interval may be short, and then starts early. */
    for (int64_t q = 0; q < g.count; q++)
      g.places[q] = least(g.places[q] * spacing, t.length - (spacing - 1));
    search_keys(problem->format, &t, spacing - 1, &g);
    for (int64_t q = 0; q < g.count; q++) {
      const int past_every_code = g.bounds[q] < codes[q];
      ls_put_index(ls_cpu_element(out, begin + q), index_width,
                   past_every_code ? t.length : g.places[q]);
    }
  }
}

/* Short rows would each pay for pivots and fill no group. Where all share one table, this gives
 * the longest other axis, if the queries are better taken along that; else -1. */
static int longer_axis(const ls_search_problem *problem) {
  const ls_rows *rows = &problem->rows;
  int best = -1;
  if (rows->length >= 4 * GROUP) return best;
  for (int axis = 0; axis < rows->rank; axis++) {
    if (problem->table.strides[axis] || problem->sorter.strides[axis]) return -1;
    if (rows->shape[axis] > (best < 0 ? 2 * rows->length : rows->shape[best])) best = axis;
  }
  return best;
}

static void swap(int64_t *a, int64_t *b) {
  const int64_t held = *a;
  *a = *b;
  *b = held;
}

void ls_cpu_search(const void *problem, const lanesort_options *options, void *workspace) {
  (void)workspace;
  const ls_search_problem *given = problem;
  ls_search_problem turned;
  const int axis = longer_axis(given);
  if (axis >= 0) {
    turned = *given;
    swap(&turned.rows.length, &turned.rows.shape[axis]);
    swap(&turned.queries.step, &turned.queries.strides[axis]);
    swap(&turned.indices_out.step, &turned.indices_out.strides[axis]);
    turned.rows.count = given->rows.count / turned.rows.length * given->rows.length;
    given = &turned;
  }
  ls_share_items(&given->rows, WORKER_QUERIES, options, search_items, given);
}
