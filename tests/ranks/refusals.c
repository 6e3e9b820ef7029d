/* Bad arguments to kth with several ranks, and to quantiles. */
#include <math.h>

#include "ranks/suite.h"

#define OPERATION(name) ranks_##name
#include "harness/refusals.h"

static void begin(lanesort_type type, int kth, items_source source) {
  begin_with((ranks_case){type,
                          {2, {3, 20}},
                          .axis = 1,
                          .count = 2,
                          .source = source,
                          .kth = kth,
                          .outputs = KEYS_OUT | INDICES_64});
}

static void ranks_refuse_a_bad_list(void) {
  begin(LANESORT_F32, 1, LISTED);
  bad.listed_ranks = (int64_t[]){0, 20};
  refused(LANESORT_ERROR_ARGUMENT, "ranks.list[1] is 20|less than|20");
  bad.listed_ranks = (int64_t[]){-1, 2};
  refused(LANESORT_ERROR_ARGUMENT, "ranks.list[0] is -1");
  bad.listed_ranks = NULL;
  refused(LANESORT_ERROR_ARGUMENT, "ranks.list is NULL");
  bad.c.count = -1;
  refused(LANESORT_ERROR_ARGUMENT, "ranks.count is -1");
  bad.c.count = 1;
  refused(LANESORT_ERROR_ARGUMENT, "keys_out|shape");
  bad.wanted = good.lower_indices;
  refused(LANESORT_ERROR_ARGUMENT, "both a tensor and a list");
  refused_as(lanesort_kth_many(&good.keys.view, 1, NULL, &good.out.view, NULL, NULL),
             LANESORT_ERROR_ARGUMENT, "ranks is NULL");
  end();
}

static void quantiles_refuse_a_bad_q_or_option(void) {
  begin(LANESORT_F32, 0, LISTED);
  bad.listed_quantiles = (double[]){0.5, 1.5};
  refused(LANESORT_ERROR_ARGUMENT, "quantiles.list[1] is 1.5|0 to 1");
  bad.listed_quantiles = (double[]){NAN, 1};
  refused(LANESORT_ERROR_ARGUMENT, "quantiles.list[0] is nan");
  bad.c.method = 5;
  refused(LANESORT_ERROR_ARGUMENT, "method|5");
  bad.options.descending = 1;
  refused(LANESORT_ERROR_ARGUMENT, "descending");
  bad.options.nan = LANESORT_NAN_TOTAL;
  refused(LANESORT_ERROR_ARGUMENT, "options.nan");
  bad.c.axis = 2;
  refused(LANESORT_ERROR_ARGUMENT, "axis 2|rank 2");
  end();
}

static void quantiles_refuse_bad_operands(void) {
  begin(LANESORT_I32, 0, TENSOR_BY_ROW);
  bad.out.view.type = LANESORT_I32;
  refused(LANESORT_ERROR_TYPE, "out has type i32|f64");
  bad.weights.view.type = LANESORT_F32;
  refused(LANESORT_ERROR_TYPE, "weights has type f32");
  bad.wanted.view.type = LANESORT_I32;
  refused(LANESORT_ERROR_TYPE, "quantiles.tensor has type i32");
  bad.wanted.view.device = other_device();
  refused(LANESORT_ERROR_ARGUMENT, "quantiles.tensor");
  bad.wanted.view.shape = (const int64_t[]){2, 2};
  refused(LANESORT_ERROR_ARGUMENT, "quantiles.tensor|shape");
  bad.upper_indices = good.lower_indices;
  refused(LANESORT_ERROR_OVERLAP, "upper_indices|lower_indices");
  end();
}

const test ranks_refusals[] = {TEST(ranks_refuse_a_bad_list),
                               TEST(quantiles_refuse_a_bad_q_or_option),
                               TEST(quantiles_refuse_bad_operands),
                               {0}};
