/* Copies records by their indices. Neighbouring lanes take neighbouring units of the output. */
#include "gpu/common/teams.h"
#include "gpu/tables/params.h"

LS_DEVICE ls_vector read_unit(const char *at, int bytes) {
  if (bytes == LS_VECTOR_BYTES) return *(const ls_vector *)at;
  const uint64_t bits = ls_read_bits(at, bytes);
  const ls_vector unit = {{(uint32_t)bits, ls_upper(bits)}};
  return unit;
}

LS_DEVICE void write_unit(char *at, ls_vector unit, int bytes) {
  if (bytes == LS_VECTOR_BYTES) *(ls_vector *)at = unit;
  ls_write_bits(at, (uint64_t)unit.word[1] << 32 | unit.word[0], bytes);
}

LS_DEVICE void copy_piece(const ls_gather_params *params, const ls_piece *piece) {
  const ls_gather_problem *problem = &params->problem;
  const char *values = ls_row_start(&problem->rows, &problem->values, piece->row);
  const char *indices = ls_row_start(&problem->rows, &problem->indices, piece->row);
  char *out = ls_row_start(&problem->rows, &problem->values_out, piece->row);
  const int64_t end = problem->rows.length * params->units;
  int64_t from[LS_ITEMS], to[LS_ITEMS], chosen[LS_ITEMS];
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const uint64_t unit = ls_min64(piece->position + (i << params->team_log), end - 1);
    const int64_t item = (int64_t)(params->units == 1 ? unit : unit / (uint64_t)params->units);
    const int64_t within = ((int64_t)unit - item * params->units) * params->unit_bytes;
    const char *index = indices + item * problem->indices.step;
    chosen[i] = problem->indices.width == 4 ? *(const int32_t *)index : *(const int64_t *)index;
    from[i] = item * problem->values.step + within;
    to[i] = item * problem->values_out.step + within;
  }
  LS_UNROLL for (int bytes = 1; bytes <= LS_VECTOR_BYTES; bytes *= 2) {
    if (!ls_has_width(params->unit_bytes, bytes)) continue;
    ls_vector units[LS_ITEMS] = {{{0}}};
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      if ((uint64_t)chosen[i] < (uint64_t)problem->length)
        units[i] = read_unit(values + (from[i] + chosen[i] * problem->step), bytes);
    }
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      if (params->skips_missing && (uint64_t)chosen[i] >= (uint64_t)problem->length) continue;
      if (piece->position + (i << params->team_log) < end) write_unit(out + to[i], units[i], bytes);
    }
  }
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_gather_params) {
  const ls_gather_params *params = LS_PARAMS;
  const ls_rows *rows = &params->problem.rows;
  ls_piece piece = ls_first_piece(rows->length * params->units, params->team_log);
  ls_grid_dependency_wait();
  LS_ROLLED for (; piece.row < rows->count; ls_next_piece(&piece)) copy_piece(params, &piece);
}
