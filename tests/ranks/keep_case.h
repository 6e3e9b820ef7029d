/* One keep_top, described as data, and the steps that run it and check it. A result must be one
 * that the oracle allows, and the same as the CPU's. */
#ifndef RANKS_KEEP_CASE_H
#define RANKS_KEEP_CASE_H

#include "select/rows.h"
#include "sort/case.h"

typedef struct keep_case {
  lanesort_type type; /* a float of 16 bits or more */
  tensor_shape shape; /* of rank 1 or more */
  int64_t k;
  double p, fill;
  int k_by_row, p_by_row; /* Each row draws its own, of any meaning. */
  lanesort_nan nan;
  int in_place;
  double spread; /* If not 0, the logits are bell-shaped with this deviation, and not `keys`. */
  distribution keys;
  arrangement arrangement;
  layout input_layout, output_layout; /* a call in place uses the second */
  int32_t threads;
  int own_workspace;
  test_card card;
  uint64_t seed;
} keep_case;

/* A case of contiguous rows. The fill, the NaN rule and whether it is in place come from the seed.
 */
keep_case keep_rows_case(lanesort_type type, int64_t rows, int64_t length, int64_t k, double p);

/* Queues the case to be run and checked. */
void check_keep(keep_case c);

/* ---- The steps of check_keep, as in case.h ---- */

enum { KEEP_OPERANDS = 4 };

typedef struct keep_run {
  keep_case c;
  union {
    struct {
      test_tensor logits, row_k, row_p, out; /* in place there is no `out` */
    };
    test_tensor operands[KEEP_OPERANDS];
  };
  test_tensor workspace;
  lanesort_options options;
  random_bits random;
} keep_run;

void keep_prepare(keep_run *run, keep_case c);
lanesort_status keep_call(const keep_run *run);
lanesort_workspace_size keep_query(const keep_run *run);
int keep_verify(keep_run *run);
int keep_matches_images(const keep_run *run);
int keep_call_and_verify(keep_run *run);
void keep_release(keep_run *run);

#endif
