/* Bad arguments to the sorts. */
#include "sort/suite.h"

#define OPERATION(name) sort_##name
#include "harness/refusals.h"

enum { ROWS = 3, LENGTH = 20 };

static void begin(void) {
  begin_with(rows_case(LANESORT_F32, ROWS, LENGTH, KEYS_OUT | VALUES_OUT | INDICES_64));
}

static void begin_ragged(raggedness kind) {
  const ragged_case ragged = {kind, .bands = {{ROWS, LENGTH, LENGTH}}, .status = kind == OFFSETS};
  begin_with(segments_case(LANESORT_I32, KEYS_OUT | INDICES_64, ragged));
}

static void sort_refuses_a_bad_axis(void) {
  begin();
  bad.c.axis = 2;
  refused(LANESORT_ERROR_ARGUMENT, "axis 2|rank 2");
  bad.c.axis = -3;
  refused(LANESORT_ERROR_ARGUMENT, "axis -3");
  bad.c.axis = INT32_MIN;
  refused(LANESORT_ERROR_ARGUMENT, "axis -2147483648");
  bad.keys.view.rank = 0;
  refused_as(lanesort_sort(&bad.keys.view, 1, &bad.keys.view, NULL, NULL), LANESORT_ERROR_ARGUMENT,
             "axis 1|rank 0");
  end();
}

static void sort_refuses_bad_types(void) {
  begin();
  bad.keys.view.type = 0;
  refused(LANESORT_ERROR_TYPE, "keys|type 0");
  bad.values.view.type = 99;
  refused(LANESORT_ERROR_TYPE, "values|type 99");
  bad.keys.view.type = bad.keys_out.view.type = LANESORT_C64;
  refused(LANESORT_ERROR_TYPE, "keys|complex64");
  bad.keys_out.view.type = LANESORT_I32;
  refused(LANESORT_ERROR_TYPE, "keys_out|i32|f32");
  bad.values_out.view.type = LANESORT_F16;
  refused(LANESORT_ERROR_TYPE, "values_out|f16|f32");
  bad.indices_out.view.type = LANESORT_U64;
  refused(LANESORT_ERROR_TYPE, "indices_out|u64");
  end();
}

static void sort_refuses_bad_shapes(void) {
  begin();
  bad.keys.view.rank = -1;
  refused(LANESORT_ERROR_ARGUMENT, "keys|rank -1");
  bad.keys.view.rank = LANESORT_MAX_RANK + 1;
  refused(LANESORT_ERROR_ARGUMENT, "keys|rank 33");
  bad.keys_out.view.shape = NULL;
  refused(LANESORT_ERROR_ARGUMENT, "keys_out|shape|NULL");
  bad.keys.view.shape = (int64_t[]){ROWS, -7};
  refused(LANESORT_ERROR_ARGUMENT, "keys|shape[1]|-7");
  bad.keys.view.shape = (int64_t[]){INT64_MAX / 2, LENGTH};
  refused(LANESORT_ERROR_ARGUMENT, "keys|elements");
  bad.keys.view.strides = (int64_t[]){INT64_MIN, 1};
  refused(LANESORT_ERROR_ARGUMENT, "keys|strides[0]|-9223372036854775808");
  bad.values.view.rank = 1;
  refused(LANESORT_ERROR_ARGUMENT, "values|rank 1|rank 2");
  bad.values_out.view.shape = (int64_t[]){ROWS - 1, LENGTH};
  refused(LANESORT_ERROR_ARGUMENT, "values_out|shape[0] is 2");
  bad.indices_out.view.shape = (int64_t[]){ROWS, LENGTH - 1};
  refused(LANESORT_ERROR_ARGUMENT, "indices_out|shape[1] is 19");
  refused_as(lanesort_sort_array(good.keys.view.data, -1, LANESORT_F32, backend.device, NULL),
             LANESORT_ERROR_ARGUMENT, "-1");
  end();
}

static void sort_refuses_int32_indices_that_would_not_fit(void) {
  int64_t length = (int64_t)INT32_MAX + 1;
  const lanesort_tensor keys = {NULL, LANESORT_I8, 1, &length, NULL, backend.device};
  const lanesort_tensor indices = {NULL, LANESORT_I32, 1, &length, NULL, backend.device};
  lanesort_workspace_size size;
  const lanesort_options options = {.query = &size};
  expect_ok(lanesort_sort(&keys, 0, NULL, &indices, &options));
  length++;
  expect_error(lanesort_sort(&keys, 0, NULL, &indices, &options), LANESORT_ERROR_ARGUMENT,
               "indices_out|2147483649|i32");
}

