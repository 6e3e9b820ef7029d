/* Sorts by a range of bits. Keys that tie on it still differ, so even keys alone show stability. */
#include "sort/suite.h"

static const lanesort_type integers[] = {LANESORT_U32, LANESORT_I64, LANESORT_I32,
                                         LANESORT_U64, LANESORT_I16, LANESORT_U8,
                                         LANESORT_U16, LANESORT_I8,  LANESORT_BOOL};

static const int outputs[] = {KEYS_OUT, KEYS_OUT | INDICES_64, KEYS_IN_PLACE,
                              KEYS_IN_PLACE | VALUES_IN_PLACE, VALUES_OUT | INDICES_32};

enum { RANGES = 8 };

/* The first six kinds of range are the edge cases. */
static sort_case with_bits(sort_case c, int kind) {
  random_bits random = {~c.seed};
  const int32_t all = 8 * types[c.type].width, inner = 1 + (int32_t)random_below(&random, all - 1);
  const int32_t begin = (int32_t)random_below(&random, inner), ends[] = {0, inner, all};
  const int32_t empty = RANDOM_ITEM(&random, ends);
  const lanesort_bit_range ranges[RANGES] = {{inner, all}, {0, inner},     {empty, empty},
                                             {0, all},     {all - 1, all}, {all / 4, all / 2},
                                             {1, all - 1}, {begin, inner}};
  c.has_bits = 1;
  c.bits = ranges[kind % RANGES];
  return c;
}

static sort_case bits_case(lanesort_type type, int64_t rows, int64_t length, int turn, int kind) {
  sort_case c = any_order(rows_case(type, rows, length, outputs[turn % COUNT_OF(outputs)]));
  if (c.value_type) c.value_type = value_types[c.seed / 3 % VALUE_TYPES];
  if (c.seed >> 40 & 3) c.keys = RANDOM_BITS;
  return with_bits(c, kind);
}

static void bits_order_short_rows_of_every_integer_type(void) {
  static const int64_t lengths[] = {2, 7, 32, 33, 100, 257, 1000};
  for (int t = 0; t < COUNT_OF(integers); t++) {
    for (int i = 0; i < RANGES * (quick_mode() ? 1 : COUNT_OF(outputs)); i++) {
      const int64_t length = lengths[(t + i) % COUNT_OF(lengths)];
      check_sort(bits_case(integers[t], 1 + 200 / length, length, t + i, i));
    }
  }
}

static void bits_order_the_longest_rows_on_chip(void) {
  for (int i = 0; i < 10 * backend.effort; i++) {
    sort_case c = bits_case(integers[i % 6], 1, 0, i, i + i / RANGES);
    c.shape.extents[1] = longest_on_chip(c.type, c.outputs) / (i % 3 ? 1 : 2) - i % 2;
    c.card = ONE_MULTIPROCESSOR_CARD;
    check_sort(c);
  }
}

static void check_long_rows(lanesort_algorithm algorithm) {
  for (int t = 0; t < (quick_mode() ? 2 : COUNT_OF(integers)); t++) {
    for (int kind = 0; kind < RANGES; kind++) {
      if (backend.effort == 1 && t > 1 && (t + kind) % 4) continue;
      const int64_t length = 9001 * (int64_t)(quick_mode() ? 1 : backend.effort);
      sort_case c = bits_case(integers[t], 1 + (kind == 7), length, t + kind, kind);
      c.algorithm = algorithm;
      check_sort(c);
    }
  }
}

static void bits_order_rows_that_are_merged(void) {
  check_long_rows(LANESORT_ALGORITHM_MERGE_PATH);
}
static void bits_order_rows_that_are_partitioned(void) {
  check_long_rows(LANESORT_ALGORITHM_RADIX);
}

/* Whole keys in order say nothing of the range, and a reversed range has ties to keep. */
static void bits_are_not_misled_by_keys_in_order(void) {
  for (int i = 0; i < 8; i++) {
    sort_case c = bits_case(integers[i / 4], 1, 9001 * (int64_t)backend.effort, 0, i / 2 % 2);
    c.keys = i % 2 ? RISING : FALLING;
    c.algorithm = LANESORT_ALGORITHM_RADIX;
    check_sort(c);
  }
}

/* Whole narrow keys alone would be counted and written afresh, which loses the other bits. */
static void bits_of_many_narrow_keys_alone_keep_the_other_bits(void) {
  for (int i = 0; i < backend.effort; i++) {
    sort_case c = bits_case(i % 2 ? LANESORT_I16 : LANESORT_U8, 1, i % 2 ? 270000 : 70001, 0, 7);
    c.algorithm = LANESORT_ALGORITHM_RADIX;
    c.card = H100_CARD;
    check_sort(c);
  }
}

static void bits_order_random_cases(void) {
  for (int i = 0; i < 100 * backend.effort; i++) {
    sort_case c = random_case(i % 10 ? 2000 : 20000L * backend.effort);
    c.type = integers[c.seed / 3 % COUNT_OF(integers)];
    check_sort(with_bits(c, i / 10 + i));
  }
}

static void bits_order_segments(void) {
  for (int i = 0; i < 8 * backend.effort; i++) {
    const ragged_case ragged = {OFFSETS,
                                .bands = {{40, 0, 32}, {4, 33, 900}, {i % 3 != 2, 17000, 18000}}};
    sort_case c = segments_case(integers[i % 6], outputs[i % COUNT_OF(outputs)], ragged);
    c.keys = RANDOM_BITS;
    check_sort(with_bits(c, i + i / RANGES));
  }
}

static void bits_give_the_known_answers(void) {
  static const uint64_t keys[] = {0x7f, 0x80, 0xf1, 0x0e, 0x70, 0xf0};
  static const uint64_t sorted[][6] = {{0x80, 0xf1, 0xf0, 0x0e, 0x7f, 0x70},
                                       {0x7f, 0x70, 0x0e, 0xf1, 0xf0, 0x80}};
  for (int descending = 0; descending < 2; descending++) {
    sort_case c = bits_case(LANESORT_I8, 1, COUNT_OF(keys), 0, 0);
    c.bits = (lanesort_bit_range){4, 8};
    c.descending = descending;
    sort_run run;
    sort_prepare(&run, c);
    row_write(tensor_row(&run.keys, -1, 0), keys, COUNT_OF(keys));
    tensor_upload(&run.keys);
    sort_call_and_verify(&run);
    row_write(tensor_row(&run.keys_out, -1, 0), sorted[descending], COUNT_OF(keys));
    sort_matches_images(&run);
    sort_release(&run);
  }
  for (int i = 0; i < (backend.effort == 1 ? 1 : 2); i++) {
    sort_case c = bits_case(LANESORT_U64, 1, backend.effort == 1 ? 120000 : 1000000, i, 0);
    c.bits = (lanesort_bit_range){32, 64};
    c.keys = i ? RANDOM_BITS : NEAR_TIES;
    c.card = H100_CARD;
    check_sort(c);
  }
}

const test sort_bits[] = {TEST(bits_give_the_known_answers),
                          QUICK_TEST(bits_order_short_rows_of_every_integer_type),
                          TEST(bits_order_the_longest_rows_on_chip),
                          QUICK_TEST(bits_order_rows_that_are_merged),
                          QUICK_TEST(bits_order_rows_that_are_partitioned),
                          TEST(bits_are_not_misled_by_keys_in_order),
                          TEST(bits_of_many_narrow_keys_alone_keep_the_other_bits),
                          TEST(bits_order_random_cases),
                          TEST(bits_order_segments),
                          {0}};
