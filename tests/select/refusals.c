/* Bad arguments to top-k and kth. */
#include "select/suite.h"

#define OPERATION(name) select_##name
#include "harness/refusals.h"

enum { ROWS = 3, LENGTH = 20, K = 5 };

static void begin(int kth, raggedness kind) {
  select_case c = top_k_case(LANESORT_F32, ROWS, LENGTH, K);
  if (kind == OFFSETS)
    c = top_k_segments_case(c.type, K, (ragged_case){kind, .bands = {{ROWS, LENGTH, LENGTH}}});
  c.kth = kth;
  c.ragged.kind = kind;
  begin_with(c);
}

static void select_refuses_a_bad_k_or_axis(void) {
  for (int kth = 0; kth < 2; kth++) {
    begin(kth, WHOLE_ROWS);
    bad.c.k = -1;
    refused(LANESORT_ERROR_ARGUMENT, "k is -1");
    bad.c.k = LENGTH + 1 - kth;
    refused(LANESORT_ERROR_ARGUMENT, kth ? "k is 20|less than|20" : "k is 21|at most|20");
    bad.c.axis = 2;
    refused(LANESORT_ERROR_ARGUMENT, "axis 2|rank 2");
    bad.c.axis = -3;
    refused(LANESORT_ERROR_ARGUMENT, "axis -3");
    end();
    begin(kth, LENGTHS_ALONE);
    bad.c.k = INT64_MIN;
    refused(LANESORT_ERROR_ARGUMENT, "k is -9223372036854775808");
    end();
  }
}

static void select_refuses_bad_options(void) {
  begin(0, STARTS_AND_LENGTHS);
  refused_as(lanesort_top_k(&good.keys.view, 1, K, 2, &good.keys_out.view, NULL, NULL),
             LANESORT_ERROR_ARGUMENT, "mode|2");
  bad.options.descending = 1;
  refused(LANESORT_ERROR_ARGUMENT, "descending|mode");
  bad.options.bits = &(lanesort_bit_range){0, 8};
  refused(LANESORT_ERROR_ARGUMENT, "bits|top-k");
  bad.options.nan = 3;
  refused(LANESORT_ERROR_ARGUMENT, "nan|3");
  bad.ragged.lengths = (test_tensor){0};
  refused(LANESORT_ERROR_ARGUMENT, "starts|lengths|NULL");
  end();
}

static void select_refuses_bad_types(void) {
  for (int kth = 0; kth < 2; kth++) {
    begin(kth, STARTS_AND_LENGTHS);
    bad.keys.view.type = bad.keys_out.view.type = LANESORT_C64;
    refused(LANESORT_ERROR_TYPE, "keys|complex64");
    bad.keys_out.view.type = LANESORT_I32;
    refused(LANESORT_ERROR_TYPE, "keys_out|i32|f32");
    bad.indices_out.view.type = LANESORT_U64;
    refused(LANESORT_ERROR_TYPE, "indices_out|u64");
    bad.ragged.starts.view.type = LANESORT_F32;
    refused(LANESORT_ERROR_TYPE, "starts|f32");
    bad.ragged.lengths.view.type = LANESORT_U32;
    refused(LANESORT_ERROR_TYPE, "lengths|u32");
    end();
  }
}

