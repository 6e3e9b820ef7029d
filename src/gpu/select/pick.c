/* The last step of a top-k or kth by offsets: takes each sorted segment's items, and pads. */
#include "gpu/common/teams.h"
#include "gpu/select/params.h"

LS_DEVICE void pick(const ls_operand *output, const char *sorted, int sorted_width,
                    const ls_piece *piece, uint32_t team_log, int64_t first, int64_t real,
                    int64_t count, uint64_t padding) {
  const int width = output->width;
  if (!width) return;
  char *row = output->data + piece->row * output->strides[0];
  LS_UNROLL_4 for (int i = 0; i < LS_ITEMS; i++) {
    const int64_t at = piece->position + (i << team_log);
    const uint64_t bits =
        at < real ? ls_read_bits(sorted + (first + at) * sorted_width, sorted_width) : padding;
    if (at < count) ls_write_bits(row + at * output->step, bits, width);
  }
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_pick_params) {
  const ls_pick_params *params = LS_PARAMS;
  const ls_select_problem *problem = &params->problem;
  ls_grid_dependency_wait();
  const int good = !params->bin_counts->bad;
  ls_piece piece = ls_first_piece(problem->count, params->team_log);
  for (; piece.row < problem->rows.count; ls_next_piece(&piece)) {
    const int64_t first = (good ? ls_offset(&problem->starts, piece.row) : 0) + problem->first;
    const int64_t real = (good ? ls_offset(&problem->starts, piece.row + 1) : 0) - first;
    pick(&problem->keys_out, params->keys, problem->keys.width, &piece, params->team_log, first,
         real, problem->count, problem->padding);
    pick(&problem->indices_out, params->indices, params->index_width, &piece, params->team_log,
         first, real, problem->count, UINT64_MAX);
  }
}
