/* One searchsorted, described as data, and the steps that run it and check it against the oracle.
 */
#ifndef SEARCH_CASE_H
#define SEARCH_CASE_H

#include "sort/case.h"

typedef struct search_case {
  lanesort_type type, index_type;
  tensor_shape shape; /* of the queries */
  int64_t table_length;
  int batched;               /* a row of the table for each row of queries */
  lanesort_type sorter_type; /* 0 for none */
  int spoiled; /* the table is not sorted and a sorter is wild, so any place in it will do */
  int right, descending;
  lanesort_nan nan;
  distribution keys;
  int sorted_queries;
  layout table_layout, query_layout, output_layout;
  int32_t threads;
  int own_workspace;
  test_card card;
  uint64_t seed;
} search_case;

/* A case of one table and flat queries. Its order, side and type of index come from its seed. */
search_case table_case(lanesort_type type, int64_t table_length, int64_t queries);

/* Queues the case to be run and checked. */
void check_search(search_case c);

/* ---- The steps of check_search, which are those of a sort_run ---- */

enum { SEARCH_OPERANDS = 4 };

typedef struct search_run {
  search_case c;
  union {
    struct {
      test_tensor indices_out, queries, table, sorter;
    };
    test_tensor operands[SEARCH_OPERANDS];
  };
  test_tensor workspace;
  lanesort_options options;
  random_bits random;
} search_run;

void search_prepare(search_run *run, search_case c);
void search_refill(search_run *run);
lanesort_status search_call(const search_run *run);
lanesort_workspace_size search_query(const search_run *run);
int search_verify(search_run *run);
int search_matches_images(const search_run *run);
int search_call_and_verify(search_run *run);
void search_release(search_run *run);

#endif
