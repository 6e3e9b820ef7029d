/* What can be done with one element of an operand and its slot in a tile. row_io.h does it along
 * rows, and segment_io.h along segments; each first defines LS_BINNED. */
#ifndef LS_GPU_TILE_ELEMENT_IO_H
#define LS_GPU_TILE_ELEMENT_IO_H

#include "gpu/tile/tile.h"

typedef enum ls_action {
  LS_LOAD,           /* the element into its slot */
  LS_STORE,          /* the word in its slot */
  LS_STORE_GATHERED, /* the word in the slot that it came from */
  LS_STORE_POSITION, /* the position in the row that it came from */
  LS_STORE_BOTH      /* the key, and its position as a contiguous int64, in one loop */
} ls_action;

typedef struct ls_move {
  ls_action action;
  int in_parts; /* whether they are parts of values, which may take slots of 8 bytes */
  ls_word *slots;
  const uint32_t *origins;
  uint64_t first_position; /* of the tile, as an index */
} ls_move;

typedef struct ls_element_at {
  char *at, *index_at;
  int slot;
} ls_element_at;

/* What a store writes for a slot. For LS_STORE_BOTH that is the key. */
LS_DEVICE uint64_t ls_stored_bits(const ls_move *move, int slot, int width) {
  if (move->action == LS_STORE) return ls_right_align(move->slots[slot], width);
  const uint32_t origin = move->origins[slot];
  /* A row's tile starts at a multiple of a power of two above its positions. */
  if (move->action == LS_STORE_POSITION)
    return LS_BINNED ? move->first_position + origin % LS_POSITIONS
                     : move->first_position | origin % LS_POSITIONS;
  if (width > LS_WORD_BYTES)
    return ((const uint64_t *)move->slots)[origin / (LS_POSITIONS * LS_WORD_BYTES)];
  return ls_right_align(ls_word_from(move->slots, origin), width);
}

/* Where an element of a word or more is loaded to. */
LS_DEVICE void *ls_wide_slot(const ls_move *move, int slot, int width) {
  return width > LS_WORD_BYTES ? (void *)((uint64_t *)move->slots + slot) : move->slots + slot;
}

LS_DEVICE void ls_move_element(const ls_move *move, ls_element_at element, int width) {
  if (move->action == LS_LOAD && width >= LS_WORD_BYTES) {
    ls_copy_async(ls_wide_slot(move, element.slot, width), element.at, width);
  } else if (move->action == LS_LOAD) {
    move->slots[element.slot] = ls_read_word(element.at, width);
  } else {
    const uint32_t position =
        move->action == LS_STORE_BOTH ? move->origins[element.slot] % LS_POSITIONS : 0;
    ls_write_bits(element.at, ls_stored_bits(move, element.slot, width), width);
    if (move->action == LS_STORE_BOTH)
      ls_write_bits(element.index_at, move->first_position | position, 8);
  }
}

#endif
