/* One top-k or kth, described as data, and the steps that run it and check it against the oracle.
 */
#ifndef SELECT_CASE_H
#define SELECT_CASE_H

#include "select/rows.h"
#include "sort/case.h"

typedef struct select_case {
  lanesort_type type;
  tensor_shape shape;
  int32_t axis;
  int64_t k;
  int kth, unsorted, descending; /* top-k's mode is the last of these */
  lanesort_nan nan;
  int outputs; /* KEYS_OUT, and one of INDICES_64 and INDICES_32 */
  ragged_case ragged;
  distribution keys;
  arrangement arrangement;
  layout input_layout, output_layout;
  int offset; /* if not 0, the keys start so many elements past an aligned address */
  int32_t threads;
  int own_workspace;
  test_card card;
  uint64_t seed;
} select_case;

static inline ordering rule_of(const select_case *c) {
  return (ordering){c->type, c->descending, c->nan, 0};
}

/* Cases of contiguous rows with both outputs. The direction and NaN rule come from the seed. */
select_case top_k_case(lanesort_type type, int64_t rows, int64_t length, int64_t k);
select_case kth_case(lanesort_type type, int64_t rows, int64_t length, int64_t k);

/* Top-k on just the shape that the bands need. */
select_case top_k_segments_case(lanesort_type type, int64_t k, ragged_case ragged);

/* Queues the case to be run and checked. */
void check_select(select_case c);

/* ---- The steps of check_select, for tests that do something in between ---- */

enum { SELECT_OPERANDS = 3 };

/* Must not move once prepared. */
typedef struct select_run {
  select_case c;
  union {
    struct {
      test_tensor keys, keys_out, indices_out;
    };
    test_tensor operands[SELECT_OPERANDS];
  };
  ragged_run ragged;
  test_tensor workspace;
  lanesort_options options; /* but for the ragged ones */
  random_bits random;
} select_run;

tensor_shape select_output_shape(const select_case *c);

/* The outputs of kth have no axis for their rows, and with offsets those of top-k have two. */
static inline image_row output_row(const select_run *run, const test_tensor *output, int64_t r) {
  const int32_t axis = run->c.ragged.kind == OFFSETS ? 1 : run->c.axis;
  return tensor_row(output, run->c.kth ? output->shape.rank : axis, r);
}

/* Makes and fills the operands. */
void select_prepare(select_run *run, select_case c);

/* Puts new keys and windows in the inputs, and dirties the outputs and the workspace. */
void select_refill(select_run *run);

lanesort_status select_call(const select_run *run);

/* Asks for the workspace size with every data pointer NULL. */
lanesort_workspace_size select_query(const select_run *run);

/* Check that the operands hold the oracle's answer; or just what their images hold. */
int select_verify(select_run *run);
int select_matches_images(const select_run *run);

/* Calls, waits and verifies. Unsorted output must then come out the same from a second call. */
int select_call_and_verify(select_run *run);

void select_release(select_run *run);

#endif
