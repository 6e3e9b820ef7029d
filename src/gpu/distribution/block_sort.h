/* Sorts a block's items by distribution, at a cost per key that does not grow with their number.
 *
 * An estimate of the keys' distribution gives each a bin (estimate.h), and one counting sort deals
 * them to within a few places of their own (places.h). Bins that the estimate left too full are
 * split (refine.h), and a few rounds of transposition finish (settle.h). Dobosiewicz (1978) and
 * Neubert's Flashsort (1998) sort so on one processor. */
#ifndef LS_GPU_DISTRIBUTION_BLOCK_SORT_H
#define LS_GPU_DISTRIBUTION_BLOCK_SORT_H

#include "gpu/distribution/refine.h"
#include "gpu/distribution/settle.h"

/* `whole_row` says whether the keys may be of any distribution, rather than from a narrow
 * range. The block's words may be in use until its first barrier. It waits for asynchronous copies,
 * and ends with a barrier. */
LS_DEVICE void ls_sort_items(const ls_block_items *block, const ls_word *items, int whole_row) {
  uint32_t *counters = (uint32_t *)block->words, places[LS_ITEMS];
  /* All lanes agree, but knowing it spares a register. */
  const int varies =
      (int)ls_uniform((uint32_t)ls_estimate_bins(block, items, whole_row, counters, places));
  LS_ROLLED while (varies) {
    if (ls_has_items(block)) ls_count_bins(places, counters);
    ls_sync_block();
    const int any_heavy = ls_scan_bins(block, counters);
    ls_take_places(block, places, counters);
    if (!any_heavy) break;
    if (ls_split_heavy_bins(block, items, counters, places)) continue;
    LS_EACH_ITEM(i) places[i] &= 0xffff;
    break;
  }
  if (ls_has_items(block)) {
    const int first = (int)ls_first_striped();
    LS_EACH_ITEM(i) {
      LS_ASSERT(places[i] < ls_capacity());
      block->words[LS_PAIRS ? first + LS_LANES * i : (int)places[i]] = items[i];
      if (LS_PAIRS) ((uint16_t *)block->origins)[places[i]] = (uint16_t)(first + LS_LANES * i);
    }
  }
  ls_copy_wait();
  ls_sync_block();
  if (varies) ls_settle(block);
}

#endif
