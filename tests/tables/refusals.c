/* Bad arguments to the calls on tables. */
#include "tables/suite.h"

#define OPERATION(name) tables_##name
#include "harness/refusals.h"

enum { ROWS = 20 };

static void tables_refuse_bad_columns(void) {
  tables_case c = columns_case(ORDER_BY, LANESORT_F32, ROWS, 3);
  c.one_type = 1;
  begin_with(c);
  bad.inputs[2].view.shape = (int64_t[]){ROWS - 1};
  refused(LANESORT_ERROR_ARGUMENT, "columns[2].keys|19 rows|20|one length");
  bad.inputs[1].view.type = LANESORT_C64;
  refused(LANESORT_ERROR_TYPE, "columns[1].keys|complex64|no order");
  bad.inputs[1].view.device = other_device();
  refused(LANESORT_ERROR_ARGUMENT, "columns[1].keys|cuda:0|cpu");
  bad.inputs[0].view.rank = 0;
  refused(LANESORT_ERROR_ARGUMENT, "columns[0].keys|rank 0");
  bad.c.size = 4;
  refused(LANESORT_ERROR_ARGUMENT, "columns[3].keys is NULL");
  bad.c.size = 0;
  refused(LANESORT_ERROR_ARGUMENT, "count is 0|1 to 32");
  bad.c.size = LANESORT_MAX_COLUMNS + 1;
  refused(LANESORT_ERROR_ARGUMENT, "count is 33|1 to 32");
  refused_as(lanesort_order_by(NULL, 1, NULL, NULL), LANESORT_ERROR_ARGUMENT, "columns is NULL");
  bad.columns[1].nulls = (lanesort_nulls)2;
  refused(LANESORT_ERROR_ARGUMENT, "columns[1].nulls|2");
  bad.columns[2].reserved[3] = 1;
  refused(LANESORT_ERROR_ARGUMENT, "columns[2].reserved[3]");
  bad.options.descending = 1;
  refused(LANESORT_ERROR_ARGUMENT, "options.descending|order_by");
  bad.validity[1] = good.inputs[0];
  refused(LANESORT_ERROR_TYPE, "columns[1].validity|f32|u8");
  const int64_t offsets[] = {-1, 7 * ROWS + 1, INT64_MAX};
  for (int i = 0; i < COUNT_OF(offsets); i++) {
    bad.validity[1] = good.inputs[0];
    bad.validity[1].view.type = LANESORT_U8;
    bad.columns[1].validity_offset = offsets[i];
    refused(LANESORT_ERROR_ARGUMENT, "columns[1].validity|20 bytes|validity_offset");
  }
  end();
}

static void tables_refuse_a_bad_unique(void) {
  begin_with(columns_case(UNIQUE, LANESORT_I16, ROWS, 7));
  bad.c.tail = (lanesort_tail)2;
  refused(LANESORT_ERROR_ARGUMENT, "tail|2");
  bad.inputs[0].view.rank = 3;
  refused(LANESORT_ERROR_ARGUMENT, "keys|rank 3|1 or 2");
  bad.outputs[UNIQUE_KEYS].view.type = LANESORT_U16;
  refused(LANESORT_ERROR_TYPE, "keys_out|u16|i16");
  bad.outputs[UNIQUE_COUNTS].view.shape = (int64_t[]){6};
  refused(LANESORT_ERROR_ARGUMENT, "counts_out|6|7");
  bad.outputs[UNIQUE_INVERSE].view.shape = (int64_t[]){7};
  refused(LANESORT_ERROR_ARGUMENT, "inverse_out|7|20");
  bad.outputs[UNIQUE_TOTAL].view.rank = 1;
  refused(LANESORT_ERROR_ARGUMENT, "total_out|rank 0");
  bad.outputs[UNIQUE_KEYS].view.data = good.inputs[0].view.data;
  refused(LANESORT_ERROR_OVERLAP, "keys_out|overlap keys at");
  bad.inputs[0].view.shape = (int64_t[]){(int64_t)1 << 31};
  bad.outputs[UNIQUE_COUNTS].view.type = LANESORT_I32;
  refused(LANESORT_ERROR_ARGUMENT,
          backend.device.kind == LANESORT_CPU ? "counts_out|2147483648|i32" : "keys|2^31");
  end();
}

static void tables_refuse_a_bad_group(void) {
  begin_with(columns_case(GROUP, LANESORT_I32, ROWS, 7));
  bad.inputs[0].view.type = LANESORT_F32;
  refused(LANESORT_ERROR_TYPE, "ids|f32|integers");
  bad.c.size = -1;
  refused(LANESORT_ERROR_ARGUMENT, "count is -1");
  bad.c.size = (int64_t)1 << 31;
  refused(LANESORT_ERROR_ARGUMENT, "count is 2147483648");
  bad.c.size = 8;
  refused(LANESORT_ERROR_ARGUMENT, "offsets_out|8|9");
  bad.outputs[GROUP_ORDER].view.type = LANESORT_U32;
  refused(LANESORT_ERROR_TYPE, "order_out|u32");
  end();
}

static void tables_refuse_a_bad_gather(void) {
  tables_case c = columns_case(GATHER, LANESORT_F32, 0, 7);
  c.shape = (tensor_shape){3, {2, ROWS, 3}};
  c.axis = c.record_axes = 1;
  begin_with(c);
  bad.c.axis = 2;
  refused(LANESORT_ERROR_ARGUMENT, "axis 2|indices of rank 2");
  bad.inputs[1].view.type = LANESORT_U32;
  refused(LANESORT_ERROR_TYPE, "indices|u32");
  bad.inputs[1].view.shape = (int64_t[]){3, 7};
  refused(LANESORT_ERROR_ARGUMENT, "indices|shape[0] is 3|2");
  bad.inputs[0].view.rank = 1;
  refused(LANESORT_ERROR_ARGUMENT, "indices has rank 2|values");
  bad.outputs[0].view.shape = (int64_t[]){2, 7, 4};
  refused(LANESORT_ERROR_ARGUMENT, "values_out|shape[2] is 4|3");
  bad.outputs[0].view.data = good.inputs[0].view.data;
  refused(LANESORT_ERROR_OVERLAP, "values_out|overlap values at");
  end();
}

const test tables_refusals[] = {TEST(tables_refuse_bad_columns),
                                TEST(tables_refuse_a_bad_unique),
                                TEST(tables_refuse_a_bad_group),
                                TEST(tables_refuse_a_bad_gather),
                                {0}};
