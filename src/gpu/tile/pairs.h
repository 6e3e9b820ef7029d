/* Sorts tiles with indices or values, and tiles of 64-bit keys. The keys stay where they were
 * loaded while their order is found, and every output is then gathered through it. So keys keep
 * their bits, and values of any width cost the network nothing. Include row_io.h or segment_io.h
 * first, to say where the tiles are. */
#ifndef LS_GPU_TILE_PAIRS_H
#define LS_GPU_TILE_PAIRS_H

#include "gpu/tile/packed_sort.h"

/* Cuts sorted tiles down to the items that a top-k or kth keeps. */
LS_DEVICE void ls_trim_tile(const ls_tile_params *params, ls_tile *tile, uint32_t *origins) {
  tile->length = ls_min32(tile->length, params->kept);
  if (!params->first_kept) return;
  const uint32_t item = ls_row_item(tile);
  if (!ls_own_position(tile))
    origins[ls_slot(item, LS_ITEMS)] = origins[ls_slot(item + params->first_kept, LS_ITEMS)];
  ls_sync_block();
}

/* Makes the positions in a run's origins count from the starts of their segments. */
LS_DEVICE void ls_count_from_starts(const ls_tile *tile, uint32_t *origins) {
  const uint32_t starts = ls_starts_of(tile, 0), first = ls_own_position(tile);
  uint32_t start = 0, last = starts ? first + ls_log(starts) : 0;
  LS_ROLLED for (uint32_t mask = 1; mask < ls_min32(tile->team, LS_LANES); mask *= 2) {
    const uint32_t other = ls_shuffle_xor(last, mask);
    if (ls_thread() & mask) start = ls_max32(start, other);
    last = ls_max32(last, other);
  }
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    if (starts >> i & 1) start = first + i;
    origins[i] -= start;
  }
}

LS_DEVICE void ls_sort_job(const ls_tile_params *params, ls_tile_job job) {
  const ls_sort_problem *problem = &params->problem;
  ls_tile tile = ls_locate_tile(params, job);
  uint32_t *origins = (uint32_t *)ls_shared();
  ls_word *slots = (ls_word *)(origins + ls_slots(ls_threads(), LS_ITEMS));
  LS_ASSERT((uintptr_t)slots % LS_VECTOR_BYTES == 0);
  const ls_move load = {LS_LOAD, 0, slots, NULL, 0},
                gathered = {LS_STORE_GATHERED, 0, slots, origins, 0};

  ls_move_tile(params, &tile, &problem->keys, params->keys, 0, problem->keys.width, load);
  ls_sync_block();

  const ls_packed_tile packed = {&tile, problem, slots, origins};
  uint32_t own[LS_ITEMS];
  ls_sort_packed_tile(&packed, own);
  if (ls_counts_from_starts(params)) ls_count_from_starts(&tile, own);
  ls_write_own(origins, own);
  ls_sync_block();

  tile = ls_locate_tile(params, job); /* cheaper than holding it in registers */
  if (!LS_BINNED) ls_trim_tile(params, &tile, origins);
  const ls_move positions = {LS_STORE_POSITION, 0, NULL, origins, (uint64_t)tile.first_position};
  const ls_move both = {LS_STORE_BOTH, 0, slots, origins, (uint64_t)tile.first_position};
  const ls_operand *keys_out = &problem->keys_out, *indices_out = &problem->indices_out;
  if (!LS_BINNED && params->stores_both) {
    ls_move_tile(params, &tile, keys_out, params->keys_out, 0, keys_out->width, both);
  } else {
    if (keys_out->width)
      ls_move_tile(params, &tile, keys_out, params->keys_out, 0, keys_out->width, gathered);
    if (indices_out->width)
      ls_move_tile(params, &tile, indices_out, params->indices_out, 0, indices_out->width,
                   positions);
  }

  const int unit = params->value_unit;
  const ls_move load_part = {LS_LOAD, 1, slots, NULL, 0};
  const ls_move gathered_part = {LS_STORE_GATHERED, 1, slots, origins, 0};
  LS_ROLLED for (int offset = 0; offset < problem->values.width; offset += unit) {
    ls_sync_block();
    ls_move_tile(params, &tile, &problem->values, params->values, offset, unit, load_part);
    ls_sync_block();
    ls_move_tile(params, &tile, &problem->values_out, params->values_out, offset, unit,
                 gathered_part);
  }
}

#endif
