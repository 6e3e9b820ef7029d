/* Thread and warp sorts have no memory to park anything in, so their entries carry all that must
 * move: the key, its position if ties or the caller need it, and the value. */
#ifndef LANESORT_DETAIL_CARRY_H
#define LANESORT_DETAIL_CARRY_H

#include "entry.h"

typedef struct ls_cargo {
  void *keys;
  void *values; /* if value_bytes is not 0 */
  int value_bytes;
  int *indices; /* if wants_indices */
  int wants_indices;
} ls_cargo;

LS_INLINE ls_cargo ls_keys_cargo(void *keys) {
  const ls_cargo cargo = {keys, NULL, 0, NULL, 0};
  return cargo;
}

LS_INLINE ls_cargo ls_pairs_cargo(void *keys, void *values, size_t value_bytes) {
  const ls_cargo cargo = {keys, values, (int)value_bytes, NULL, 0};
  return cargo;
}

LS_INLINE ls_cargo ls_indices_cargo(void *keys, int *indices) {
  const ls_cargo cargo = {keys, NULL, 0, indices, 1};
  return cargo;
}

/* Fills `words` with the entries of a thread whose first position is `first`. */
LS_INLINE ls_entries ls_load_cargo(const ls_spec *spec, const ls_cargo *cargo, uint32_t first,
                                   uint32_t valid, int descending, uint32_t *words) {
  const ls_coder coder = ls_whole_key_coder(spec, LS_BY_BITS, descending);
  const int ties_show = cargo->value_bytes || !spec->type;
  const int placed =
      cargo->wants_indices || (spec->stable && ties_show) || (!spec->type && spec->threads > 1);
  const int before_value = spec->key_words + placed;
  const int width = before_value + LS_WORDS_IN(cargo->value_bytes);
  const ls_entries entries = {*spec, words, spec->items, width, placed, coder.descending, valid};
  LS_UNROLL for (int i = 0; i < spec->items; i++) {
    uint32_t *entry = ls_entry(&entries, i);
    const uint32_t position = first + (uint32_t)i;
    if (placed) {
      ls_encode_placed(spec, &coder, cargo->keys, i, position, entry);
    } else {
      ls_encode_key(spec, &coder, cargo->keys, i, entry);
    }
    ls_read_item(entry + before_value, cargo->values, i, cargo->value_bytes);
    if (spec->type && ls_has_padding(&entries) && position >= valid)
      ls_set_number(entry, spec->key_words, UINT64_MAX);
  }
  return entries;
}

LS_INLINE void ls_unload_cargo(const ls_entries *entries, const ls_cargo *cargo) {
  const ls_spec *spec = &entries->spec;
  const ls_coder coder = ls_whole_key_coder(spec, LS_BY_BITS, entries->descending);
  LS_UNROLL for (int i = 0; i < spec->items; i++) {
    const uint32_t *entry = ls_entry(entries, i);
    if (entries->by_position) {
      const uint32_t position = ls_decode_placed(spec, &coder, entry, cargo->keys, i);
      if (cargo->wants_indices) cargo->indices[i] = (int)position;
    } else {
      ls_decode_key(spec, &coder, entry, cargo->keys, i);
    }
    ls_write_item(cargo->values, i, cargo->value_bytes,
                  entry + spec->key_words + entries->by_position);
  }
}

LS_INLINE void ls_thread_sort(ls_spec spec, ls_cargo cargo, int descending) {
  uint32_t words[LS_MOST_ITEMS * LS_MOST_WIDTH];
  const ls_entries entries = ls_load_cargo(&spec, &cargo, 0, UINT32_MAX, descending, words);
  const int bose_nelson = spec.method == LANESORT_METHOD_BOSE_NELSON;
  ls_run_network(&entries,
                 bose_nelson ? ls_bose_nelson_network(spec.items) : ls_smallest_network(spec.items),
                 0);
  ls_unload_cargo(&entries, &cargo);
}

#endif
