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
  int counters_at; /* in the storage; 0 if it has none */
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

/* ---- Sorting entries ---- */

LS_DEVICE ls_entries ls_block_entries(const ls_block_call *call, const ls_team *team,
                                      const ls_coder *coder, const void *keys, int placed,
                                      uint32_t *words) {
  const ls_spec *spec = &call->spec;
  const uint32_t valid = ls_clamp_count(call->valid, spec->items * spec->threads);
  const ls_entries entries = {
      *spec, words, spec->items, spec->key_words + placed, placed, coder->descending, valid};
  LS_UNROLL for (int i = 0; i < spec->items; i++) {
    uint32_t *entry = ls_entry(&entries, i);
    const uint32_t position = ls_position(spec, team->thread, i, LANESORT_BLOCKED);
    ls_encode_key(spec, coder, keys, i, entry);
    if (placed) entry[spec->key_words] = position;
    if (spec->type && ls_has_padding(&entries) && position >= valid)
      ls_set_number(entry, spec->key_words, ls_last_code(spec, coder));
  }
  return entries;
}

/* The network's cost for each key grows with the block, and the radix sort's with the bits. */
LS_DEVICE int ls_prefers_radix(const ls_block_call *call, const ls_coder *coder) {
  if (call->spec.method != LANESORT_METHOD_AUTO) return call->spec.method == LANESORT_METHOD_RADIX;
  return call->counters_at && coder->end - coder->begin <= (call->spec.threads < 128 ? 8 : 16);
}

LS_DEVICE void ls_sort_entries(const ls_block_call *call, const ls_team *team,
                               const ls_coder *coder, const ls_entries *entries) {
  const uint32_t capacity = (uint32_t)(call->spec.items * call->spec.threads);
  const int method = call->spec.method;
  int sorted = 0;
  if (method == LANESORT_METHOD_MERGE) {
    ls_merge_sort(entries, team);
    return;
  }
  if (method == LANESORT_METHOD_ODD_EVEN) {
    ls_entries transposing = *entries;
    transposing.by_position = 0;
    ls_odd_even_sort(&transposing, team, capacity);
    return;
  }
  if (ls_prefers_radix(call, coder)) {
    const ls_span span = ls_find_span(entries, team, coder);
    sorted = ls_radix_sort(entries, team, &span, call->storage + call->counters_at);
  } else if (method == LANESORT_METHOD_AUTO && ls_is_word(entries)) {
    ls_sort_block_words(entries, team);
    return;
  } else if (method == LANESORT_METHOD_AUTO) {
    const ls_span span = ls_find_span(entries, team, coder);
    sorted = ls_packed_sort(entries, team, &span);
  }
  if (!sorted) ls_sort_team(entries, team, capacity);
}

LS_DEVICE void ls_decode_entries(const ls_block_call *call, const ls_team *team,
                                 const ls_coder *coder, const ls_entries *entries, void *keys) {
  const ls_spec *spec = &call->spec;
  LS_UNROLL for (int i = 0; i < spec->items; i++) {
    ls_decode_key(spec, coder, ls_entry(entries, i), keys, i);
  }
  if (call->flags & LANESORT_STRIPED)
    ls_exchange_items(spec, team, keys, spec->key_bytes, LANESORT_STRIPED);
}

/* ---- The calls ---- */

/* Sorts the keys, or if `selects` at least the first k, and says where each came from. */
LS_DEVICE void ls_block_rank(const ls_block_call *call, ls_coding coding, void *keys,
                             uint32_t *sources, int selects, int k) {
  const ls_spec *spec = &call->spec;
  const ls_team team = ls_block_team(spec, call->storage);
  const ls_coder coder = ls_block_coder(call, coding);
  uint32_t words[LS_MOST_ITEMS * (LS_MOST_WORDS + 1)];
  const ls_entries entries = ls_block_entries(call, &team, &coder, keys, 1, words);
  if (!selects || (k > 0 && !ls_select(&entries, &team, (uint32_t)k)))
    ls_sort_entries(call, &team, &coder, &entries);

  LS_UNROLL for (int i = 0; i < spec->items; i++) sources[i] =
      ls_entry(&entries, i)[spec->key_words];
  if (call->flags & LANESORT_STRIPED) ls_exchange_items(spec, &team, sources, 4, LANESORT_STRIPED);
  if (ls_can_decode(spec, &coder)) {
    ls_decode_entries(call, &team, &coder, &entries, keys);
  } else {
    ls_gather_items(spec, &team, keys, spec->key_bytes, sources);
  }
}

/* Whether the tile has floats that tie although their bits differ, or may have. */
LS_DEVICE int ls_has_unlike_ties(const ls_spec *spec, const void *keys) {
  int found = 0;
  LS_UNROLL for (int i = 0; i < spec->items; i++) {
    const uint64_t key = ls_read_key(spec, keys, i);
    found |= ls_is_nan(spec, key) | (key == ls_sign_bit(spec));
  }
  return ls_sync_block_any(found);
}

LS_DEVICE void ls_block_sort_keys(ls_block_call call, void *keys) {
  const ls_spec *spec = &call.spec;
  const int radix = spec->method == LANESORT_METHOD_RADIX;
  const int moves_words = radix || spec->method == LANESORT_METHOD_AUTO;
  const ls_coding coding = radix ? LS_WITH_TIES : LS_BY_BITS;
  ls_coder coder = ls_block_coder(&call, coding);
  uint32_t words[LS_MOST_ITEMS * 2];
  const int ranks =
      !spec->type || (moves_words && spec->key_words > 1) || coder.coding == LS_BY_RANGE;
  if (ranks || (!ls_can_decode(spec, &coder) && ls_has_unlike_ties(spec, keys))) {
    /* The radix sort's own ranking would cost every tile registers for the sake of these few. */
    if (radix && !ranks) call.spec.method = LANESORT_METHOD_BITONIC;
    ls_block_rank(&call, coding, keys, words, 0, 0);
    return;
  }
  coder = ls_whole_key_coder(spec, LS_BY_BITS, coder.descending);
  const ls_team team = ls_block_team(spec, call.storage);
  const ls_entries entries = ls_block_entries(&call, &team, &coder, keys, 0, words);
  ls_sort_entries(&call, &team, &coder, &entries);
  ls_decode_entries(&call, &team, &coder, &entries, keys);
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
