/* Ends a radix select over many blocks: each writes what the settled cut takes from its slab, in
 * order of position. A slab that has nothing to give is not read. */
#include "chunk.h"

/* How many results come before a slab, from its tally. */
LS_DEVICE int64_t results_before(const ls_row_cut *cut, int takes_under, ls_tally tally) {
  if (!takes_under) return tally.inside > (uint64_t)cut->rank;
  return (int64_t)(tally.under + ls_min64(tally.inside, cut->rank + 1));
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_select_params) {
  const ls_select_params *params = LS_PARAMS;
  const ls_select_problem *problem = &params->problem;
  const ls_slabs *slabs = &params->slabs;
  ls_follow_previous_kernel();
  const ls_place place = ls_locate_block(params);
  ls_line keys = ls_key_line(problem, place.row);
  ls_write_padding(problem, &keys, place, params->blocks_per_row);
  const int64_t length = ls_slab_length(keys.end, params->blocks_per_row, slabs->least_log);
  if (!ls_real_items(problem, &keys) || place.part * length >= keys.end) return;
  ls_trim_line(&keys, place.part * length, length);

  const ls_row_cut found = slabs->cuts[place.row];
  const ls_tally *tally = slabs->tallies + place.row * (params->blocks_per_row + 1) + place.part;
  const int takes_under = !problem->first;
  int64_t written = results_before(&found, takes_under, tally[0]);
  const int64_t end = results_before(&found, takes_under, tally[1]);
  const int64_t left = (int64_t)ls_max64(found.rank + 1, tally->inside) - (int64_t)tally->inside;
  const int32_t to = (int32_t)ls_min64(left, length);
  ls_cut cut = {(ls_word)found.least, (ls_word)found.greatest, takes_under,
                takes_under ? 0 : to - 1, to};

  uint32_t *mailbox = (uint32_t *)ls_shared(), *list = mailbox + LS_MAILBOX_WORDS;
  const ls_outputs outputs = ls_row_outputs(problem, place.row);
  const ls_candidates candidates = ls_whole_line(&keys);
  LS_ROLLED for (uint32_t first = 0; written < end; first += ls_threads() * LS_ITEMS) {
    ls_chunk chunk;
    ls_load_chunk(&candidates, first, ls_key_width(problem), &chunk);
    const uint32_t taken = ls_take(&chunk, &cut, list, mailbox);
    ls_write_listed(problem, &outputs, &candidates, list, taken, written);
    written += taken;
  }
}
