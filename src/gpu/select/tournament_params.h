/* What the planner of the tournaments, lanes.c and warp.c agree on. */
#ifndef LS_GPU_SELECT_TOURNAMENT_PARAMS_H
#define LS_GPU_SELECT_TOURNAMENT_PARAMS_H

#include "gpu/common/compact.h"

/* lanes.c finds a result's row in fixed point, which is exact while a warp's results times a row's
 * stay under this unit. */
enum { LS_RESULT_UNIT = 1 << 22 };

typedef struct ls_tournament_params {
  int64_t first_block;
  uint32_t rows, inner_rows, length, first, count;
  int32_t relative_indices;
  uint64_t padding;
  ls_codec codec;
  ls_compact_operand keys, keys_out, indices_out, starts, lengths;

  /* For lanes.c alone. */
  uint32_t team_log, warp_bytes, result_slots;
  uint32_t reciprocal;                 /* LS_RESULT_UNIT / count, rounded up */
  int32_t reads_across, writes_across; /* whether neighbouring rows are neighbours in memory */
} ls_tournament_params;

LS_INLINE ls_window ls_tournament_window(const ls_tournament_params *params, ls_compact_row row) {
  ls_window window = {0, params->length};
  if (params->starts.width)
    window.start = ls_clamped_count(ls_compact_at(&params->starts, row, 0), params->starts.width,
                                    window.length);
  if (params->lengths.width)
    window.length = ls_clamped_count(ls_compact_at(&params->lengths, row, 0), params->lengths.width,
                                     window.length - window.start);
  return window;
}

/* The slots of one row in warp.c, which reads `items` to a lane at a time. */
LS_INLINE uint32_t ls_warp_row_slots(int64_t length, uint32_t items) {
  return ((uint32_t)length / (LS_LANES * items) + (length % (LS_LANES * items) || !length)) *
         LS_PADDED_LANES * items;
}

/* A lane's share of its row in lanes.c, and where the row's results go. */
typedef struct __attribute__((aligned(LS_VECTOR_BYTES))) ls_lane_share {
  const char *keys;
  uint32_t length, first_index;
} ls_lane_share;

typedef struct __attribute__((aligned(LS_VECTOR_BYTES))) ls_lane_outputs {
  char *keys, *indices;
} ls_lane_outputs;

/* The 16-bit slots for one result of each of a warp's rows, with a gap that spreads the banks. */
LS_INLINE uint32_t ls_result_slots(uint32_t team_log) { return (LS_LANES >> team_log) + 2; }

/* A warp of lanes.c has those two for each lane, the lanes' codes with a gap after each, and the
 * results. */
LS_INLINE uint32_t ls_lanes_warp_bytes(uint32_t items, uint32_t code_bytes, uint32_t team_log,
                                       uint32_t count) {
  const uint32_t lane_bytes =
      (uint32_t)(sizeof(ls_lane_share) + sizeof(ls_lane_outputs)) + (items + 1) * code_bytes;
  const uint32_t bytes = LS_LANES * lane_bytes + 2 * count * ls_result_slots(team_log);
  return (bytes + LS_VECTOR_BYTES - 1) / LS_VECTOR_BYTES * LS_VECTOR_BYTES;
}

#endif
