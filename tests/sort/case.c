/* Turns a sort_case into operands, a call and the expected bytes. */
#include "sort/case.h"

#include <stdlib.h>
#include <string.h>

#include "harness/oracle.h"

sort_case rows_case(lanesort_type type, int64_t rows, int64_t length, int outputs) {
  return (sort_case){.type = type,
                     .value_type = outputs & (VALUES_OUT | VALUES_IN_PLACE) ? LANESORT_F32 : 0,
                     .shape = {2, {rows, length}},
                     .axis = -1,
                     .outputs = outputs,
                     .seed = next_seed()};
}

sort_case segments_case(lanesort_type type, int outputs, ragged_case ragged) {
  sort_case c = rows_case(type, 0, 0, outputs);
  c.descending = (int)(c.seed >> 63);
  c.nan = (lanesort_nan)(c.seed % 3);
  c.ragged = ragged;
  c.ragged.seed = next_seed();
  c.shape = ragged_shape(&c.ragged);
  return c;
}

static void describe_case(const sort_case *c) {
  static const char *const nans[] = {"largest", "last", "total"};
  static const char *const outputs[] = {"keys",  "keys-in-place", "values", "values-in-place",
                                        "idx64", "idx32"};
  describe("%s", types[c->type].name);
  describe_shape(c->shape);
  describe_more(" axis %d %s nan=%s ->", c->axis, c->descending ? "desc" : "asc", nans[c->nan]);
  for (int i = 0; i < COUNT_OF(outputs); i++) {
    if (c->outputs >> i & 1) describe_more(" %s", outputs[i]);
  }
  if (c->value_type) describe_more(", %s values", types[c->value_type].name);
  describe_more(", %s, %s to %s", distribution_names[c->keys], layout_names[c->input_layout],
                layout_names[c->output_layout]);
  if (c->algorithm)
    describe_more(c->algorithm == LANESORT_ALGORITHM_RADIX ? ", radix" : ", merge path");
  if (c->has_bits) describe_more(", bits [%d, %d)", c->bits.begin, c->bits.end);
  if (c->threads) describe_more(", %d threads", c->threads);
  if (c->own_workspace) describe_more(", own workspace");
}

static const test_tensor *keys_output(const sort_run *run) {
  return run->c.outputs & KEYS_IN_PLACE ? &run->keys : &run->keys_out;
}

static const test_tensor *values_output(const sort_run *run) {
  return run->c.outputs & VALUES_IN_PLACE ? &run->values : &run->values_out;
}

/* ---- Before the call ---- */

static void make_operands(sort_run *run) {
  const sort_case *c = &run->c;
  const layout in = c->input_layout, out = c->output_layout;
  random_bits *random = &run->random;
  tensor_make(&run->keys, "keys", c->type, c->shape, c->outputs & KEYS_IN_PLACE ? out : in, random);
  if (c->value_type) {
    const layout kind = c->outputs & VALUES_IN_PLACE ? out : in;
    tensor_make(&run->values, "values", c->value_type, c->shape, kind, random);
  }
  if (c->outputs & KEYS_OUT) {
    tensor_make(&run->keys_out, "keys_out", c->type, c->shape, out, random);
  }
  if (c->outputs & VALUES_OUT) {
    tensor_make(&run->values_out, "values_out", c->value_type, c->shape, out, random);
  }
  if (c->outputs & (INDICES_64 | INDICES_32)) {
    const lanesort_type type = c->outputs & INDICES_64 ? LANESORT_I64 : LANESORT_I32;
    tensor_make(&run->indices_out, "indices_out", type, c->shape, out, random);
  }
}

void sort_prepare(sort_run *run, sort_case c) {
  *run = (sort_run){.c = c, .random = {c.seed}};
  run->options = (lanesort_options){
      .descending = c.descending, .nan = c.nan, .algorithm = c.algorithm, .threads = c.threads};
  if (c.has_bits) run->options.bits = &run->c.bits;
  describe_case(&c);
  ragged_prepare(&run->ragged, c.ragged, c.shape, c.axis, c.input_layout);
  backend_configure(ragged_card(&run->ragged, c.card), random_word(&run->random));
  make_operands(run);
  if (!c.own_workspace) {
    run->options.workspace_bytes = sort_query(run).bytes;
    tensor_make_workspace(&run->workspace, run->options.workspace_bytes, &run->random);
    run->options.workspace = run->workspace.view.data;
  }
  sort_refill(run);
}

/* Each segment draws its keys as a row does. */
static void fill_segments(sort_run *run, uint64_t *keys) {
  ragged_refill(&run->ragged);
  for (int64_t i = 0; run->c.ragged.kind && i < run->ragged.count; i++) {
    const segment part = ragged_segment(&run->ragged, i);
    make_keys(run->c.type, run->c.keys, &run->random, keys, part.length);
    row_write(segment_row(&run->keys, run->c.axis, part), keys, part.length);
  }
}

void sort_refill(sort_run *run) {
  const sort_case *c = &run->c;
  const int64_t length = shape_length(c->shape, c->axis), rows = shape_rows(c->shape, c->axis);
  uint64_t *keys = host_allocate((size_t)length, sizeof *keys);
  for (int64_t r = 0; r < rows && length; r++) {
    make_keys(c->type, c->keys, &run->random, keys, length);
    row_write(tensor_row(&run->keys, c->axis, r), keys, length);
    if (!c->value_type) continue;
    const image_row values = tensor_row(&run->values, c->axis, r);
    for (int64_t i = 0; i < length; i++) {
      const uint64_t word = random_word(&run->random), value[2] = {word, ~word * 31};
      memcpy(row_element(values, i), value, values.width);
    }
  }
  fill_segments(run, keys);
  free(keys);
  for (int i = 0; i < SORT_OPERANDS; i++) tensor_upload(&run->operands[i]);
  tensor_upload(&run->workspace);
}

