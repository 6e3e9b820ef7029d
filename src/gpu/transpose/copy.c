/* Copies between rows that lie along memory and rows that lie across it. A tile passes through
 * shared memory, so that both sides are coalesced. */
#include "gpu/common/word.h"
#include "gpu/transpose/params.h"

/* One side of a block's copy. */
typedef struct side {
  char *start;
  int64_t row_stride, step;
  uint32_t rows, length;
  int across;
} side;

/* Item number `i` of this thread: its row and its position in the tile. */
typedef struct item {
  uint32_t row, position;
} item;

LS_DEVICE item item_of(const ls_transpose_params *params, int across, int i) {
  const uint32_t number = ls_thread() + i * ls_threads();
  const uint32_t log = across ? params->rows_log : params->length_log;
  const uint32_t near = number & ((1u << log) - 1), far = number >> log;
  const item found = {across ? near : far, across ? far : near};
  return found;
}

LS_DEVICE ls_word *slot_of(const ls_transpose_params *params, item at) {
  const uint32_t row_slots = ls_transposed_row_slots(params->rows_log, params->length_log);
  return (ls_word *)ls_shared() + (at.row * row_slots + at.position);
}

LS_DEVICE char *address_of(const side *in, item at) {
  return in->start + (at.row * in->row_stride + at.position * in->step);
}

/* Items past the tile's edges repeat the nearest inside, so that all the reads overlap. */
LS_DEVICE void read_items(const ls_transpose_params *params, const side *from, int width) {
  ls_word words[LS_ITEMS];
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const item at = item_of(params, from->across, i);
    const item inside = {ls_min32(at.row, from->rows - 1), ls_min32(at.position, from->length - 1)};
    words[i] = ls_read_bits(address_of(from, inside), width);
  }
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    *slot_of(params, item_of(params, from->across, i)) = words[i];
  }
}

LS_DEVICE void write_items(const ls_transpose_params *params, const side *to, int width) {
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const item at = item_of(params, to->across, i);
    const ls_word word = *slot_of(params, at);
    if (at.row < to->rows && at.position < to->length)
      ls_write_bits(address_of(to, at), word, width);
  }
}

LS_DEVICE side side_of(const ls_transpose_params *params, const ls_compact_operand *operand,
                       int across, int32_t offset) {
  const uint32_t block = (uint32_t)params->first_block + ls_block();
  const uint32_t tile = block / params->row_groups, outer = tile / params->tiles_per_row;
  const ls_compact_row row = {(block - tile * params->row_groups) << params->rows_log, outer};
  const uint32_t position = (tile - outer * params->tiles_per_row) << params->length_log;
  const side found = {ls_compact_at(operand, row, position) + offset,
                      operand->strides[0],
                      operand->stride,
                      params->inner_rows - row.inner,
                      params->length - position,
                      across};
  return found;
}

#define WITH_CONSTANT_WIDTH(move, params, side, width) \
  ((width) == 1   ? move(params, side, 1)              \
   : (width) == 2 ? move(params, side, 2)              \
   : (width) == 4 ? move(params, side, 4)              \
                  : move(params, side, 8))

LS_KERNEL(LS_NAME, LS_THREADS, ls_transpose_params) {
  const ls_transpose_params *params = LS_PARAMS;
  const int32_t unit = params->unit, widened = unit + params->to.width - params->from.width;
  ls_grid_dependency_wait();
  LS_ROLLED for (int32_t offset = 0; offset < params->from.width; offset += unit) {
    const side from = side_of(params, &params->from, params->from_across, offset);
    const side to = side_of(params, &params->to, !params->from_across, offset);
    if (offset) ls_sync_block();
    WITH_CONSTANT_WIDTH(read_items, params, &from, unit);
    ls_sync_block();
    WITH_CONSTANT_WIDTH(write_items, params, &to, widened);
  }
}
