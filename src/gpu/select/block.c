/* Top-k and kth of one row a block.
 *
 * With many rows the kernel also makes their minima, so that some blocks select while others keep
 * the memory busy. Several blocks then read a row, and the last to finish selects. */
#include "gpu/select/block.h"
#include "gpu/select/minima.h"

LS_DEVICE int finishes_last(const ls_select_params *params, int64_t row) {
  int last = 0;
  ls_grid_dependency_wait();
  ls_sync_block();
  if (!ls_thread()) {
    ls_fence();
    last = ls_atomic_add(&params->finished[row], 1) + 1 == params->blocks_per_row;
    ls_fence();
  }
  return ls_sync_block_any(last);
}

/* Returns whether this block has the row's levels. */
LS_DEVICE int make_levels(const ls_select_params *params, ls_place place) {
  int64_t parts = params->blocks_per_row;
  LS_ROLLED for (int level = 1; level <= params->top_level; level++, parts = 1, place.part = 0) {
    ls_make_level(params, level, place, parts);
    if (parts > 1 && !finishes_last(params, place.row)) return 0;
    ls_sync_block();
  }
  return 1;
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_select_params) {
  const ls_select_params *params = LS_PARAMS;
  ls_place place = {params->first_block + ls_block(), 0};
  if (LS_ITEMS == LS_CROWDED_ITEMS && params->blocks_per_row) {
    place = ls_locate_block(params);
    if (!make_levels(params, place)) return;
  }
  const int level = (int)ls_thread();
  /* The caller's operands were ready before the call's first kernel began. */
  if (level <= params->top_level) {
    const ls_row_view keys = ls_key_view(&params->problem, place.row);
    ls_row_facts()->views[level] = level ? ls_level_view(params, place.row, &keys, level) : keys;
  }
  ls_block_select(params, place.row, params->top_level, 0);
}
