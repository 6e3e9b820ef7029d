/* Bad arguments to the merges. */
#include "merge/suite.h"

#define OPERATION(name) merge_##name
#include "harness/refusals.h"

enum { ROWS = 3, A_LENGTH = 20, B_LENGTH = 7 };

static void begin(void) {
  merge_case c =
      merge_rows_case(LANESORT_F32, ROWS, A_LENGTH, B_LENGTH, KEYS_OUT | VALUES_OUT | INDICES_32);
  c.value_type = LANESORT_F32;
  begin_with(c);
}

static void merge_refuses_bad_types(void) {
  begin();
  bad.b.view.type = LANESORT_I32;
  refused(LANESORT_ERROR_TYPE, "b has|i32|f32");
  bad.a.view.type = bad.b.view.type = LANESORT_C64;
  refused(LANESORT_ERROR_TYPE, "a:|complex64");
  bad.b_values.view.type = LANESORT_U32;
  refused(LANESORT_ERROR_TYPE, "b_values|u32|f32");
  bad.keys_out.view.type = LANESORT_I32;
  refused(LANESORT_ERROR_TYPE, "keys_out|i32|f32");
  bad.values_out.view.type = LANESORT_F16;
  refused(LANESORT_ERROR_TYPE, "values_out|f16|f32");
  bad.indices_out.view.type = LANESORT_U32;
  refused(LANESORT_ERROR_TYPE, "indices_out|u32");
  end();
}

static void merge_refuses_bad_shapes(void) {
  begin();
  bad.c.axis = 2;
  refused(LANESORT_ERROR_ARGUMENT, "axis 2|rank 2");
  bad.c.axis = 0;
  refused(LANESORT_ERROR_ARGUMENT, "b: shape[1] is 7|20");
  bad.b.view.rank = 1;
  refused(LANESORT_ERROR_ARGUMENT, "b has|rank 1|rank 2");
  bad.b_values.view.shape = good.a.view.shape;
  refused(LANESORT_ERROR_ARGUMENT, "b_values|shape[1] is 20|7");
  bad.keys_out.view.shape = good.a.view.shape;
  refused(LANESORT_ERROR_ARGUMENT, "keys_out|shape[1] is 20|27");
  bad.a.view.shape = (int64_t[]){ROWS, INT32_MAX};
  refused(LANESORT_ERROR_ARGUMENT, "indices_out|2147483654|i32");
  bad.a.view.shape = bad.b.view.shape = (int64_t[]){0, INT64_MAX};
  refused(LANESORT_ERROR_ARGUMENT, "a and b|9223372036854775807");
  end();
}

static void merge_refuses_bad_pointers_and_devices(void) {
  begin();
  bad.a = (test_tensor){0};
  refused(LANESORT_ERROR_ARGUMENT, "a is NULL");
  bad.b = (test_tensor){0};
  refused(LANESORT_ERROR_ARGUMENT, "b is NULL");
  bad.b_values = (test_tensor){0};
  refused(LANESORT_ERROR_ARGUMENT, "b_values is NULL|values_out");
  bad.b.view.data = NULL;
  refused(LANESORT_ERROR_ARGUMENT, "b: data|NULL");
  bad.b.view.device = other_device();
  refused(LANESORT_ERROR_ARGUMENT, "b is on|cuda:0|cpu");
  bad.keys_out.view.data = good.a.view.data;
  refused(LANESORT_ERROR_OVERLAP, "keys_out|overlap a at");
  bad.values_out.view.data = good.keys_out.view.data;
  refused(LANESORT_ERROR_OVERLAP, "values_out|keys_out");
  end();
}

static void merge_refuses_the_options_of_other_calls(void) {
  begin();
  bad.options.lengths = &good.indices_out.view;
  refused(LANESORT_ERROR_ARGUMENT, "lengths|a merge");
  bad.options.offsets = &good.indices_out.view;
  refused(LANESORT_ERROR_ARGUMENT, "offsets|a merge");
  bad.options.bits = &(lanesort_bit_range){0, 8};
  refused(LANESORT_ERROR_ARGUMENT, "bits|a merge");
  bad.options.unsorted = 1;
  refused(LANESORT_ERROR_ARGUMENT, "unsorted|a merge");
  end();
}

const test merge_refusals[] = {TEST(merge_refuses_bad_types),
                               TEST(merge_refuses_bad_shapes),
                               TEST(merge_refuses_bad_pointers_and_devices),
                               TEST(merge_refuses_the_options_of_other_calls),
                               {0}};