static void select_refuses_bad_shapes(void) {
  begin(0, STARTS_AND_LENGTHS);
  bad.keys_out.view.shape = (int64_t[]){ROWS, K - 1};
  refused(LANESORT_ERROR_ARGUMENT, "keys_out|shape[1] is 4|5");
  bad.indices_out.view.shape = (int64_t[]){ROWS - 1, K};
  refused(LANESORT_ERROR_ARGUMENT, "indices_out|shape[0] is 2|3");
  bad.ragged.starts.view.shape = (int64_t[]){ROWS + 1};
  refused(LANESORT_ERROR_ARGUMENT, "starts|shape[0] is 4|3");
  bad.ragged.lengths.view.rank = 0;
  refused(LANESORT_ERROR_ARGUMENT, "lengths|rank 0|rank 1");
  end();
  begin(1, WHOLE_ROWS);
  bad.keys_out.view.rank = 2;
  bad.keys_out.view.shape = (int64_t[]){ROWS, 1};
  refused(LANESORT_ERROR_ARGUMENT, "keys_out|rank 2|rank 1");
  bad.keys.view.shape = (int64_t[]){ROWS, 0};
  bad.c.k = 0;
  refused(LANESORT_ERROR_ARGUMENT, "k is 0|less than");
  bad.keys.view.shape = (int64_t[]){ROWS, (int64_t)INT32_MAX + 2};
  bad.indices_out.view.type = LANESORT_I32;
  refused(LANESORT_ERROR_ARGUMENT, "indices_out|2147483649|i32");
  end();
}

static void select_refuses_bad_pointers_and_devices(void) {
  begin(0, STARTS_AND_LENGTHS);
  bad.keys = (test_tensor){0};
  refused(LANESORT_ERROR_ARGUMENT, "keys|NULL");
  bad.ragged.lengths.view.data = NULL;
  refused(LANESORT_ERROR_ARGUMENT, "lengths|data|NULL");
  bad.ragged.starts.view.data = (char *)good.ragged.starts.view.data + 2;
  refused(LANESORT_ERROR_ARGUMENT, "starts|aligned");
  bad.ragged.lengths.view.device = other_device();
  refused(LANESORT_ERROR_ARGUMENT, "lengths|cuda:0|cpu");
  end();
}

static void select_refuses_overlaps(void) {
  begin(0, STARTS_AND_LENGTHS);
  bad.keys_out.view.strides = (int64_t[]){0, 1};
  refused(LANESORT_ERROR_OVERLAP, "keys_out|itself");
  bad.keys_out.view = good.keys.view; /* unlike a sort, never in place */
  bad.indices_out = (test_tensor){0};
  bad.c.k = LENGTH;
  refused(LANESORT_ERROR_OVERLAP, "keys_out|overlap keys at");
  bad.ragged.lengths.view.data = good.indices_out.view.data;
  refused(LANESORT_ERROR_OVERLAP, "indices_out|overlap lengths at");
  bad.keys_out.view.data = good.indices_out.view.data;
  refused(LANESORT_ERROR_OVERLAP, "indices_out|overlap keys_out at");
  bad.options.workspace = good.ragged.starts.view.data;
  bad.options.workspace_bytes = 4;
  refused(LANESORT_ERROR_OVERLAP, "workspace|starts");
  end();
}

static void ragged_selection_refuses_outputs_that_are_not_by_segment(void) {
  begin(0, OFFSETS);
  bad.keys_out.view.rank = 1;
  refused(LANESORT_ERROR_ARGUMENT, "keys_out|rank 1|rank 2");
  bad.indices_out.view.shape = (int64_t[]){ROWS + 1, K};
  refused(LANESORT_ERROR_ARGUMENT, "indices_out|shape[0] is 4|3");
  bad.c.k = K + 1;
  refused(LANESORT_ERROR_ARGUMENT, "keys_out|shape[1] is 5|6");
  end();
  begin(1, OFFSETS);
  bad.keys_out.view.rank = 0;
  refused(LANESORT_ERROR_ARGUMENT, "keys_out|rank 0|rank 1");
  end();
}

const test select_refusals[] = {TEST(select_refuses_a_bad_k_or_axis),
                                TEST(select_refuses_bad_options),
                                TEST(select_refuses_bad_types),
                                TEST(select_refuses_bad_shapes),
                                TEST(select_refuses_bad_pointers_and_devices),
                                TEST(select_refuses_overlaps),
                                TEST(ragged_selection_refuses_outputs_that_are_not_by_segment),
                                {0}};
