/* Turns a select_case into operands and a call. verify.c works out the expected bytes. */
#include "select/case.h"

#include <stdlib.h>

select_case top_k_case(lanesort_type type, int64_t rows, int64_t length, int64_t k) {
  const uint64_t seed = next_seed();
  return (select_case){.type = type,
                       .shape = {2, {rows, length}},
                       .axis = -1,
                       .k = k,
                       .descending = (int)(seed >> 63),
                       .nan = (lanesort_nan)(seed % 3),
                       .outputs = KEYS_OUT | INDICES_64,
                       .ragged.seed = seed + 1,
                       .seed = seed};
}

select_case kth_case(lanesort_type type, int64_t rows, int64_t length, int64_t k) {
  select_case c = top_k_case(type, rows, length, k);
  c.kth = 1;
  return c;
}

select_case top_k_segments_case(lanesort_type type, int64_t k, ragged_case ragged) {
  select_case c = top_k_case(type, 0, 0, k);
  ragged.seed = c.ragged.seed;
  c.ragged = ragged;
  c.shape = ragged_shape(&ragged);
  return c;
}

static void describe_case(const select_case *c) {
  static const char *const nans[] = {"largest", "last", "total"};
  describe("%s k=%lld %s", c->kth ? "kth" : "top_k", (long long)c->k, types[c->type].name);
  describe_shape(c->shape);
  describe_more(" axis %d %s nan=%s ->", c->axis, c->descending ? "desc" : "asc", nans[c->nan]);
  if (c->outputs & KEYS_OUT) describe_more(" keys");
  if (c->outputs & ~KEYS_OUT) describe_more(c->outputs & INDICES_64 ? " idx64" : " idx32");
  if (c->unsorted) describe_more(" unsorted");
  describe_more(", %s %s, %s to %s", distribution_names[c->keys], arrangement_names[c->arrangement],
                layout_names[c->input_layout], layout_names[c->output_layout]);
  if (c->offset) describe_more(", offset %d", c->offset);
  if (c->threads) describe_more(", %d threads", c->threads);
  if (c->own_workspace) describe_more(", own workspace");
}

/* ---- Before the call ---- */

tensor_shape select_output_shape(const select_case *c) {
  tensor_shape shape = c->shape;
  if (c->ragged.kind == OFFSETS)
    return (tensor_shape){c->kth ? 1 : 2, {banded_count(&c->ragged), c->k}};
  if (c->kth) return shape_without(shape, c->axis);
  if (!shape.rank) return c->k == 1 ? shape : (tensor_shape){1, {c->k}};
  shape.extents[c->axis < 0 ? c->axis + shape.rank : c->axis] = c->k;
  return shape;
}

static void make_operands(select_run *run) {
  const select_case *c = &run->c;
  const tensor_shape shape = select_output_shape(c);
  random_bits *random = &run->random;
  tensor_make(&run->keys, "keys", c->type, c->shape, c->input_layout, random);
  if (c->offset) tensor_skew(&run->keys, (size_t)c->offset * (size_t)types[c->type].width);
  if (c->outputs & KEYS_OUT) {
    tensor_make(&run->keys_out, "keys_out", c->type, shape, c->output_layout, random);
  }
  if (c->outputs & (INDICES_64 | INDICES_32)) {
    const lanesort_type type = c->outputs & INDICES_64 ? LANESORT_I64 : LANESORT_I32;
    tensor_make(&run->indices_out, "indices_out", type, shape, c->output_layout, random);
  }
}

void select_prepare(select_run *run, select_case c) {
  c.ragged.favourite = c.k;
  *run = (select_run){.c = c, .random = {c.seed}};
  run->options = (lanesort_options){.descending = c.kth && c.descending,
                                    .nan = c.nan,
                                    .threads = c.threads,
                                    .unsorted = c.unsorted};
  describe_case(&c);
  ragged_prepare(&run->ragged, c.ragged, c.shape, c.axis, c.input_layout);
  if (c.ragged.kind == OFFSETS) c.card = ragged_card(&run->ragged, c.card);
  backend_configure(c.card, random_word(&run->random));
  make_operands(run);
  if (!c.own_workspace) {
    run->options.workspace_bytes = select_query(run).bytes;
    tensor_make_workspace(&run->workspace, run->options.workspace_bytes, &run->random);
    run->options.workspace = run->workspace.view.data;
  }
  select_refill(run);
}

void select_refill(select_run *run) {
  const select_case *c = &run->c;
  const int64_t length = shape_length(c->shape, c->axis), rows = shape_rows(c->shape, c->axis);
  uint64_t *keys = host_allocate((size_t)length, sizeof *keys);
  ragged_refill(&run->ragged);
  /* The keys outside the segments would win if they counted. */
  for (int64_t i = 0; i < length; i++) keys[i] = far_end(c->type, c->descending);
  for (int64_t r = 0; r < rows && c->ragged.kind; r++)
    row_write(tensor_row(&run->keys, c->axis, r), keys, length);
  for (int64_t i = 0; i < run->ragged.count && length; i++) {
    const segment part = ragged_segment(&run->ragged, i);
    make_keys(c->type, c->keys, &run->random, keys, part.length);
    arrange_keys(rule_of(c), c->arrangement, &run->random, keys, part.length);
    row_write(segment_row(&run->keys, c->axis, part), keys, part.length);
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
  const lanesort_options options = ragged_options(&run->ragged, run->options);
  if (c->kth) return lanesort_kth(keys, c->axis, c->k, keys_out, indices_out, &options);
  const lanesort_mode mode = c->descending ? LANESORT_LARGEST : LANESORT_SMALLEST;
  return lanesort_top_k(keys, c->axis, c->k, mode, keys_out, indices_out, &options);
}

lanesort_workspace_size select_query(const select_run *run) {
  lanesort_workspace_size size = {0};
  select_run bare = *run;
  for (int i = 0; i < SELECT_OPERANDS; i++) bare.operands[i].view.data = NULL;
  ragged_forget_data(&bare.ragged);
  bare.options.workspace = NULL;
  bare.options.workspace_bytes = 0;
  bare.options.query = &size;
  expect_ok(select_call(&bare));
  return size;
}

static lanesort_status call_and_wait(const select_run *run) {
  lock_device();
  const lanesort_status status = select_call(run);
  backend_finish();
  unlock_device();
  return status;
}

int select_call_and_verify(select_run *run) {
  const lanesort_status status = call_and_wait(run);
  if (ragged_is_refused(&run->ragged))
    return expect_error(status, LANESORT_ERROR_ARGUMENT, "offsets[") && select_matches_images(run);
  if (!expect_ok(status) || !select_verify(run)) return 0;
  if (!run->c.unsorted) return 1;
  describe_more(", called again");
  backend_reschedule(random_word(&run->random));
  return expect_ok(call_and_wait(run)) && select_matches_images(run);
}

void select_release(select_run *run) {
  for (int i = 0; i < SELECT_OPERANDS; i++) tensor_free(&run->operands[i]);
  ragged_release(&run->ragged);
  tensor_free(&run->workspace);
}

static void run_case(const void *c) {
  select_run run;
  select_prepare(&run, *(const select_case *)c);
  select_call_and_verify(&run);
  select_release(&run);
}

void check_select(select_case c) { queue_case(run_case, &c, sizeof c); }
