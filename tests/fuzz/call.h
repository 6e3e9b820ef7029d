/* A call of any operation, for the tests that treat them all alike. */
#ifndef FUZZ_CALL_H
#define FUZZ_CALL_H

#include "fuzz/choices.h"
#include "merge/case.h"
#include "ranks/case.h"
#include "ranks/keep_case.h"
#include "search/case.h"
#include "select/case.h"
#include "tables/case.h"

typedef enum operation { SORT, SELECT, MERGE, SEARCH, RANKS, KEEP, TABLES, OPERATIONS } operation;

typedef struct any_case {
  operation operation;
  union {
    sort_case sort;
    select_case select;
    merge_case merge;
    search_case search;
    ranks_case ranks;
    keep_case keep;
    tables_case tables;
  };
} any_case;

/* A valid case, but maybe for its offsets, of about `most` keys at most. */
any_case choose_case(choices *from, int64_t most);

any_case seeded_case(uint64_t seed, int64_t most);

/* Must not move once prepared. */
typedef struct any_run {
  operation operation;
  union {
    sort_run sort;
    select_run select;
    merge_run merge;
    search_run search;
    ranks_run ranks;
    keep_run keep;
    tables_run tables;
  };
  test_tensor *operands[TABLES_OPERANDS]; /* those that the case has */
  int count;
  test_tensor *keys, *workspace;
  ragged_run *ragged; /* NULL where the operation takes none */
  int32_t *axis;      /* likewise */
  lanesort_options *options;
} any_run;

static inline int is_table_call(const any_run *run, table_call call) {
  return run->operation == TABLES && run->tables.c.call == call;
}

/* Makes and fills the operands, and no workspace. A back end with host memory can lend that to
 * the CPU; otherwise `device` is its own. */
void any_prepare(any_run *run, any_case c, lanesort_device device);

/* Gives the call a dirty workspace of `bytes`. */
void any_give_workspace(any_run *run, size_t bytes);

/* Asks for the workspace size. */
lanesort_status any_query(const any_run *run, lanesort_workspace_size *size);

lanesort_status any_call(const any_run *run);

/* Checks a finished call that gave `status`: its answer, or its refusal of bad offsets. */
int any_verify(any_run *run, lanesort_status status);

int any_matches_images(const any_run *run);
void any_release(any_run *run);

#endif
