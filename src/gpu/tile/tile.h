/* A block's tiles in shared memory. Every row has room for team x LS_ITEMS items, numbered on
 * through the block, and a thread owns LS_ITEMS neighbours. */
#ifndef LS_GPU_TILE_TILE_H
#define LS_GPU_TILE_TILE_H

#include "gpu/common/word.h"
#include "gpu/tile/params.h"

typedef struct ls_tile {
  int64_t first_row, first_position;
  uint32_t rows, length; /* the block's rows and their length; with bins, this thread's */
  uint32_t team, position_bits;
  int valid;        /* items i < valid of this thread hold keys; the rest are padding */
  uint32_t *starts; /* With bins, the words after the ls_binned_state. */
} ls_tile;

/* A bit for each item that no earlier one may pass, of this thread or of one so many `later`. */
LS_DEVICE uint32_t ls_starts_of(const ls_tile *tile, int later) {
  return LS_BINNED ? (tile->starts + ls_here(ls_thread()))[later] : 0;
}

/* The position in the tile of this thread's first item, and the first item of its row. */
LS_DEVICE uint32_t ls_own_position(const ls_tile *tile) {
  return (ls_here(ls_thread()) & (tile->team - 1)) * LS_ITEMS;
}
LS_DEVICE uint32_t ls_row_item(const ls_tile *tile) {
  return (ls_here(ls_thread()) & ~(tile->team - 1)) * LS_ITEMS;
}

/* Move this thread's items between registers and their slots. A slot's number is signed: since it
 * then cannot wrap, a constant that is added to it becomes part of the address. */
LS_DEVICE int ls_own_slot(uint32_t first, int i) {
  return LS_BANKS % LS_ITEMS ? (int)ls_slot(first + i, LS_ITEMS)
                             : (int)ls_slot(first, LS_ITEMS) + i;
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

/* What pairs.h leaves for each item of the result: the position that it came from, under the byte
 * offset of that position's slot. */
enum { LS_POSITIONS = 1 << 15 };

LS_DEVICE uint32_t ls_origin(uint32_t row_item, uint32_t position) {
  LS_ASSERT(position < LS_POSITIONS);
  LS_ASSERT(ls_slot(row_item + position, LS_ITEMS) <= UINT32_MAX / (LS_WORD_BYTES * LS_POSITIONS));
  return ls_slot(row_item + position, LS_ITEMS) * (LS_WORD_BYTES * LS_POSITIONS) + position;
}

LS_DEVICE ls_word ls_word_from(const ls_word *slots, uint32_t origin) {
  return *(const ls_word *)((const char *)slots + origin / LS_POSITIONS);
}

#endif
