/* Makes one word of the rows' strings (tables/fields.h): the first for every row, and a later one
 * for those that still tie with a neighbour. */
#include "gpu/tables/entries.h"

LS_DEVICE uint32_t is_head(const uint32_t *heads, uint32_t position) {
  return heads[position / LS_LANES] >> position % LS_LANES & 1;
}

/* Turns positions into rows, and gives a bit for each that ties. The others all read one row. */
LS_DEVICE uint32_t find_tied_rows(const ls_pack_params *params, uint32_t *rows) {
  uint32_t tied = 0;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const uint32_t alone = is_head(params->heads, rows[i]) & is_head(params->heads, rows[i] + 1);
    tied |= (uint32_t)!alone << i;
    if (alone) rows[i] = 0;
  }
  if (!tied) return 0;
  uint64_t order[LS_ITEMS];
  ls_read_entries(order, &params->order, params->order.data, rows);
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) rows[i] = (uint32_t)order[i];
  return tied;
}

LS_DEVICE void add_field(const ls_field *field, const uint32_t *rows, uint64_t *words) {
  const ls_column *column = field->column;
  uint64_t keys[LS_ITEMS];
  ls_read_entries(keys, &column->keys, field->keys, rows);
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    words[i] |= ls_field_bits(field, ls_column_code(column, keys[i]),
                              column->validity.width && ls_is_null(column, rows[i]));
  }
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_pack_params) {
  const ls_pack_params *params = LS_PARAMS;
  const ls_table *table = &params->table;
  const ls_code_range *ranges = params->extent ? params->extent->ranges : NULL;
  const uint32_t length = (uint32_t)table->rows;
  ls_grid_dependency_wait();
  if (ranges && !params->first_bit && !ls_first_of_tiles())
    params->extent->row_bits = ls_row_bits(table, ranges);

  LS_ROLLED for (uint32_t first = ls_first_of_tiles(); first < length; first += ls_tile_stride()) {
    uint32_t rows[LS_ITEMS];
    ls_tile_positions(rows, first, length);
    const uint32_t wanted = params->first_bit ? find_tied_rows(params, rows) : UINT32_MAX;
    if (!wanted) continue;
    uint64_t words[LS_ITEMS] = {0};
    ls_field field;
    ls_field_cursor cursor = {-params->first_bit, 0, 0};
    while (ls_next_field(table, ranges, &cursor, &field)) add_field(&field, rows, words);
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      const uint32_t position = ls_here(first) + i * ls_threads();
      if (position >= length || !(wanted >> i & 1)) continue;
      if (params->words.width == 4) ((uint32_t *)params->words.data)[position] = ls_upper(words[i]);
      if (params->words.width == 8) ((uint64_t *)params->words.data)[position] = words[i];
    }
  }
}
