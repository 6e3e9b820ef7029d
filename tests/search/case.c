/* Turns a search_case into operands, a call and the expected bytes. */
#include "search/case.h"

#include <stdlib.h>

#include "harness/oracle.h"

search_case table_case(lanesort_type type, int64_t table_length, int64_t queries) {
  const uint64_t seed = next_seed();
  return (search_case){.type = type,
                       .index_type = seed >> 61 & 1 ? LANESORT_I32 : LANESORT_I64,
                       .shape = {1, {queries}},
                       .table_length = table_length,
                       .right = (int)(seed >> 62 & 1),
                       .descending = (int)(seed >> 63),
                       .nan = (lanesort_nan)(seed % 3),
                       .seed = seed};
}

static void describe_case(const search_case *c) {
  static const char *const nans[] = {"largest", "last", "total"};
  describe("search %s", types[c->type].name);
  describe_shape(c->shape);
  describe_more(" in %s of %lld, %s %s nan=%s -> %s", c->batched ? "tables" : "a table",
                (long long)c->table_length, c->right ? "right" : "left",
                c->descending ? "desc" : "asc", nans[c->nan], types[c->index_type].name);
  if (c->sorter_type) describe_more(", %s sorter", types[c->sorter_type].name);
  if (c->spoiled) describe_more(", spoiled");
  if (c->sorted_queries) describe_more(", sorted queries");
  describe_more(", %s, %s in %s to %s", distribution_names[c->keys], layout_names[c->query_layout],
                layout_names[c->table_layout], layout_names[c->output_layout]);
  if (c->threads) describe_more(", %d threads", c->threads);
  if (c->own_workspace) describe_more(", own workspace");
}

static ordering order_of(const search_case *c) {
  return (ordering){c->type, c->descending, c->nan, 0};
}

/* One table serves all rows of queries, or each serves one. */
static int64_t tables_of(const search_case *c) { return c->batched ? shape_rows(c->shape, -1) : 1; }
static int64_t rows_each(const search_case *c) { return c->batched ? 1 : shape_rows(c->shape, -1); }

/* Moves between `words` and the rows, of the queries' shape, that table number `t` serves. */
static void move_served(const search_case *c, const test_tensor *tensor, int64_t t, uint64_t *words,
                        int write) {
  const int64_t length = shape_length(c->shape, -1);
  for (int64_t r = 0; r < rows_each(c) && length; r++) {
    if (write) {
      row_write(tensor_row(tensor, -1, t + r), words + r * length, length);
    } else {
      row_read(tensor_row(tensor, -1, t + r), words + r * length, length);
    }
  }
}

/* ---- Before the call ---- */

void search_prepare(search_run *run, search_case c) {
  *run = (search_run){.c = c, .random = {c.seed}};
  run->options = (lanesort_options){.descending = c.descending, .nan = c.nan, .threads = c.threads};
  describe_case(&c);
  random_bits *random = &run->random;
  backend_configure(c.card, random_word(random));
  const tensor_shape table =
      shape_with(c.batched ? c.shape : (tensor_shape){0}, -1, c.table_length);
  /* A sorter's rows must not share memory, nor those that it sorts. */
  const layout kind = c.sorter_type && c.table_layout == BROADCAST ? SCRAMBLED : c.table_layout;
  tensor_make(&run->table, "table", c.type, table, kind, random);
  if (c.sorter_type) tensor_make(&run->sorter, "sorter", c.sorter_type, table, kind, random);
  tensor_make(&run->queries, "queries", c.type, c.shape, c.query_layout, random);
  tensor_make(&run->indices_out, "indices_out", c.index_type, c.shape, c.output_layout, random);
  if (!c.own_workspace) {
    run->options.workspace_bytes = search_query(run).bytes;
    tensor_make_workspace(&run->workspace, run->options.workspace_bytes, random);
    run->options.workspace = run->workspace.view.data;
  }
  search_refill(run);
}

static void fill_sorter(search_run *run, int64_t t, const uint64_t *table) {
  const search_case *c = &run->c;
  const int64_t most = (int64_t)(sign_bit(c->sorter_type) - 1);
  const int64_t wild[] = {-1, -most - 1, most, c->table_length, 0, most / 2};
  int64_t *order = host_allocate((size_t)c->table_length, sizeof *order);
  oracle_sort(order_of(c), table, c->table_length, order);
  for (int64_t i = 0; i < c->table_length && c->spoiled; i++) {
    if (random_below(&run->random, 2)) order[i] = RANDOM_ITEM(&run->random, wild);
  }
  row_write(tensor_row(&run->sorter, -1, t), (const uint64_t *)order, c->table_length);
  free(order);
}

