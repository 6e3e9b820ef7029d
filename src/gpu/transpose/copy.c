/* Copies between rows that lie along memory and rows that lie across it. A tile passes through
 * shared memory, so that both sides are coalesced. */
#include "gpu/common/word.h"
#include "gpu/transpose/params.h"

/* This thread's items on one side of the copy. They are evenly spaced, in memory and in the tile.
 */
typedef struct side {
  char *at;
  int64_t step;
  uint32_t slot, slot_step;
  int count;
} side;

/* One of a tile's two axes. `room` is the places left in the operand. */
typedef struct axis {
  uint32_t room, slot_step;
  int64_t step;
} axis;

/* Neighbouring threads are neighbours on the near axis. A thread's items follow along the far one,
 * unless the block is too small to span the near one. */
LS_DEVICE side side_of(char *start, axis near, axis far, uint32_t near_log, uint32_t far_log) {
  const uint32_t threads_log = ls_log(ls_here(ls_threads()));
  const int goes_far = near_log <= threads_log;
  const uint32_t lanes_log = goes_far ? near_log : threads_log - far_log;
  const uint32_t at_near = ls_thread() & ((1u << lanes_log) - 1), at_far = ls_thread() >> lanes_log;
  const uint32_t apart_log = goes_far ? threads_log - lanes_log : lanes_log;
  const uint32_t left = goes_far ? far.room - at_far : near.room - at_near;
  const side own = {
      start + (at_near * near.step + at_far * far.step),
      (goes_far ? far.step : near.step) * (1 << apart_log),
      at_near * near.slot_step + at_far * far.slot_step,
      (goes_far ? far.slot_step : near.slot_step) << apart_log,
      at_near < near.room && at_far < far.room ? (int)((left - 1) >> apart_log) + 1 : 0};
  return own;
}

LS_DEVICE side locate(const ls_transpose_params *params, const ls_compact_operand *operand,
                      int across, int32_t offset) {
  const uint32_t block = (uint32_t)params->first_block + ls_here(ls_block());
  const ls_compact_row group = ls_split_row(block, params->row_groups);
  const ls_compact_row tile = ls_split_row(group.outer, params->tiles_per_row);
  const ls_compact_row row = {group.inner << params->rows_log, tile.outer};
  const uint32_t position = tile.inner << params->length_log;
  const axis rows = {params->inner_rows - row.inner,
                     ls_transposed_row_slots(ls_here(params->rows_log), params->length_log),
                     operand->strides[0]};
  const axis positions = {params->length - position, 1, operand->stride};
  char *start = ls_global(ls_compact_at(operand, row, position) + offset);
  return across ? side_of(start, rows, positions, params->rows_log, params->length_log)
                : side_of(start, positions, rows, params->length_log, params->rows_log);
}

LS_DEVICE char *slot_of(const side *own, int i, int slot_bytes) {
  return (char *)ls_shared() + (own->slot + i * own->slot_step) * slot_bytes;
}

LS_DEVICE void read_items(side from, int width) {
  const int slot_bytes = ls_transposed_slot_bytes(width);
  uint64_t bits[LS_ITEMS];
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++, from.at += from.step) {
    if (width >= 4) {
      ls_copy_async_if(i < from.count, slot_of(&from, i, slot_bytes), from.at, width);
    } else {
      bits[i] = i < from.count ? ls_read_bits(from.at, width) : 0;
    }
  }
  LS_UNROLL for (int i = 0; i < LS_ITEMS && width < 4; i++) {
    ls_write_bits(slot_of(&from, i, slot_bytes), bits[i], slot_bytes);
  }
  ls_copy_wait();
}

LS_DEVICE void write_items(side to, int width, int written) {
  const int slot_bytes = ls_transposed_slot_bytes(width);
  uint64_t bits[LS_ITEMS];
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    bits[i] = ls_read_bits(slot_of(&to, i, slot_bytes), slot_bytes);
    bits[i] = width == 8 ? (uint64_t)ls_here64((int64_t)bits[i]) : ls_here((uint32_t)bits[i]);
  }
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++, to.at += to.step) {
    if (i < to.count) ls_write_bits(to.at, bits[i], written);
  }
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_transpose_params) {
  const ls_transpose_params *params = LS_PARAMS;
  const int32_t unit = params->unit;
  LS_ROLLED for (int32_t offset = 0; offset < params->from.width; offset += unit) {
    const side from = locate(params, &params->from, params->from_across, offset);
    if (!offset) ls_grid_dependency_wait();
    if (offset) ls_sync_block();
    LS_UNROLL for (int width = 1; width <= 8; width *= 2) {
      if (ls_has_width(unit, width)) read_items(from, width);
    }
    ls_sync_block();
    const side to = locate(params, &params->to, !params->from_across, offset);
    if (params->to.width > params->from.width) {
      write_items(to, 4, 8);
      return;
    }
    LS_UNROLL for (int width = 1; width <= 8; width *= 2) {
      if (ls_has_width(unit, width)) write_items(to, width, width);
    }
  }
}
