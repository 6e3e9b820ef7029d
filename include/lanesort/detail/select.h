/* A block's top-k without sorting the tile. The k-th of the threads' first entries bounds the
 * answer, and unless the best keys crowd into few threads, little more than k entries reach that
 * bound. Both the bound and those entries are found by sorting just one entry a thread. */
#ifndef LANESORT_DETAIL_SELECT_H
#define LANESORT_DETAIL_SELECT_H

#include "team.h"

/* Returns whether it put the first k >= 1 entries in order; if not, it changed none. */
LS_DEVICE int ls_select(const ls_entries *entries, const ls_team *team, uint32_t k) {
  if (k > team->size) return 0;
  uint32_t own[LS_MOST_WIDTH], bound[LS_MOST_WIDTH];
  uint32_t *count = ls_posted(entries, team, 1, 1, 0);
  ls_entries single = *entries;
  single.words = own;
  single.items = 1;

  ls_copy_words(own, ls_entry(entries, 0), entries->width);
  LS_UNROLL for (int i = 1; i < entries->items; i++) {
    ls_take_entry(entries, ls_precedes(entries, ls_entry(entries, i), own), own,
                  ls_entry(entries, i));
  }
  ls_sort_team(&single, team, k);
  ls_sync_block();
  if (team->thread == k - 1) {
    ls_post_entry(entries, team, 0, 1, own);
    *count = 0;
  }
  ls_sync_block();

  ls_fetch_entry(entries, team, 0, 1, bound);
  LS_UNROLL for (int i = 0; i < entries->items; i++) {
    if (ls_precedes(entries, bound, ls_entry(entries, i))) continue;
    const uint32_t place = ls_atomic_add(count, 1);
    if (place < team->size) ls_post_entry(entries, team, place, 0, ls_entry(entries, i));
  }
  ls_sync_block();
  if (*count > team->size) return 0;

  ls_copy_words(own, bound, entries->width); /* spare copies of the bound sort behind the answer */
  if (team->thread < *count) ls_fetch_entry(entries, team, team->thread, 0, own);
  ls_sort_team(&single, team, k);
  ls_sync_block();
  ls_post_entry(entries, team, team->thread, 0, own);
  ls_sync_block();
  LS_UNROLL for (int i = 0; i < entries->items; i++) {
    const uint32_t position = team->thread * (uint32_t)entries->items + (uint32_t)i;
    if (position < k) ls_fetch_entry(entries, team, position, 0, ls_entry(entries, i));
  }
  return 1;
}

#endif
