/* Odd-even transposition across a block. It swaps only neighbours that are out of order, so it is
 * stable, and it stops once there are none: that makes it the cheap way to check and to finish the
 * work of the methods that may leave a little disorder. */
#ifndef LANESORT_DETAIL_ODD_EVEN_H
#define LANESORT_DETAIL_ODD_EVEN_H

#include "team.h"

LS_DEVICE void ls_transpose_own(const ls_entries *entries, int first) {
  LS_UNROLL for (int i = first; i + 1 < entries->items; i += 2) {
    ls_order_entries(entries, i, i + 1, i / 2);
  }
}

/* Gets the entries on either side of this thread's; at the block's ends, some of its own. They pass
 * between warps through the scratch, which must be free, and is again after a barrier. */
LS_DEVICE void ls_fetch_neighbours(const ls_entries *entries, const ls_team *team, uint32_t *left,
                                   uint32_t *right) {
  const uint32_t *first = ls_entry(entries, 0), *last = ls_entry(entries, entries->items - 1);
  const uint32_t lane = team->thread % 32, warp = team->thread / 32;
  const ls_team warps = {warp, team->size / 32, 1, team->scratch};
  LS_UNROLL for (int w = 0; w < entries->width; w++) {
    left[w] = ls_shuffle_up(last[w], 1);
    right[w] = ls_shuffle(first[w], team->thread % LS_WARP + (lane < 31));
  }
  if (warps.size == 1) return;
  if (lane == 0) ls_post_entry(entries, &warps, warp, 0, first);
  if (lane == 31) ls_post_entry(entries, &warps, warp, 1, last);
  ls_sync_block();
  if (lane == 0 && warp > 0) ls_fetch_entry(entries, &warps, warp - 1, 1, left);
  if (lane == 31 && warp + 1 < warps.size) ls_fetch_entry(entries, &warps, warp + 1, 0, right);
}

/* Returns whether the block is sorted after at most `rounds`; one for each item always do. The
 * scratch must be free, and is again on return. */
LS_DEVICE int ls_odd_even_sort(const ls_entries *entries, const ls_team *team, uint32_t rounds) {
  uint32_t *first = ls_entry(entries, 0), *last = ls_entry(entries, entries->items - 1);
  const int has_left = team->thread > 0, has_right = team->thread + 1 < team->size;
  LS_ROLLED for (uint32_t round = 0;; round++) {
    uint32_t left[LS_MOST_WIDTH], right[LS_MOST_WIDTH];
    ls_fetch_neighbours(entries, team, left, right);
    const int right_falls = has_right & ls_precedes(entries, right, last);
    int falls = right_falls;
    LS_UNROLL for (int i = 1; i < entries->items; i++) {
      falls |= ls_precedes(entries, ls_entry(entries, i), ls_entry(entries, i - 1));
    }
    if (!ls_sync_block_any(falls)) return 1;
    if (round == rounds) return 0;

    /* A thread's only item meets its two neighbours in turn. */
    const int left_falls = has_left & ls_precedes(entries, first, left);
    const int both = entries->items > 1, leftwards = (team->thread + round) % 2 != 0;
    ls_take_entry(entries, left_falls & (both | leftwards), first, left);
    ls_take_entry(entries, right_falls & (both | !leftwards), last, right);
    ls_transpose_own(entries, 0);
    ls_transpose_own(entries, 1);
  }
}

#endif