/* ---- The call ---- */

lanesort_status sort_call(const sort_run *run) {
  const lanesort_tensor *keys = tensor_view(&run->keys), *keys_out = tensor_view(keys_output(run));
  const lanesort_tensor *indices_out = tensor_view(&run->indices_out);
  const lanesort_options options = ragged_options(&run->ragged, run->options);
  if (!run->c.value_type) {
    return lanesort_sort(keys, run->c.axis, keys_out, indices_out, &options);
  }
  return lanesort_sort_by_key(keys, tensor_view(&run->values), run->c.axis, keys_out,
                              tensor_view(values_output(run)), indices_out, &options);
}

lanesort_workspace_size sort_query(const sort_run *run) {
  lanesort_workspace_size size = {0};
  sort_run bare = *run;
  for (int i = 0; i < SORT_OPERANDS; i++) bare.operands[i].view.data = NULL;
  ragged_forget_data(&bare.ragged);
  bare.options.workspace = NULL;
  bare.options.workspace_bytes = 0;
  bare.options.query = &size;
  expect_ok(sort_call(&bare));
  return size;
}

/* ---- After the call ---- */

/* Writes a part of `from`, taken in `order`, to `to`, which may be the same tensor or absent. */
static void permute(const test_tensor *from, const test_tensor *to, int32_t axis, segment part,
                    const int64_t *order, char *spare) {
  if (!tensor_view(to)) return;
  const image_row source = segment_row(from, axis, part), target = segment_row(to, axis, part);
  const image_row held = {spare, (int64_t)source.width, source.width};
  for (int64_t i = 0; i < part.length; i++) {
    memcpy(row_element(held, i), row_element(source, order[i]), held.width);
  }
  for (int64_t i = 0; i < part.length; i++) {
    memcpy(row_element(target, i), row_element(held, i), held.width);
  }
}

/* Writes the outputs' images for one part, whose indices count from `origin`. */
static void answer(const sort_run *run, segment part, int64_t origin, int64_t *order, char *spare) {
  const int32_t axis = run->c.axis;
  permute(&run->keys, keys_output(run), axis, part, order, spare);
  permute(&run->values, values_output(run), axis, part, order, spare);
  if (!tensor_view(&run->indices_out)) return;
  for (int64_t i = 0; i < part.length; i++) order[i] += origin;
  row_write(segment_row(&run->indices_out, axis, part), (const uint64_t *)order, part.length);
}

int sort_verify(sort_run *run) {
  const sort_case *c = &run->c;
  const int64_t length = shape_length(c->shape, c->axis), rows = shape_rows(c->shape, c->axis);
  const int keys_alone = !(c->outputs & ~(KEYS_OUT | KEYS_IN_PLACE));
  const ordering rule = {c->type, c->descending, c->nan, keys_alone};
  uint64_t *words = host_allocate((size_t)length, 2 * sizeof *words); /* room for any values */
  int64_t *order = host_allocate((size_t)length, sizeof *order);
  for (int64_t r = 0; r < rows && c->ragged.kind; r++) { /* what no segment holds stays put */
    for (int64_t i = 0; i < length; i++) order[i] = i;
    answer(run, (segment){r, 0, length}, 0, order, (char *)words);
  }
  for (int64_t i = 0; i < run->ragged.count && length; i++) {
    const segment part = ragged_segment(&run->ragged, i);
    row_read(segment_row(&run->keys, c->axis, part), words, part.length);
    if (c->has_bits) {
      oracle_sort_bits(rule, c->bits, words, part.length, order);
    } else {
      oracle_sort(rule, words, part.length, order);
    }
    answer(run, part, c->ragged.relative_indices ? 0 : part.start, order, (char *)words);
  }
  free(order);
  free(words);
  ragged_answer(&run->ragged);
  return sort_matches_images(run);
}

int sort_matches_images(const sort_run *run) {
  for (int i = 0; i < SORT_OPERANDS; i++) {
    if (!tensor_check(&run->operands[i], run->c.axis)) return 0;
  }
  return ragged_matches_images(&run->ragged) && tensor_check(&run->workspace, 0);
}

int sort_call_and_verify(sort_run *run) {
  lock_device();
  const lanesort_status status = sort_call(run);
  backend_finish();
  unlock_device();
  if (ragged_is_refused(&run->ragged))
    return expect_error(status, LANESORT_ERROR_ARGUMENT, "offsets[") && sort_matches_images(run);
  return expect_ok(status) && sort_verify(run);
}

void sort_release(sort_run *run) {
  for (int i = 0; i < SORT_OPERANDS; i++) tensor_free(&run->operands[i]);
  ragged_release(&run->ragged);
  tensor_free(&run->workspace);
}

static void run_case(const void *c) {
  sort_run run;
  sort_prepare(&run, *(const sort_case *)c);
  sort_call_and_verify(&run);
  sort_release(&run);
}

void check_sort(sort_case c) { queue_case(run_case, &c, sizeof c); }