static void sort_refuses_bad_pointers(void) {
  begin();
  refused_as(lanesort_sort(NULL, 0, &good.keys_out.view, NULL, NULL), LANESORT_ERROR_ARGUMENT,
             "keys|NULL");
  refused_as(
      lanesort_sort_by_key(&good.keys.view, NULL, 0, NULL, &good.values_out.view, NULL, NULL),
      LANESORT_ERROR_ARGUMENT, "values|NULL");
  bad.keys.view.data = NULL;
  refused(LANESORT_ERROR_ARGUMENT, "keys|data|NULL");
  bad.indices_out.view.data = NULL;
  refused(LANESORT_ERROR_ARGUMENT, "indices_out|data|NULL");
  bad.values.view.data = (char *)good.values.view.data + 2;
  refused(LANESORT_ERROR_ARGUMENT, "values|aligned");
  bad.indices_out.view.data = (char *)good.indices_out.view.data + 4;
  refused(LANESORT_ERROR_ARGUMENT, "indices_out|aligned");
  end();
}

static void sort_refuses_bad_devices(void) {
  begin();
  bad.keys.view.device.kind = 7;
  refused(LANESORT_ERROR_ARGUMENT, "keys|device|7");
  bad.keys.view.device.index = -1;
  refused(LANESORT_ERROR_ARGUMENT, "keys|device|-1");
  bad.keys.view.device = (lanesort_device){LANESORT_CPU, 1};
  refused(LANESORT_ERROR_ARGUMENT, "keys|device|1");
  bad.keys_out.view.device = other_device();
  refused(LANESORT_ERROR_ARGUMENT, "keys_out|cuda:0|cpu");
  refused_as(lanesort_sort_array(good.keys.view.data, 9, LANESORT_F32, lanesort_cuda(999), NULL),
             LANESORT_ERROR_NO_GPU, "CUDA");
  end();
}

static void sort_refuses_bad_options(void) {
  begin();
  bad.options.nan = 3;
  refused(LANESORT_ERROR_ARGUMENT, "nan|3");
  bad.options.algorithm = 77;
  refused(LANESORT_ERROR_ARGUMENT, "algorithm|77");
  bad.options.threads = -2;
  refused(LANESORT_ERROR_ARGUMENT, "threads|-2");
  bad.options.workspace_bytes = 4096;
  refused(LANESORT_ERROR_ARGUMENT, "workspace|NULL|4096");
  bad.options.reserved[COUNT_OF(bad.options.reserved) - 1] = 1;
  refused(LANESORT_ERROR_ARGUMENT, "reserved");
  end();
}

static void sort_refuses_overlaps(void) {
  begin();
  float *const keys = good.keys.view.data;
  bad.keys_out.view.strides = (int64_t[]){0, 1};
  refused(LANESORT_ERROR_OVERLAP, "keys_out|itself");
  bad.indices_out.view.strides = (int64_t[]){LENGTH - 1, 1};
  refused(LANESORT_ERROR_OVERLAP, "indices_out|itself");
  bad.keys_out.view.data = keys + 1;
  refused(LANESORT_ERROR_OVERLAP, "keys_out|overlap keys at");
  bad.keys_out.view.data = &keys[ROWS * LENGTH - 1]; /* by one element */
  refused(LANESORT_ERROR_OVERLAP, "keys_out|overlap keys at");
  bad.keys_out.view.data = keys; /* the same memory, in another order */
  bad.keys_out.view.strides = (int64_t[]){1, ROWS};
  refused(LANESORT_ERROR_OVERLAP, "keys_out|overlap keys at");
  bad.values_out.view.data = keys;
  refused(LANESORT_ERROR_OVERLAP, "values_out|overlap keys at");
  bad.keys_out.view.data = good.values.view.data;
  refused(LANESORT_ERROR_OVERLAP, "keys_out|overlap values at");
  bad.values_out.view.data = good.keys_out.view.data;
  refused(LANESORT_ERROR_OVERLAP, "values_out|keys_out");
  bad.indices_out.view.type = LANESORT_I32;
  bad.indices_out.view.data = keys;
  refused(LANESORT_ERROR_OVERLAP, "indices_out|overlap keys at");
  bad.options.workspace = (char *)good.keys_out.view.data - 7;
  bad.options.workspace_bytes = 8;
  refused(LANESORT_ERROR_OVERLAP, "workspace|keys_out");
  bad.options.workspace = keys;
  bad.options.workspace_bytes = 8;
  refused(LANESORT_ERROR_OVERLAP, "workspace|keys at");
  end();
}

