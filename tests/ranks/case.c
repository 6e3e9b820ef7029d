#include "ranks/case.h"

#include <math.h>
#include <stdlib.h>

#include "ranks/oracle.h"

ranks_case ranks_rows_case(lanesort_type type, int64_t rows, int64_t length, int64_t count) {
  static const int outputs[] = {KEYS_OUT, KEYS_OUT, KEYS_OUT | INDICES_64, KEYS_OUT | INDICES_32,
                                INDICES_64};
  random_bits random = {next_seed()};
  ranks_case c = {.type = type, .shape = {2, {rows, length}}, .axis = -1, .count = count};
  c.source = (items_source)random_below(&random, ITEMS_SOURCES);
  c.kth = !random_below(&random, 3);
  c.descending = (int)random_below(&random, 2);
  c.nan = (lanesort_nan)random_below(&random, 3);
  c.method = (lanesort_quantile_method)(random_below(&random, 7) % 5);
  c.skip_nan = random_below(&random, 3) != 0;
  c.outputs = RANDOM_ITEM(&random, outputs);
  c.ragged.seed = random_word(&random);
  c.seed = random_word(&random);
  return c;
}

static ordering order_of(const ranks_case *c) {
  return (ordering){c->type, c->kth && c->descending, c->kth ? c->nan : LANESORT_NAN_LARGEST, 0};
}

static int32_t items_axis(const ranks_case *c) { return c->ragged.kind == OFFSETS ? 1 : c->axis; }

static void describe_case(const ranks_case *c) {
  static const char *const sources[] = {"listed", "in a shared tensor", "in a tensor by row"};
  describe("%lld %s %s, %s", (long long)c->count, c->kth ? "ranks" : "quantiles",
           sources[c->source], types[c->type].name);
  describe_shape(c->shape);
  describe_more(" axis %d, descending %d, nan %d, method %d, skip_nan %d, outputs %d", c->axis,
                order_of(c).descending, order_of(c).nan, c->method, c->skip_nan, c->outputs);
  describe_more(", %s %s, %s to %s, %d threads", distribution_names[c->keys],
                arrangement_names[c->arrangement], layout_names[c->input_layout],
                layout_names[c->output_layout], c->threads);
}

/* ---- Before the call ---- */

static void make_operands(ranks_run *run) {
  static const lanesort_type wanted_types[2][2] = {{LANESORT_F64, LANESORT_F32},
                                                   {LANESORT_I64, LANESORT_I32}};
  const ranks_case *c = &run->c;
  const tensor_shape shape = c->ragged.kind == OFFSETS
                                 ? (tensor_shape){2, {run->ragged.count, c->count}}
                                 : shape_with(c->shape, c->axis, c->count);
  random_bits *random = &run->random;
  tensor_make(&run->keys, "keys", c->type, c->shape, c->input_layout, random);
  if (c->source != LISTED)
    tensor_make(&run->wanted, "wanted", wanted_types[c->kth][random_below(random, 2)],
                c->source == SHARED_TENSOR ? (tensor_shape){1, {c->count}} : shape, c->input_layout,
                random);
  if (c->outputs & KEYS_OUT)
    tensor_make(&run->out, "out", c->kth ? c->type : oracle_quantile_type(c->type, c->method),
                shape, c->output_layout, random);
  if (!(c->outputs & (INDICES_64 | INDICES_32))) return;
  const lanesort_type type = c->outputs & INDICES_64 ? LANESORT_I64 : LANESORT_I32;
  tensor_make(&run->lower_indices, "lower_indices", type, shape, c->output_layout, random);
  if (c->kth) return;
  tensor_make(&run->upper_indices, "upper_indices", type, shape, c->output_layout, random);
  tensor_make(&run->weights, "weights", LANESORT_F64, shape, c->output_layout, random);
}

static int64_t draw_rank(random_bits *random, int64_t length, int may_be_bad) {
  const int64_t bad[] = {-1, length, INT32_MAX, INT32_MIN}, ends[] = {0, length - 1};
  if (may_be_bad && !random_below(random, 8)) return RANDOM_ITEM(random, bad);
  if (!length) return 0;
  if (!random_below(random, 6)) return RANDOM_ITEM(random, ends);
  return random_below(random, 2) ? random_below(random, length) : random_size(random, length) - 1;
}

