/* A block's merge sort. Runs double in length; to merge two, each thread finds where its share
 * starts by a binary search along a diagonal (Odeh, Green, Mwassi, Shmueli and Birk's merge path)
 * and takes its entries one by one. It makes the fewest comparisons of the block methods, and needs
 * a plane for each word of an entry. */
#ifndef LANESORT_DETAIL_MERGE_PATH_H
#define LANESORT_DETAIL_MERGE_PATH_H

#include "plane.h"

LS_DEVICE uint32_t *ls_plane_of_word(const ls_spec *spec, const ls_team *team, int w) {
  return team->scratch + (uint32_t)(w * LS_PLANE_WORDS(spec->items, spec->threads));
}

/* Past the tile's end it reads the last entry. */
LS_DEVICE void ls_entry_at(const ls_entries *entries, const ls_team *team, uint32_t position,
                           uint32_t *entry) {
  const ls_spec *spec = &entries->spec;
  const uint32_t last = (uint32_t)(spec->items * spec->threads - 1);
  LS_UNROLL for (int w = 0; w < entries->width; w++) {
    entry[w] = ls_plane_of_word(spec, team, w)[ls_plane_slot(spec, ls_min32(position, last))];
  }
}

/* Takes this thread's share of the merge of [begin, middle) and [middle, end). */
LS_DEVICE void ls_merge_runs(const ls_entries *entries, const ls_team *team, uint32_t begin,
                             uint32_t middle, uint32_t end) {
  const uint32_t taken = team->thread * (uint32_t)entries->items - begin;
  uint32_t a[LS_MOST_WIDTH], b[LS_MOST_WIDTH];
  uint32_t low = taken - ls_min32(taken, end - middle), high = ls_min32(taken, middle - begin);
  while (low < high) {
    const uint32_t from_a = (low + high) / 2;
    ls_entry_at(entries, team, begin + from_a, a);
    ls_entry_at(entries, team, middle + taken - 1 - from_a, b);
    if (ls_precedes(entries, b, a)) {
      high = from_a;
    } else {
      low = from_a + 1;
    }
  }

  uint32_t at_a = begin + low, at_b = middle + taken - low;
  ls_entry_at(entries, team, at_a, a);
  ls_entry_at(entries, team, at_b, b);
  LS_UNROLL for (int i = 0; i < entries->items; i++) {
    const int from_b = (at_b < end) & ((at_a >= middle) | ls_precedes(entries, b, a));
    uint32_t next[LS_MOST_WIDTH];
    LS_UNROLL for (int w = 0; w < entries->width; w++) {
      ls_entry(entries, i)[w] = from_b ? b[w] : a[w];
    }
    at_a += (uint32_t)!from_b;
    at_b += (uint32_t)from_b;
    ls_entry_at(entries, team, from_b ? at_b : at_a, next);
    ls_take_entry(entries, !from_b, a, next);
    ls_take_entry(entries, from_b, b, next);
  }
}

LS_DEVICE void ls_merge_sort(const ls_entries *entries, const ls_team *team) {
  const ls_spec *spec = &entries->spec;
  const uint32_t items = (uint32_t)spec->items;
  ls_entries merging = *entries; /* merges are stable without the help of positions */
  merging.by_position = 0;
  ls_run_network(entries, ls_smallest_network(spec->items), 0);
  LS_ROLLED for (uint32_t run = 1; run < team->size; run *= 2) {
    ls_sync_block();
    LS_UNROLL for (int i = 0; i < spec->items; i++) {
      const uint32_t slot = ls_item_slot(spec, team->thread, i, LANESORT_BLOCKED);
      LS_UNROLL for (int w = 0; w < entries->width; w++) {
        ls_plane_of_word(spec, team, w)[slot] = ls_entry(entries, i)[w];
      }
    }
    ls_sync_block();
    const uint32_t first = team->thread & ~(2 * run - 1);
    ls_merge_runs(&merging, team, first * items, ls_min32(first + run, team->size) * items,
                  ls_min32(first + 2 * run, team->size) * items);
  }
}

#endif
