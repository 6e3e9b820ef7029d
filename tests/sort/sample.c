/* Long rows and segments, which a GPU sorts by a sample sort. */
#include <stdlib.h>

#include "sort/suite.h"

static const lanesort_type kinds[] = {LANESORT_F32, LANESORT_I64, LANESORT_BF16,
                                      LANESORT_U32, LANESORT_F64, LANESORT_I8};
static const lanesort_type values[] = {LANESORT_U8, LANESORT_F16, LANESORT_F32, LANESORT_I64,
                                       LANESORT_C128};
static const int outputs[] = {INDICES_32,
                              KEYS_IN_PLACE | VALUES_IN_PLACE,
                              KEYS_OUT,
                              KEYS_OUT | VALUES_OUT | INDICES_64,
                              VALUES_OUT,
                              KEYS_IN_PLACE,
                              KEYS_OUT | INDICES_64};

static sort_case long_case(test_card card, lanesort_type type, int64_t rows, int64_t beyond,
                           int output) {
  sort_case c =
      any_order(rows_case(type, rows, longest_on_chip(type, output) * 3 / 2 + beyond, output));
  c.card = card;
  return c;
}

static sort_case drawn_case(test_card card, int number) {
  const lanesort_type type = kinds[next_seed() % COUNT_OF(kinds)];
  sort_case c = long_case(card, type, 1 + number % 2, (int64_t)(next_seed() % 3000),
                          outputs[number % COUNT_OF(outputs)]);
  if (c.value_type) c.value_type = values[next_seed() % COUNT_OF(values)];
  c.keys = (distribution)(number % ALL_DISTRIBUTIONS);
  c.input_layout = (layout)(next_seed() % LAYOUTS);
  c.output_layout = (layout)(next_seed() % BROADCAST);
  return c;
}

/* The first card takes blocks with few items a thread, and the others those with many. */
static void sample_sort_runs_in_blocks_of_every_size(void) {
  static const test_card cards[] = {H100_CARD, SMALL_BUCKETS_CARD, OVERFLOW_CARD};
  for (int i = 0; i < 4 * COUNT_OF(cards); i++) {
    sort_case c = long_case(cards[i / 4], i % 2 ? LANESORT_F64 : LANESORT_F32, 1, 1,
                            i / 2 % 2 ? KEYS_OUT | INDICES_64 : KEYS_OUT);
    c.keys = i % 3 ? NUMBERS : CLUSTERS;
    check_sort(c);
  }
}

/* The planner must allow for one huge segment and for many long ones, so it expects more samples
 * than one wave of light blocks holds. */
static void ragged_sample_sort_finds_splitters_in_large_blocks(void) {
  const ragged_case ragged = {OFFSETS, .bands = {{1, 40000, 50000}, {20, 0, 9}}, .tail = 250000};
  for (int i = 0; i < 4; i++) {
    sort_case c = segments_case(i % 2 ? LANESORT_F64 : LANESORT_F32, INDICES_32, ragged);
    c.keys = i / 2 ? FEW_VALUES : NUMBERS;
    c.card = SCALED_CARD;
    check_sort(c);
  }
}

static void take_any_keys_outputs_and_strides(test_card card) {
  for (int i = 0; i < ALL_DISTRIBUTIONS * backend.effort; i++) check_sort(drawn_case(card, i));
}

static void sample_sort_of_one_level_takes_any_keys_outputs_and_strides(void) {
  take_any_keys_outputs_and_strides(H100_CARD);
}

static void sample_sort_of_two_levels_takes_any_keys_outputs_and_strides(void) {
  take_any_keys_outputs_and_strides(SMALL_BUCKETS_CARD);
}

static void sample_sort_repairs_overflows_of_any_keys_outputs_and_strides(void) {
  take_any_keys_outputs_and_strides(OVERFLOW_CARD);
}

