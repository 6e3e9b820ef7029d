/* Top-k and kth in batches and in teams, and on a row too long for 32 bits. */
#include "backends/cpu_select.h"

#include <stdlib.h>

#include "select/suite.h"

/* A team forms for a long row, and needs a longer one where k is small. */
void select_shares_rows_among_any_number_of_threads(void) {
  static const lanesort_type kinds[] = {LANESORT_F32, LANESORT_I64, LANESORT_F16, LANESORT_BOOL};
  static const int64_t shapes[][3] = {{1, 800000, 40},     {1, 540000, 30000}, {1, 270000, 90000},
                                      {1, 200000, 150000}, {3, 140000, 20000}, {3000, 100, 5}};
  static const int32_t counts[] = {2, 3, 7, 64};
  for (int i = 0; i < COUNT_OF(shapes); i++) {
    for (int variant = 0; variant < 6; variant++) {
      const int64_t *n = shapes[i];
      select_case c = any_outputs(top_k_case(kinds[(i + variant) % 4], n[0], n[1], n[2]));
      c.threads = counts[(i + variant / 2) % 4];
      c.kth = variant % 2;
      c.keys = variant < 2 ? NUMBERS : variant < 4 ? FEW_VALUES : ANY_KEYS;
      c.ragged.kind = variant == 4 ? STARTS_AND_LENGTHS : WHOLE_ROWS;
      c.input_layout = variant == 5 ? REVERSED : CONTIGUOUS;
      check_select(c);
    }
  }
}

void select_takes_many_interleaved_rows(void) {
  for (int variant = 0; variant < 16; variant++) {
    const int64_t length = 20L << variant / 4 * 3;
    select_case c = any_outputs(top_k_case(key_types[variant % KEY_TYPES], 0, 0, length / 20 + 1));
    c.shape = (tensor_shape){3, {2, length, 19}};
    c.axis = 1;
    c.kth = variant % 4 == 3;
    c.ragged.kind = (raggedness)(variant % 3);
    check_select(c);
  }
}

/* Pages of zeros that are only read take no memory. */
void select_finds_a_key_past_two_to_the_31(void) {
  const int64_t length = ((int64_t)1 << 31) + 1000, one = 1;
  int8_t *data = host_allocate((size_t)length, 1);
  int64_t index = 0;
  data[length - 1] = 1;
  const lanesort_tensor keys = {data, LANESORT_I8, 1, &length, NULL, backend.device};
  const lanesort_tensor indices = {&index, LANESORT_I64, 1, &one, NULL, backend.device};
  expect_ok(lanesort_top_k(&keys, 0, 1, LANESORT_LARGEST, NULL, &indices, NULL));
  expect(index == length - 1, "top-k gave index %lld", (long long)index);
  free(data);
}
