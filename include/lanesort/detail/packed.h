/* Ranks a tile with the network on single words, which costs less than half of one on whole
 * entries.
 *
 * A word holds a position under the leading bits of its code. Where those are not all of the bits
 * that matter, codes that share them may come out in the wrong order. They are few and close
 * together, unless the keys are tightly clustered, so a few rounds of transposition repair it. */
#ifndef LANESORT_DETAIL_PACKED_H
#define LANESORT_DETAIL_PACKED_H

#include "merge_path.h"
#include "odd_even.h"
#include "span.h"

/* More would cost a good part of sorting the entries afresh. */
#define LS_REPAIR_ROUNDS 8

/* Returns whether the entries, of a code and a position, are now sorted. */
LS_DEVICE int ls_packed_sort(const ls_entries *entries, const ls_team *team, const ls_span *span) {
  const ls_spec *spec = &entries->spec;
  const uint32_t capacity = (uint32_t)(spec->items * spec->threads);
  const int digit_bits = ls_leading_zeros32(capacity - 1);
  const uint32_t places = UINT32_MAX >> digit_bits;
  uint32_t words[LS_MOST_ITEMS];
  LS_UNROLL for (int i = 0; i < spec->items; i++) {
    const uint32_t *entry = ls_entry(entries, i);
    const uint64_t offset = ls_offset_in(span, entry, spec->key_words);
    const uint32_t top = spec->key_words == 2 ? ls_upper(offset << (-span->high & 63))
                                              : (uint32_t)offset << (-span->high & 31);
    words[i] = (top & ~places) | entry[spec->key_words];
  }

  ls_spec as_words = *spec;
  as_words.key_words = 1;
  const ls_entries packed = {as_words, words, spec->items, 1, 0, 0, capacity};
  ls_sort_block_words(&packed, team);
  LS_UNROLL for (int i = 0; i < spec->items; i++) words[i] &= places;
  ls_gather_entries(entries, team, words);

  if (8 * spec->key_bytes <= digit_bits || span->high - span->low <= digit_bits) return 1;
  ls_entries repairing = *entries; /* equal codes are in the order of their positions already */
  repairing.by_position = 0;
  return ls_odd_even_sort(&repairing, team, LS_REPAIR_ROUNDS);
}

#endif
