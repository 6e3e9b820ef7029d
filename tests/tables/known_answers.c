/* Answers that were worked out from the contract, with no oracle. */
#include "tables/suite.h"

enum { LONGEST = 5 };

typedef struct example {
  tables_case c;
  int64_t inputs[2][LONGEST], outputs[TABLES_OUTPUTS][LONGEST];
  int descending[2];
  int64_t validity; /* of the first column, or 0 */
  lanesort_nulls nulls;
} example;

static void set(const test_tensor *tensor, const int64_t *entries) {
  if (tensor_view(tensor))
    row_write(tensor_row(tensor, 0, 0), (const uint64_t *)entries, shape_length(tensor->shape, 0));
}

static void check_example(const example *given) {
  tables_case c = given->c;
  c.one_type = c.own_workspace = 1;
  tables_run run;
  tables_prepare(&run, c);
  if (given->validity) {
    tensor_make(run.validity, "validity", LANESORT_U8, (tensor_shape){1, {1}}, CONTIGUOUS,
                &run.random);
    set(run.validity, &given->validity);
    tensor_upload(run.validity);
  }
  for (int i = 0; i < 2; i++) {
    set(&run.inputs[i], given->inputs[i]);
    tensor_upload(&run.inputs[i]);
    run.columns[i] = (lanesort_column){.descending = given->descending[i], .nulls = given->nulls};
  }
  for (int i = 0; i < TABLES_OUTPUTS; i++) set(&run.outputs[i], given->outputs[i]);
  expect_ok(tables_call(&run));
  backend_finish();
  tables_matches_images(&run);
  tables_release(&run);
}

static void tables_give_the_answers_of_the_manual(void) {
  const int64_t big = (int64_t)1 << 53, nan = 0x7FC00000, minus_zero = 0x80000000, one = 0x3F800000;
  const example examples[] = {
      {{ORDER_BY, LANESORT_I32, {1, {4}}, .size = 2},
       {{1, 0, 1, 0}, {5, 7, 6, 7}},
       {{1, 3, 2, 0}},
       .descending = {0, 1}},
      {{ORDER_BY, LANESORT_I64, {1, {3}}, .size = 1},
       {{big + 1, 0, big}},
       {{2, 0, 1}},
       .validity = 5},
      {{ORDER_BY, LANESORT_I64, {1, {3}}, .size = 1},
       {{big + 1, big + 2, big}},
       {{1, 2, 0}},
       .validity = 5,
       .nulls = LANESORT_NULLS_FIRST},
      {{UNIQUE, LANESORT_I64, {1, {5}}, .size = 4},
       {{5, 3, 5, 9, 3}},
       .outputs = {{3, 5, 9, 3}, {1, 0, 3, 1}, {1, 0, 1, 2, 0}, {2, 2, 1, 0}, {3}}},
      {{UNIQUE, LANESORT_I64, {1, {5}}, .size = 2},
       {{5, 3, 5, 9, 3}},
       .outputs = {{3, 5}, {1, 0}, {1, 0, 1, 2, 0}, {2, 2}, {3}}},
      {{UNIQUE, LANESORT_F32, {1, {5}}, .size = 4},
       {{nan, minus_zero, one, 0, nan}},
       .outputs = {{minus_zero, one, nan, nan}, {1, 2, 0, 4}, {2, 0, 1, 0, 3}, {2, 1, 1, 1}, {4}}},
      {{GROUP, LANESORT_I32, {1, {4}}, .size = 3},
       {{2, -1, 0, 2}},
       .outputs = {{2, 0, 3, 1}, {0, 1, 1, 3}, {1, 3, 0, 2}}},
      {{GATHER, LANESORT_I16, {1, {3}}, .size = 5},
       {{7, 8, 9}, {2, -1, 0, 3, 2}},
       .outputs = {{9, 0, 7, 0, 9}}}};
  for (int i = 0; i < COUNT_OF(examples); i++) check_example(&examples[i]);
}

const test tables_known_answers[] = {QUICK_TEST(tables_give_the_answers_of_the_manual), {0}};
