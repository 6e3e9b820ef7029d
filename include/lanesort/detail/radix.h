/* A block's radix sort, eight bits a pass from the lowest.
 *
 * Each warp counts its digits by atomics on counters of its own, and what an atomic returns is the
 * word's rank among the warp's equal digits. That is stable only if lanes are served in order,
 * which the H100 does but no GPU promises: so the result is checked. The caller must be able to
 * sort the tile another way, which is also the faster one where many keys share a digit. Only
 * single words move. They are either the codes themselves, or positions under 16 bits of the code,
 * which are fetched anew after every second pass. */
#ifndef LANESORT_DETAIL_RADIX_H
#define LANESORT_DETAIL_RADIX_H

#include "odd_even.h"
#include "span.h"

/* A warp has 128 words of counters: digits below 128 in the low halves, the others above. */
#define LS_COUNTER_WORDS(threads) (4 * (threads))

/* Run by the first warp: turns the counts into where each warp's words of each digit start. */
LS_DEVICE void ls_scan_counters(const ls_team *team, ls_quad *counters) {
  const uint32_t lane = team->thread, warps = lane < 32 ? team->size / 32 : 0;
  ls_quad next = {{0, 0, 0, 0}};
  LS_UNROLL_4 for (uint32_t warp = 0; warp < warps; warp++) {
    const ls_quad counts = counters[32 * warp + lane];
    LS_UNROLL for (int j = 0; j < 4; j++) next.word[j] += counts.word[j];
  }
  uint32_t sum = ls_running_sum(team, next.word[0] + next.word[1] + next.word[2] + next.word[3]);
  sum += ls_shuffle(sum, 31) << 16;
  LS_UNROLL for (int j = 3; j >= 0; j--) next.word[j] = sum -= next.word[j];
  LS_UNROLL_4 for (uint32_t warp = 0; warp < warps; warp++) {
    const ls_quad counts = counters[32 * warp + lane];
    counters[32 * warp + lane] = next;
    LS_UNROLL for (int j = 0; j < 4; j++) next.word[j] += counts.word[j];
  }
}

/* Whether many of this warp's lanes have the digit of the lane below, so that their atomics would
 * take turns. One word of each thread tells. */
LS_DEVICE int ls_is_crowded(uint32_t word) {
  const uint32_t unlike = (word ^ ls_shuffle_up(word, 1)) & 255;
  return ls_count_ones(ls_ballot(!unlike)) > (int)LS_WARP * 3 / 8;
}

/* Moves warp-striped words into the plane, in the order of their eight bits from `shift`. */
LS_DEVICE void ls_radix_pass(const ls_spec *spec, const ls_team *team, uint32_t *counters,
                             const uint32_t *words, int shift) {
  const ls_quad zeros = {{0, 0, 0, 0}};
  uint32_t *own = counters + team->thread / 32 * 128, ranks[LS_MOST_ITEMS];
  ((ls_quad *)counters)[team->thread] = zeros;
  LS_UNROLL for (int i = 0; i < spec->items; i++) {
    const uint32_t digit = words[i] >> shift;
    ls_sync_warp();
    ranks[i] = ls_atomic_add(&own[digit & 127], digit & 128 ? 0x10000 : 1);
  }
  ls_sync_block();
  if (team->thread < LS_WARP) ls_scan_counters(team, (ls_quad *)counters);
  ls_sync_block();
  shift = (int)ls_side_add(0, (uint32_t)shift); /* or every digit would be kept in a register */
  LS_UNROLL for (int i = 0; i < spec->items; i++) {
    const uint32_t digit = words[i] >> shift, both = ranks[i] + own[digit & 127];
    ranks[i] = digit & 128 ? both >> 16 : both & 0xFFFF;
  }
  LS_UNROLL for (int i = 0; i < spec->items; i++) {
    team->scratch[ls_plane_slot(spec, ranks[i])] = words[i];
  }
  ls_sync_block();
}

