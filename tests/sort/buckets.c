/* A few rows of middle length, which a GPU sorts by regular sampling. */
#include <stdlib.h>

#include "sort/suite.h"

static sort_case middle_case(lanesort_type type, int64_t rows, int64_t length, int outputs) {
  sort_case c = any_order(rows_case(type, rows, length, outputs));
  c.card = H100_CARD;
  return c;
}

/* The length sets how large a bucket could be, and so the kernel. */
static void buckets_of_every_size_are_sorted(void) {
  check_sort(middle_case(LANESORT_F32, 1, 33000, KEYS_OUT));
  check_sort(middle_case(LANESORT_F32, 1, 110000, KEYS_OUT | INDICES_64));
  check_sort(middle_case(LANESORT_U32, 1, 230000, KEYS_IN_PLACE));
  check_sort(middle_case(LANESORT_F64, 2, 9000, KEYS_OUT | VALUES_OUT));
}

static void buckets_take_any_keys_outputs_and_strides(void) {
  static const lanesort_type kinds[] = {LANESORT_F32, LANESORT_I8, LANESORT_BF16, LANESORT_F64};
  static const lanesort_type values[] = {LANESORT_U8, LANESORT_F16, LANESORT_I64, LANESORT_C128};
  static const int outputs[] = {INDICES_32, KEYS_IN_PLACE | VALUES_IN_PLACE, KEYS_OUT,
                                KEYS_OUT | VALUES_OUT | INDICES_64, VALUES_OUT};
  for (int i = 0; i < DISTRIBUTIONS * backend.effort; i++) {
    const lanesort_type type = kinds[(i + i / DISTRIBUTIONS) % COUNT_OF(kinds)];
    const int output = outputs[i % COUNT_OF(outputs)];
    const int64_t beyond = i % 3 ? (int64_t)(next_seed() % 3000) : 0;
    sort_case c = middle_case(type, 1 + i % 2, longest_on_chip(type, output) + 1 + beyond, output);
    if (c.value_type) c.value_type = values[next_seed() % COUNT_OF(values)];
    c.keys = (distribution)(i % DISTRIBUTIONS);
    c.input_layout = (layout)(next_seed() % LAYOUTS);
    c.output_layout = (layout)(next_seed() % BROADCAST);
    check_sort(c);
  }
}

/* Each run of 1024 has its middle keys between two of its samples, which are 32 apart, so they all
 * fall into one bucket, which is as full as one can be. The first sample is where a GPU takes it.
 */
static void fill_one_bucket(const void *argument) {
  sort_run run;
  sort_prepare(&run, *(const sort_case *)argument);
  const int64_t length = run.c.shape.extents[1];
  uint64_t *keys = host_allocate((size_t)length, sizeof *keys);
  for (int64_t at = 0; at < length; at++) {
    const int64_t past = at % 1024 - 512 - (at / 1024 * 0x9e37 % 0x10000 >> 11);
    const uint64_t third = past <= 0 ? 0 : past < 32 ? 1 : 2;
    keys[at] = third << 24 | random_below(&run.random, 1 << 20);
  }
  row_write(tensor_row(&run.keys, -1, 0), keys, length);
  free(keys);
  tensor_upload(&run.keys);
  sort_call_and_verify(&run);
  sort_release(&run);
}

static void buckets_hold_the_most_that_samples_can_miss(void) {
  for (int64_t runs = 102; runs <= 128; runs += backend.effort > 1 ? 1 : 26) {
    sort_case c = middle_case(runs % 3 ? LANESORT_U32 : LANESORT_U64, 1, 1024 * runs, INDICES_32);
    c.descending = 0;
    queue_case(fill_one_bucket, &c, sizeof c);
  }
}

const test sort_buckets[] = {QUICK_TEST(buckets_of_every_size_are_sorted),
                             TEST(buckets_take_any_keys_outputs_and_strides),
                             TEST(buckets_hold_the_most_that_samples_can_miss),
                             {0}};
