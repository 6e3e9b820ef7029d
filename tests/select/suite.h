/* The tests of top-k and kth, and shapes that reach each of the ways in which a GPU selects. */
#ifndef SELECT_SUITE_H
#define SELECT_SUITE_H

#include "select/case.h"

extern const test select_known_answers[], select_paths[], select_layouts[], select_short_rows[],
    select_bracket[], select_offsets[], select_workspaces[], select_refusals[];

typedef struct select_path {
  int64_t rows, length, k;
  test_card card;
} select_path;

enum { SELECT_PATHS = 12 };
extern const select_path paths[SELECT_PATHS];

/* Top-k on paths[path]. */
select_case path_case(lanesort_type type, int path);

/* Draws the outputs, and whether they are sorted, from the case's seed. */
select_case any_outputs(select_case c);

/* A case with every choice drawn from its seed, of up to `most` keys. */
select_case random_select_case(int64_t most);

#endif
