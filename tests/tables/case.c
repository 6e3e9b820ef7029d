/* Turns a tables_case into operands and a call. */
#include "tables/case.h"

#include <stdlib.h>

tables_case columns_case(table_call call, lanesort_type type, int64_t rows, int64_t size) {
  const uint64_t seed = next_seed();
  return (tables_case){.call = call,
                       .type = type,
                       .shape = {1, {rows}},
                       .size = size,
                       .descending = (int)(seed >> 63),
                       .nan = (lanesort_nan)(seed % 3),
                       .tail = (lanesort_tail)(seed >> 62 & 1),
                       .seed = seed};
}

static void describe_case(const tables_case *c) {
  static const char *const calls[] = {"order_by", "unique", "group", "gather"};
  describe("%s %s", calls[c->call], types[c->type].name);
  describe_shape(c->shape);
  describe_more(" size %lld, axis %d + %d, omitted 0x%x, %lld models, %s nan=%d tail=%d method=%d",
                (long long)c->size, c->axis, c->record_axes, c->omitted, (long long)c->models,
                c->descending ? "desc" : "asc", c->nan, c->tail, c->algorithm);
  describe_more(", %s, %s to %s", distribution_names[c->keys], layout_names[c->input_layout],
                layout_names[c->output_layout]);
  if (c->threads) describe_more(", %d threads", c->threads);
  if (c->own_workspace) describe_more(", own workspace");
}

/* ---- Before the call ---- */

static tensor_shape of_length(int64_t length) { return (tensor_shape){1, {length}}; }

static lanesort_type any_index_type(tables_run *run) {
  return random_below(&run->random, 2) ? LANESORT_I32 : LANESORT_I64;
}

/* A `type` of 0 stands for either type of index. */
static void make_output(tables_run *run, int number, const char *name, lanesort_type type,
                        tensor_shape shape) {
  if (run->c.omitted >> number & 1) return;
  tensor_make(&run->outputs[number], name, type ? type : any_index_type(run), shape,
              run->c.output_layout, &run->random);
}

static void make_columns(tables_run *run) {
  const tables_case *c = &run->c;
  random_bits *random = &run->random;
  for (int i = 0; i < c->size; i++) {
    const lanesort_type type = c->one_type ? c->type : RANDOM_ITEM(random, key_types);
    if (i) tensor_make(&run->inputs[i], "keys", type, c->shape, c->input_layout, random);
    lanesort_column *column = &run->columns[i];
    column->descending = (int32_t)random_below(random, 2);
    column->nulls = (lanesort_nulls)random_below(random, 2);
    if (c->one_type || random_below(random, 3)) continue;
    column->validity_offset = random_below(random, 20);
    tensor_make(&run->validity[i], "validity", LANESORT_U8,
                of_length((column->validity_offset + c->shape.extents[0] + 7) / 8), c->input_layout,
                random);
  }
  make_output(run, 0, "indices_out", 0, c->shape);
}

static void make_operands(tables_run *run) {
  const tables_case *c = &run->c;
  const tensor_shape rows = of_length(c->shape.extents[0]);
  const char *name = c->call == GROUP ? "ids" : c->call == GATHER ? "values" : "keys";
  tensor_make(run->inputs, name, c->type, c->shape, c->input_layout, &run->random);
  if (c->call == ORDER_BY) {
    make_columns(run);
  } else if (c->call == UNIQUE) {
    make_output(run, UNIQUE_KEYS, "keys_out", c->type, shape_with(c->shape, 0, c->size));
    make_output(run, UNIQUE_INDICES, "indices_out", 0, of_length(c->size));
    make_output(run, UNIQUE_INVERSE, "inverse_out", 0, rows);
    make_output(run, UNIQUE_COUNTS, "counts_out", 0, of_length(c->size));
    make_output(run, UNIQUE_TOTAL, "total_out", 0, (tensor_shape){0});
  } else if (c->call == GROUP) {
    make_output(run, GROUP_ORDER, "order_out", 0, rows);
    make_output(run, GROUP_OFFSETS, "offsets_out", 0, of_length(c->size + 1));
    make_output(run, GROUP_INVERSE, "inverse_out", 0, rows);
  } else {
    const int32_t axis = c->axis < 0 ? c->axis - c->record_axes : c->axis;
    tensor_shape shape = shape_with(c->shape, axis, c->size);
    make_output(run, 0, "values_out", c->type, shape);
    shape.rank -= c->record_axes;
    tensor_make(&run->inputs[1], "indices", any_index_type(run), shape, c->input_layout,
                &run->random);
  }
}

void tables_prepare(tables_run *run, tables_case c) {
  *run = (tables_run){.c = c, .random = {c.seed}};
  run->options = (lanesort_options){.descending = c.call == UNIQUE && c.descending,
                                    .nan = c.nan,
                                    .algorithm = c.algorithm,
                                    .threads = c.threads};
  describe_case(&c);
  /* Rows that tie take the ragged sort, which the tiny card cannot always run. */
  const int is_ragged = c.call == ORDER_BY || (c.call == UNIQUE && c.shape.rank == 2);
  if (is_ragged && (c.card == ANY_CARD || c.card == TINY_CARD)) c.card = ANY_RADIX_CARD;
  backend_configure(c.card, random_word(&run->random));
  make_operands(run);
  if (!c.own_workspace) {
    run->options.workspace_bytes = tables_query(run).bytes;
    tensor_make_workspace(&run->workspace, run->options.workspace_bytes, &run->random);
    run->options.workspace = run->workspace.view.data;
  }
  tables_refill(run);
}

