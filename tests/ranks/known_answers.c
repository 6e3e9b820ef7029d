/* Small cases whose answers were worked out apart from the oracle. */
#include <math.h>

#include "ranks/oracle.h"
#include "ranks/suite.h"

typedef struct numbers {
  int64_t count;
  double each[5];
} numbers;

static void put(const test_tensor *tensor, numbers row) {
  uint64_t bits[COUNT_OF(row.each)];
  const lanesort_type type = tensor->view.type;
  for (int i = 0; i < row.count; i++)
    bits[i] = types[type].kind == FLOATING ? oracle_float(type, row.each[i])
                                           : (uint64_t)(int64_t)row.each[i];
  row_write(tensor_row(tensor, -1, 0), bits, row.count);
}

static void check_items(ranks_case c, numbers keys, numbers wanted, numbers values,
                        numbers indices) {
  ranks_run run;
  c.shape = (tensor_shape){1, {keys.count}};
  c.count = wanted.count;
  c.outputs = KEYS_OUT | (indices.count ? INDICES_64 : 0);
  ranks_prepare(&run, c);
  put(&run.keys, keys);
  tensor_upload(&run.keys);
  for (int i = 0; i < wanted.count; i++) {
    run.listed_ranks[i] = (int64_t)wanted.each[i];
    run.listed_quantiles[i] = wanted.each[i];
  }
  expect_ok(ranks_call(&run));
  backend_finish();
  put(&run.out, values);
  if (indices.count) put(&run.lower_indices, indices);
  ranks_matches_images(&run);
  ranks_release(&run);
}

static void kth_gives_several_ranks(void) {
  check_items((ranks_case){LANESORT_I32, .kth = 1}, (numbers){5, {3, 1, 4, 1, 5}},
              (numbers){3, {0, 2, 4}}, (numbers){3, {1, 3, 5}}, (numbers){3, {1, 0, 4}});
}

static void quantiles_have_known_values(void) {
  static const struct {
    ranks_case c;
    numbers keys, q, values;
  } known[] = {
      {{.type = LANESORT_I32}, {4, {1, 2, 3, 4}}, {1, {0.5}}, {1, {2.5}}},
      {{LANESORT_I32, .method = LANESORT_QUANTILE_LOWER}, {4, {1, 2, 3, 4}}, {1, {0.5}}, {1, {2}}},
      {{LANESORT_F16, .method = LANESORT_QUANTILE_NEAREST},
       {3, {0, 10, 20}},
       {2, {0.25, 0.75}},
       {2, {0, 20}}},
      {{.type = LANESORT_F32}, {3, {1, NAN, 3}}, {1, {0.5}}, {1, {NAN}}},
      {{LANESORT_F32, .skip_nan = 1}, {3, {1, NAN, 3}}, {1, {0.5}}, {1, {2}}},
      {{.type = LANESORT_BF16}, {3, {0, 10, 20}}, {2, {0.25, 1}}, {2, {5, 20}}},
      {{.type = LANESORT_F64}, {2, {-1e308, 1e308}}, {1, {0.5}}, {1, {0}}},
      {{.type = LANESORT_F32}, {3, {1, INFINITY, INFINITY}}, {2, {0, 0.9}}, {2, {1, INFINITY}}}};
  for (int i = 0; i < COUNT_OF(known); i++)
    check_items(known[i].c, known[i].keys, known[i].q, known[i].values, (numbers){0});
}

/* A float could not hold these ranks. The emulator would take too long over so many keys. */
static void quantiles_are_exact_past_2_to_the_24(void) {
  const int64_t length = (backend.effort > 1 ? 1 << 24 : 1 << 12) + 4;
  ranks_run run;
  ranks_prepare(&run, (ranks_case){LANESORT_I32,
                                   {1, {length}},
                                   .count = 3,
                                   .outputs = KEYS_OUT,
                                   .keys = ALL_EQUAL,
                                   .card = H100_CARD});
  const image_row keys = tensor_row(&run.keys, 0, 0);
  for (int64_t i = 0; i < length; i++)
    *(int32_t *)row_element(keys, i) = (int32_t)(i % 2 ? i : length - 2 - i);
  tensor_upload(&run.keys);
  numbers values = {3, {0.5, 0.75, 1}};
  for (int i = 0; i < values.count; i++) {
    run.listed_quantiles[i] = values.each[i];
    values.each[i] *= (double)(length - 1);
  }
  expect_ok(ranks_call(&run));
  backend_finish();
  put(&run.out, values);
  ranks_matches_images(&run);
  ranks_release(&run);
}

static void keep_top_keeps_known_positions(void) {
  const numbers logs = {4, {log(0.1), log(0.4), log(0.2), log(0.3)}};
  const struct {
    numbers logits;
    int64_t k;
    double p;
    const char *kept;
  } known[] = {{logs, 0, 0.6, ".x.x"},
               {logs, 2, 0.5, ".x.."},
               {logs, 3, 1, ".xxx"},
               {logs, 0, 0, ".x.."},
               {{4, {0, 0, 0, 0}}, 0, 0.6, "xxx."},
               {{4, {0, 0, 0, 0}}, 0, 0.5, "xx.."},
               {{4, {1, INFINITY, 2, INFINITY}}, 0, 0.9, ".x.x"},
               {{4, {1, INFINITY, NAN, 2}}, 0, 0.9, "..x."}};
  for (int i = 0; i < COUNT_OF(known); i++) {
    keep_run run;
    numbers row = known[i].logits;
    keep_prepare(&run,
                 (keep_case){LANESORT_F32, {1, {4}}, .k = known[i].k, .p = known[i].p, .fill = -7});
    put(&run.logits, row);
    tensor_upload(&run.logits);
    expect_ok(keep_call(&run));
    backend_finish();
    for (int at = 0; at < row.count; at++)
      if (known[i].kept[at] == '.') row.each[at] = -7;
    put(&run.out, row);
    keep_matches_images(&run);
    keep_release(&run);
  }
}

const test ranks_known_answers[] = {QUICK_TEST(kth_gives_several_ranks),
                                    QUICK_TEST(quantiles_have_known_values),
                                    TEST(quantiles_are_exact_past_2_to_the_24),
                                    QUICK_TEST(keep_top_keeps_known_positions),
                                    {0}};
