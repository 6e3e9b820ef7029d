/* Lengths on both sides of every point at which a sort changes its tile, kernel or algorithm. */
#include "sort/suite.h"

typedef struct sort_kind {
  lanesort_type type;
  int outputs;
} sort_kind;

/* One for each family of kernels. */
static const sort_kind kinds[] = {{LANESORT_F32, KEYS_OUT},
                                  {LANESORT_F32, KEYS_OUT | INDICES_64},
                                  {LANESORT_F64, KEYS_OUT},
                                  {LANESORT_I64, KEYS_OUT | INDICES_32}};

static sort_case kind_case(int kind, int64_t rows, int64_t length, test_card card) {
  sort_case c = any_order(rows_case(kinds[kind].type, rows, length, kinds[kind].outputs));
  c.card = card;
  return c;
}

/* Rows of a few thousand keys go to the distribution sort, unless they lie across memory. */
static sort_case strided_case(int kind, int64_t length, test_card card) {
  sort_case c = kind_case(kind, 2, length, card);
  c.input_layout = TRANSPOSED;
  return c;
}

static int64_t longest_of(int kind) {
  return longest_on_chip(kinds[kind].type, kinds[kind].outputs);
}

static void sort_takes_every_short_length(void) {
  for (int64_t length = 1; length <= 70 * backend.effort; length++) {
    for (int k = 0; k < COUNT_OF(kinds); k++) {
      check_sort(kind_case(k, 1 + (int64_t)(next_seed() % 40), length, ANY_CARD));
    }
  }
}

/* With few rows, a planner gives each more threads and each thread fewer items. */
static void sort_takes_few_rows_at_every_threshold(void) {
  for (int k = 0; k < COUNT_OF(kinds); k++) {
    for (int64_t limit = 4; limit <= longest_of(k); limit = next_threshold(limit)) {
      for (int64_t length = limit - (backend.effort > 1); length <= limit + 1; length++) {
        check_sort(kind_case(k, limit > 1024 ? 1 : 3, length, H100_CARD));
      }
    }
  }
}

static void sort_takes_many_rows_at_every_threshold(void) {
  for (int k = 0; k < COUNT_OF(kinds); k++) {
    for (int64_t limit = 4; limit <= longest_of(k); limit = next_threshold(limit)) {
      const int64_t length = limit + (int64_t)(next_seed() % 2);
      check_sort(kind_case(k, backend.crowd / length + 1, length, ONE_MULTIPROCESSOR_CARD));
      if (length > 1024) check_sort(strided_case(k, length, ONE_MULTIPROCESSOR_CARD));
    }
  }
}

/* Narrow keys leave room in a word for a position, and wide values fill shared memory. */
static void sort_takes_narrow_keys_and_wide_values_at_powers_of_two(void) {
  for (int64_t limit = 32; limit <= 32768; limit *= 2) {
    for (int64_t length = limit; length <= limit + 1; length++) {
      const int64_t rows = limit > 2048 ? backend.effort : 3;
      check_sort(any_order(rows_case(LANESORT_I8, rows, length, KEYS_OUT)));
      check_sort(any_order(rows_case(LANESORT_BF16, rows, length, KEYS_OUT | INDICES_64)));
      sort_case c = any_order(rows_case(LANESORT_U32, rows, length, KEYS_OUT | VALUES_IN_PLACE));
      c.value_type = LANESORT_C128;
      check_sort(c);
    }
  }
}

/* Tiles are powers of two, so these give odd and even counts of runs and passes, and short tails.
 */
static void sort_merges_any_number_of_tiles(void) {
  const int64_t unit = backend.effort == 1 ? 512 : 4096;
  for (int k = 0; k < COUNT_OF(kinds); k++) {
    for (int64_t units = 1; units <= 18; units++) {
      const int64_t length = units * unit + (int64_t)(next_seed() % 3) - 1;
      sort_case c = kind_case(k, 1 + units % 3, length, units % 4 ? TINY_CARD : ANY_CARD);
      c.algorithm = LANESORT_ALGORITHM_MERGE_PATH;
      if (units % 2) c.outputs ^= KEYS_OUT | KEYS_IN_PLACE;
      check_sort(c);
    }
  }
}

static void sort_can_be_forced_to_merge_short_rows(void) {
  for (int k = 0; k < COUNT_OF(kinds); k++) {
    for (int64_t length = 1; length < 2000; length = 2 * length + k % 2) {
      sort_case c = kind_case(k, 5, length, ANY_CARD);
      c.algorithm = LANESORT_ALGORITHM_MERGE_PATH;
      check_sort(c);
    }
  }
}

static void sort_takes_long_rows(void) {
  const int64_t keys = backend.effort == 1 ? 70001 : 300007 * backend.effort;
  for (int k = 0; k < COUNT_OF(kinds); k++) {
    sort_case one = kind_case(k, 1, keys, H100_CARD);
    one.keys = k % 2 ? SOME_SPECIALS : RANDOM_BITS;
    check_sort(one);
    sort_case several = kind_case(k, keys / 35000, 35000, SMALL_MEMORY_CARD);
    several.own_workspace = 1;
    check_sort(several);
  }
}

/* Little work that launches every kernel instance on an H100, for slow tools. A single row gets
 * many items a thread only when it is near the longest. */
static void sort_reaches_every_kernel(void) {
  for (int k = 0; k < COUNT_OF(kinds); k++) {
    const int64_t longest = longest_of(k);
    for (int64_t limit = 4; limit <= longest; limit = next_threshold(limit)) {
      if (limit > 64 && limit % (longest / 8) && limit & (limit - 1)) continue;
      check_sort(kind_case(k, limit > 512 ? 1 : 5, limit - (int64_t)(next_seed() % 2), H100_CARD));
      if (limit > 4096) check_sort(strided_case(k, limit - (int64_t)(next_seed() % 2), H100_CARD));
    }
    sort_case merged = kind_case(k, 1, 9000, H100_CARD);
    merged.algorithm = LANESORT_ALGORITHM_MERGE_PATH;
    merged.keys = SOME_SPECIALS;
    check_sort(merged);
  }
}

const test sort_lengths[] = {TEST(sort_takes_every_short_length),
                             TEST(sort_takes_few_rows_at_every_threshold),
                             TEST(sort_takes_many_rows_at_every_threshold),
                             TEST(sort_takes_narrow_keys_and_wide_values_at_powers_of_two),
                             TEST(sort_merges_any_number_of_tiles),
                             TEST(sort_can_be_forced_to_merge_short_rows),
                             TEST(sort_takes_long_rows),
                             QUICK_TEST(sort_reaches_every_kernel),
                             {0}};
