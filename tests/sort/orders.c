/* What is sorted, and what comes out: every type, direction, NaN rule, distribution and output. */
#include <stdlib.h>

#include "sort/suite.h"

/* A thread's, a warp's and a block's worth of keys. */
static const int64_t lengths[] = {7, 150, 1100};

/* Checks the case at each of those lengths, and then with the merge path over several tiles. */
static void check_at_each_scale(sort_case c) {
  for (int i = 0; i < COUNT_OF(lengths); i++) {
    c.shape = (tensor_shape){2, {(1 + 300 / lengths[i]) * backend.effort, lengths[i]}};
    c.seed = next_seed();
    check_sort(c);
  }
  c.shape = (tensor_shape){2, {1, backend.effort == 1 ? 2500 : 40000}};
  c.algorithm = LANESORT_ALGORITHM_MERGE_PATH;
  c.card = TINY_CARD;
  check_sort(c);
}

static void sort_orders_every_type_by_every_rule(void) {
  for (int t = 0; t < KEY_TYPES; t++) {
    for (int rule = 0; rule < 6; rule++) {
      for (int indices = 0; indices < 2; indices++) {
        sort_case c = rows_case(key_types[t], 0, 0, indices ? KEYS_OUT | INDICES_64 : KEYS_OUT);
        c.descending = rule % 2;
        c.nan = (lanesort_nan)(rule / 2);
        c.keys = SOME_SPECIALS;
        check_at_each_scale(c);
      }
    }
  }
}

static void sort_takes_every_distribution(void) {
  static const lanesort_type kinds[] = {LANESORT_F16, LANESORT_F32, LANESORT_I32, LANESORT_F64,
                                        LANESORT_I64};
  for (int t = 0; t < COUNT_OF(kinds); t++) {
    for (distribution keys = RANDOM_BITS; keys < DISTRIBUTIONS; keys++) {
      for (int indices = 0; indices < 2; indices++) {
        sort_case c = any_order(rows_case(kinds[t], 0, 0, indices ? INDICES_32 : KEYS_OUT));
        c.keys = keys;
        check_at_each_scale(c);
      }
    }
  }
}

/* A sort that packs a key's leading bits with its position must repair, or start again. */
static void sort_tells_apart_keys_that_differ_only_in_their_last_bits(void) {
  static const lanesort_type kinds[] = {LANESORT_F32, LANESORT_U32, LANESORT_F64, LANESORT_U64};
  static const distribution hard[] = {OUTLIER,  NEAR_TIES, NARROW_RANGE,
                                      CLUSTERS, SENTINELS, POWERS_OF_TWO};
  for (int t = 0; t < COUNT_OF(kinds); t++) {
    for (int64_t limit = 16; limit <= longest_on_chip(kinds[t], INDICES_64); limit *= 4) {
      for (int i = 0; i < COUNT_OF(hard); i++) {
        const int64_t rows = (1 + 1024 / limit) * backend.effort;
        sort_case c = any_order(rows_case(kinds[t], rows, limit - t % 2, KEYS_OUT | INDICES_64));
        c.keys = hard[i];
        c.card = c.seed % 2 ? H100_CARD : ONE_MULTIPROCESSOR_CARD;
        check_sort(c);
      }
    }
  }
}

static void check_every_pattern(const void *argument) {
  const sort_case *c = argument;
  sort_run run;
  sort_prepare(&run, *c);
  const int64_t length = shape_length(c->shape, -1);
  uint64_t *keys = host_allocate((size_t)length, sizeof *keys);
  for (int64_t i = 0; i < length; i++) keys[i] = (uint64_t)i * 40503; /* odd, so one-to-one */
  row_write(tensor_row(&run.keys, -1, 0), keys, length);
  tensor_upload(&run.keys);
  sort_call_and_verify(&run);
  sort_release(&run);
  free(keys);
}

static void sort_orders_every_bit_pattern_of_the_narrow_floats(void) {
  for (int t = 0; t < KEY_TYPES; t++) {
    const type_facts type = types[key_types[t]];
    if (type.kind != FLOATING || type.width > (backend.effort == 1 ? 1 : 2)) continue;
    for (int rule = 0; rule < 12; rule++) {
      sort_case c =
          rows_case(key_types[t], 1, 2 << 8 * type.width, rule < 6 ? KEYS_OUT : INDICES_32);
      c.descending = rule % 2;
      c.nan = (lanesort_nan)(rule / 2 % 3);
      queue_case(check_every_pattern, &c, sizeof c);
    }
  }
}

static void sort_writes_every_combination_of_outputs(void) {
  static const lanesort_type kinds[] = {LANESORT_I16, LANESORT_F32, LANESORT_F64};
  for (int t = 0; t < COUNT_OF(kinds); t++) {
    for (int set = 0; set < 27; set++) {
      const int outputs = set % 3 * KEYS_OUT | set / 3 % 3 * VALUES_OUT | set / 9 * INDICES_64;
      sort_case c = any_order(rows_case(kinds[t], 0, 0, outputs));
      if (t == 1) c.value_type = LANESORT_I64; /* also where they do not come out */
      check_at_each_scale(c);
    }
  }
}

static void sort_moves_values_of_every_width(void) {
  static const lanesort_type kinds[] = {LANESORT_U8, LANESORT_F32, LANESORT_I64};
  for (int t = 0; t < COUNT_OF(kinds); t++) {
    for (int v = 0; v < VALUE_TYPES; v++) {
      for (int variant = 0; variant < 4; variant++) {
        const int outputs = variant % 2 ? KEYS_IN_PLACE | VALUES_IN_PLACE : KEYS_OUT | VALUES_OUT;
        sort_case c = any_order(rows_case(kinds[t], 0, 0, outputs));
        c.value_type = value_types[v];
        c.input_layout = c.output_layout = variant / 2 ? UNALIGNED : CONTIGUOUS;
        check_at_each_scale(c);
      }
    }
  }
}

static void sort_array_sorts_in_place(void) {
  for (int t = 0; t < KEY_TYPES; t++) {
    sort_case c = rows_case(key_types[t], 1, 500, KEYS_IN_PLACE);
    c.descending = t % 2;
    c.own_workspace = 1;
    sort_run run;
    sort_prepare(&run, c);
    const lanesort_options *options = c.descending ? &run.options : NULL;
    expect_ok(lanesort_sort_array(run.keys.view.data, 500, c.type, backend.device, options));
    sort_verify(&run);
    sort_release(&run);
  }
}

const test sort_orders[] = {TEST(sort_orders_every_type_by_every_rule),
                            TEST(sort_takes_every_distribution),
                            TEST(sort_tells_apart_keys_that_differ_only_in_their_last_bits),
                            TEST(sort_orders_every_bit_pattern_of_the_narrow_floats),
                            TEST(sort_writes_every_combination_of_outputs),
                            TEST(sort_moves_values_of_every_width),
                            QUICK_TEST(sort_array_sorts_in_place),
                            {0}};
