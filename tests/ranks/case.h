/* One kth with several ranks, or one call for quantiles, described as data; and the steps that run
 * it and check it against the oracle. keep_case.h has the same for keep_top. */
#ifndef RANKS_CASE_H
#define RANKS_CASE_H

#include "select/rows.h"
#include "sort/case.h"

/* Where the ranks or quantiles are. Those in a tensor are sometimes out of range. */
typedef enum items_source { LISTED, SHARED_TENSOR, TENSOR_BY_ROW, ITEMS_SOURCES } items_source;

typedef struct ranks_case {
  lanesort_type type;
  tensor_shape shape; /* of rank 1 or more */
  int32_t axis;
  int64_t count;
  items_source source;
  int kth, descending; /* The second, and `nan`, count only for kth. */
  lanesort_nan nan;
  lanesort_quantile_method method;
  int skip_nan;
  int outputs; /* KEYS_OUT, and one of INDICES_64 and INDICES_32, which bring a quantile's weights
                */
  ragged_case ragged;
  distribution keys;
  arrangement arrangement;
  layout input_layout, output_layout;
  int32_t threads;
  int own_workspace;
  test_card card;
  uint64_t seed;
} ranks_case;

/* A case of contiguous rows. The call, its options, its outputs and its source come from the seed.
 */
ranks_case ranks_rows_case(lanesort_type type, int64_t rows, int64_t length, int64_t count);

/* Queues the case to be run and checked. */
void check_ranks(ranks_case c);

/* ---- The steps of check_ranks, for tests that do something in between ---- */

enum { RANKS_OPERANDS = 6 };

/* Must not move once prepared. */
typedef struct ranks_run {
  ranks_case c;
  union {
    struct {
      test_tensor keys, wanted, out, lower_indices, upper_indices, weights;
    };
    test_tensor operands[RANKS_OPERANDS];
  };
  int64_t *listed_ranks;
  double *listed_quantiles;
  ragged_run ragged;
  test_tensor workspace;
  lanesort_options options; /* but for the ragged ones */
  random_bits random;
} ranks_run;

/* Makes and fills the operands. */
void ranks_prepare(ranks_run *run, ranks_case c);

lanesort_status ranks_call(const ranks_run *run);

/* Asks for the workspace size with every data pointer NULL. */
lanesort_workspace_size ranks_query(const ranks_run *run);

/* Check that the operands hold the oracle's answer; or just what their images hold. */
int ranks_verify(ranks_run *run);
int ranks_matches_images(const ranks_run *run);

int ranks_call_and_verify(ranks_run *run);
void ranks_release(ranks_run *run);

#endif