static void bits_refuses_floats_and_bad_ranges(void) {
  begin();
  bad.options.bits = &(lanesort_bit_range){0, 8};
  refused(LANESORT_ERROR_TYPE, "bits|integer|f32");
  end();
  begin_ragged(WHOLE_ROWS);
  bad.options.bits = &(lanesort_bit_range){-1, 8};
  refused(LANESORT_ERROR_ARGUMENT, "bits|[-1, 8)");
  bad.options.bits = &(lanesort_bit_range){9, 8};
  refused(LANESORT_ERROR_ARGUMENT, "bits|[9, 8)");
  bad.options.bits = &(lanesort_bit_range){33, 33};
  refused(LANESORT_ERROR_ARGUMENT, "bits|[33, 33)|32 bits|i32");
  bad.options.unsorted = 1;
  refused(LANESORT_ERROR_ARGUMENT, "unsorted|a sort");
  end();
}

static void ragged_refuses_bad_descriptors_of_offsets(void) {
  begin_ragged(OFFSETS);
  lanesort_tensor *offsets = &bad.ragged.offsets.view;
  offsets->type = LANESORT_U32;
  refused(LANESORT_ERROR_TYPE, "offsets|u32");
  offsets->rank = 0;
  refused(LANESORT_ERROR_ARGUMENT, "offsets|rank 0|rank 1");
  offsets->shape = (int64_t[]){0};
  refused(LANESORT_ERROR_ARGUMENT, "offsets|empty|n + 1");
  offsets->data = NULL;
  refused(LANESORT_ERROR_ARGUMENT, "offsets|data|NULL");
  offsets->device = other_device();
  refused(LANESORT_ERROR_ARGUMENT, "offsets|cuda:0|cpu");
  offsets->data = good.indices_out.view.data;
  refused(LANESORT_ERROR_OVERLAP, "indices_out|overlap offsets at");
  bad.ragged.lengths = good.ragged.offsets;
  refused(LANESORT_ERROR_ARGUMENT, "offsets|lengths|both");
  bad.ragged.offsets = (test_tensor){0};
  refused(LANESORT_ERROR_ARGUMENT, "status|offsets|NULL");
  bad.ragged.status.view.data = (char *)good.ragged.status.view.data + 2;
  refused(LANESORT_ERROR_ARGUMENT, "status|aligned");
  bad.ragged.status.view.data = good.ragged.offsets.view.data;
  refused(LANESORT_ERROR_OVERLAP, "status|overlap offsets at");
  bad.options.workspace = good.ragged.status.view.data;
  bad.options.workspace_bytes = 4;
  refused(LANESORT_ERROR_OVERLAP, "workspace|status");
  end();
}

static void ragged_refuses_bad_descriptors_of_windows(void) {
  begin_ragged(STARTS_AND_LENGTHS);
  bad.ragged.starts.view.type = LANESORT_F32;
  refused(LANESORT_ERROR_TYPE, "starts|f32");
  bad.ragged.lengths.view.shape = (int64_t[]){ROWS + 1};
  refused(LANESORT_ERROR_ARGUMENT, "lengths|shape[0] is 4|3");
  bad.ragged.lengths.view.data = good.keys_out.view.data;
  refused(LANESORT_ERROR_OVERLAP, "keys_out|overlap lengths at");
  bad.ragged.lengths = (test_tensor){0};
  refused(LANESORT_ERROR_ARGUMENT, "starts|lengths|NULL");
  bad.ragged = (ragged_run){.offsets = good.ragged.lengths};
  refused(LANESORT_ERROR_ARGUMENT, "offsets|rank 1|rank 2");
  end();
}

const test sort_refusals[] = {TEST(sort_refuses_a_bad_axis),
                              TEST(sort_refuses_bad_types),
                              TEST(sort_refuses_bad_shapes),
                              TEST(sort_refuses_int32_indices_that_would_not_fit),
                              TEST(sort_refuses_bad_pointers),
                              TEST(sort_refuses_bad_devices),
                              TEST(sort_refuses_bad_options),
                              TEST(sort_refuses_overlaps),
                              TEST(bits_refuses_floats_and_bad_ranges),
                              TEST(ragged_refuses_bad_descriptors_of_offsets),
                              TEST(ragged_refuses_bad_descriptors_of_windows),
                              {0}};
