/* Ends a radix select over many blocks: each writes what the settled cut takes from its slice, in
 * order of position. A slice that has nothing to give is not read. */
#include "gpu/select/register_tile.h"

/* How many results come before a slice, from its scanned cut counts. */
LS_DEVICE int64_t results_before(const ls_row_cut *cut, int takes_under, ls_cut_counts cut_counts) {
  if (!takes_under) return cut_counts.inside > (uint64_t)cut->rank;
  return (int64_t)(cut_counts.under + ls_min64(cut_counts.inside, cut->rank + 1));
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_select_params) {
  const ls_select_params *params = LS_PARAMS;
  const ls_select_problem *problem = &params->problem;
  const ls_grid_select *grid = &params->grid;
  ls_grid_dependency_wait();
  const ls_place place = ls_locate_block(params);
  ls_row_view keys = ls_key_view(problem, place.row);
  ls_write_padding(problem, &keys, place, params->blocks_per_row);
  const int64_t length = ls_slice_length(keys.end, params->blocks_per_row, grid->least_log);
  if (!ls_real_items(problem, &keys) || place.part * length >= keys.end) return;
  ls_trim_view(&keys, place.part * length, length);

  const ls_row_cut found = grid->cuts[place.row];
  const ls_cut_counts *cut_counts =
      grid->slice_cuts + place.row * (params->blocks_per_row + 1) + place.part;
  const int takes_under = !problem->first;
  int64_t written = results_before(&found, takes_under, cut_counts[0]);
  const int64_t end = results_before(&found, takes_under, cut_counts[1]);
  const int64_t left =
      (int64_t)ls_max64(found.rank + 1, cut_counts->inside) - (int64_t)cut_counts->inside;
  const int32_t to = (int32_t)ls_min64(left, length);
  ls_cut cut = {(ls_word)found.least, (ls_word)found.greatest, takes_under,
                takes_under ? 0 : to - 1, to};

  uint32_t *mailbox = (uint32_t *)ls_shared(), *list = mailbox + LS_MAILBOX_WORDS;
  const ls_outputs outputs = ls_row_outputs(problem, place.row);
  const ls_candidates candidates = ls_whole_view(&keys);
  LS_ROLLED for (uint32_t first = 0; written < end; first += ls_threads() * LS_ITEMS) {
    ls_register_tile tile;
    ls_load_tile(&candidates, first, ls_key_width(problem), &tile);
    const uint32_t taken = ls_take(&tile, &cut, list, mailbox);
    ls_write_listed(problem, &outputs, &candidates, list, taken, written);
    written += taken;
  }
}
