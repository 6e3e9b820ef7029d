/* The warp sort, by shuffles alone. Entries carry everything through the team's network; or, where
 * a lane has few items, packed words go through it and the keys and values are fetched afterwards.
 */
#ifndef LANESORT_DETAIL_WARP_SORT_H
#define LANESORT_DETAIL_WARP_SORT_H

#include "carry.h"
#include "packed.h"

LS_DEVICE ls_team ls_warp_team(const ls_spec *spec) {
  const uint32_t lanes = (uint32_t)spec->threads;
  const ls_team team = {ls_flat_thread() % lanes, lanes, lanes, 0, NULL};
  return team;
}

/* Puts at least the first k in order. */
LS_DEVICE void ls_warp_carry(ls_spec spec, ls_cargo cargo, int valid, int k, int descending) {
  const int capacity = spec.items * spec.threads;
  const ls_team team = ls_warp_team(&spec);
  uint32_t words[LS_MOST_ITEMS * LS_MOST_WIDTH];
  const ls_entries entries = ls_load_cargo(&spec, &cargo, team.thread * (uint32_t)spec.items,
                                           ls_clamp_count(valid, capacity), descending, words);
  ls_sort_team(&entries, &team, ls_clamp_count(k, capacity));
  ls_unload_cargo(&entries, &cargo);
}

/* Fetching a word costs a step for each of a lane's items, and carrying it one for each of the
 * network's n (n + 1) / 4 comparators an item, in a tile of 2^n. */
LS_DEVICE int ls_prefers_packed(const ls_spec *spec, const ls_cargo *cargo) {
  const int n = 32 - ls_digit_bits(spec);
  const int placed = cargo->wants_indices || (cargo->value_bytes && spec->stable);
  return spec->method == LANESORT_METHOD_AUTO && spec->type && placed &&
         4 * (spec->items + 3) <= n * (n + 1);
}

LS_DEVICE void ls_warp_sort(ls_spec spec, ls_cargo cargo, int valid, int descending) {
  if (!ls_prefers_packed(&spec, &cargo)) {
    ls_warp_carry(spec, cargo, valid, INT32_MAX, descending);
    return;
  }
  const ls_team team = ls_warp_team(&spec);
  uint32_t keys[2 * LS_MOST_ITEMS], sources[LS_MOST_ITEMS];
  const ls_tile_keys tile = {spec, ls_whole_key_coder(&spec, LS_WITH_TIES, descending),
                             keys, ls_clamp_count(valid, spec.items * spec.threads),
                             team, team};
  ls_read_keys(&tile, cargo.keys);
  const ls_span span = ls_find_span(&tile);
  ls_packed_sort(&tile, &span, sources);
  ls_write_keys(&tile, cargo.keys);
  ls_gather_items(&spec, &team, cargo.values, cargo.value_bytes, sources);
  LS_UNROLL for (int i = 0; i < spec.items; i++) {
    if (cargo.wants_indices) cargo.indices[i] = (int)sources[i];
  }
}

#endif
