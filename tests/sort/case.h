/* One sort, described as data, and the steps that run it and check it against the oracle. */
#ifndef SORT_CASE_H
#define SORT_CASE_H

#include "harness/backend.h"
#include "harness/keys.h"
#include "harness/ragged.h"
#include "harness/types.h"

/* The outputs of a case: a set of these. */
enum {
  KEYS_OUT = 1,
  KEYS_IN_PLACE = 2,
  VALUES_OUT = 4,
  VALUES_IN_PLACE = 8,
  INDICES_64 = 16,
  INDICES_32 = 32
};

typedef struct sort_case {
  lanesort_type type, value_type; /* the second is 0 for no values */
  tensor_shape shape;
  int32_t axis;
  int outputs, descending;
  lanesort_nan nan;
  lanesort_algorithm algorithm;
  int32_t threads;
  int has_bits;
  lanesort_bit_range bits;
  distribution keys;
  ragged_case ragged;
  layout input_layout, output_layout; /* a sort in place uses the second */
  int own_workspace;                  /* the library's, and not one of the queried size */
  test_card card;
  uint64_t seed;
} sort_case;

/* A case of contiguous rows with a seed of its own; values are f32 if `outputs` has any. */
sort_case rows_case(lanesort_type type, int64_t rows, int64_t length, int outputs);

/* A case of just the shape that the bands need. Its order and the segments' seed are drawn. */
sort_case segments_case(lanesort_type type, int outputs, ragged_case ragged);

/* Queues the case to be run and checked. */
void check_sort(sort_case c);

/* ---- The steps of check_sort, for tests that do something in between ---- */

enum { SORT_OPERANDS = 5 };

/* Must not move once prepared. */
typedef struct sort_run {
  sort_case c;
  union {
    struct {
      test_tensor indices_out, keys_out, values_out, keys, values;
    };
    test_tensor operands[SORT_OPERANDS];
  };
  ragged_run ragged;
  test_tensor workspace;
  lanesort_options options; /* but for the ragged ones */
  random_bits random;
} sort_run;

/* Makes and fills the operands. With `own_workspace` it makes no call to the library. */
void sort_prepare(sort_run *run, sort_case c);

/* Puts new data and segments in the inputs and dirties the workspace again. */
void sort_refill(sort_run *run);

lanesort_status sort_call(const sort_run *run);

/* Asks for the workspace size with every data pointer NULL. */
lanesort_workspace_size sort_query(const sort_run *run);

/* Check that the operands hold the oracle's answer; or just what their images hold. */
int sort_verify(sort_run *run);
int sort_matches_images(const sort_run *run);

/* Calls, waits, and verifies the answer or the refusal of bad offsets. */
int sort_call_and_verify(sort_run *run);

void sort_release(sort_run *run);

#endif
