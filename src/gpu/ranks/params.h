/* What the planners of the calls on ranks and their kernels agree on. */
#ifndef LS_GPU_RANKS_PARAMS_H
#define LS_GPU_RANKS_PARAMS_H

#include "gpu/common/bins.h"
#include "ranks/problems.h"

/* ---- pick.c ---- */

enum { LS_PICKED_LIST_ITEMS = 128 };

/* Takes items [first_item, first_item + items) from segments that were sorted. */
typedef struct ls_ranks_pick_params {
  const ls_bin_counts *bin_counts; /* of a ragged sort; else NULL */
  const char *keys, *indices;      /* in rows that lie end to end */
  int32_t index_width;
  int64_t first_item, items;
  ls_ranks_problem problem;
  uint64_t list[LS_PICKED_LIST_ITEMS]; /* those items, if the problem lists them */
} ls_ranks_pick_params;

/* ---- select.c ---- */

enum { LS_MAX_SELECTED_ITEMS = LS_LANES / 2, LS_SELECT_BINS_PER_THREAD = 8 };

/* A wanted key is number `rank` of the keys in a range (range.h). */
typedef struct ls_target {
  uint64_t least, greatest;
  uint32_t first, last;
  uint32_t rank;
  uint32_t most;      /* The range has no more keys than this. It is 0 once the key is known. */
  uint32_t first_bin; /* of the range's share of the next round's bins */
  int32_t shift;      /* of that round's digit, or negative if it lists the keys */
} ls_target;

/* What the first round learns of a segment. All zeros stand for no keys. */
typedef struct ls_key_summary {
  uint64_t inverted_least, greatest;
  uint64_t nans;
} ls_key_summary;

typedef struct __attribute__((aligned(LS_VECTOR_BYTES))) ls_select_state {
  ls_key_summary summary;
  uint32_t leaders;    /* a bit for the first target of each range that is still open */
  uint32_t dense;      /* those of them that have many keys, and several codes */
  uint32_t range_bins; /* Each range has so many bins. */
  ls_target targets[LS_LANES];
} ls_select_state;

/* The head of a block's shared memory, which its bins follow. The blocks of one row have the same
 * in the workspace, at first all zeros. */
typedef struct ls_select_row {
  ls_select_state state;
  char *keys; /* These four, only on chip, say what part of which row the block works on. */
  int64_t number;
  uint32_t start, length;
  uint32_t arrivals;  /* Only in the workspace: how many blocks have ended a round. */
  uint32_t spare_bin; /* Keys in no range are counted here, which is quicker than a branch. */
} ls_select_row;

typedef struct ls_ranks_select_params {
  int64_t first_block;
  uint32_t blocks_per_row;
  uint32_t round; /* With several blocks a row, a launch runs only this one. */
  char *shared_rows;
  uint64_t list[LS_MAX_SELECTED_ITEMS]; /* the items, if the problem lists them */
  ls_ranks_problem problem;
} ls_ranks_select_params;

LS_INLINE uint32_t ls_select_row_bytes(uint32_t threads) {
  return (uint32_t)sizeof(ls_select_row) + threads * LS_SELECT_BINS_PER_THREAD * 4;
}

LS_INLINE uint32_t ls_targets_per_item(const ls_ranks_problem *problem) {
  return ls_interpolates(problem->method) ? 2 : 1;
}

/* ---- keep.c ---- */

enum { LS_KEEP_MAILBOX_BYTES = 768, LS_KEEP_BINS_PER_THREAD = 8, LS_KEEP_LISTED_PER_THREAD = 6 };

typedef struct ls_keep_params {
  int64_t first_row;
  uint32_t group_log; /* A group is 1 << this many chunks, and a row has at most one a thread. */
  ls_keep_problem problem;
} ls_keep_params;

/* After the mailbox come the bins in two halves, the minima, and a list of logits with positions.
 */
LS_INLINE uint32_t ls_keep_bytes_per_thread(uint32_t code_bytes) {
  return LS_KEEP_BINS_PER_THREAD * 8 + code_bytes + LS_KEEP_LISTED_PER_THREAD * (code_bytes + 4);
}

#endif
