/* One top-k or kth, described as data, and the steps that run it and check it against the oracle.
 */
#ifndef SELECT_CASE_H
#define SELECT_CASE_H

#include "select/rows.h"
#include "sort/case.h"

typedef enum windows {
  WHOLE_ROWS,
  LENGTHS_ALONE,
  STARTS_AND_LENGTHS,
  WILD_WINDOWS, /* some negative, past the row, or at the ends of their type */
  WINDOWS
} windows;

typedef struct select_case {
  lanesort_type type;
  tensor_shape shape;
  int32_t axis;
  int64_t k;
  int kth, unsorted, descending; /* top-k's mode is the last of these */
  lanesort_nan nan;
  int outputs; /* KEYS_OUT, and one of INDICES_64 and INDICES_32 */
  windows windows;
  int relative_indices;
  distribution keys;
  arrangement arrangement;
  layout input_layout, output_layout;
  int offset; /* if not 0, the keys start so many elements past an aligned address */
  int32_t threads;
  int own_workspace;
  test_card card;
  uint64_t seed;
} select_case;

/* Cases of contiguous rows with both outputs. The direction and NaN rule come from the seed. */
select_case top_k_case(lanesort_type type, int64_t rows, int64_t length, int64_t k);
select_case kth_case(lanesort_type type, int64_t rows, int64_t length, int64_t k);

/* Queues the case to be run and checked. */
void check_select(select_case c);

/* ---- The steps of check_select, for tests that do something in between ---- */

enum { SELECT_OPERANDS = 5 };

/* Must not move once prepared. */
typedef struct select_run {
  select_case c;
  union {
    struct {
      test_tensor keys, starts, lengths, keys_out, indices_out;
    };
    test_tensor operands[SELECT_OPERANDS];
  };
  test_tensor workspace;
  lanesort_options options; /* but for starts and lengths */
  random_bits random;
} select_run;

/* The shape of the outputs; and that of starts and lengths. */
tensor_shape select_output_shape(const select_case *c);
tensor_shape shape_without(tensor_shape shape, int32_t axis);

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
