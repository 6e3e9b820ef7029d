/* Sorts a block's tiles of keys alone, of up to 32 bits. Their codes are one-to-one, so the network
 * sorts the codes themselves, and its time does not depend on the data. Include row_io.h or
 * segment_io.h first, to say where the tiles are. */
#ifndef LS_GPU_TILE_KEYS_H
#define LS_GPU_TILE_KEYS_H

#include <lanesort/detail/bitonic.h>

LS_DEVICE void ls_sort_job(const ls_tile_params *params, ls_tile_job job) {
  const ls_sort_problem *problem = &params->problem;
  const ls_codec *codec = &problem->codec;
  ls_tile tile = ls_locate_tile(params, job);
  const int width = problem->keys.width;
  uint32_t *slots = (uint32_t *)ls_shared(), codes[LS_ITEMS];
  const ls_move load = {LS_LOAD, 0, slots, NULL, 0}, store = {LS_STORE, 0, slots, NULL, 0};

  ls_move_tile(params, &tile, &problem->keys, params->keys, 0, width, load);
  ls_sync_block();
  ls_read_own(slots, codes);
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) codes[i] = ls_encode_bits32(codec, codes[i]);
  ls_pad_own(&tile, codes, LS_LAST_WORD);

  ls_sort_words(codes, LS_ITEMS, ls_thread(), tile.team, slots);

  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) codes[i] = ls_decode_bits32(codec, codes[i]);
  if (tile.team > LS_LANES) ls_sync_block();
  ls_write_own(slots, codes);
  ls_sync_block();
  tile = ls_locate_tile(params, job);
  ls_move_tile(params, &tile, &problem->keys_out, params->keys_out, 0, width, store);
}

#endif
