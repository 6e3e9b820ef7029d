/* Turns a select_case into operands and a call. verify.c works out the expected bytes. */
#include "select/case.h"

#include <stdlib.h>

#include "select/operands.h"

select_case top_k_case(lanesort_type type, int64_t rows, int64_t length, int64_t k) {
  const uint64_t seed = next_seed();
  return (select_case){.type = type,
                       .shape = {2, {rows, length}},
                       .axis = -1,
                       .k = k,
                       .descending = (int)(seed >> 63),
                       .nan = (lanesort_nan)(seed % 3),
                       .outputs = KEYS_OUT | INDICES_64,
                       .seed = seed};
}

select_case kth_case(lanesort_type type, int64_t rows, int64_t length, int64_t k) {
  select_case c = top_k_case(type, rows, length, k);
  c.kth = 1;
  return c;
}

static void describe_case(const select_case *c) {
  static const char *const nans[] = {"largest", "last", "total"};
  static const char *const kinds[] = {"", ", lengths", ", starts and lengths", ", wild windows"};
  describe("%s k=%lld %s", c->kth ? "kth" : "top_k", (long long)c->k, types[c->type].name);
  describe_shape(c->shape);
  describe_more(" axis %d %s nan=%s ->", c->axis, c->descending ? "desc" : "asc", nans[c->nan]);
  if (c->outputs & KEYS_OUT) describe_more(" keys");
  if (c->outputs & ~KEYS_OUT) describe_more(c->outputs & INDICES_64 ? " idx64" : " idx32");
  if (c->relative_indices) describe_more(" relative");
  if (c->unsorted) describe_more(" unsorted");
  describe_more("%s, %s %s, %s to %s", kinds[c->windows], distribution_names[c->keys],
                arrangement_names[c->arrangement], layout_names[c->input_layout],
                layout_names[c->output_layout]);
  if (c->offset) describe_more(", offset %d", c->offset);
  if (c->threads) describe_more(", %d threads", c->threads);
  if (c->own_workspace) describe_more(", own workspace");
}

/* ---- Before the call ---- */

tensor_shape shape_without(tensor_shape shape, int32_t axis) {
  if (!shape.rank) return shape;
  for (int32_t i = axis < 0 ? axis + shape.rank : axis; i + 1 < shape.rank; i++) {
    shape.extents[i] = shape.extents[i + 1];
  }
  shape.rank--;
  return shape;
}

tensor_shape select_output_shape(const select_case *c) {
  tensor_shape shape = c->shape;
  if (c->kth) return shape_without(shape, c->axis);
  if (!shape.rank) return c->k == 1 ? shape : (tensor_shape){1, {c->k}};
  shape.extents[c->axis < 0 ? c->axis + shape.rank : c->axis] = c->k;
  return shape;
}

static void make_counts(select_run *run, test_tensor *counts, const char *name) {
  const select_case *c = &run->c;
  const lanesort_type type = random_below(&run->random, 2) ? LANESORT_I32 : LANESORT_I64;
  tensor_make(counts, name, type, shape_without(c->shape, c->axis), c->input_layout, &run->random);
}

static void make_operands(select_run *run) {
  const select_case *c = &run->c;
  const tensor_shape shape = select_output_shape(c);
  random_bits *random = &run->random;
  tensor_make(&run->keys, "keys", c->type, c->shape, c->input_layout, random);
  if (c->offset) tensor_skew(&run->keys, (size_t)c->offset * (size_t)types[c->type].width);
  if (c->windows >= LENGTHS_ALONE) make_counts(run, &run->lengths, "lengths");
  if (c->windows >= STARTS_AND_LENGTHS) make_counts(run, &run->starts, "starts");
  if (c->outputs & KEYS_OUT) {
    tensor_make(&run->keys_out, "keys_out", c->type, shape, c->output_layout, random);
  }
  if (c->outputs & (INDICES_64 | INDICES_32)) {
    const lanesort_type type = c->outputs & INDICES_64 ? LANESORT_I64 : LANESORT_I32;
    tensor_make(&run->indices_out, "indices_out", type, shape, c->output_layout, random);
  }
}

void select_prepare(select_run *run, select_case c) {
  *run = (select_run){.c = c, .random = {c.seed}};
  run->options = (lanesort_options){.descending = c.kth && c.descending,
                                    .nan = c.nan,
                                    .threads = c.threads,
                                    .relative_indices = c.relative_indices,
                                    .unsorted = c.unsorted};
  describe_case(&c);
  backend_configure(c.card, random_word(&run->random));
  make_operands(run);
  if (!c.own_workspace) {
    run->options.workspace_bytes = select_query(run).bytes;
    tensor_make_workspace(&run->workspace, run->options.workspace_bytes, &run->random);
    run->options.workspace = run->workspace.view.data;
  }
  select_refill(run);
}

