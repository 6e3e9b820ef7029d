/* Bad arguments to keep_top. */
#include <math.h>

#include "ranks/suite.h"

#define OPERATION(name) keep_##name
#include "harness/refusals.h"

static void begin(int by_row) {
  begin_with((keep_case){
      LANESORT_F32, {2, {3, 20}}, .k = 5, .p = 0.5, .k_by_row = by_row, .p_by_row = by_row});
}

static void keep_top_refuses_a_bad_p_or_option(void) {
  begin(0);
  bad.c.p = -0.5;
  refused(LANESORT_ERROR_ARGUMENT, "p is -0.5");
  bad.c.p = NAN;
  refused(LANESORT_ERROR_ARGUMENT, "p is nan");
  bad.options.descending = 1;
  refused(LANESORT_ERROR_ARGUMENT, "descending");
  bad.options.lengths = &good.logits.view;
  refused(LANESORT_ERROR_ARGUMENT, "lengths|keep_top");
  bad.logits.view.shape = bad.out.view.shape = (const int64_t[]){1, (1 << 23) + 1};
  refused(LANESORT_ERROR_ARGUMENT, "8388609|2^23");
  end();
}

static void keep_top_refuses_bad_operands(void) {
  begin(1);
  bad.logits.view.type = LANESORT_I32;
  refused(LANESORT_ERROR_TYPE, "logits has type i32");
  bad.out.view.type = LANESORT_F16;
  refused(LANESORT_ERROR_TYPE, "out has type f16");
  bad.row_k.view.type = LANESORT_F32;
  refused(LANESORT_ERROR_TYPE, "row_k has type f32");
  bad.row_p.view.type = LANESORT_I32;
  refused(LANESORT_ERROR_TYPE, "row_p has type i32");
  bad.row_p.view.shape = (const int64_t[]){2};
  refused(LANESORT_ERROR_ARGUMENT, "row_p|shape");
  bad.row_k.view.device = other_device();
  refused(LANESORT_ERROR_ARGUMENT, "row_k");
  bad.out = (test_tensor){0};
  refused(LANESORT_ERROR_ARGUMENT, "out is NULL");
  bad.out.view.data = (char *)good.logits.view.data + 4;
  refused(LANESORT_ERROR_OVERLAP, "out|logits");
  end();
}

const test keep_refusals[] = {
    TEST(keep_top_refuses_a_bad_p_or_option), TEST(keep_top_refuses_bad_operands), {0}};