static void fill_with_noise(const test_tensor *tensor, random_bits *random) {
  for (size_t at = tensor->first; at < tensor->last; at++)
    tensor->image[at] = (char)random_word(random);
}

/* Entry `number` of the `count` in each row. A row leaves its model at an entry of its own. */
static void fill_column(tables_run *run, const test_tensor *tensor, int64_t part, int64_t number,
                        int64_t count) {
  const tables_case *c = &run->c;
  const int64_t rows = c->shape.extents[0];
  uint64_t *keys = host_allocate((size_t)rows, sizeof *keys);
  make_keys(tensor->view.type, number && !c->one_type ? ANY_KEYS : c->keys, &run->random, keys,
            rows);
  random_bits alike = {c->seed};
  for (int64_t i = c->models; c->models && i < rows; i++) {
    const int64_t model = random_below(&alike, c->models);
    if (number < random_below(&alike, 2 * count + 1)) keys[i] = keys[model];
  }
  if (rows) row_write(tensor_row(tensor, 0, part), keys, rows);
  free(keys);
}

/* Mostly from 0 to bound - 1, and else any bits or just outside. */
static void fill_ids(tables_run *run, const test_tensor *tensor, int64_t bound) {
  const int64_t length = shape_length(tensor->shape, 0);
  const int64_t used = run->c.models && run->c.models < bound ? run->c.models : bound;
  uint64_t *ids = host_allocate((size_t)length, sizeof *ids);
  for (int64_t row = 0; length && row < shape_rows(tensor->shape, 0); row++) {
    make_keys(tensor->view.type, run->c.keys, &run->random, ids, length);
    for (int64_t i = 0; i < length && tensor->view.type != LANESORT_BOOL; i++) {
      const int64_t kind = random_below(&run->random, 32);
      if (kind > 1 && used) ids[i] = (uint64_t)(random_below(&run->random, used) * (bound / used));
      if (kind == 1) ids[i] = (uint64_t)(random_below(&run->random, 2) ? bound : -1);
    }
    row_write(tensor_row(tensor, 0, row), ids, length);
  }
  free(ids);
}

void tables_refill(tables_run *run) {
  const tables_case *c = &run->c;
  if (c->call == GROUP) fill_ids(run, run->inputs, c->size);
  if (c->call == GATHER) {
    fill_with_noise(run->inputs, &run->random);
    fill_ids(run, &run->inputs[1],
             shape_length(c->shape, c->axis < 0 ? c->axis - c->record_axes : c->axis));
  }
  for (int64_t i = 0; c->call == UNIQUE && i < shape_rows(c->shape, 0); i++)
    fill_column(run, run->inputs, i, i, shape_rows(c->shape, 0));
  for (int64_t i = 0; c->call == ORDER_BY && i < c->size; i++) {
    fill_column(run, &run->inputs[i], 0, i, c->size);
    fill_with_noise(&run->validity[i], &run->random);
  }
  for (int i = 0; i < TABLES_OPERANDS; i++) tensor_upload(&run->operands[i]);
  tensor_upload(&run->workspace);
}

/* ---- The call ---- */

lanesort_status tables_call(const tables_run *run) {
  const tables_case *c = &run->c;
  const lanesort_tensor *first = tensor_view(run->inputs), *out[TABLES_OUTPUTS];
  for (int i = 0; i < TABLES_OUTPUTS; i++) out[i] = tensor_view(&run->outputs[i]);
  if (c->call == UNIQUE)
    return lanesort_unique(first, c->tail, out[0], out[1], out[2], out[3], out[4], &run->options);
  if (c->call == GROUP)
    return lanesort_group(first, c->size, out[0], out[1], out[2], &run->options);
  if (c->call == GATHER)
    return lanesort_gather(first, tensor_view(&run->inputs[1]), c->axis, out[0], &run->options);
  lanesort_column columns[LANESORT_MAX_COLUMNS];
  for (int i = 0; i < LANESORT_MAX_COLUMNS; i++) {
    columns[i] = run->columns[i];
    columns[i].keys = tensor_view(&run->inputs[i]);
    columns[i].validity = tensor_view(&run->validity[i]);
  }
  return lanesort_order_by(columns, (int32_t)c->size, out[0], &run->options);
}

lanesort_workspace_size tables_query(const tables_run *run) {
  lanesort_workspace_size size = {0};
  tables_run bare = *run;
  for (int i = 0; i < TABLES_OPERANDS; i++) bare.operands[i].view.data = NULL;
  bare.options.workspace = NULL;
  bare.options.query = &size;
  expect_ok(tables_call(&bare));
  EXPECT(size.bytes <= size.bound);
  return size;
}

/* ---- After the call ---- */

int tables_verify(tables_run *run) {
  tables_oracle(run);
  return tables_matches_images(run);
}

int tables_matches_images(const tables_run *run) {
  for (int i = 0; i < TABLES_OPERANDS; i++) {
    if (!tensor_check(&run->operands[i], 0)) return 0;
  }
  return tensor_check(&run->workspace, 0);
}

int tables_call_and_verify(tables_run *run) {
  lock_device();
  const lanesort_status status = tables_call(run);
  backend_finish();
  unlock_device();
  return expect_ok(status) && tables_verify(run);
}

void tables_release(tables_run *run) {
  for (int i = 0; i < TABLES_OPERANDS; i++) tensor_free(&run->operands[i]);
  tensor_free(&run->workspace);
}

static void run_case(const void *c) {
  tables_run run;
  tables_prepare(&run, *(const tables_case *)c);
  tables_call_and_verify(&run);
  tables_release(&run);
}

void check_tables(tables_case c) { queue_case(run_case, &c, sizeof c); }
