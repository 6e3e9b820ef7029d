/* The warp sort: entries that carry everything, through the team's network by shuffles alone. */
#ifndef LANESORT_DETAIL_WARP_SORT_H
#define LANESORT_DETAIL_WARP_SORT_H

#include "carry.h"
#include "team.h"

LS_DEVICE void ls_warp_sort(ls_spec spec, ls_cargo cargo, int valid, int k, int descending) {
  const uint32_t lanes = (uint32_t)spec.threads;
  const int capacity = spec.items * spec.threads;
  const ls_team team = {ls_flat_thread() % lanes, lanes, lanes, NULL};
  uint32_t words[LS_MOST_ITEMS * LS_MOST_WIDTH];
  const ls_entries entries = ls_load_cargo(&spec, &cargo, team.thread * (uint32_t)spec.items,
                                           ls_clamp_count(valid, capacity), descending, words);
  ls_sort_team(&entries, &team, ls_clamp_count(k, capacity));
  ls_unload_cargo(&entries, &cargo);
}

#endif
