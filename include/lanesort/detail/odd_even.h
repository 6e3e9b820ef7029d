/* Odd-even transposition across a team. It swaps only neighbours that are out of order, so it is
 * stable, and it stops once there are none: that makes it the cheap way to check and to finish the
 * work of the methods that may leave a little disorder. */
#ifndef LANESORT_DETAIL_ODD_EVEN_H
#define LANESORT_DETAIL_ODD_EVEN_H

#include "teamwork.h"

LS_DEVICE void ls_transpose_own(const ls_entries *entries, int first) {
  LS_UNROLL for (int i = first; i + 1 < entries->items; i += 2) {
    ls_order_entries(entries, i, i + 1, i / 2);
  }
}

/* Returns 0 if the team is not sorted after at most `rounds`, and else 1 more than it took; one for
 * each item always do. The scratch must be free, and is again on return. */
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
    if (!ls_team_any(team, falls)) return (int)round + 1;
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
