#include "ranks/keep_case.h"

#include <math.h>
#include <stdlib.h>

#include "ranks/oracle.h"

keep_case keep_rows_case(lanesort_type type, int64_t rows, int64_t length, int64_t k, double p) {
  static const double fills[] = {-INFINITY, -INFINITY, 0, 5.1, -1e30, NAN};
  random_bits random = {next_seed()};
  keep_case c = {.type = type, .shape = {2, {rows, length}}, .k = k, .p = p};
  c.fill = RANDOM_ITEM(&random, fills);
  c.nan = (lanesort_nan)random_below(&random, 3);
  c.in_place = (int)random_below(&random, 2);
  c.seed = random_word(&random);
  return c;
}

static ordering order_of(const keep_case *c) { return (ordering){c->type, 1, c->nan, 0}; }

static void describe_case(const keep_case *c) {
  describe("keep_top k=%lld%s p=%g%s fill=%g %s", (long long)c->k, c->k_by_row ? " by row" : "",
           c->p, c->p_by_row ? " by row" : "", c->fill, types[c->type].name);
  describe_shape(c->shape);
  describe_more(" nan %d, spread %g, %s %s, %s to %s%s, %d threads", c->nan, c->spread,
                distribution_names[c->keys], arrangement_names[c->arrangement],
                layout_names[c->input_layout], layout_names[c->output_layout],
                c->in_place ? " in place" : "", c->threads);
}

/* ---- Before the call ---- */

static double draw_fraction(random_bits *random) {
  return ldexp((double)(random_word(random) >> 11), -53);
}

static image_row entry_of(const test_tensor *tensor, int64_t row) {
  return tensor_row(tensor, tensor->shape.rank, row);
}

static void draw_cutoffs(keep_run *run, int64_t row, int64_t length) {
  const int64_t odd_k[] = {0, -1, 1, length - 1, length, length + 1, INT32_MIN};
  static const double odd_p[] = {0, -1, 1, 2, NAN, 0.5, 0.999999, 1e-9};
  random_bits *random = &run->random;
  const uint64_t k =
      random_below(random, 3) ? random_size(random, length) : RANDOM_ITEM(random, odd_k);
  const double p = random_below(random, 3) ? draw_fraction(random) : RANDOM_ITEM(random, odd_p);
  if (run->c.k_by_row) row_write(entry_of(&run->row_k, row), &k, 1);
  if (run->c.p_by_row)
    row_write(entry_of(&run->row_p, row), &(uint64_t){oracle_float(run->row_p.view.type, p)}, 1);
}

static void draw_rows(keep_run *run) {
  const keep_case *c = &run->c;
  const int64_t length = shape_length(c->shape, -1);
  uint64_t *keys = host_allocate((size_t)length, sizeof *keys);
  for (int64_t row = 0; length && row < shape_rows(c->shape, -1); row++) {
    const double centre = random_below(&run->random, 3) ? 0 : -100;
    if (c->spread == 0) make_keys(c->type, c->keys, &run->random, keys, length);
    for (int64_t i = 0; c->spread != 0 && i < length; i++) {
      double sum = -1.5;
      for (int term = 0; term < 3; term++) sum += draw_fraction(&run->random);
      keys[i] = oracle_float(c->type, centre + 2 * c->spread * sum);
    }
    arrange_keys(order_of(c), c->arrangement, &run->random, keys, length);
    row_write(tensor_row(&run->logits, -1, row), keys, length);
    draw_cutoffs(run, row, length);
  }
  free(keys);
}

void keep_prepare(keep_run *run, keep_case c) {
  *run = (keep_run){.c = c, .options = {.nan = c.nan, .threads = c.threads}, .random = {c.seed}};
  random_bits *random = &run->random;
  const tensor_shape per_row = shape_without(c.shape, -1);
  describe_case(&c);
  backend_configure(c.card, random_word(random));
  tensor_make(&run->logits, "logits", c.type, c.shape,
              c.in_place ? c.output_layout : c.input_layout, random);
  if (!c.in_place) tensor_make(&run->out, "out", c.type, c.shape, c.output_layout, random);
  if (c.k_by_row)
    tensor_make(&run->row_k, "row_k", random_below(random, 2) ? LANESORT_I64 : LANESORT_I32,
                per_row, c.input_layout, random);
  if (c.p_by_row)
    tensor_make(&run->row_p, "row_p", random_below(random, 2) ? LANESORT_F64 : LANESORT_F32,
                per_row, c.input_layout, random);
  draw_rows(run);
  if (!c.own_workspace) {
    run->options.workspace_bytes = keep_query(run).bytes;
    tensor_make_workspace(&run->workspace, run->options.workspace_bytes, random);
    run->options.workspace = run->workspace.view.data;
  }
  for (int i = 0; i < KEEP_OPERANDS; i++) tensor_upload(&run->operands[i]);
  tensor_upload(&run->workspace);
}

