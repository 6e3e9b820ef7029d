/* Turns a merge_case into operands and a call. The answer is the stable sort of `a` and then `b`.
 */
#include "merge/case.h"

#include <stdlib.h>
#include <string.h>

#include "harness/oracle.h"

merge_case merge_rows_case(lanesort_type type, int64_t rows, int64_t a_length, int64_t b_length,
                           int outputs) {
  const uint64_t seed = next_seed();
  return (merge_case){.type = type,
                      .value_type = outputs & VALUES_OUT ? value_types[seed / 3 % VALUE_TYPES] : 0,
                      .shape = {2, {rows, a_length}},
                      .b_length = b_length,
                      .axis = -1,
                      .outputs = outputs,
                      .descending = (int)(seed >> 63),
                      .nan = (lanesort_nan)(seed % 3),
                      .seed = seed};
}

static void describe_case(const merge_case *c) {
  static const char *const nans[] = {"largest", "last", "total"};
  static const char *const dealings[] = {"at random", "in runs", "a first", "b first", "unsorted"};
  describe("merge %s", types[c->type].name);
  describe_shape(c->shape);
  describe_more(" with %lld, axis %d %s nan=%s ->", (long long)c->b_length, c->axis,
                c->descending ? "desc" : "asc", nans[c->nan]);
  if (c->outputs & KEYS_OUT) describe_more(" keys");
  if (c->outputs & VALUES_OUT) describe_more(" %s values", types[c->value_type].name);
  if (c->outputs >= INDICES_64) describe_more(c->outputs & INDICES_64 ? " idx64" : " idx32");
  describe_more(", %s %s, %s and %s to %s", distribution_names[c->keys], dealings[c->dealing],
                layout_names[c->a_layout], layout_names[c->b_layout],
                layout_names[c->output_layout]);
  if (c->threads) describe_more(", %d threads", c->threads);
  if (c->own_workspace) describe_more(", own workspace");
}

static int64_t a_length_of(const merge_case *c) { return shape_length(c->shape, c->axis); }
static int64_t length_of(const merge_case *c) { return a_length_of(c) + c->b_length; }
static ordering order_of(const merge_case *c) {
  return (ordering){c->type, c->descending, c->nan, 0};
}

/* Element `i` of row `r` of `a` followed by `b`, which lie together in a run. */
static char *input_element(const merge_run *run, const test_tensor *a, int64_t r, int64_t i) {
  const int in_b = i >= a_length_of(&run->c);
  return row_element(tensor_row(a + in_b, run->c.axis, r), in_b ? i - a_length_of(&run->c) : i);
}

/* ---- Before the call ---- */

static void make_operands(merge_run *run) {
  const merge_case *c = &run->c;
  const tensor_shape b = c->shape.rank ? shape_with(c->shape, c->axis, c->b_length) : c->shape;
  const tensor_shape both = shape_with(c->shape, c->axis, length_of(c));
  const layout out = c->output_layout;
  random_bits *random = &run->random;
  tensor_make(&run->a, "a", c->type, c->shape, c->a_layout, random);
  tensor_make(&run->b, "b", c->type, b, c->b_layout, random);
  if (c->value_type) {
    tensor_make(&run->a_values, "a_values", c->value_type, c->shape, c->b_layout, random);
    tensor_make(&run->b_values, "b_values", c->value_type, b, c->a_layout, random);
  }
  if (c->outputs & KEYS_OUT) tensor_make(&run->keys_out, "keys_out", c->type, both, out, random);
  if (c->outputs & VALUES_OUT)
    tensor_make(&run->values_out, "values_out", c->value_type, both, out, random);
  if (c->outputs & (INDICES_64 | INDICES_32)) {
    const lanesort_type type = c->outputs & INDICES_64 ? LANESORT_I64 : LANESORT_I32;
    tensor_make(&run->indices_out, "indices_out", type, both, out, random);
  }
}

void merge_prepare(merge_run *run, merge_case c) {
  *run = (merge_run){.c = c, .random = {c.seed}};
  run->options = (lanesort_options){.descending = c.descending, .nan = c.nan, .threads = c.threads};
  describe_case(&c);
  backend_configure(c.card, random_word(&run->random));
  make_operands(run);
  if (!c.own_workspace) {
    run->options.workspace_bytes = merge_query(run).bytes;
    tensor_make_workspace(&run->workspace, run->options.workspace_bytes, &run->random);
    run->options.workspace = run->workspace.view.data;
  }
  merge_refill(run);
}

static void deal(merge_run *run, int64_t r, const uint64_t *keys) {
  const merge_case *c = &run->c;
  const int64_t length = length_of(c), ends[] = {a_length_of(c), length};
  int64_t next[] = {0, ends[0]}, streak = 0;
  int side = c->dealing == B_FIRST;
  for (int64_t i = 0; i < length; i++) {
    if (c->dealing != A_FIRST && c->dealing != B_FIRST && --streak <= 0) {
      side = random_below(&run->random, length - i) >= ends[0] - next[0];
      streak = c->dealing == IN_RUNS ? random_size(&run->random, length / 8 + 1) : 1;
    }
    if (next[side] == ends[side]) side = !side;
    memcpy(input_element(run, &run->a, r, next[side]++), &keys[i], (size_t)types[c->type].width);
  }
}

