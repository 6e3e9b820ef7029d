/* The frame around every block method. Keys alone are sorted as bare codes where that loses
 * nothing. Otherwise a method ranks them: it sorts codes with their positions, and whatever else
 * must move is then gathered through shared memory. */
#ifndef LANESORT_DETAIL_BLOCK_SORT_H
#define LANESORT_DETAIL_BLOCK_SORT_H

#include "merge_path.h"
#include "packed.h"
#include "radix.h"
#include "select.h"

#define LS_MOST_STATIC_WORDS (48 * 1024 / 4) /* that a kernel may declare __shared__ */

typedef struct ls_block_call {
  ls_spec spec;
  uint32_t *storage;
  int aside_at;     /* where the second scratch starts in the storage */
  int has_counters; /* whether that is large enough for the radix sort */
  int valid, flags;
} ls_block_call;

/* `coding` applies unless the flags hold a bit range. */
LS_DEVICE ls_coder ls_block_coder(const ls_block_call *call, ls_coding coding) {
  ls_coder coder = ls_whole_key_coder(&call->spec, coding, call->flags & LANESORT_DESCENDING);
  if (!call->spec.type || !(call->flags & LANESORT_BITS(0, 0))) return coder;
  coder.end = (int)ls_clamp_count(call->flags >> 16 & 127, coder.end);
  coder.begin = (int)ls_clamp_count(call->flags >> 8 & 127, coder.end);
  coder.coding = ls_takes_whole_key(&call->spec, &coder) ? LS_WITH_TIES : LS_BY_RANGE;
  return coder;
}

/* Reads the caller's keys into `words`, and gives each its own position as its source. */
LS_DEVICE ls_tile_keys ls_open_tile(const ls_block_call *call, ls_coder coder, const void *keys,
                                    uint32_t *words, uint32_t *sources) {
  const ls_spec *spec = &call->spec;
  const ls_tile_keys tile = {*spec,
                             coder,
                             words,
                             ls_clamp_count(call->valid, spec->items * spec->threads),
                             ls_block_team(spec, call->storage),
                             ls_block_team(spec, call->storage + call->aside_at)};
  ls_read_keys(&tile, keys);
  LS_UNROLL for (int i = 0; i < spec->items; i++) sources[i] = ls_own_place(&tile, i);
  return tile;
}

LS_DEVICE void ls_close_tile(const ls_block_call *call, const ls_tile_keys *tile, void *keys) {
  const ls_spec *spec = &call->spec;
  if (call->flags & LANESORT_STRIPED)
    ls_exchange_items(spec, &tile->team, tile->keys, 4 * spec->key_words, LANESORT_STRIPED);
  ls_write_keys(tile, keys);
}

/* ---- Choosing a method ---- */

/* Whether the method moves single words, and not whole entries. */
LS_DEVICE int ls_moves_words(const ls_spec *spec) {
  return spec->method == LANESORT_METHOD_AUTO || spec->method == LANESORT_METHOD_RADIX;
}

/* The network's cost for each key grows with the block, and the radix sort's with the bits. */
LS_DEVICE int ls_prefers_radix(const ls_block_call *call, const ls_coder *coder) {
  if (call->spec.method != LANESORT_METHOD_AUTO) return call->spec.method == LANESORT_METHOD_RADIX;
  return call->has_counters && coder->end - coder->begin <= (call->spec.threads < 128 ? 8 : 16);
}

LS_DEVICE void ls_sort_entries(const ls_entries *entries, const ls_team *team) {
  const uint32_t capacity = (uint32_t)entries->items * team->size;
  if (entries->spec.method == LANESORT_METHOD_MERGE) {
    ls_merge_sort(entries, team);
  } else if (entries->spec.method == LANESORT_METHOD_ODD_EVEN) {
    ls_entries transposing = *entries;
    transposing.by_position = 0;
    ls_sync_block();
    ls_odd_even_sort(&transposing, team, capacity);
  } else {
    ls_sort_team(entries, team, capacity);
  }
}

/* ---- The calls ---- */

