/* What the planner and the kernels of searchsorted agree on. */
#ifndef LS_GPU_SEARCH_PARAMS_H
#define LS_GPU_SEARCH_PARAMS_H

#include "gpu/common/compact.h"

/* A team takes `piece` queries of a row at a time. A team that is a whole block first copies to
 * shared memory the last key of each `stride` of the table, if there are `samples` of those. */
typedef struct ls_search_params {
  int64_t piece, pieces_per_row, stride;
  uint32_t team_log, samples;
  int32_t one_table; /* whether all rows share it */
  int32_t fans_out;  /* whether queries are so few that each should probe many keys a step */
  ls_search_problem problem;
} ls_search_params;

/* In direct.c a thread takes one query, and they are numbered row by row. */
typedef struct ls_direct_search_params {
  int64_t first_block;
  uint32_t all_queries, row_queries, inner_rows, table_length;
  int32_t right;
  ls_codec codec;
  ls_compact_operand queries, table, indices_out;
} ls_direct_search_params;

#endif