void merge_refill(merge_run *run) {
  const merge_case *c = &run->c;
  const int64_t length = length_of(c);
  uint64_t *keys = host_allocate((size_t)length, sizeof *keys);
  for (int64_t r = 0; r < shape_rows(c->shape, c->axis); r++) {
    make_keys(c->type, c->keys, &run->random, keys, length);
    if (c->dealing != NOT_SORTED) oracle_arrange(order_of(c), keys, length);
    deal(run, r, keys);
    for (int64_t i = 0; i < length && c->value_type; i++) {
      const uint64_t word = random_word(&run->random), value[2] = {word, ~word * 31};
      memcpy(input_element(run, &run->a_values, r, i), value, (size_t)types[c->value_type].width);
    }
  }
  free(keys);
  for (int i = 0; i < MERGE_OPERANDS; i++) tensor_upload(&run->operands[i]);
  tensor_upload(&run->workspace);
}

/* ---- The call ---- */

lanesort_status merge_call(const merge_run *run) {
  const lanesort_tensor *a = tensor_view(&run->a), *b = tensor_view(&run->b);
  const lanesort_tensor *keys_out = tensor_view(&run->keys_out);
  const lanesort_tensor *indices_out = tensor_view(&run->indices_out);
  if (!run->c.value_type)
    return lanesort_merge(a, b, run->c.axis, keys_out, indices_out, &run->options);
  return lanesort_merge_by_key(a, tensor_view(&run->a_values), b, tensor_view(&run->b_values),
                               run->c.axis, keys_out, tensor_view(&run->values_out), indices_out,
                               &run->options);
}

lanesort_workspace_size merge_query(const merge_run *run) {
  lanesort_workspace_size size = {0};
  merge_run bare = *run;
  for (int i = 0; i < MERGE_OPERANDS; i++) bare.operands[i].view.data = NULL;
  bare.options = (lanesort_options){.threads = run->c.threads, .query = &size};
  expect_ok(merge_call(&bare));
  return size;
}

/* ---- After the call ---- */

static void gather(const merge_run *run, const test_tensor *a, const test_tensor *output, int64_t r,
                   const int64_t *order) {
  if (!tensor_view(output)) return;
  const image_row row = tensor_row(output, run->c.axis, r);
  for (int64_t i = 0; i < length_of(&run->c); i++)
    memcpy(row_element(row, i), input_element(run, a, r, order[i]), row.width);
}

/* Unsorted input has no right answer, so the images take whatever the outputs' elements hold. */
static void adopt(const merge_run *run, const test_tensor *output) {
  if (!tensor_view(output)) return;
  char *found = tensor_download(output);
  for (int64_t r = 0; r < shape_rows(run->c.shape, run->c.axis); r++) {
    const image_row row = tensor_row(output, run->c.axis, r);
    for (int64_t i = 0; i < length_of(&run->c); i++)
      memcpy(row_element(row, i), found + (row_element(row, i) - output->image), row.width);
  }
  free(found);
}

int merge_verify(merge_run *run) {
  const merge_case *c = &run->c;
  if (c->dealing == NOT_SORTED) {
    for (test_tensor *output = run->operands; output < &run->a; output++) adopt(run, output);
    return merge_matches_images(run);
  }
  const int64_t length = length_of(c);
  uint64_t *keys = host_allocate((size_t)length, sizeof *keys);
  int64_t *order = host_allocate((size_t)length, sizeof *order);
  for (int64_t r = 0; r < shape_rows(c->shape, c->axis); r++) {
    row_read(tensor_row(&run->a, c->axis, r), keys, a_length_of(c));
    row_read(tensor_row(&run->b, c->axis, r), keys + a_length_of(c), c->b_length);
    oracle_sort(order_of(c), keys, length, order);
    gather(run, &run->a, &run->keys_out, r, order);
    gather(run, &run->a_values, &run->values_out, r, order);
    if (tensor_view(&run->indices_out))
      row_write(tensor_row(&run->indices_out, c->axis, r), (const uint64_t *)order, length);
  }
  free(order);
  free(keys);
  return merge_matches_images(run);
}

int merge_matches_images(const merge_run *run) {
  for (int i = 0; i < MERGE_OPERANDS; i++) {
    if (!tensor_check(&run->operands[i], run->c.axis)) return 0;
  }
  return tensor_check(&run->workspace, 0);
}

int merge_call_and_verify(merge_run *run) {
  lock_device();
  const lanesort_status status = merge_call(run);
  backend_finish();
  unlock_device();
  return expect_ok(status) && merge_verify(run);
}

void merge_release(merge_run *run) {
  for (int i = 0; i < MERGE_OPERANDS; i++) tensor_free(&run->operands[i]);
  tensor_free(&run->workspace);
}

static void run_case(const void *c) {
  merge_run run;
  merge_prepare(&run, *(const merge_case *)c);
  merge_call_and_verify(&run);
  merge_release(&run);
}

void check_merge(merge_case c) { queue_case(run_case, &c, sizeof c); }
