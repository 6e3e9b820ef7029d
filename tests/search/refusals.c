/* Bad arguments to searchsorted. */
#include "search/suite.h"

#define OPERATION(name) search_##name
#include "harness/refusals.h"

enum { ROWS = 3, LENGTH = 20, QUERIES = 7 };

static void begin(int batched) {
  search_case c = table_case(LANESORT_F32, LENGTH, 0);
  c.shape = (tensor_shape){2, {ROWS, QUERIES}};
  c.batched = batched;
  c.sorter_type = c.index_type = LANESORT_I32;
  begin_with(c);
}

static void search_refuses_bad_types_and_options(void) {
  begin(0);
  bad.queries.view.type = LANESORT_I32;
  refused(LANESORT_ERROR_TYPE, "queries|i32|table|f32");
  bad.table.view.type = bad.queries.view.type = LANESORT_C64;
  refused(LANESORT_ERROR_TYPE, "table|complex64");
  bad.sorter.view.type = LANESORT_U32;
  refused(LANESORT_ERROR_TYPE, "sorter|u32");
  bad.indices_out.view.type = LANESORT_F32;
  refused(LANESORT_ERROR_TYPE, "indices_out|f32");
  bad.c.right = 2;
  refused(LANESORT_ERROR_ARGUMENT, "side|2");
  bad.options.offsets = &good.sorter.view;
  refused(LANESORT_ERROR_ARGUMENT, "offsets|searchsorted");
  bad.options.bits = &(lanesort_bit_range){0, 8};
  refused(LANESORT_ERROR_ARGUMENT, "bits|searchsorted");
  end();
}

static void search_refuses_bad_shapes(void) {
  begin(1);
  bad.table.view.shape = (int64_t[]){ROWS + 1, LENGTH};
  refused(LANESORT_ERROR_ARGUMENT, "table|shape[0] is 4|3");
  bad.queries.view.rank = 1;
  refused(LANESORT_ERROR_ARGUMENT, "table|rank 2|queries, 1");
  bad.sorter.view.shape = (int64_t[]){ROWS, LENGTH - 1};
  refused(LANESORT_ERROR_ARGUMENT, "sorter|shape[1] is 19|20");
  bad.indices_out.view.shape = (int64_t[]){ROWS, QUERIES - 1};
  refused(LANESORT_ERROR_ARGUMENT, "indices_out|shape[1] is 6|7");
  /* Every position fits, but not the place after the last. */
  bad.table.view.shape = bad.sorter.view.shape = (int64_t[]){ROWS, (int64_t)INT32_MAX + 1};
  refused(LANESORT_ERROR_ARGUMENT, "indices_out|2147483648|i32");
  end();
}

static void search_refuses_bad_pointers_and_devices(void) {
  for (int batched = 0; batched < 2; batched++) {
    begin(batched);
    bad.table = (test_tensor){0};
    refused(LANESORT_ERROR_ARGUMENT, "table is NULL");
    bad.queries = (test_tensor){0};
    refused(LANESORT_ERROR_ARGUMENT, "queries is NULL");
    bad.sorter.view.data = NULL;
    refused(LANESORT_ERROR_ARGUMENT, "sorter|data|NULL");
    bad.table.view.device = other_device();
    refused(LANESORT_ERROR_ARGUMENT, "table|cuda:0|cpu");
    bad.indices_out.view.data = good.queries.view.data;
    refused(LANESORT_ERROR_OVERLAP, "indices_out|overlap queries at");
    bad.indices_out.view.data = good.sorter.view.data;
    refused(LANESORT_ERROR_OVERLAP, "indices_out|overlap sorter at");
    end();
  }
}

const test search_refusals[] = {TEST(search_refuses_bad_types_and_options),
                                TEST(search_refuses_bad_shapes),
                                TEST(search_refuses_bad_pointers_and_devices),
                                {0}};
