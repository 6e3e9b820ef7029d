/* Reads several entries of a series at once, so that the loads overlap. */
#ifndef LS_GPU_TABLES_ENTRIES_H
#define LS_GPU_TABLES_ENTRIES_H

#include "gpu/common/word.h"
#include "gpu/tables/params.h"

/* Entries rows[0] to rows[LS_ITEMS - 1], counted from `first` in place of the series' own data. */
LS_DEVICE void ls_read_entries(uint64_t *bits, const ls_series *series, const char *first,
                               const uint32_t *rows) {
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) bits[i] = 0;
  LS_UNROLL for (int width = 1; width <= 8; width *= 2) {
    if (!ls_has_width(series->width, width)) continue;
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      bits[i] = ls_read_bits(first + rows[i] * series->step, width);
    }
  }
}

LS_DEVICE uint64_t ls_column_code(const ls_column *column, uint64_t bits) {
  return ls_encode64(&column->codec, bits << (64 - 8 * column->keys.width));
}

/* A grid that loops over tiles: this thread's first item, and the distance to its next tile. Its
 * other items follow a block apart. */
LS_DEVICE uint32_t ls_first_of_tiles(void) {
  return ls_block() * ls_threads() * LS_ITEMS + ls_thread();
}
LS_DEVICE uint32_t ls_tile_stride(void) { return ls_blocks() * ls_threads() * LS_ITEMS; }

/* The positions of this thread's items of a tile. Those past the end repeat the last. */
LS_DEVICE void ls_tile_positions(uint32_t *positions, uint32_t first, uint32_t length) {
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    positions[i] = ls_min32(first + i * ls_threads(), length - 1);
  }
}

#endif
