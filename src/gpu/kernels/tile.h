/* Moves a block's tiles between operands and shared memory.
 *
 * In shared memory every row has room for team x LS_ITEMS items, numbered on through the block, and
 * a thread owns LS_ITEMS neighbours. Each operand goes by its own route, so any layout is read and
 * written coalesced. One loop serves every route; it is instantiated once more for the plain case,
 * in which all its addresses are constant offsets. */
#ifndef LS_KERNELS_TILE_H
#define LS_KERNELS_TILE_H

#include "params.h"
#include "word.h"

typedef struct ls_tile {
  int64_t first_row, first_position;
  uint32_t rows, length; /* that this block has */
  uint32_t team;
  uint32_t row_item; /* the first item of this thread's row */
  uint32_t position; /* in the tile, of this thread's first item */
  int valid;         /* items i < valid of this thread hold keys; the rest are padding */
} ls_tile;

LS_DEVICE ls_tile ls_locate_tile(const ls_tile_params *params) {
  const ls_rows *rows = &params->problem.rows;
  const int64_t block = params->first_block + ls_block();
  const int64_t number = block < params->row_groups ? 0 : block / params->row_groups;
  const uint32_t row = ls_thread() >> params->team_log;
  ls_tile tile;
  tile.first_row = (block - number * params->row_groups) << params->rows_log;
  tile.first_position = number * params->tile_length;
  tile.rows = (uint32_t)ls_min64(rows->count - tile.first_row, 1u << params->rows_log);
  tile.length = (uint32_t)ls_min64(rows->length - tile.first_position, params->tile_length);
  tile.team = 1u << params->team_log;
  tile.row_item = row * tile.team * LS_ITEMS;
  tile.position = ls_thread() * LS_ITEMS - tile.row_item;
  tile.valid = row < tile.rows ? (int)tile.length - (int)tile.position : 0;
  return tile;
}

/* Move this thread's items between registers and their slots. */
LS_DEVICE uint32_t ls_own_slot(uint32_t first, int i) {
  return 32 % LS_ITEMS ? ls_slot(first + i, LS_ITEMS) : ls_slot(first, LS_ITEMS) + i;
}

LS_DEVICE void ls_read_own(const ls_word *slots, ls_word *words) {
  const uint32_t first = ls_here(ls_thread()) * LS_ITEMS;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) words[i] = slots[ls_own_slot(first, i)];
}

LS_DEVICE void ls_write_own(uint32_t *slots, const uint32_t *words) {
  const uint32_t first = ls_here(ls_thread()) * LS_ITEMS;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) slots[ls_own_slot(first, i)] = words[i];
}

LS_DEVICE void ls_pad_own(const ls_tile *tile, ls_word *words, ls_word padding) {
  if (tile->valid >= LS_ITEMS) return;
  const int valid = (int)ls_here((uint32_t)tile->valid);
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) words[i] = i < valid ? words[i] : padding;
}

/* What sort_ranked leaves for each item of the result: the position that it came from, under the
 * byte offset of that position's slot. */
enum { LS_POSITIONS = 1 << 15 };

LS_DEVICE uint32_t ls_origin(const ls_tile *tile, uint32_t position) {
  return ls_slot(tile->row_item + position, LS_ITEMS) * (LS_WORD_BYTES * LS_POSITIONS) + position;
}

LS_DEVICE ls_word ls_word_from(const ls_word *slots, uint32_t origin) {
  return *(const ls_word *)((const char *)slots + origin / LS_POSITIONS);
}

/* ---- A thread's walk over an operand: LS_ITEMS steps, of which some may be past the end ---- */

typedef struct ls_walk {
  char *at;
  int64_t step;          /* in bytes */
  uint32_t item, stride; /* the first item, and the step in items, leaving gaps aside */
  int room;              /* the elements from `at` to the end */
  uint32_t gap;          /* the padding items after each row of a dense span */
  uint32_t reciprocal;
} ls_walk;

LS_DEVICE ls_walk ls_start_walk(const ls_tile_params *params, const ls_tile *tile,
                                const ls_operand *operand, ls_route route) {
  const uint32_t thread = ls_here(ls_thread()), capacity = tile->team * LS_ITEMS;
  const uint32_t by_warps = thread / 32 * 32 * LS_ITEMS + thread % 32;
  uint32_t row = 0, element = by_warps, elements = tile->rows * tile->length;
  ls_walk walk = {NULL, 0, 0, 32, 0, 0, params->reciprocal};
  if (route == LS_DENSE) {
    walk.gap = capacity - tile->length;
  } else {
    const int across = route == LS_ACROSS;
    row = across ? thread & ((1u << params->rows_log) - 1) : thread >> params->team_log;
    elements = row < tile->rows ? tile->length : 0;
    if (across || tile->team < 32) {
      element = across ? thread >> params->rows_log : thread & (tile->team - 1);
      walk.stride = ls_here(tile->team);
    } else {
      element -= row * capacity;
    }
  }
  walk.at = ls_row_start(&params->problem.rows, operand, tile->first_row + row) +
            (tile->first_position + element) * operand->step;
  walk.step = walk.stride * operand->step;
  walk.item = row * capacity + element;
  walk.room = (int)elements - (int)element;
  return walk;
}

