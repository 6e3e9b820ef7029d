/* The kth item of one row a block, or a cluster. It counts the keys under a sampled bracket, and
 * selects among those inside. If the item lies outside, the next bracket adjoins this one on that
 * side. */
#include "gpu/bracket/cluster.h"
#include "gpu/bracket/sample.h"

/* The item's place in the list. A cluster's other blocks help with the first attempt only. */
LS_DEVICE uint32_t list_item(const ls_bracket_params *params, const ls_key_window *window) {
  const uint32_t item = params->first, room = ls_list_room();
  ls_bracket bracket = {{0, 0}, {0, 0}};
  int needs_low = 1, needs_high = 1;
  LS_ROLLED for (uint32_t attempt = 0;; attempt++) {
    const ls_key_window slice = ls_own_slice(*window, attempt ? 1 : ls_cluster_blocks());
    ls_word samples[LS_OWN_SAMPLES];
    ls_draw_sample(params, window, ls_first_tile(&slice), samples);
    LS_ROLLED for (int side = needs_low ? -1 : 1; side <= needs_high; side += 2) {
      const ls_bound bound = ls_sampled_bound(params, window, samples, item, side, attempt);
      if (side < 0) bracket.low = bound;
      if (side > 0) bracket.high = bound;
    }
    uint32_t under = 0;
    const ls_bound high = bracket.high;
    uint32_t count = ls_collect(params, &slice, &bracket, room / 4 * 3, &under);
    under = ls_block_scan(under, ls_shared_mailbox()->tile_scans[0]).total;
    if (!attempt && ls_cluster_blocks() > 1) {
      /* A list that had to be cut down leaves a gap among the others'. */
      const int whole = high.code == bracket.high.code && high.position == bracket.high.position;
      count = ls_pool_lists(params, whole ? count : room + 1, &under);
      if (ls_cluster_block()) return 0;
      needs_low = needs_high = 0;
      if (!count) continue;
    }
    if (item - under < count) {
      ls_word codes[LS_OWN_CANDIDATES];
      return ls_rank_candidates(params, count, item - under, LS_PLACE_ALONE, codes).position - 1;
    }
    ls_sync_block();
    needs_low = item < under;
    needs_high = !needs_low;
    if (needs_low) bracket.high = bracket.low;
    if (needs_high) bracket.low = bracket.high;
  }
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_bracket_params) {
  const ls_bracket_params *params = LS_PARAMS;
  const uint32_t row = (uint32_t)params->first_block + (ls_block() >> ls_log(ls_cluster_blocks()));
  const ls_key_window window = ls_window_of_row(params, row);
  uint64_t key = params->padding;
  int32_t index = -1;
  if (params->first < window.end - window.begin) {
    const uint32_t place = list_item(params, &window);
    if (ls_cluster_block()) return;
    key = ls_right_align(ls_listed_keys()[place], ls_width_of_keys(params));
    index = window.first_index + (int32_t)ls_listed_positions(params)[place];
  }
  if (!ls_thread() && !ls_cluster_block())
    ls_put_result(params, ls_results_of_row(params, row), 0, key, index);
}