/* Queries are drawn with the table, and then some are set to its keys, its ends or special keys. */
void search_refill(search_run *run) {
  const search_case *c = &run->c;
  const int64_t length = c->table_length, count = rows_each(c) * shape_length(c->shape, -1);
  random_bits *random = &run->random;
  uint64_t *table = host_allocate((size_t)(length + count), sizeof *table);
  uint64_t *queries = table + length;
  for (int64_t t = 0; t < tables_of(c); t++) {
    make_keys(c->type, c->keys, random, table, length + count);
    if (c->sorter_type) fill_sorter(run, t, table);
    if (!c->sorter_type && !c->spoiled) oracle_arrange(order_of(c), table, length);
    for (int64_t i = 0; i < count && length; i++) {
      const int64_t kind = random_below(random, 16);
      if (kind < 6)
        queries[i] = table[kind < 2 ? kind * (length - 1) : random_below(random, length)];
      if (kind == 6) make_keys(c->type, SPECIALS, random, &queries[i], 1);
    }
    if (c->sorted_queries) oracle_arrange(order_of(c), queries, count);
    row_write(tensor_row(&run->table, -1, t), table, length);
    move_served(c, &run->queries, t, queries, 1);
  }
  free(table);
  for (int i = 0; i < SEARCH_OPERANDS; i++) tensor_upload(&run->operands[i]);
  tensor_upload(&run->workspace);
}

/* ---- The call ---- */

lanesort_status search_call(const search_run *run) {
  return lanesort_searchsorted(tensor_view(&run->table), tensor_view(&run->sorter),
                               tensor_view(&run->queries), (lanesort_side)run->c.right,
                               tensor_view(&run->indices_out), &run->options);
}

lanesort_workspace_size search_query(const search_run *run) {
  lanesort_workspace_size size = {0};
  search_run bare = *run;
  for (int i = 0; i < SEARCH_OPERANDS; i++) bare.operands[i].view.data = NULL;
  bare.options = (lanesort_options){.threads = run->c.threads, .query = &size};
  expect_ok(search_call(&bare));
  return size;
}

/* ---- After the call ---- */

int search_verify(search_run *run) {
  const search_case *c = &run->c;
  const int64_t length = c->table_length, count = rows_each(c) * shape_length(c->shape, -1);
  uint64_t *table = host_allocate((size_t)(length + 2 * count), sizeof *table);
  uint64_t *queries = table + length, *places = queries + count;
  test_tensor found = run->indices_out;
  found.image = c->spoiled ? tensor_download(&run->indices_out) : NULL;
  for (int64_t t = 0; t < tables_of(c); t++) {
    if (c->spoiled) { /* a place outside the table then differs from its image */
      move_served(c, &found, t, places, 0);
      for (int64_t i = 0; i < count; i++) places[i] %= (uint64_t)length + 1;
    } else {
      row_read(tensor_row(&run->table, -1, t), table, length);
      move_served(c, &run->queries, t, queries, 0);
      oracle_search(order_of(c), table, length, queries, count, c->right, (int64_t *)places);
    }
    move_served(c, &run->indices_out, t, places, 1);
  }
  free(found.image);
  free(table);
  return search_matches_images(run);
}

int search_matches_images(const search_run *run) {
  for (int i = 0; i < SEARCH_OPERANDS; i++) {
    if (!tensor_check(&run->operands[i], -1)) return 0;
  }
  return tensor_check(&run->workspace, 0);
}

int search_call_and_verify(search_run *run) {
  lock_device();
  const lanesort_status status = search_call(run);
  backend_finish();
  unlock_device();
  return expect_ok(status) && search_verify(run);
}

void search_release(search_run *run) {
  for (int i = 0; i < SEARCH_OPERANDS; i++) tensor_free(&run->operands[i]);
  tensor_free(&run->workspace);
}

static void run_case(const void *c) {
  search_run run;
  search_prepare(&run, *(const search_case *)c);
  search_call_and_verify(&run);
  search_release(&run);
}

void check_search(search_case c) { queue_case(run_case, &c, sizeof c); }
