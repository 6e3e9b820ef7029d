/* Finds the range of each column's codes, which decides the bits that it takes in a row's string.
 */
#include "gpu/common/scan.h"
#include "gpu/tables/entries.h"

LS_KERNEL(LS_NAME, LS_THREADS, ls_pack_params) {
  const ls_pack_params *params = LS_PARAMS;
  const ls_table *table = &params->table;
  const uint32_t length = (uint32_t)table->rows;
  ls_grid_dependency_wait();
  LS_ROLLED for (int32_t number = 0; number < table->count; number++) {
    const ls_column *column = &table->columns[number];
    uint64_t least = UINT64_MAX, greatest = 0;
    LS_ROLLED for (uint32_t first = ls_first_of_tiles(); first < length;
                   first += ls_tile_stride()) {
      uint32_t rows[LS_ITEMS];
      ls_tile_positions(rows, first, length);
      LS_ROLLED for (int64_t part = 0; part < table->parts; part++) {
        uint64_t keys[LS_ITEMS];
        ls_read_entries(keys, &column->keys, column->keys.data + part * table->part_step, rows);
        LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
          if (column->validity.width && ls_is_null(column, rows[i])) continue;
          const uint64_t code = ls_column_code(column, keys[i]);
          least = ls_min64(least, code);
          greatest = ls_max64(greatest, code);
        }
      }
    }
    ls_block_range(&least, &greatest, (ls_word *)ls_shared());
    if (!ls_thread()) {
      ls_atomic_max64(&params->extent->ranges[number].inverted_least, ~least);
      ls_atomic_max64(&params->extent->ranges[number].greatest, greatest);
    }
    ls_sync_block();
  }
}
