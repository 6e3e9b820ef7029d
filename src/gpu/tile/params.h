/* What the planner and the kernels of the on-chip sort agree on. */
#ifndef LS_GPU_TILE_PARAMS_H
#define LS_GPU_TILE_PARAMS_H

#include "gpu/common/bins.h"
#include "gpu/common/params.h"

/* How a block's threads go over an operand, so that neighbouring lanes touch neighbouring bytes. */
typedef enum ls_access {
  LS_ALONG,  /* each row's own threads, along the row */
  LS_ACROSS, /* neighbouring threads on neighbouring rows */
  LS_DENSE   /* all threads along one span, the rows lying end to end */
} ls_access;

/* A dense access finds an element's row in fixed point. That is exact while the block's elements
 * times a row's stay under this unit, and the block has at most 1024 rows. */
enum { LS_ROW_UNIT = 1 << 22 };

/* It is followed by a word for each thread, with a bit for each item at which a segment of its run
 * starts, other than the first. */
typedef struct ls_binned_state {
  uint32_t next_job;
} ls_binned_state;

/* A block sorts one tile of each of `1 << rows_log` rows, with `1 << team_log` threads on each. */
typedef struct ls_tile_params {
  int64_t first_block;  /* the number of this launch's first block */
  int64_t row_groups;   /* blocks go through the rows first, then on to the next tile */
  uint32_t tile_length; /* the row's length if that is one tile, else a power of two */
  uint32_t reciprocal;  /* LS_ROW_UNIT / tile_length, rounded up */
  uint32_t rows_log, team_log, position_bits;
  int32_t value_unit; /* values move in parts of this many bytes */
  ls_access keys, values, keys_out, values_out, indices_out;
  int32_t stores_both; /* whether keys_out and contiguous int64 indices share an access order */

  /* pairs.c stores only so many items of each tile. If `first_kept` is not 0, it is that one. */
  uint32_t first_kept, kept, kept_reciprocal;
  ls_sort_problem problem;
} ls_tile_params;

/* A launch on bins sorts the classes from `least_class` up to the tile's `position_bits`. */
typedef struct ls_binned_params {
  ls_tile_params tile;
  uint32_t least_class;
  uint32_t state_offset; /* of its ls_binned_state, in shared memory */
  ls_bins bins;
  int64_t segments;
  ls_operand offsets;
} ls_binned_params;

#endif
