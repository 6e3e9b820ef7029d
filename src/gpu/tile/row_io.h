/* Loads and stores a block's tiles. Each operand has its own access order, so any layout is read
 * and written coalesced. A thread moves up to LS_ITEMS elements with a cursor, and its loop is
 * instantiated for each address pattern and element width. */
#ifndef LS_GPU_TILE_ROW_IO_H
#define LS_GPU_TILE_ROW_IO_H

enum { LS_BINNED = 0 };
#include "gpu/tile/element_io.h"

typedef uint32_t ls_tile_job; /* the block's number */

LS_DEVICE int ls_counts_from_starts(const ls_tile_params *params) {
  (void)params;
  return 0;
}

LS_DEVICE ls_tile ls_locate_tile(const ls_tile_params *params, ls_tile_job job) {
  const ls_rows *rows = &params->problem.rows;
  const int64_t block = params->first_block + ls_here(job);
  const int64_t number = block < params->row_groups ? 0 : block / params->row_groups;
  const uint32_t thread = ls_here(ls_thread()), row = thread >> params->team_log;
  ls_tile tile;
  tile.first_row = (block - number * params->row_groups) << params->rows_log;
  tile.first_position = number * params->tile_length;
  tile.rows = (uint32_t)ls_min64(rows->count - tile.first_row, 1u << params->rows_log);
  tile.length = (uint32_t)ls_min64(rows->length - tile.first_position, params->tile_length);
  tile.team = 1u << params->team_log;
  tile.position_bits = params->position_bits;
  tile.valid = row < tile.rows ? (int)tile.length - (int)ls_own_position(&tile) : 0;
  tile.starts = NULL;
  return tile;
}

typedef enum ls_pattern {
  LS_STRIDED,    /* within one row */
  LS_END_TO_END, /* neighbouring lanes on neighbouring elements, through rows that lie end to end */
  LS_PLAIN       /* the same, contiguous and with no padding: every address is a constant offset */
} ls_pattern;

typedef struct ls_cursor {
  ls_pattern pattern;
  int steps;
  int64_t row_number, position; /* of the first element */
  char *at, *index_at;
  int64_t step;           /* in bytes */
  uint32_t item, stride;  /* the next item, and the stride in items, leaving gaps aside */
  uint32_t gap;           /* the padding items after each row, where rows lie end to end */
  uint32_t row, row_step; /* the rows passed, in units of 1 / LS_ROW_UNIT */
} ls_cursor;

LS_DEVICE char *ls_cursor_start(const ls_tile_params *params, const ls_cursor *cursor,
                                const ls_operand *operand) {
  return ls_row_start(&params->problem.rows, operand, cursor->row_number) +
         cursor->position * operand->step;
}

LS_DEVICE ls_cursor ls_open_cursor(const ls_tile_params *params, const ls_tile *tile,
                                   const ls_operand *operand, ls_access access, int offset,
                                   int width) {
  const uint32_t thread = ls_here(ls_thread()), capacity = tile->team * LS_ITEMS;
  uint32_t row = 0, element = thread / LS_LANES * LS_LANES * LS_ITEMS + thread % LS_LANES,
           stride_log = 5;
  uint32_t elements = tile->rows * tile->length;
  ls_cursor cursor;
  cursor.gap = access == LS_DENSE ? capacity - tile->length : 0;
  if (access != LS_DENSE) {
    const int across = access == LS_ACROSS;
    row = across ? thread & ((1u << params->rows_log) - 1) : thread >> params->team_log;
    elements = row < tile->rows ? tile->length : 0;
    if (across || tile->team < LS_LANES) {
      element = across ? thread >> params->rows_log : thread & (tile->team - 1);
      stride_log = params->team_log;
    } else {
      element -= row * capacity;
    }
  }
  const int steps = (((int)elements - (int)element - 1) >> stride_log) + 1;
  cursor.steps = steps < LS_ITEMS ? steps : LS_ITEMS;
  cursor.row_number = tile->first_row + row;
  cursor.position = tile->first_position + element;
  cursor.at = ls_cursor_start(params, &cursor, operand) + offset;
  cursor.index_at = cursor.at;
  cursor.stride = 1u << stride_log;
  cursor.step = cursor.stride * operand->step;
  cursor.item = row * capacity + element;
  const uint32_t reciprocal =
      operand == &params->problem.keys ? params->reciprocal : params->kept_reciprocal;
  cursor.row = element * reciprocal;
  cursor.row_step = LS_LANES * reciprocal;
  const int plain = access != LS_ACROSS && stride_log == 5 && operand->step == width;
  cursor.pattern = cursor.gap ? LS_END_TO_END : plain && steps >= LS_ITEMS ? LS_PLAIN : LS_STRIDED;
  return cursor;
}

