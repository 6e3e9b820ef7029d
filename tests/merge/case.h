/* One merge, described as data, and the steps that run it and check it against the oracle. */
#ifndef MERGE_CASE_H
#define MERGE_CASE_H

#include "sort/case.h"

/* How a row's sorted keys are dealt to the two inputs. */
typedef enum dealing {
  AT_RANDOM,
  IN_RUNS,
  A_FIRST,
  B_FIRST,
  NOT_SORTED, /* so any answer will do, if nothing else is touched */
  DEALINGS
} dealing;

typedef struct merge_case {
  lanesort_type type, value_type; /* the second is 0 for no values */
  tensor_shape shape;             /* of `a` */
  int64_t b_length;
  int32_t axis;
  int outputs, descending; /* never in place */
  lanesort_nan nan;
  distribution keys;
  dealing dealing;
  layout a_layout, b_layout, output_layout;
  int32_t threads;
  int own_workspace;
  test_card card;
  uint64_t seed;
} merge_case;

/* A case of contiguous rows. Its order and the type of any values come from its seed. */
merge_case merge_rows_case(lanesort_type type, int64_t rows, int64_t a_length, int64_t b_length,
                           int outputs);

/* Queues the case to be run and checked. */
void check_merge(merge_case c);

/* ---- The steps of check_merge, which are those of a sort_run ---- */

enum { MERGE_OPERANDS = 7 };

typedef struct merge_run {
  merge_case c;
  union {
    struct {
      test_tensor indices_out, keys_out, values_out, a, b, a_values, b_values;
    };
    test_tensor operands[MERGE_OPERANDS];
  };
  test_tensor workspace;
  lanesort_options options;
  random_bits random;
} merge_run;

void merge_prepare(merge_run *run, merge_case c);
void merge_refill(merge_run *run);
lanesort_status merge_call(const merge_run *run);
lanesort_workspace_size merge_query(const merge_run *run);
int merge_verify(merge_run *run);
int merge_matches_images(const merge_run *run);
int merge_call_and_verify(merge_run *run);
void merge_release(merge_run *run);

#endif
