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
  uint32_t slot;
} ls_element_at;

LS_DEVICE void ls_move_element(const ls_move *move, ls_element_at element, int width) {
  uint64_t *wide_slots = (uint64_t *)move->slots;
  if (width > LS_WORD_BYTES && move->action == LS_LOAD) {
    ls_copy_async(&wide_slots[element.slot], element.at, width);
  } else if (width > LS_WORD_BYTES && move->action == LS_STORE_GATHERED) {
    ls_write_bits(element.at,
                  wide_slots[move->origins[element.slot] / (LS_POSITIONS * LS_WORD_BYTES)], width);
  } else if (move->action == LS_LOAD && width == LS_WORD_BYTES) {
    ls_copy_async(&move->slots[element.slot], element.at, width);
  } else if (move->action == LS_LOAD) {
    move->slots[element.slot] = ls_read_word(element.at, width);
  } else if (move->action == LS_STORE) {
    ls_write_bits(element.at, ls_right_align(move->slots[element.slot], width), width);
  } else {
    const uint32_t origin = move->origins[element.slot];
    /* A row's tile starts at a multiple of a power of two above its positions. */
    const uint64_t position = LS_BINNED ? move->first_position + origin % LS_POSITIONS
                                        : move->first_position | origin % LS_POSITIONS;
    const uint64_t bits = move->action == LS_STORE_POSITION
                              ? position
                              : ls_right_align(ls_word_from(move->slots, origin), width);
    ls_write_bits(element.at, bits, width);
    if (move->action == LS_STORE_BOTH) ls_write_bits(element.index_at, position, 8);
  }
}

#endif