/* Sorts the keys, or if `selects` at least the first k, and says where each came from. */
LS_DEVICE void ls_block_rank(const ls_block_call *call, ls_coding coding, void *keys,
                             uint32_t *sources, int selects, int k) {
  const ls_spec *spec = &call->spec;
  uint32_t key_words[LS_MOST_ITEMS * LS_MOST_WORDS], words[LS_MOST_ITEMS * (LS_MOST_WORDS + 1)];
  const ls_tile_keys tile =
      ls_open_tile(call, ls_block_coder(call, coding), keys, key_words, sources);
  const ls_entries entries = ls_tile_entries(&tile, sources, 1, words);
  const int selected = selects && (k <= 0 || ls_select(&entries, &tile.team, (uint32_t)k));
  if (selected || !ls_moves_words(spec)) {
    if (!ls_moves_words(spec) && !selected) ls_sort_entries(&entries, &tile.team);
    ls_follow_entries(&tile, &entries, sources);
  } else {
    const ls_span span = ls_find_span(&tile);
    if (!ls_prefers_radix(call, &tile.coder) || !ls_radix_sort(&tile, &span, sources))
      ls_packed_sort(&tile, &span, sources);
  }
  if (call->flags & LANESORT_STRIPED)
    ls_exchange_items(spec, &tile.team, sources, 4, LANESORT_STRIPED);
  ls_close_tile(call, &tile, keys);
}

/* Whether the tile has floats that tie although their bits differ, or may have. */
LS_DEVICE int ls_has_unlike_ties(const ls_spec *spec, const void *keys) {
  int found = 0;
  LS_UNROLL for (int i = 0; i < spec->items; i++) {
    const uint64_t key = ls_read_key(spec, keys, i);
    found |= ls_is_tied_nan(spec, key) | (key == ls_sign_bit(spec));
  }
  return ls_sync_block_any(found);
}

LS_DEVICE void ls_block_sort_codes(const ls_block_call *call, void *keys) {
  const ls_spec *spec = &call->spec;
  const ls_coder coder = ls_whole_key_coder(spec, LS_BY_BITS, call->flags & LANESORT_DESCENDING);
  uint32_t key_words[2 * LS_MOST_ITEMS], words[2 * LS_MOST_ITEMS], sources[LS_MOST_ITEMS];
  const ls_tile_keys tile = ls_open_tile(call, coder, keys, key_words, sources);
  const ls_entries entries = ls_tile_entries(&tile, sources, 0, words);
  int sorted = 0;
  if (ls_prefers_radix(call, &coder)) {
    const ls_span span = ls_find_span(&tile);
    sorted = ls_radix_sort_words(&tile, &span, &entries);
  }
  if (!ls_moves_words(spec)) {
    ls_sort_entries(&entries, &tile.team);
  } else if (!sorted) {
    ls_sort_block_words(&entries, &tile.team);
  }
  ls_decode_keys(&tile, &entries);
  ls_close_tile(call, &tile, keys);
}

LS_DEVICE void ls_block_sort_keys(ls_block_call call, void *keys) {
  const ls_spec *spec = &call.spec;
  const int radix = spec->method == LANESORT_METHOD_RADIX;
  const ls_coding coding = radix ? LS_WITH_TIES : LS_BY_BITS;
  const ls_coder coder = ls_block_coder(&call, coding);
  const int ranks =
      !spec->type || (ls_moves_words(spec) && spec->key_words > 1) || coder.coding == LS_BY_RANGE;
  if (ranks || (!ls_can_decode(spec, &coder) && ls_has_unlike_ties(spec, keys))) {
    uint32_t sources[LS_MOST_ITEMS];
    if (radix && !ranks) { /* its own ranking would cost every tile registers, for these few */
      call.spec.method = LANESORT_METHOD_AUTO;
      call.has_counters = 0;
    }
    ls_block_rank(&call, coding, keys, sources, 0, 0);
  } else {
    ls_block_sort_codes(&call, keys);
  }
}

LS_DEVICE void ls_block_sort_pairs(ls_block_call call, void *keys, void *values, size_t value_bytes,
                                   int selects, int k) {
  const ls_team team = ls_block_team(&call.spec, call.storage);
  uint32_t sources[LS_MOST_ITEMS];
  ls_block_rank(&call, LS_WITH_TIES, keys, sources, selects, k);
  ls_gather_items(&call.spec, &team, values, (int)value_bytes, sources);
}

LS_DEVICE void ls_block_argsort(ls_block_call call, void *keys, int *indices, int selects, int k) {
  uint32_t sources[LS_MOST_ITEMS];
  ls_block_rank(&call, LS_WITH_TIES, keys, sources, selects, k);
  LS_UNROLL for (int i = 0; i < call.spec.items; i++) indices[i] = (int)sources[i];
}

#endif
