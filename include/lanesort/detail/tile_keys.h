/* A team's keys, as the methods that rank them see them. Registers limit how many blocks run at
 * once, so the faster methods keep only the keys, and make the codes afresh wherever they need
 * them. */
#ifndef LANESORT_DETAIL_TILE_KEYS_H
#define LANESORT_DETAIL_TILE_KEYS_H

#include "plane.h"

typedef struct ls_tile_keys {
  ls_spec spec;
  ls_coder coder;
  uint32_t *keys; /* this thread's, each in whole words */
  uint32_t valid;
  ls_team team;
  /* The same team with a second, small scratch, in the default and radix methods: room for two
   * entries a warp, or for the radix sort's counters. Using it leaves the plane as it is. */
  ls_team aside;
} ls_tile_keys;

LS_DEVICE uint32_t *ls_tile_key(const ls_tile_keys *tile, int i) {
  return tile->keys + (size_t)i * (size_t)tile->spec.key_words;
}

LS_DEVICE void ls_read_keys(const ls_tile_keys *tile, const void *array) {
  LS_UNROLL for (int i = 0; i < tile->spec.items; i++) {
    ls_read_item(ls_tile_key(tile, i), array, i, tile->spec.key_bytes);
  }
}

LS_DEVICE void ls_write_keys(const ls_tile_keys *tile, void *array) {
  LS_UNROLL for (int i = 0; i < tile->spec.items; i++) {
    ls_write_item(array, i, tile->spec.key_bytes, ls_tile_key(tile, i));
  }
}

LS_DEVICE uint32_t ls_own_place(const ls_tile_keys *tile, int i) {
  return ls_position(&tile->spec, tile->team.thread, i, LANESORT_BLOCKED);
}

/* Encodes key i, which came from `position`. */
LS_DEVICE void ls_tile_encode(const ls_tile_keys *tile, int i, uint32_t position, uint32_t *code) {
  const ls_spec *spec = &tile->spec;
  ls_encode_key(spec, &tile->coder, ls_tile_key(tile, i), 0, code);
  if (spec->type && tile->valid < (uint32_t)(spec->items * spec->threads) &&
      position >= tile->valid)
    ls_set_number(code, spec->key_words, ls_last_code(spec, &tile->coder));
}

/* The code of key i, of a built-in type, before any key has moved. */
LS_DEVICE uint64_t ls_own_code(const ls_tile_keys *tile, int i) {
  uint32_t code[2];
  ls_tile_encode(tile, i, ls_own_place(tile, i), code);
  return ls_get_number(code, tile->spec.key_words);
}

/* Fills `words` with the entries of keys that came from `sources`: codes, and if `placed` those. */
LS_DEVICE ls_entries ls_tile_entries(const ls_tile_keys *tile, const uint32_t *sources, int placed,
                                     uint32_t *words) {
  const ls_spec *spec = &tile->spec;
  const ls_entries entries = {
      *spec,      words, spec->items, spec->key_words + placed, placed, tile->coder.descending,
      tile->valid};
  LS_UNROLL for (int i = 0; i < spec->items; i++) {
    ls_tile_encode(tile, i, sources[i], ls_entry(&entries, i));
    if (placed) ls_entry(&entries, i)[spec->key_words] = sources[i];
  }
  return entries;
}

LS_DEVICE void ls_read_sources(const ls_entries *entries, uint32_t *sources) {
  LS_UNROLL for (int i = 0; i < entries->items; i++) {
    sources[i] = ls_entry(entries, i)[entries->spec.key_words];
  }
}

LS_DEVICE void ls_decode_keys(const ls_tile_keys *tile, const ls_entries *entries) {
  LS_UNROLL for (int i = 0; i < tile->spec.items; i++) {
    tile->keys[i * tile->spec.key_words] = 0;
    ls_decode_key(&tile->spec, &tile->coder, ls_entry(entries, i), ls_tile_key(tile, i), 0);
  }
}

/* The tile with the keys from `sources`, which it puts in `words`. Those may be the tile's own. */
LS_DEVICE ls_tile_keys ls_gather_keys(const ls_tile_keys *tile, const uint32_t *sources,
                                      uint32_t *words) {
  const ls_spec *spec = &tile->spec;
  ls_tile_keys moved = *tile;
  moved.keys = words;
  ls_copy_words(words, tile->keys, spec->items * spec->key_words);
  ls_gather_items(spec, &tile->team, words, 4 * spec->key_words, sources);
  return moved;
}

/* Puts the keys in the order of their sorted entries. */
LS_DEVICE void ls_follow_entries(const ls_tile_keys *tile, const ls_entries *entries,
                                 uint32_t *sources) {
  ls_read_sources(entries, sources);
  if (ls_can_decode(&tile->spec, &tile->coder)) {
    ls_decode_keys(tile, entries);
  } else {
    ls_gather_keys(tile, sources, tile->keys);
  }
}

#endif