/* ---- The call ---- */

static const test_tensor *output_of(const keep_run *run) {
  return run->c.in_place ? &run->logits : &run->out;
}

lanesort_status keep_call(const keep_run *run) {
  return lanesort_keep_top(tensor_view(&run->logits), run->c.k, tensor_view(&run->row_k), run->c.p,
                           tensor_view(&run->row_p), run->c.fill, tensor_view(output_of(run)),
                           &run->options);
}

lanesort_workspace_size keep_query(const keep_run *run) {
  lanesort_workspace_size size = {0};
  keep_run bare = *run;
  for (int i = 0; i < KEEP_OPERANDS; i++) bare.operands[i].view.data = NULL;
  bare.options.workspace = NULL;
  bare.options.workspace_bytes = 0;
  bare.options.query = &size;
  expect_ok(keep_call(&bare));
  EXPECT(size.bytes <= size.bound);
  return size;
}

/* ---- After it ---- */

static double entry_or(const test_tensor *tensor, int64_t row, double otherwise) {
  uint64_t bits;
  if (!tensor_view(tensor)) return otherwise;
  row_read(entry_of(tensor, row), &bits, 1);
  return oracle_number(tensor->view.type, bits);
}

/* How many the CPU keeps of a row, whose keys it reads from the low ends of their words. Those that
 * it drops become 1, and then 2, so that no logit is mistaken for the fill. */
static int64_t kept_by_cpu(sorted_row row, lanesort_nan nan, int64_t k, double p) {
  const int64_t stride = 8 / types[row.type].width;
  uint64_t *outputs = host_allocate(2 * (size_t)row.length, sizeof *outputs);
  const lanesort_tensor logits = {(void *)row.keys, row.type, 1,
                                  &row.length,      &stride,  lanesort_cpu()};
  for (int fill = 0; fill < 2; fill++) {
    lanesort_tensor out = logits;
    out.data = outputs + fill * row.length;
    expect_ok(lanesort_keep_top(&logits, k, NULL, p, NULL, 1 + fill, &out,
                                &(lanesort_options){.nan = nan}));
  }
  int64_t kept = 0;
  for (int64_t i = 0; i < row.length; i++) kept += outputs[i] == outputs[row.length + i];
  free(outputs);
  return kept;
}

int keep_verify(keep_run *run) {
  const keep_case *c = &run->c;
  const int64_t length = shape_length(c->shape, -1);
  uint64_t *keys = host_allocate((size_t)length, sizeof *keys);
  int64_t *order = host_allocate((size_t)length, sizeof *order);
  const sorted_row sorted = {c->type, keys, order, length};
  int allowed = 1;
  for (int64_t row = 0; length && row < shape_rows(c->shape, -1); row++) {
    const int64_t k = c->k_by_row ? (int64_t)entry_or(&run->row_k, row, 0) : c->k;
    const double given = entry_or(&run->row_p, row, c->p), p = isnan(given) ? 1 : fmax(given, 0);
    row_read(tensor_row(&run->logits, -1, row), keys, length);
    oracle_sort(order_of(c), keys, length, order);
    const kept_range range = oracle_kept(sorted, c->nan, k, p);
    const int64_t kept =
        range.fewest == range.most ? range.most : kept_by_cpu(sorted, c->nan, k, p);
    allowed &= expect(kept >= range.fewest && kept <= range.most,
                      "row %lld: the CPU keeps %lld, not %lld to %lld", (long long)row,
                      (long long)kept, (long long)range.fewest, (long long)range.most);
    for (int64_t i = kept; i < length; i++) keys[order[i]] = oracle_float(c->type, c->fill);
    row_write(tensor_row(output_of(run), -1, row), keys, length);
  }
  free(order);
  free(keys);
  return keep_matches_images(run) && allowed;
}

int keep_matches_images(const keep_run *run) {
  int matches = tensor_check(&run->workspace, 0);
  for (int i = 0; i < KEEP_OPERANDS; i++) matches &= tensor_check(&run->operands[i], -1);
  return matches;
}

int keep_call_and_verify(keep_run *run) {
  lock_device();
  const lanesort_status status = keep_call(run);
  backend_finish();
  unlock_device();
  return expect_ok(status) && keep_verify(run);
}

void keep_release(keep_run *run) {
  for (int i = 0; i < KEEP_OPERANDS; i++) tensor_free(&run->operands[i]);
  tensor_free(&run->workspace);
}

static void run_case(const void *c) {
  keep_run run;
  keep_prepare(&run, *(const keep_case *)c);
  keep_call_and_verify(&run);
  keep_release(&run);
}

void check_keep(keep_case c) { queue_case(run_case, &c, sizeof c); }
