/* One call on a table, described as data, and the steps that run it and check it against the
 * oracle. */
#ifndef TABLES_CASE_H
#define TABLES_CASE_H

#include "sort/case.h"

typedef enum table_call { ORDER_BY, UNIQUE, GROUP, GATHER, TABLE_CALLS } table_call;

/* What is not set here, such as each column's direction and nulls, is drawn from the seed. */
typedef struct tables_case {
  table_call call;
  lanesort_type type; /* of the first input */
  tensor_shape shape; /* of the first input */
  int64_t size;       /* order_by's columns, unique's size, group's count, or gather's indices */
  int32_t axis, record_axes; /* of a gather; the last axes of `shape` travel whole */
  int omitted;               /* a bit for each output that is left out */
  int64_t models;            /* if not 0, most rows start as one of so many first rows does */
  int one_type;              /* all columns are like the first in type and keys, with no nulls */
  int descending;
  lanesort_nan nan;
  lanesort_algorithm algorithm;
  lanesort_tail tail;
  distribution keys;
  layout input_layout, output_layout;
  int32_t threads;
  int own_workspace;
  test_card card;
  uint64_t seed;
} tables_case;

/* A case of contiguous columns with a seed of its own, from which its order and tail come. */
tables_case columns_case(table_call call, lanesort_type type, int64_t rows, int64_t size);

/* Queues the case to be run and checked. */
void check_tables(tables_case c);

/* ---- The steps of check_tables, which are those of a sort_run ---- */

enum { TABLES_OUTPUTS = 5, TABLES_OPERANDS = TABLES_OUTPUTS + 2 * LANESORT_MAX_COLUMNS };

/* The outputs, in the order of each call's arguments. */
enum { UNIQUE_KEYS, UNIQUE_INDICES, UNIQUE_INVERSE, UNIQUE_COUNTS, UNIQUE_TOTAL };
enum { GROUP_ORDER, GROUP_OFFSETS, GROUP_INVERSE };

typedef struct tables_run {
  tables_case c;
  union {
    struct {
      test_tensor outputs[TABLES_OUTPUTS];
      test_tensor inputs[LANESORT_MAX_COLUMNS], validity[LANESORT_MAX_COLUMNS];
    };
    test_tensor operands[TABLES_OPERANDS];
  };
  lanesort_column columns[LANESORT_MAX_COLUMNS]; /* but for their tensors */
  test_tensor workspace;
  lanesort_options options;
  random_bits random;
} tables_run;

void tables_prepare(tables_run *run, tables_case c);
void tables_refill(tables_run *run);
lanesort_status tables_call(const tables_run *run);
lanesort_workspace_size tables_query(const tables_run *run);
int tables_verify(tables_run *run);
int tables_matches_images(const tables_run *run);
int tables_call_and_verify(tables_run *run);
void tables_release(tables_run *run);

/* Writes the right answer to the images of the outputs. */
void tables_oracle(const tables_run *run);

#endif