/* Reversing serves only keys that do not tie, or whose ties cannot be told apart. */
static void sample_sort_copies_rows_in_order_or_in_reverse(void) {
  static const distribution orders[] = {RISING, FALLING, ALL_EQUAL};
  for (int i = 0; i < 2 * COUNT_OF(outputs) * backend.effort; i++) {
    sort_case c = drawn_case(SMALL_BUCKETS_CARD, i);
    c.keys = orders[i % COUNT_OF(orders)];
    check_sort(c);
  }
  for (int i = 0; i < 8; i++) {
    sort_case c = long_case(SMALL_BUCKETS_CARD, i % 2 ? LANESORT_I64 : LANESORT_U32, 2, 1,
                            i / 2 % 2 ? KEYS_OUT | VALUES_OUT | INDICES_64 : KEYS_OUT);
    c.keys = RISING;
    c.descending = i / 4;
    check_sort(c);
  }
}

/* Row 0 rises and row 1 falls. A stray key, if any, ends the check late, after others have copied.
 */
static void run_mixed_directions(const void *queued) {
  sort_run run;
  sort_prepare(&run, *(const sort_case *)queued);
  const int64_t length = run.c.shape.extents[1];
  uint64_t *keys = host_allocate((size_t)length, sizeof *keys);
  for (int row = 0; row < 2; row++) {
    for (int64_t at = 0; at < length; at++) keys[at] = (uint64_t)(row ? length - at : at);
    if (row && run.c.keys == OUTLIER) keys[length - 2] = (uint64_t)length / 2;
    row_write(tensor_row(&run.keys, 1, row), keys, length);
  }
  free(keys);
  tensor_upload(&run.keys);
  sort_call_and_verify(&run);
  sort_release(&run);
}

static void sample_sort_copies_each_row_in_its_own_direction_unless_a_key_strays(void) {
  for (int i = 0; i < 2 * COUNT_OF(outputs); i++) {
    sort_case c = long_case(SMALL_BUCKETS_CARD, i / 2 % 2 ? LANESORT_I64 : LANESORT_U32, 2, i,
                            outputs[i % COUNT_OF(outputs)]);
    c.keys = i % 2 ? OUTLIER : RISING;
    queue_case(run_mixed_directions, &c, sizeof c);
  }
}

/* This card prefers radix, so it tries the sample sort only where the keys might suit that. */
static void sample_sort_leaves_rough_integers_to_radix(void) {
  for (int i = 0; i < (quick_mode() ? FEW_VALUES + 1 : ALL_DISTRIBUTIONS); i++) {
    const int output = i % 3 ? KEYS_OUT : KEYS_IN_PLACE;
    sort_case c =
        long_case(RADIX_SEGMENTS_CARD, i % 2 ? LANESORT_U32 : LANESORT_I32, 1, 40000 + i, output);
    c.keys = (distribution)i;
    check_sort(c);
    c = long_case(RADIX_SEGMENTS_CARD, i % 3 ? LANESORT_I64 : LANESORT_U32, 1, 20000 + i,
                  outputs[i % COUNT_OF(outputs)]);
    c.keys = i % 2 ? NARROW_RANGE : (distribution)i;
    check_sort(c);
  }
}

static void ragged_sample_sort_takes_long_segments_of_any_keys(void) {
  const ragged_case ragged = {OFFSETS, .bands = {{20, 0, 900}, {2, 16385, 34000}}};
  for (int i = 0; i < COUNT_OF(outputs) * backend.effort; i++) {
    sort_case c =
        segments_case(kinds[i % 2 + i / 2 % 2 * 3], outputs[i % COUNT_OF(outputs)], ragged);
    c.keys = (distribution)(next_seed() % ALL_DISTRIBUTIONS);
    c.card = i % 3 ? SMALL_BUCKETS_CARD : OVERFLOW_CARD;
    check_sort(c);
  }
}

const test sort_sample[] = {
    QUICK_TEST(sample_sort_runs_in_blocks_of_every_size),
    QUICK_TEST(ragged_sample_sort_finds_splitters_in_large_blocks),
    TEST(sample_sort_of_one_level_takes_any_keys_outputs_and_strides),
    TEST(sample_sort_of_two_levels_takes_any_keys_outputs_and_strides),
    TEST(sample_sort_repairs_overflows_of_any_keys_outputs_and_strides),
    TEST(sample_sort_copies_rows_in_order_or_in_reverse),
    TEST(sample_sort_copies_each_row_in_its_own_direction_unless_a_key_strays),
    QUICK_TEST(sample_sort_leaves_rough_integers_to_radix),
    TEST(ragged_sample_sort_takes_long_segments_of_any_keys),
    {0}};
