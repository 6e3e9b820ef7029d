/* Moves a block's tiles between operands and shared memory. Each operand goes by its own route, so
 * any layout is read and written coalesced. A thread's part of a route is a walk of up to LS_ITEMS
 * steps, and the loop that takes them is instantiated for each gait and element width. */
#ifndef LS_KERNELS_WALK_H
#define LS_KERNELS_WALK_H

enum { LS_LISTED = 0 };
#include "move.h"

typedef uint32_t ls_tile_job; /* the block's number */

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
  return tile;
}

typedef enum ls_gait {
  LS_STRIDED, /* within one row */
  LS_SPAN,    /* a warp takes 32 neighbouring elements a step, through rows that lie end to end */
  LS_PLAIN    /* the same, contiguous and with no padding: every address is a constant offset */
} ls_gait;

typedef struct ls_walk {
  ls_gait gait;
  int steps;
  int64_t row_number, position; /* of the first element */
  char *at, *index_at;
  int64_t step;           /* in bytes */
  uint32_t item, stride;  /* the next item, and the step in items, leaving gaps aside */
  uint32_t gap;           /* the padding items after each row of a dense span, */
  uint32_t row, row_step; /* and the rows passed, in units of 1 / LS_ROW_UNIT */
} ls_walk;

LS_DEVICE char *ls_walk_start(const ls_tile_params *params, const ls_walk *walk,
                              const ls_operand *operand) {
  return ls_row_start(&params->problem.rows, operand, walk->row_number) +
         walk->position * operand->step;
}

LS_DEVICE ls_walk ls_start_walk(const ls_tile_params *params, const ls_tile *tile,
                                const ls_operand *operand, ls_route route, int offset, int width) {
  const uint32_t thread = ls_here(ls_thread()), capacity = tile->team * LS_ITEMS;
  uint32_t row = 0, element = thread / 32 * 32 * LS_ITEMS + thread % 32, stride_log = 5;
  uint32_t elements = tile->rows * tile->length;
  ls_walk walk;
  walk.gap = route == LS_DENSE ? capacity - tile->length : 0;
  if (route != LS_DENSE) {
    const int across = route == LS_ACROSS;
    row = across ? thread & ((1u << params->rows_log) - 1) : thread >> params->team_log;
    elements = row < tile->rows ? tile->length : 0;
    if (across || tile->team < 32) {
      element = across ? thread >> params->rows_log : thread & (tile->team - 1);
      stride_log = params->team_log;
    } else {
      element -= row * capacity;
    }
  }
  const int steps = (((int)elements - (int)element - 1) >> stride_log) + 1;
  walk.steps = steps < LS_ITEMS ? steps : LS_ITEMS;
  walk.row_number = tile->first_row + row;
  walk.position = tile->first_position + element;
  walk.at = ls_walk_start(params, &walk, operand) + offset;
  walk.index_at = walk.at;
  walk.stride = 1u << stride_log;
  walk.step = walk.stride * operand->step;
  walk.item = row * capacity + element;
  walk.row = element * params->reciprocal;
  walk.row_step = 32 * params->reciprocal;
  const int plain = route != LS_ACROSS && stride_log == 5 && operand->step == width;
  walk.gait = walk.gap ? LS_SPAN : plain && steps >= LS_ITEMS ? LS_PLAIN : LS_STRIDED;
  return walk;
}

/* Takes step i; steps come in order. */
LS_DEVICE ls_stop ls_step(const ls_move *move, ls_walk *walk, int i, int width, ls_gait gait) {
  const uint32_t gaps = gait == LS_SPAN ? walk->row / LS_ROW_UNIT * walk->gap : 0;
  ls_stop stop = {walk->at, walk->index_at, ls_slot(walk->item + gaps, LS_ITEMS)};
  if (gait == LS_PLAIN) {
    stop.at += 32 * i * width;
    stop.index_at += 32 * i * 8;
    stop.slot += 33 * i;
  } else {
    walk->at += gait == LS_SPAN && !move->in_parts ? 32 * width : walk->step;
    if (move->action == LS_STORE_BOTH)
      walk->index_at += 8 * (gait == LS_STRIDED ? walk->stride : 32);
    walk->item += gait == LS_STRIDED ? walk->stride : 32;
    walk->row += walk->row_step;
  }
  return stop;
}

LS_DEVICE void ls_take_steps(const ls_move *move, ls_walk *walk, int width, ls_gait gait) {
  /* Narrow elements are loaded through registers, and need many in flight. */
  const int batch = move->action == LS_LOAD && width < LS_WORD_BYTES ? 8 : 4;
  int left = walk->steps;
  LS_ROLLED for (; left >= batch; left -= batch) {
    LS_UNROLL for (int i = 0; i < batch; i++)
        ls_act(move, ls_step(move, walk, i, width, gait), width);
  }
  LS_ROLLED for (; left > 0; left--) ls_act(move, ls_step(move, walk, 0, width, gait), width);
}

/* Moves `width` bytes at `offset` of each element. A barrier must follow a load. */
LS_DEVICE void ls_move_tile(const ls_tile_params *params, const ls_tile *tile,
                            const ls_operand *operand, ls_route route, int offset, int width,
                            ls_move move) {
  const int positions = move.action == LS_STORE_POSITION,
            widest = positions || move.in_parts ? 8 : LS_WORD_BYTES;
  ls_walk walk = ls_start_walk(params, tile, operand, route, offset, width);
  if (move.action == LS_STORE_BOTH)
    walk.index_at = ls_walk_start(params, &walk, &params->problem.indices_out);
  LS_UNROLL for (int each = positions ? 4 : 1; each <= widest; each *= 2) {
    if (each != width) continue;
    if (walk.gait == LS_PLAIN && 2 * each >= widest) {
      LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
        ls_act(&move, ls_step(&move, &walk, i, each, LS_PLAIN), each);
      }
    } else if (walk.gait == LS_SPAN) {
      ls_take_steps(&move, &walk, each, LS_SPAN);
    } else {
      ls_take_steps(&move, &walk, each, LS_STRIDED);
    }
  }
  if (move.action == LS_LOAD) ls_copy_wait();
}

#endif