static double draw_quantile(random_bits *random, int may_be_bad) {
  static const double bad[] = {-0.01, 1.01, NAN, INFINITY}, round[] = {0, 0.25, 0.5, 0.5, 1};
  if (may_be_bad && !random_below(random, 8)) return RANDOM_ITEM(random, bad);
  return random_below(random, 2) ? RANDOM_ITEM(random, round)
                                 : ldexp((double)(random_word(random) >> 11), -53);
}

static image_row wanted_row(const ranks_run *run, int64_t number) {
  return run->c.source == SHARED_TENSOR ? tensor_row(&run->wanted, 0, 0)
                                        : tensor_row(&run->wanted, items_axis(&run->c), number);
}

static void draw_items(ranks_run *run) {
  const ranks_case *c = &run->c;
  const int64_t rows = c->source == TENSOR_BY_ROW ? run->ragged.count : 1;
  const int64_t length = shape_length(c->shape, c->axis);
  uint64_t *words = host_allocate((size_t)c->count, sizeof *words);
  run->listed_ranks = host_allocate((size_t)c->count, sizeof *run->listed_ranks);
  run->listed_quantiles = host_allocate((size_t)c->count, sizeof *run->listed_quantiles);
  for (int64_t row = 0; row < rows; row++) {
    for (int64_t i = 0; i < c->count; i++) {
      run->listed_ranks[i] = draw_rank(&run->random, length, c->source != LISTED);
      run->listed_quantiles[i] = draw_quantile(&run->random, c->source != LISTED);
      words[i] = c->kth || c->source == LISTED
                     ? (uint64_t)run->listed_ranks[i]
                     : oracle_float(run->wanted.view.type, run->listed_quantiles[i]);
    }
    if (c->source != LISTED && c->count) row_write(wanted_row(run, row), words, c->count);
  }
  free(words);
}

static void draw_keys(ranks_run *run) {
  const ranks_case *c = &run->c;
  const int64_t length = shape_length(c->shape, c->axis);
  uint64_t *keys = host_allocate((size_t)length, sizeof *keys);
  for (int64_t i = 0; i < run->ragged.count && length; i++) {
    const segment part = ragged_segment(&run->ragged, i);
    make_keys(c->type, c->keys, &run->random, keys, part.length);
    arrange_keys(order_of(c), c->arrangement, &run->random, keys, part.length);
    row_write(segment_row(&run->keys, c->axis, part), keys, part.length);
  }
  free(keys);
}

void ranks_prepare(ranks_run *run, ranks_case c) {
  /* An empty axis has no rank that could be listed. */
  if (c.kth && c.source == LISTED && !shape_length(c.shape, c.axis)) c.source = SHARED_TENSOR;
  *run = (ranks_run){.c = c, .random = {c.seed}};
  run->options = (lanesort_options){
      .descending = order_of(&c).descending, .nan = order_of(&c).nan, .threads = c.threads};
  describe_case(&c);
  ragged_prepare(&run->ragged, c.ragged, c.shape, c.axis, c.input_layout);
  backend_configure(ragged_card(&run->ragged, c.card), random_word(&run->random));
  make_operands(run);
  ragged_refill(&run->ragged);
  draw_items(run);
  draw_keys(run);
  if (!c.own_workspace) {
    run->options.workspace_bytes = ranks_query(run).bytes;
    tensor_make_workspace(&run->workspace, run->options.workspace_bytes, &run->random);
    run->options.workspace = run->workspace.view.data;
  }
  for (int i = 0; i < RANKS_OPERANDS; i++) tensor_upload(&run->operands[i]);
  tensor_upload(&run->workspace);
}

/* ---- The call ---- */

lanesort_status ranks_call(const ranks_run *run) {
  const ranks_case *c = &run->c;
  const lanesort_tensor *keys = tensor_view(&run->keys), *wanted = tensor_view(&run->wanted);
  const lanesort_options options = ragged_options(&run->ragged, run->options);
  const int listed = c->source == LISTED;
  const lanesort_ranks ranks = {listed ? run->listed_ranks : NULL, listed ? c->count : 0, wanted};
  const lanesort_quantiles quantiles = {listed ? run->listed_quantiles : NULL, ranks.count, wanted,
                                        c->method, c->skip_nan};
  const lanesort_quantile_sources sources = {tensor_view(&run->lower_indices),
                                             tensor_view(&run->upper_indices),
                                             tensor_view(&run->weights)};
  if (c->kth)
    return lanesort_kth_many(keys, c->axis, &ranks, tensor_view(&run->out), sources.lower_indices,
                             &options);
  return lanesort_quantile(keys, c->axis, &quantiles, tensor_view(&run->out),
                           sources.lower_indices ? &sources : NULL, &options);
}

