/* What planners and kernels agree on: each kernel's parameters, and its use of shared memory. */
#ifndef LS_KERNELS_PARAMS_H
#define LS_KERNELS_PARAMS_H

#include "census.h"

/* ---- sort_keys and sort_ranked, and their listed twins ---- */

/* How a block's threads go over an operand, so that neighbouring lanes touch neighbouring bytes. */
typedef enum ls_route {
  LS_ALONG,  /* each row's own threads, along the row */
  LS_ACROSS, /* neighbouring threads on neighbouring rows */
  LS_DENSE   /* all threads along one span, the rows lying end to end */
} ls_route;

/* A dense route finds an element's row in fixed point. That is exact while the block's elements
 * times a row's stay under this unit, and the block has at most 1024 rows. */
enum { LS_ROW_UNIT = 1 << 22 };

/* A block sorts one tile of each of `1 << rows_log` rows, with `1 << team_log` threads on each. */
typedef struct ls_tile_params {
  int64_t first_block;  /* of this launch */
  int64_t row_groups;   /* blocks go through the rows first, then on to the next tile */
  uint32_t tile_length; /* the row's length if that is one tile, else a power of two */
  uint32_t reciprocal;  /* LS_ROW_UNIT / tile_length, rounded up */
  uint32_t rows_log, team_log, position_bits;
  int32_t value_unit; /* values move in parts of this many bytes */
  ls_route keys, values, keys_out, values_out, indices_out;
  int32_t stores_both;  /* whether keys_out and contiguous int64 indices share a route */
  uint32_t least_class; /* a launch on lists sorts from this up to class `position_bits` */
  ls_sort_problem problem;
  ls_lists lists;
} ls_tile_params;

/* Where item number `item` of a block lies in shared memory. The first gap spreads the threads of a
 * row over the banks, and the second spreads rows, whose size is then a power of two. */
LS_INLINE uint32_t ls_slot(uint32_t item, uint32_t items) {
  return item + item / 32 + (items & (items - 1) ? 0 : item / 1024);
}

/* The slots of a block, rounded up so that what follows them stays aligned. */
LS_INLINE uint32_t ls_slots(uint32_t threads, uint32_t items) {
  return (ls_slot(threads * items, items) + 3) / 4 * 4;
}

/* ---- merge ---- */

/* An operand of a pass, whose two runs are read at their places and written at another. Indices
 * may widen on the way, and are made if there are none to read. */
typedef struct ls_transfer {
  int32_t unit; /* it moves in parts of this many bytes */
  ls_operand from, second, to;
} ls_transfer;

enum { LS_KEYS, LS_VALUES, LS_INDICES, LS_TRANSFERS };

/* Merges each pair of neighbouring sorted runs. A row's last pair may be short. */
typedef struct ls_merge_params {
  int64_t first_block;
  int64_t run_length, pair_length; /* of the first run, and of both */
  int64_t blocks_per_pair, blocks_per_row;
  int32_t rows_first; /* whether blocks go through the rows first, else along each row */
  uint32_t team_log;  /* of the threads that share a row, in merge_short */

  /* If not NULL, merge_cuts has left here how much of the first run comes before each block's
   * share of `share` items. There is then one pair a row. */
  uint32_t share;
  int64_t *cuts;

  ls_codec codec;
  uint64_t ignored;
  ls_rows rows;
  ls_transfer transfers[LS_TRANSFERS];
} ls_merge_params;

/* A word and a 16-bit source for each item, then the two ends of the block's share. */
LS_INLINE uint32_t ls_merge_shared_bytes(uint32_t threads, uint32_t items, uint32_t code_bits) {
  return threads * items * (code_bits / 8 + 2) + 16;
}

/* ---- search ---- */

/* A team takes `piece` queries of a row at a time. A team that is a whole block first copies to
 * shared memory the last key of each `stride` of the table, if there are `samples` of those. */
typedef struct ls_search_params {
  int64_t piece, pieces_per_row, stride;
  uint32_t team_log, samples;
  int32_t one_table; /* whether all rows share it */
  int32_t fans_out;  /* whether queries are so few that each should probe many keys a step */
  ls_search_problem problem;
} ls_search_params;

#endif
