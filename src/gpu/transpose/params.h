/* What the planner and the kernel of the transposing copy agree on. */
#ifndef LS_GPU_TRANSPOSE_PARAMS_H
#define LS_GPU_TRANSPOSE_PARAMS_H

#include "gpu/common/compact.h"

/* A block's tile has `1 << rows_log` neighbouring rows, and `1 << length_log` items of each. */
typedef struct ls_transpose_params {
  int64_t first_block;
  uint32_t length, inner_rows;
  uint32_t row_groups, tiles_per_row; /* Blocks go through these in turn, then the outer axis. */
  uint32_t rows_log, length_log;
  int32_t from_across; /* whether it is the source that lies across memory, or the target */
  int32_t unit;        /* Elements move in parts of this many bytes, and indices may widen. */
  ls_compact_operand from, to;
} ls_transpose_params;

/* The slots of a tile's row. The gap spreads the lanes that go across rows over the banks. */
LS_INLINE uint32_t ls_transposed_row_slots(uint32_t rows_log, uint32_t length_log) {
  return (1u << length_log) + ls_max32(LS_BANKS >> rows_log, 1);
}

LS_INLINE int ls_transposed_slot_bytes(int unit) { return unit == 8 ? 8 : 4; }

#endif
