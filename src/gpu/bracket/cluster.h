/* The blocks of a cluster share a row. Each lists the candidates of its own slice, against the same
 * bound, and the first block then gets all the lists. */
#ifndef LS_GPU_BRACKET_CLUSTER_H
#define LS_GPU_BRACKET_CLUSTER_H

#include <lanesort/detail/simt_cluster.h>

#include "gpu/bracket/candidates.h"

/* This block's part of the window, in whole strips, if `blocks` share it. It may be empty. */
LS_DEVICE ls_key_window ls_own_slice(ls_key_window window, uint32_t blocks) {
  const uint32_t strips = (window.end - 1) / LS_STRIP_KEYS >> ls_log(blocks);
  const uint32_t keys = (strips + 1) * LS_STRIP_KEYS, first = ls_cluster_block() * keys;
  window.begin = ls_max32(window.begin, first);
  window.end = ls_min32(window.end, first + keys);
  return window;
}

/* Appends every block's list of `count` to the first's, and returns their total, or 0 if they
 * do not fit. It also sums the blocks' `under`, unless that is NULL. */
LS_DEVICE uint32_t ls_pool_lists(const ls_bracket_params *params, uint32_t count, uint32_t *under) {
  const uint32_t lane = ls_thread() % LS_LANES;
  uint64_t *counts = &ls_shared_mailbox()->counts;
  if (!ls_thread()) *counts = (uint64_t)(under ? *under : 0) << 32 | count;
  ls_sync_cluster();
  const uint64_t both =
      lane < ls_cluster_blocks() ? *(uint64_t *)ls_shared_of_block(counts, lane) : 0;
  const uint32_t of_block = (uint32_t)both;
  if (under) *under = ls_sum_of_32(ls_upper(both));
  const uint32_t before = ls_sum_of_32(lane < ls_cluster_block() ? of_block : 0);
  const uint32_t total = ls_sum_of_32(of_block);
  if (ls_cluster_block() && total <= ls_list_room()) {
    ls_word *keys = (ls_word *)ls_shared_of_block(ls_listed_keys(), 0) + before;
    uint32_t *positions = (uint32_t *)ls_shared_of_block(ls_listed_positions(params), 0) + before;
    LS_ROLLED for (uint32_t i = ls_thread(); i < count; i += ls_threads()) {
      keys[i] = ls_listed_keys()[i];
      positions[i] = ls_listed_positions(params)[i];
    }
  }
  ls_sync_cluster();
  return total <= ls_list_room() ? total : 0;
}

#endif
