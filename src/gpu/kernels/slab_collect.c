/* Ends a radix select over many blocks: each writes what the settled cut takes from its slab, in
 * order of position. A slab that has nothing to give is not read. */
#include "chunk.h"

/* How many results come before a slab, from its tally. */
LS_DEVICE int64_t results_before(const ls_cut *cut, ls_tally tally) {
  const uint64_t inside = ls_min64(ls_max64(tally.inside, cut->from), cut->to) - cut->from;
  return (int64_t)((cut->takes_under ? tally.under : 0) + inside);
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_select_params) {
  const ls_select_params *params = LS_PARAMS;
  const ls_select_problem *problem = &params->problem;
  const ls_slabs *slabs = &params->slabs;
  ls_follow_previous_kernel();
  const ls_place place = ls_locate_block(params);
  ls_line keys = ls_key_line(problem, place.row);
  ls_write_padding(problem, &keys, place, params->blocks_per_row);
  if (!ls_real_items(problem, &keys) || place.part * slabs->length >= keys.end) return;
  ls_trim_line(&keys, place.part * slabs->length, slabs->length);

  const ls_row_cut found = slabs->cuts[place.row];
  const ls_tally *tally = slabs->tallies + place.row * (params->blocks_per_row + 1) + place.part;
  ls_cut cut = {(ls_word)found.least, (ls_word)found.greatest, !problem->first,
                problem->first ? found.rank : 0, found.rank + 1};
  int64_t written = results_before(&cut, tally[0]);
  const int64_t end = results_before(&cut, tally[1]);
  cut.from -= (int64_t)tally->inside;
  cut.to -= (int64_t)tally->inside;

  const ls_room room = ls_lay_out_room(params);
  const ls_candidates candidates = ls_whole_line(&keys, ls_key_width(problem));
  LS_ROLLED for (uint32_t first = 0; written < end; first += room.chunk) {
    const ls_chunk chunk = ls_load_chunk(&candidates, &room, first);
    const uint32_t taken = ls_take(&candidates, &room, &chunk, &cut, room.lists, UINT32_MAX);
    ls_write_listed(problem, place.row, &keys, room.lists, taken, written);
    written += taken;
  }
}
