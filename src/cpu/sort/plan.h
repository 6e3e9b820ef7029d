/* How a sort is cut into batches of rows, and what scratch memory a batch needs. A plan is a pure
 * function of the problem's descriptors and the thread limit. */
#ifndef LS_CPU_SORT_PLAN_H
#define LS_CPU_SORT_PLAN_H

#include <stdlib.h>

#include "cpu/dispatch.h"
#include "problem.h"

enum {
  LS_MAX_TEAM = 64,     /* the most threads that share one row */
  LS_BATCH_KEYS = 2048, /* short rows are batched up to this, to stay in the L1 cache */
  LS_SETTLED_LENGTH =
      1 << 16, /* past this length, the scratch memory a key never falls as rows grow */
  LS_ROUNDING_BYTES = 4 * LS_CACHE_LINE_BYTES /* the most that aligning a worker's arrays takes */
};

/* Which operands go through a dense copy. */
typedef struct ls_staging {
  int keys, values, keys_out, values_out, indices_out;
} ls_staging;

typedef struct ls_cpu_plan {
  int64_t batch_rows;
  int workers;         /* threads that take a batch each */
  int64_t shared_rows; /* the last rows, which are sorted one by one by a team */
  int team;            /* its threads */

  int compared_width; /* the bytes of a key, or of the narrowest that holds its bit range */
  int counted;        /* whether the keys are counted, not compared */
  int word_width, position_bits;
  int may_narrow; /* whether a batch may try 32-bit words in place of its 64-bit ones */
  int in_strips;  /* whether keys alone are sorted a few rows at a time, while more are fetched */
  ls_staging staged;
  int words_in_output; /* in `keys_out` when only keys come out, else in `indices_out` */

  /* A worker's scratch memory, in this order. A team uses the first worker's. */
  size_t word_bytes, input_bytes, output_bytes, range_bytes;
  size_t count_bytes; /* of one table; each thread has one, after all of the above */
} ls_cpu_plan;

/* Whether the sorted codes are the whole result. Otherwise it is positions that are sorted. */
static inline int ls_sorts_codes(const ls_sort_problem *problem) {
  return ls_keys_alone(problem) && !problem->ignored;
}

/* Whether neighbouring rows are closer in memory than a row's neighbouring elements. */
static inline int ls_interleaves(const ls_operand *operand) {
  return operand->width && llabs(operand->strides[0]) < llabs(operand->step);
}

/* How many of `threads` are worth sharing one row of `length` keys. */
int ls_team_size(int64_t length, int threads);

/* How many of `threads` are worth waking to sort `keys` in all. */
int ls_worth_waking(int64_t keys, int threads);

/* Where batches will list their segments, `longest_segment` bounds those; else it is zero. */
ls_cpu_plan ls_cpu_make_plan(const ls_sort_problem *problem, int threads, int64_t longest_segment);

static inline size_t ls_line_aligned_bytes(int64_t count, int64_t width) {
  return ((size_t)count * (size_t)width + LS_CACHE_LINE_BYTES - 1) / LS_CACHE_LINE_BYTES *
         LS_CACHE_LINE_BYTES;
}

static inline size_t ls_worker_bytes(const ls_cpu_plan *plan) {
  return plan->word_bytes + plan->input_bytes + plan->output_bytes + plan->range_bytes;
}

/* The most scratch memory that a key takes, at any length and strides. */
int64_t ls_most_key_bytes(const ls_sort_problem *problem);

/* The workspace of such a plan; and one that is enough at any strides, and any smaller extents. */
size_t ls_cpu_plan_bytes(const ls_sort_problem *problem, int threads, int64_t longest_segment);
size_t ls_cpu_sort_bound(const ls_sort_problem *problem, int threads);

#endif
