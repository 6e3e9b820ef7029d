/* Sorts tiles with indices or values, and tiles of 64-bit keys. The keys stay where they were
 * loaded while their order is found, and every output is then gathered through it. So keys keep
 * their bits, and values of any width cost the network nothing. */
#include "rank.h"

LS_KERNEL(LS_NAME, LS_THREADS, ls_tile_params) {
  const ls_tile_params *params = LS_PARAMS;
  const ls_sort_problem *problem = &params->problem;
  const ls_tile tile = ls_locate_tile(params);
  ls_word *slots = (ls_word *)ls_shared();
  uint32_t *origins = (uint32_t *)(slots + ls_slots(ls_threads(), LS_ITEMS));

  ls_load_tile(params, &tile, &problem->keys, params->keys, 0, problem->keys.width, slots);
  ls_sync_block();

  ls_ranking ranking = {&tile, &problem->codec, slots, origins, params->position_bits, 0, 0};
  uint32_t own[LS_ITEMS];
  ls_rank_tile(&ranking, problem->format.bits, own);
  ls_write_own(origins, own);
  ls_sync_block();

  const ls_result gathered = {LS_ORIGIN_SLOT, slots, origins, 0};
  const ls_result positions = {LS_ORIGIN_POSITION, NULL, origins, (uint64_t)tile.first_position};
  const ls_operand *keys_out = &problem->keys_out, *indices_out = &problem->indices_out;
  if (keys_out->width)
    ls_store_tile(params, &tile, keys_out, params->keys_out, 0, keys_out->width, gathered);
  if (indices_out->width)
    ls_store_tile(params, &tile, indices_out, params->indices_out, 0, indices_out->width,
                  positions);

  const int unit = params->value_unit;
  LS_ROLLED for (int offset = 0; offset < problem->values.width; offset += unit) {
    ls_sync_block();
    ls_load_tile(params, &tile, &problem->values, params->values, offset, unit, slots);
    ls_sync_block();
    ls_store_tile(params, &tile, &problem->values_out, params->values_out, offset, unit, gathered);
  }
}
