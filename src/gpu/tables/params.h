/* What the planners and kernels of the calls on tables agree on. Positions are under 2^31. */
#ifndef LS_GPU_TABLES_PARAMS_H
#define LS_GPU_TABLES_PARAMS_H

#include "gpu/common/params.h"
#include "tables/fields.h"

/* ---- measure.c and pack.c ---- */

typedef struct ls_table_extent {
  int64_t row_bits;
  ls_code_range ranges[LANESORT_MAX_COLUMNS];
} ls_table_extent;

typedef struct ls_pack_params {
  ls_table_extent *extent; /* NULL if the columns are not measured */
  int64_t first_bit;       /* of the rows' strings, in these words */
  ls_series words;
  ls_series order;       /* the row at each position, after the first word */
  const uint32_t *heads; /* as in ls_runs_params, after the first word */
  ls_table table;
} ls_pack_params;

/* ---- merge_rows.c ---- */

typedef struct ls_merge_rows_params {
  uint32_t rows, run_length; /* the second is a power of two */
  const uint32_t *from;      /* sorted runs of row numbers; not read for runs of 1 */
  uint32_t *to;
  int64_t parts, part_step;
  ls_column column;
} ls_merge_rows_params;

/* ---- mark.c and runs.c: the scan over the runs of equal rows ---- */

/* A head is a position that starts a run, or the one after the last row. Each 32 lanes of the grid
 * take a slice of the positions. */
typedef struct ls_slice_heads {
  uint32_t count, last; /* the second is 0 if the first is */
} ls_slice_heads;

typedef struct ls_runs_params {
  uint32_t rows, slice_length; /* the second is a multiple of LS_LANES */
  uint32_t *heads;             /* a bit for each position */
  ls_slice_heads *slices;

  ls_series keys; /* in sorted order, unless they are read `through_order` */
  int64_t parts, part_step;
  ls_equality equality;
  const uint32_t *order; /* NULL if nothing needs it */
  int32_t through_order;

  /* In a round of order_by. Every row is a run if the strings end before `next_bit`. */
  int32_t keeps_heads;
  const ls_table_extent *extent;
  int64_t next_bit;
  uint32_t *offsets; /* rows + 1, for a ragged sort of the runs */

  uint32_t
      *heads_before; /* for invert.c, if that writes the inverse: a sum for each word of heads */
  ls_distinct out;   /* with no keys, if they are rows */
  int32_t *sources;  /* then out.size of them, for a gather: each entry's row, or -1 */
} ls_runs_params;

/* ---- invert.c ---- */

typedef struct ls_invert_params {
  uint32_t rows;
  ls_series order, out;
  const uint32_t *heads, *heads_before; /* If set, a position's number is that of its run. */

  uint32_t buckets, bucket_log; /* Each but the last has 1 << bucket_log places. */
  uint32_t *fills;
  uint64_t *pairs;
  int32_t is_dealt;
} ls_invert_params;

/* ---- group_count.c ---- */

typedef struct ls_group_count_params {
  ls_group_problem problem;
  uint32_t slice_length; /* of a block */
  uint32_t warps, items; /* So many warps of a block rank so many ids a lane at once. */
  uint32_t *table;       /* each block's count of each group; NULL if every block counts all ids */
  int32_t fills_table;   /* whether this launch does only that */
} ls_group_count_params;

/* A scan's words, two counters of each group for the block, and one for each warp that ranks. */
LS_INLINE uint32_t ls_group_shared_bytes(uint32_t groups, uint32_t warps) {
  return (uint32_t)sizeof(uint32_t) * (LS_LANES + groups * (2 + warps));
}

/* ---- group_sort.c ---- */

typedef struct ls_group_sort_params {
  ls_group_problem problem; /* with an order, if it has an inverse */
  ls_series groups;
  int32_t is_sorted; /* whether the groups are, or are still to be written */
} ls_group_sort_params;

/* ---- gather.c ---- */

typedef struct ls_gather_params {
  int64_t units;      /* A record moves in this many parts, */
  int32_t unit_bytes; /* each of this size. */
  uint32_t team_log;
  int32_t skips_missing; /* whether an index out of range writes nothing, rather than zeros */
  ls_gather_problem problem;
} ls_gather_params;

#endif
