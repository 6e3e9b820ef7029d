/* Copies through the items that lie outside every segment, and reports on the offsets. */
#include "gpu/common/teams.h"
#include "gpu/segmented/params.h"

/* What the segments of a row cover. */
LS_DEVICE ls_window covered(const ls_segment_params *params, int64_t row) {
  const ls_segments *all = &params->problem.segments;
  if (!all->offsets.width)
    return ls_clamped_window(&params->problem.sort.rows, &all->starts, &all->lengths, row);
  ls_window window = {0, 0};
  if (params->bin_counts->bad) return window;
  window.start = ls_offset(&all->offsets, 0);
  window.length = ls_offset(&all->offsets, all->count) - window.start;
  return window;
}

/* Moves the items named in `outside`, in parts of `unit` bytes. With no `from`, their positions. */
LS_DEVICE void copy_items(const ls_segment_params *params, const ls_piece *piece, uint32_t outside,
                          const ls_operand *from, const ls_operand *to, int unit) {
  const ls_rows *rows = &params->problem.sort.rows;
  if (!to->width || (from && from->data == to->data)) return;
  const char *source =
      from ? ls_row_start(rows, from, piece->row) + piece->position * from->step : NULL;
  char *target = ls_row_start(rows, to, piece->row) + piece->position * to->step;
  LS_ROLLED for (int offset = 0; offset < to->width; offset += unit) {
    LS_UNROLL for (int each = 1; each <= 8; each *= 2) {
      if (!ls_has_width(unit, each)) continue;
      const uint32_t team_log = ls_here(params->team_log);
      uint64_t bits[LS_ITEMS];
      LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
        bits[i] = (uint64_t)piece->position + (i << team_log);
        if (from && outside >> i & 1)
          bits[i] = ls_read_bits(source + offset + (i << team_log) * from->step, each);
      }
      LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
        if (outside >> i & 1)
          ls_write_bits(target + offset + (i << team_log) * to->step, bits[i], each);
      }
    }
  }
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_segment_params) {
  const ls_segment_params *params = LS_PARAMS;
  const ls_sort_problem *sort = &params->problem.sort;
  int32_t *status = params->problem.segments.status;
  ls_grid_dependency_wait();
  if (status && !ls_block() && !ls_thread())
    *status = params->bin_counts->bad ? LANESORT_ERROR_ARGUMENT : LANESORT_OK;
  if (!ls_copies_through(sort)) return;
  if (sort->rows.count == 1 && covered(params, 0).length == sort->rows.length) return;

  ls_piece piece = ls_first_piece(sort->rows.length, params->team_log);
  for (; piece.row < sort->rows.count; ls_next_piece(&piece)) {
    const ls_window window = covered(params, piece.row);
    const int64_t from_start = piece.position - window.start;
    if (from_start >= 0 && from_start + ((LS_ITEMS - 1) << params->team_log) < window.length)
      continue;
    uint32_t outside = 0;
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      const int64_t stride = i << params->team_log;
      const int inside = (uint64_t)(from_start + stride) < (uint64_t)window.length;
      outside |= (uint32_t)(!inside && piece.position + stride < sort->rows.length) << i;
    }
    if (!outside) continue;
    copy_items(params, &piece, outside, &sort->keys, &sort->keys_out, sort->keys.width);
    copy_items(params, &piece, outside, &sort->values, &sort->values_out, params->value_unit);
    copy_items(params, &piece, outside, NULL, &sort->indices_out, sort->indices_out.width);
  }
}