/* Favours the lengths at which a row is empty, full, or just has k items. */
static int64_t draw_length(int64_t room, int64_t k, random_bits *random) {
  const int64_t any = random_below(random, room + 1), small = random_size(random, room + 1) - 1;
  const int64_t near_k = (k < room ? k : room) + random_below(random, 3) - 1;
  const int64_t lengths[] = {0, room, room, any, any, any, small, near_k < 0 ? 0 : near_k};
  const int64_t length = RANDOM_ITEM(random, lengths);
  return length < room ? length : room;
}

static void put_count(select_run *run, const test_tensor *counts, int64_t r, int64_t count) {
  const int64_t length = shape_length(run->c.shape, run->c.axis);
  const int64_t most = (int64_t)(sign_bit(counts->view.type) - 1);
  const int64_t wild[] = {-1, -length, -most - 1, length, length + 1, most, most / INT32_MAX + 3};
  if (run->c.windows == WILD_WINDOWS && !random_below(&run->random, 3)) {
    count = RANDOM_ITEM(&run->random, wild);
  }
  row_write(only_item(counts, r), &(uint64_t){(uint64_t)count}, 1);
}

static void draw_windows(select_run *run, int64_t rows, int64_t length) {
  for (int64_t r = 0; r < rows; r++) {
    int64_t start = 0;
    if (tensor_view(&run->starts)) {
      start = random_size(&run->random, length + 1) - 1;
      put_count(run, &run->starts, r, start);
    }
    put_count(run, &run->lengths, r, draw_length(length - start, run->c.k, &run->random));
  }
}

void select_refill(select_run *run) {
  const select_case *c = &run->c;
  const int64_t length = shape_length(c->shape, c->axis), rows = shape_rows(c->shape, c->axis);
  uint64_t *keys = host_allocate((size_t)length, sizeof *keys);
  if (c->windows) draw_windows(run, rows, length);
  for (int64_t r = 0; r < rows && length; r++) {
    /* The keys outside the window would win if they counted. */
    const window part = window_of(run, r);
    for (int64_t i = 0; i < length; i++) keys[i] = far_end(c->type, c->descending);
    make_keys(c->type, c->keys, &run->random, keys + part.start, part.length);
    arrange_keys(rule_of(c), c->arrangement, &run->random, keys + part.start, part.length);
    row_write(tensor_row(&run->keys, c->axis, r), keys, length);
  }
  free(keys);
  for (int i = 0; i < SELECT_OPERANDS; i++) tensor_upload(&run->operands[i]);
  tensor_upload(&run->workspace);
}

/* ---- The call ---- */

lanesort_status select_call(const select_run *run) {
  const select_case *c = &run->c;
  const lanesort_tensor *keys = tensor_view(&run->keys), *keys_out = tensor_view(&run->keys_out);
  const lanesort_tensor *indices_out = tensor_view(&run->indices_out);
  lanesort_options options = run->options;
  options.starts = tensor_view(&run->starts);
  options.lengths = tensor_view(&run->lengths);
  if (c->kth) return lanesort_kth(keys, c->axis, c->k, keys_out, indices_out, &options);
  const lanesort_mode mode = c->descending ? LANESORT_LARGEST : LANESORT_SMALLEST;
  return lanesort_top_k(keys, c->axis, c->k, mode, keys_out, indices_out, &options);
}

lanesort_workspace_size select_query(const select_run *run) {
  lanesort_workspace_size size = {0};
  select_run bare = *run;
  for (int i = 0; i < SELECT_OPERANDS; i++) bare.operands[i].view.data = NULL;
  bare.options.workspace = NULL;
  bare.options.workspace_bytes = 0;
  bare.options.query = &size;
  expect_ok(select_call(&bare));
  return size;
}

static int call_and_wait(const select_run *run) {
  lock_device();
  const lanesort_status status = select_call(run);
  backend_finish();
  unlock_device();
  return expect_ok(status);
}

int select_call_and_verify(select_run *run) {
  if (!call_and_wait(run) || !select_verify(run)) return 0;
  if (!run->c.unsorted) return 1;
  describe_more(", called again");
  backend_reschedule(random_word(&run->random));
  return call_and_wait(run) && select_matches_images(run);
}

void select_release(select_run *run) {
  for (int i = 0; i < SELECT_OPERANDS; i++) tensor_free(&run->operands[i]);
  tensor_free(&run->workspace);
}

static void run_case(const void *c) {
  select_run run;
  select_prepare(&run, *(const select_case *)c);
  select_call_and_verify(&run);
  select_release(&run);
}

void check_select(select_case c) { queue_case(run_case, &c, sizeof c); }
