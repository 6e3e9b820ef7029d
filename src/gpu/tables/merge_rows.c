/* One pass of a merge sort by comparison, for a matrix whose rows are few for their width. A warp
 * finds a row's rank in the neighbouring run by binary search, and compares two rows side by side.
 */
#include "gpu/tables/entries.h"

LS_DEVICE int precedes(const ls_merge_rows_params *params, uint32_t a, uint32_t b) {
  const ls_column *column = &params->column;
  const ls_series row = {NULL, params->part_step, column->keys.width};
  LS_ROLLED for (int64_t first = 0; first < params->parts; first += LS_ITEMS * LS_WARP) {
    const char *keys = column->keys.data + first * params->part_step;
    uint32_t parts[LS_ITEMS];
    uint64_t of_a[LS_ITEMS], of_b[LS_ITEMS];
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      parts[i] = (uint32_t)ls_min64(i * LS_WARP + ls_thread() % LS_WARP, params->parts - first - 1);
    }
    ls_read_entries(of_a, &row, keys + a * column->keys.step, parts);
    ls_read_entries(of_b, &row, keys + b * column->keys.step, parts);
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      const uint64_t code = ls_column_code(column, of_a[i]),
                     other = ls_column_code(column, of_b[i]);
      const uint64_t unequal = ls_ballot(code != other);
      if (unequal) return (ls_ballot(code < other) & unequal & (0 - unequal)) != 0;
    }
  }
  return a < b;
}

LS_DEVICE uint32_t row_at(const ls_merge_rows_params *params, uint32_t position) {
  return params->run_length == 1 ? position : params->from[position];
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_merge_rows_params) {
  const ls_merge_rows_params *params = LS_PARAMS;
  const uint32_t run = params->run_length, warps = ls_threads() / LS_WARP;
  ls_grid_dependency_wait();
  LS_ROLLED for (uint32_t position = ls_block() * warps + ls_thread() / LS_WARP;
                 position < params->rows; position += ls_blocks() * warps) {
    const uint32_t row = row_at(params, position), neighbour = (position & (0 - run)) ^ run;
    uint32_t low = neighbour;
    LS_ROLLED for (uint32_t high = ls_min32(neighbour + run, params->rows); low < high;) {
      const uint32_t middle = (low + high) / 2;
      if (precedes(params, row_at(params, middle), row)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    if (ls_thread() % LS_WARP == 0) params->to[(position & ~run) + low - neighbour] = row;
  }
}