/* Gives element i; elements come in order. */
LS_DEVICE ls_element_at ls_next_element(const ls_move *move, ls_cursor *cursor, int i, int width,
                                        ls_pattern pattern) {
  const uint32_t gaps = pattern == LS_END_TO_END ? cursor->row / LS_ROW_UNIT * cursor->gap : 0;
  ls_element_at element = {cursor->at, cursor->index_at,
                           (int)ls_slot(cursor->item + gaps, LS_ITEMS)};
  if (pattern == LS_PLAIN) {
    element.at += LS_LANES * i * width;
    element.index_at += LS_LANES * i * 8;
    element.slot += LS_PADDED_LANES * i;
    LS_ASSERT(element.slot == (int)ls_slot(cursor->item + LS_LANES * i, LS_ITEMS));
  } else {
    cursor->at += pattern == LS_END_TO_END && !move->in_parts ? LS_LANES * width : cursor->step;
    if (move->action == LS_STORE_BOTH)
      cursor->index_at += 8 * (pattern == LS_STRIDED ? cursor->stride : LS_LANES);
    cursor->item += pattern == LS_STRIDED ? cursor->stride : LS_LANES;
    cursor->row += cursor->row_step;
  }
  return element;
}

LS_DEVICE void ls_move_elements(const ls_move *move, ls_cursor *cursor, int width,
                                ls_pattern pattern) {
  /* Narrow elements are loaded through registers, and need many in flight. */
  const int batch = move->action == LS_LOAD && width < LS_WORD_BYTES ? 8 : 4;
  int left = cursor->steps;
  LS_ROLLED for (; left >= batch; left -= batch) {
    LS_UNROLL for (int i = 0; i < batch; i++)
        ls_move_element(move, ls_next_element(move, cursor, i, width, pattern), width);
  }
  LS_ROLLED for (; left > 0; left--)
      ls_move_element(move, ls_next_element(move, cursor, 0, width, pattern), width);
}

/* Moves `width` bytes at `offset` of each element. A barrier must follow a load. */
LS_DEVICE void ls_move_tile(const ls_tile_params *params, const ls_tile *tile,
                            const ls_operand *operand, ls_access access, int offset, int width,
                            ls_move move) {
  const int positions = move.action == LS_STORE_POSITION,
            widest = positions || move.in_parts ? 8 : LS_WORD_BYTES;
  ls_cursor cursor = ls_open_cursor(params, tile, operand, access, offset, width);
  if (move.action == LS_STORE_BOTH)
    cursor.index_at = ls_cursor_start(params, &cursor, &params->problem.indices_out);
  LS_UNROLL for (int each = positions ? 4 : 1; each <= widest; each *= 2) {
    if (!ls_has_width(width, each)) continue;
    if (cursor.pattern == LS_PLAIN && 2 * each >= widest) {
      LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
        ls_move_element(&move, ls_next_element(&move, &cursor, i, each, LS_PLAIN), each);
      }
    } else if (cursor.pattern == LS_END_TO_END) {
      ls_move_elements(&move, &cursor, each, LS_END_TO_END);
    } else {
      ls_move_elements(&move, &cursor, each, LS_STRIDED);
    }
  }
  if (move.action == LS_LOAD) ls_copy_wait();
}

#endif