/* Plain walks are those of whole warps over contiguous elements. */
LS_DEVICE int ls_is_plain(const ls_walk *walk, ls_route route, int width) {
  return route != LS_ACROSS && walk->stride == 32 && walk->step == 32 * width && !walk->gap;
}

typedef struct ls_stop {
  int there; /* 0 past the end */
  char *at;
  uint32_t slot;
} ls_stop;

/* Takes step i; steps come in order. */
LS_DEVICE ls_stop ls_step(ls_walk *walk, int i, int width, int plain) {
  if (plain) {
    const ls_stop stop = {32 * i < walk->room, walk->at + 32 * i * width,
                          ls_slot(walk->item, LS_ITEMS) + 33 * i};
    return stop;
  }
  const uint32_t item = walk->item + ls_multiply_high(walk->item, walk->reciprocal) * walk->gap;
  const ls_stop stop = {walk->room > 0, walk->at, ls_slot(item, LS_ITEMS)};
  walk->at += walk->step;
  walk->item += walk->stride;
  walk->room -= (int)walk->stride;
  return stop;
}

/* ---- Loads ---- */

LS_DEVICE void ls_load_walk(ls_walk *walk, ls_word *slots, int width, int plain) {
  if (width == LS_WORD_BYTES) {
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      const ls_stop stop = ls_step(walk, i, width, plain);
      ls_copy_async_if(stop.there, &slots[stop.slot], stop.at, width);
    }
    ls_copy_wait();
    return;
  }
  /* Narrow elements go through registers, many in flight. */
  const int batch = plain || LS_ITEMS <= 16 ? LS_ITEMS : LS_ITEMS / 2;
  LS_ROLLED for (int first = 0; first < LS_ITEMS; first += batch) {
    ls_stop stops[LS_ITEMS];
    ls_word words[LS_ITEMS];
    LS_UNROLL for (int i = 0; i < batch; i++) {
      stops[i] = ls_step(walk, first + i, width, plain);
      words[i] = stops[i].there ? ls_read_word(stops[i].at, width) : 0;
    }
    LS_UNROLL for (int i = 0; i < batch; i++) {
      if (plain || stops[i].there) slots[stops[i].slot] = words[i];
    }
  }
}

/* Loads `width` bytes at `offset` of each element; a barrier must follow. */
LS_DEVICE void ls_load_tile(const ls_tile_params *params, const ls_tile *tile,
                            const ls_operand *operand, ls_route route, int offset, int width,
                            ls_word *slots) {
  ls_walk walk = ls_start_walk(params, tile, operand, route);
  const int plain = ls_is_plain(&walk, route, width);
  walk.at += offset;
  LS_UNROLL for (int each = 1; each <= LS_WORD_BYTES; each *= 2) {
    if (each != width) continue;
    if (plain && 2 * each >= LS_WORD_BYTES) {
      ls_load_walk(&walk, slots, each, 1);
    } else {
      ls_load_walk(&walk, slots, each, 0);
    }
  }
}

/* ---- Stores ---- */

/* What an element of the output is made from. */
typedef enum ls_source {
  LS_SLOT,            /* the word in its slot */
  LS_ORIGIN_SLOT,     /* the word in the slot that it came from */
  LS_ORIGIN_POSITION, /* the position that it came from */
} ls_source;

typedef struct ls_result {
  ls_source source;
  const ls_word *slots;
  const uint32_t *origins;
  uint64_t first_position; /* a multiple of a power of two above every position, or 0 */
} ls_result;

LS_DEVICE void ls_store_step(ls_walk *walk, const ls_result *result, int i, int width, int plain) {
  const ls_stop stop = ls_step(walk, i, width, plain);
  const uint32_t slot = plain || stop.there ? stop.slot : 0;
  uint64_t bits;
  if (result->source == LS_ORIGIN_POSITION) {
    bits = result->first_position | result->origins[slot] % LS_POSITIONS;
  } else if (result->source == LS_ORIGIN_SLOT) {
    bits = ls_right_align(ls_word_from(result->slots, result->origins[slot]), width);
  } else {
    bits = ls_right_align(result->slots[slot], width);
  }
  if (stop.there) ls_write_bits(stop.at, bits, width);
}

/* Stores `width` bytes at `offset` of each element. Every slot must be set, padding too. */
LS_DEVICE void ls_store_tile(const ls_tile_params *params, const ls_tile *tile,
                             const ls_operand *operand, ls_route route, int offset, int width,
                             ls_result result) {
  const int positions = result.source == LS_ORIGIN_POSITION, widest = positions ? 8 : LS_WORD_BYTES;
  ls_walk walk = ls_start_walk(params, tile, operand, route);
  const int plain = ls_is_plain(&walk, route, width);
  walk.at += offset;
  LS_UNROLL for (int each = positions ? 4 : 1; each <= widest; each *= 2) {
    if (each != width) continue;
    if (plain && 2 * each >= widest) {
      LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) ls_store_step(&walk, &result, i, each, 1);
    } else {
      LS_UNROLL_4 for (int i = 0; i < LS_ITEMS; i++) ls_store_step(&walk, &result, i, each, 0);
    }
  }
}

#endif
