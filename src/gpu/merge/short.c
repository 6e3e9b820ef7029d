/* Merges rows too short to fill a block. Each thread searches the diagonal of one item. */
#include "gpu/common/teams.h"
#include "gpu/merge/merge_path.h"

/* Gives the item's position in the first run, or past that in the second. */
LS_DEVICE int64_t find_source(const ls_merge_params *params, int64_t row, int64_t diagonal) {
  const ls_runs runs = ls_runs_at(params, row, 0);
  int64_t low = ls_lowest_crossing(&runs, diagonal), high = ls_highest_crossing(&runs, diagonal);
  ls_narrow_crossing(params, &runs, diagonal, 1, &low, &high);
  const int from_first =
      low < runs.first_length && (diagonal - low == runs.second_length ||
                                  ls_is_before_diagonal(params, &runs, low, diagonal + 1));
  return from_first ? low : runs.first_length + diagonal - low;
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_merge_params) {
  const ls_merge_params *params = LS_PARAMS;
  const ls_rows *rows = &params->rows;
  ls_grid_dependency_wait();
  ls_piece piece = ls_first_piece(rows->length, params->team_log);
  for (; piece.row < rows->count; ls_next_piece(&piece)) {
    if (piece.position >= rows->length) continue;
    const int64_t source = find_source(params, piece.row, piece.position);
    const int second = source >= params->run_length;
    LS_UNROLL for (int number = LS_KEYS; number < LS_TRANSFERS; number++) {
      const ls_transfer *transfer = &params->transfers[number];
      if (!transfer->to.width) continue;
      char *to = ls_row_start(rows, &transfer->to, piece.row) + piece.position * transfer->to.step;
      if (number == LS_INDICES) {
        ls_write_bits(to, (uint64_t)source, transfer->to.width);
        continue;
      }
      const ls_operand *input = second ? &transfer->second : &transfer->from;
      const char *from = ls_row_start(rows, input, piece.row) +
                         (source - second * params->run_length) * input->step;
      LS_ROLLED for (int offset = 0; offset < transfer->to.width; offset += transfer->unit) {
        ls_write_bits(to + offset, ls_read_bits(from + offset, transfer->unit), transfer->unit);
      }
    }
  }
}