/* Puts 16 bits of each word's code, from `shift` on, above the position in it. */
LS_DEVICE void ls_fetch_digits(const ls_tile_keys *tile, const ls_span *span, int shift,
                               uint32_t *words) {
  const ls_spec *spec = &tile->spec;
  uint32_t sources[LS_MOST_ITEMS];
  LS_UNROLL for (int w = 0; w < spec->items * spec->key_words; w++) {
    tile->keys[w] = ls_here(tile->keys[w]);
  }
  LS_UNROLL for (int i = 0; i < spec->items; i++) {
    const uint64_t offset = ls_offset_in(span, ls_own_code(tile, i), spec->key_words);
    const uint32_t digits =
        spec->key_words == 2 ? (uint32_t)(offset >> shift) : (uint32_t)offset >> shift;
    sources[i] = words[i] & 0xFFFF;
    words[i] = digits << 16 | (ls_here(ls_own_place(tile, 0)) + (uint32_t)i);
  }
  ls_gather_words(spec, &tile->team, words, 1, sources);
}

/* Takes the words, which are offsets if `alone` and else positions, through every pass. It returns
 * 0 at a crowded digit, unless that is the last, and the words are then in no order. */
LS_DEVICE int ls_radix_passes(const ls_tile_keys *tile, const ls_span *span, int alone,
                              uint32_t *words) {
  const ls_spec *spec = &tile->spec;
  const int middle = spec->items / 2;
  const uint64_t sample = ls_offset_in(span, ls_own_code(tile, middle), spec->key_words);
  int crowded = 0;
  LS_ROLLED for (int shift = span->low; shift + 8 < span->high; shift += 8) {
    crowded |= ls_is_crowded((uint32_t)(sample >> shift));
  }
  if (ls_sync_block_any(crowded)) return 0;

  LS_ROLLED for (int shift = span->low;; shift += 8) {
    const int second = (shift - span->low) & 8, at = alone ? shift : 16 + second;
    const int last = shift + 8 >= span->high;
    if (!alone && !second) ls_fetch_digits(tile, span, shift, words);
    /* Keys that are repeated show only once a pass has lined them up. */
    if (shift > span->low && !last && ls_sync_block_any(ls_is_crowded(words[middle] >> at)))
      return 0;
    ls_radix_pass(spec, &tile->team, tile->aside.scratch, words, at);
    if (last) break;
    ls_read_plane(spec, &tile->team, words, 1, LS_WARP_STRIPED);
  }
  ls_read_plane(spec, &tile->team, words, 1, LANESORT_BLOCKED);
  return 1;
}

/* Returns whether the tile's entries, which are bare codes of one word, are now sorted. */
LS_DEVICE int ls_radix_sort_words(const ls_tile_keys *tile, const ls_span *span,
                                  const ls_entries *entries) {
  uint32_t *words = entries->words;
  if (span->high <= span->low) return 1;
  LS_UNROLL for (int i = 0; i < entries->items; i++) {
    words[i] = (uint32_t)ls_offset_in(span, words[i], 1);
  }
  const int passed = ls_radix_passes(tile, span, 1, words);
  LS_UNROLL for (int i = 0; i < entries->items; i++) {
    const uint32_t code = words[i] + (uint32_t)span->least;
    const uint32_t inner = words[i] ? code : (uint32_t)span->first;
    words[i] = code == (uint32_t)span->top ? (uint32_t)span->last : inner;
  }
  return passed && ls_odd_even_sort(entries, &tile->aside, 0);
}

/* Returns whether it sorted the keys, and then has moved their `sources` with them. */
LS_DEVICE int ls_radix_sort(const ls_tile_keys *tile, const ls_span *span, uint32_t *sources) {
  const ls_spec *spec = &tile->spec;
  uint32_t moved_keys[2 * LS_MOST_ITEMS], entry_words[3 * LS_MOST_ITEMS];
  if (span->high <= span->low) return 1;
  LS_UNROLL for (int i = 0; i < spec->items; i++) {
    sources[i] = ls_position(spec, tile->team.thread, i, LS_WARP_STRIPED);
  }
  if (!ls_radix_passes(tile, span, 0, sources)) return 0;
  LS_UNROLL for (int i = 0; i < spec->items; i++) sources[i] &= 0xFFFF;

  const ls_tile_keys moved = ls_gather_keys(tile, sources, moved_keys);
  const ls_entries entries = ls_tile_entries(&moved, sources, 1, entry_words);
  if (!ls_odd_even_sort(&entries, &tile->aside, 0)) return 0;
  ls_copy_words(tile->keys, moved_keys, spec->items * spec->key_words);
  return 1;
}

#endif