lanesort_workspace_size ranks_query(const ranks_run *run) {
  lanesort_workspace_size size = {0};
  ranks_run bare = *run;
  for (int i = 0; i < RANKS_OPERANDS; i++) bare.operands[i].view.data = NULL;
  ragged_forget_data(&bare.ragged);
  bare.options.workspace = NULL;
  bare.options.workspace_bytes = 0;
  bare.options.query = &size;
  expect_ok(ranks_call(&bare));
  EXPECT(size.bytes <= size.bound);
  return size;
}

/* ---- After it ---- */

static oracle_item right_item(const ranks_run *run, sorted_row row, int64_t number, int64_t item) {
  const ranks_case *c = &run->c;
  int64_t rank = run->listed_ranks[item];
  double q = run->listed_quantiles[item];
  if (c->source != LISTED) {
    image_row wanted = wanted_row(run, number);
    uint64_t bits;
    wanted.start = row_element(wanted, item);
    row_read(wanted, &bits, 1);
    q = oracle_number(run->wanted.view.type, bits);
    rank = c->kth && q >= 0 && q < (double)row.length ? (int64_t)q : -1;
  }
  if (!c->kth) return oracle_quantile(row, q, c->method, c->skip_nan);
  if (rank < 0 || rank >= row.length)
    return (oracle_item){far_end(c->type, !c->descending), -1, -1, 0};
  return (oracle_item){row.keys[row.order[rank]], row.order[rank], row.order[rank], 0};
}

static void put(const ranks_run *run, const test_tensor *output, int64_t number, int64_t item,
                uint64_t bits) {
  if (!tensor_view(output)) return;
  image_row row = tensor_row(output, items_axis(&run->c), number);
  row.start = row_element(row, item);
  row_write(row, &bits, 1);
}

int ranks_verify(ranks_run *run) {
  const ranks_case *c = &run->c;
  const size_t length = (size_t)shape_length(c->shape, c->axis);
  uint64_t *keys = host_allocate(length, sizeof *keys);
  int64_t *order = host_allocate(length, sizeof *order);
  for (int64_t number = 0; number < run->ragged.count; number++) {
    const segment part = ragged_segment(&run->ragged, number);
    const int64_t origin = c->ragged.relative_indices ? 0 : part.start;
    if (part.length) row_read(segment_row(&run->keys, c->axis, part), keys, part.length);
    oracle_sort(order_of(c), keys, part.length, order);
    for (int64_t i = 0; i < c->count; i++) {
      const oracle_item item =
          right_item(run, (sorted_row){c->type, keys, order, part.length}, number, i);
      put(run, &run->out, number, i, item.bits);
      put(run, &run->lower_indices, number, i, item.lower < 0 ? -1 : origin + item.lower);
      put(run, &run->upper_indices, number, i, item.upper < 0 ? -1 : origin + item.upper);
      put(run, &run->weights, number, i, oracle_float(LANESORT_F64, item.weight));
    }
  }
  free(order);
  free(keys);
  ragged_answer(&run->ragged);
  return ranks_matches_images(run);
}

int ranks_matches_images(const ranks_run *run) {
  int matches = ragged_matches_images(&run->ragged) & tensor_check(&run->workspace, 0);
  for (int i = 0; i < RANKS_OPERANDS; i++) matches &= tensor_check(&run->operands[i], -1);
  return matches;
}

int ranks_call_and_verify(ranks_run *run) {
  lock_device();
  const lanesort_status status = ranks_call(run);
  backend_finish();
  unlock_device();
  if (ragged_is_refused(&run->ragged))
    return expect_error(status, LANESORT_ERROR_ARGUMENT, "offsets[") && ranks_matches_images(run);
  return expect_ok(status) && ranks_verify(run);
}

void ranks_release(ranks_run *run) {
  for (int i = 0; i < RANKS_OPERANDS; i++) tensor_free(&run->operands[i]);
  ragged_release(&run->ragged);
  tensor_free(&run->workspace);
  free(run->listed_ranks);
  free(run->listed_quantiles);
}

static void run_case(const void *c) {
  ranks_run run;
  ranks_prepare(&run, *(const ranks_case *)c);
  ranks_call_and_verify(&run);
  ranks_release(&run);
}

void check_ranks(ranks_case c) { queue_case(run_case, &c, sizeof c); }
