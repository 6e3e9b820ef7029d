/* The contract's known answers, written out so that they do not rest on the oracle. */
#include <stdlib.h>

#include "select/suite.h"

#define ONE 0x3f800000U
#define INF 0x7f800000U
#define QUIET_NAN 0x7fc00000U
#define MINUS 0x80000000U

/* Checks that the oracle agrees, and that the first `count` indices are `right`. */
static void check_answer(select_case c, const uint64_t *keys, const int64_t *right, int64_t count) {
  select_run run;
  select_prepare(&run, c);
  const int64_t rows = c.shape.extents[0];
  for (int64_t r = 0; r < rows; r++) {
    row_write(tensor_row(&run.keys, -1, r), keys, c.shape.extents[1]);
  }
  tensor_upload(&run.keys);
  if (select_call_and_verify(&run)) {
    for (int64_t i = 0; i < count; i++) {
      uint64_t index;
      image_row row = output_row(&run, &run.indices_out, rows - 1);
      row.start = row_element(row, i);
      row_read(row, &index, 1);
      expect((int64_t)index == right[i], "item %lld has index %lld, not %lld", (long long)i,
             (long long)index, (long long)right[i]);
    }
  }
  select_release(&run);
}

typedef struct known_answer {
  lanesort_type type;
  int descending;
  lanesort_nan nan;
  int64_t length;
  uint64_t keys[8];
  int64_t order[8];
} known_answer;

#define MIXED \
  { ONE, MINUS | QUIET_NAN, 0, MINUS, INF, QUIET_NAN, ONE, MINUS | INF }

static const known_answer answers[] = {
    {LANESORT_F32, 0, LANESORT_NAN_LARGEST, 8, MIXED, {7, 2, 3, 0, 6, 4, 1, 5}},
    {LANESORT_F32, 1, LANESORT_NAN_LARGEST, 8, MIXED, {1, 5, 4, 0, 6, 2, 3, 7}},
    {LANESORT_F32, 1, LANESORT_NAN_LAST, 8, MIXED, {4, 0, 6, 2, 3, 7, 1, 5}},
    {LANESORT_F32, 1, LANESORT_NAN_TOTAL, 8, MIXED, {5, 4, 0, 6, 2, 3, 7, 1}},
    {LANESORT_I32, 0, LANESORT_NAN_LARGEST, 3, {1, INT32_MAX, 2}, {0, 2, 1}},
    {LANESORT_F32, 1, LANESORT_NAN_LARGEST, 3, {MINUS | INF, 0x40000000, MINUS | INF}, {1, 0, 2}},
    {LANESORT_I32, 1, LANESORT_NAN_LARGEST, 3, {3, MINUS, 1}, {0, 2, 1}},
    {LANESORT_F32, 0, LANESORT_NAN_LARGEST, 3, {1, 0, MINUS}, {1, 2, 0}}};

static select_case answer_case(const known_answer *answer, select_case c) {
  c.descending = answer->descending;
  c.nan = answer->nan;
  return c;
}

static void select_gives_the_known_answers(void) {
  for (const known_answer *a = answers; a < answers + COUNT_OF(answers); a++) {
    for (int64_t k = 0; k < a->length; k++) {
      check_answer(answer_case(a, top_k_case(a->type, 1, a->length, k + 1)), a->keys, a->order,
                   k + 1);
      check_answer(answer_case(a, kth_case(a->type, 1, a->length, k)), a->keys, a->order + k, 1);
    }
  }
}

/* Copies of an answer's last key fill the rest of a long row, and so follow it. */
static void select_gives_the_known_answers_on_every_path(void) {
  for (int path = 0; path < SELECT_PATHS; path++) {
    uint64_t *keys = host_allocate((size_t)paths[path].length, sizeof *keys);
    for (int n = 0; n < COUNT_OF(answers); n++) {
      if (backend.effort == 1 && path > 3 && (path + n) % 4) continue;
      const known_answer *a = &answers[n];
      for (int64_t i = 0; i < paths[path].length; i++) {
        keys[i] = a->keys[i < a->length ? i : a->order[a->length - 1]];
      }
      const int64_t count = a->length < paths[path].k ? a->length : paths[path].k;
      check_answer(answer_case(a, path_case(a->type, path)), keys, a->order, count);
    }
    free(keys);
  }
}

static void select_takes_the_first_of_a_row_of_nans(void) {
  static const int64_t first[] = {0, 1, 2, 3, 4, 5, 6, 7};
  static const int64_t lengths[] = {128, 1025, 9000, 40000};
  for (int n = 0; n < COUNT_OF(lengths); n++) {
    uint64_t *keys = host_allocate((size_t)lengths[n], sizeof *keys);
    for (int64_t i = 0; i < lengths[n]; i++) keys[i] = QUIET_NAN;
    check_answer(top_k_case(LANESORT_F32, 1, lengths[n], 8), keys, first, 8);
    free(keys);
  }
}

/* All in [1, 1.245), where a coarse histogram has a single bin. */
static void select_drops_no_candidate_from_a_narrow_range(void) {
  enum { LENGTH = 16385, FRACTIONS = (1 << 23) / 1000 * 245 };
  select_case c = top_k_case(LANESORT_F32, backend.effort > 1 ? 33 : 3, LENGTH, 2048);
  c.descending = 1;
  select_run run;
  select_prepare(&run, c);
  static uint64_t keys[LENGTH];
  for (int64_t r = 0; r < c.shape.extents[0]; r++) {
    for (int i = 0; i < LENGTH; i++) keys[i] = ONE + (uint64_t)random_below(&run.random, FRACTIONS);
    row_write(tensor_row(&run.keys, -1, r), keys, LENGTH);
  }
  tensor_upload(&run.keys);
  select_call_and_verify(&run);
  select_release(&run);
}

const test select_known_answers[] = {QUICK_TEST(select_gives_the_known_answers),
                                     TEST(select_gives_the_known_answers_on_every_path),
                                     TEST(select_takes_the_first_of_a_row_of_nans),
                                     TEST(select_drops_no_candidate_from_a_narrow_range),
                                     {0}};
