/* Rows of a few thousand keys, which a GPU sorts on chip by their distribution. */
#include "sort/suite.h"

static sort_case middle_case(lanesort_type type, int64_t length, int outputs, distribution keys) {
  sort_case c = any_order(rows_case(type, 2, length, outputs));
  c.keys = keys;
  c.card = SCALED_CARD; /* With an SM to each, such rows would take a network. */
  return c;
}

/* Clusters and powers of two leave heavy bins, which are split once and many times over. */
static void distribution_sort_splits_heavy_bins(void) {
  for (int i = 0; i < 8; i++) {
    check_sort(middle_case(i % 2 ? LANESORT_I64 : LANESORT_F32, 3000,
                           i / 2 % 2 ? KEYS_OUT | INDICES_64 : KEYS_OUT,
                           i / 4 ? CLUSTERS : POWERS_OF_TWO));
  }
}

/* Where an atomic serves its lanes out of order, a long run of ties is mixed across a seam. */
static void distribution_sort_keeps_runs_of_ties_in_order(void) {
  for (int i = 0; i < 48; i++) {
    check_sort(middle_case(i % 2 ? LANESORT_I64 : LANESORT_F32, 3000, INDICES_32,
                           i / 2 % 2 ? FEW_VALUES : PRESORTED));
  }
}

static void distribution_sort_takes_any_keys_outputs_and_strides(void) {
  static const lanesort_type kinds[] = {LANESORT_F32, LANESORT_I32, LANESORT_F64,
                                        LANESORT_U64, LANESORT_F16, LANESORT_I8};
  static const lanesort_type values[] = {LANESORT_U8, LANESORT_F16, LANESORT_F32, LANESORT_I64,
                                         LANESORT_C128};
  static const int outputs[] = {KEYS_OUT, INDICES_32, KEYS_IN_PLACE | VALUES_IN_PLACE,
                                KEYS_OUT | VALUES_OUT | INDICES_64, KEYS_IN_PLACE};
  for (int i = 0; i < ALL_DISTRIBUTIONS * COUNT_OF(kinds) * backend.effort; i++) {
    sort_case c = middle_case(kinds[i / ALL_DISTRIBUTIONS % COUNT_OF(kinds)],
                              2049 + (int64_t)(next_seed() % (i % 7 ? 2000 : 16000)),
                              outputs[next_seed() % COUNT_OF(outputs)],
                              (distribution)(i % ALL_DISTRIBUTIONS));
    if (c.value_type) c.value_type = values[next_seed() % COUNT_OF(values)];
    c.input_layout = (layout)(next_seed() % LAYOUTS);
    c.output_layout = (layout)(next_seed() % BROADCAST);
    check_sort(c);
  }
}

/* It takes a strided axis once a block of the network would hold only one row. */
static void distribution_sort_takes_long_rows_across_memory(void) {
  for (int i = 0; i < 6; i++) {
    const lanesort_type type = i % 2 ? LANESORT_I64 : LANESORT_F32;
    const int outputs = i % 3 ? KEYS_OUT | INDICES_64 : KEYS_IN_PLACE | VALUES_IN_PLACE;
    sort_case c = any_order(rows_case(type, 3, longest_on_chip(type, outputs) - i, outputs));
    c.card = ONE_MULTIPROCESSOR_CARD;
    c.input_layout = TRANSPOSED;
    if (i < 4) c.output_layout = TRANSPOSED;
    check_sort(c);
  }
}

const test sort_distribution[] = {QUICK_TEST(distribution_sort_splits_heavy_bins),
                                  TEST(distribution_sort_keeps_runs_of_ties_in_order),
                                  TEST(distribution_sort_takes_any_keys_outputs_and_strides),
                                  TEST(distribution_sort_takes_long_rows_across_memory),
                                  {0}};
