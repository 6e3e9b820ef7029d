/* A block's radix sort, eight bits a pass from the lowest.
 *
 * Each warp counts its digits by atomics on counters of its own, and what an atomic returns is the
 * word's rank among the warp's equal digits. That is stable only if lanes are served in order,
 * which the H100 does but no GPU promises: so the result is checked, and the caller must be able to
 * sort it another way. Only single words move. They are either the codes themselves, or positions
 * under 16 bits of the code, which are fetched anew after every second pass. */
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
  uint32_t sum = next.word[0] + next.word[1] + next.word[2] + next.word[3];
  LS_UNROLL for (uint32_t distance = 1; distance < 32; distance *= 2) {
    const uint32_t below = ls_shuffle_up(sum, distance);
    if (lane >= distance) sum += below;
  }
  sum += ls_shuffle(sum, 31) << 16;
  LS_UNROLL for (int j = 3; j >= 0; j--) next.word[j] = sum -= next.word[j];
  LS_UNROLL_4 for (uint32_t warp = 0; warp < warps; warp++) {
    const ls_quad counts = counters[32 * warp + lane];
    counters[32 * warp + lane] = next;
    LS_UNROLL for (int j = 0; j < 4; j++) next.word[j] += counts.word[j];
  }
}

/* The lanes of this thread's 32 whose digit differs from that of the lane below. */
LS_DEVICE uint32_t ls_run_starts(const ls_team *team, uint32_t digit) {
  const int starts = ls_shuffle_up(digit, 1) != digit || team->thread % 32 == 0;
  return (uint32_t)(ls_ballot(starts) >> team->thread % LS_WARP / 32 * 32);
}

/* Counts a digit in `counters`, and returns the word that held its count. */
LS_DEVICE uint32_t ls_count_digit(uint32_t *counters, uint32_t digit) {
  return ls_atomic_add(&counters[digit & 127], digit & 128 ? 0x10000 : 1);
}

/* The same with one atomic, by its last lane, for each run of lanes that have the same digit. */
LS_DEVICE uint32_t ls_count_runs(const ls_team *team, uint32_t *counters, uint32_t digit) {
  const uint32_t lane = team->thread % 32, starts = ls_run_starts(team, digit);
  const uint32_t before = (uint32_t)ls_leading_zeros32(starts << (31 - lane));
  const uint32_t ends = (starts >> 1 | 1u << 31) >> lane;
  const uint32_t after = 31 - (uint32_t)ls_leading_zeros32(ends & (0 - ends));
  const uint32_t one = digit & 128 ? 0x10000 : 1;
  /* The other lanes add nothing, each in its own bank, which is cheaper than a branch. */
  const uint32_t old =
      ls_atomic_add(&counters[after ? lane : digit & 127], after ? 0 : (before + 1) * one);
  return ls_shuffle(old, team->thread % LS_WARP + after) + before * one;
}

/* Moves warp-striped words into the plane, in the order of their eight bits from `shift`. */
LS_DEVICE void ls_radix_pass(const ls_spec *spec, const ls_team *team, uint32_t *counters,
                             const uint32_t *words, int shift) {
  const ls_quad zeros = {{0, 0, 0, 0}};
  uint32_t *own = counters + team->thread / 32 * 128, ranks[LS_MOST_ITEMS];
  ((ls_quad *)counters)[team->thread] = zeros;
  /* Atomics on one address take turns, and earlier passes line repeated keys up. One item tells. */
  const uint32_t sample = words[spec->items / 2] >> shift & 255;
  if (ls_count_ones(ls_ballot(ls_shuffle_up(sample, 1) != sample)) < (int)LS_WARP / 4) {
    LS_UNROLL for (int i = 0; i < spec->items; i++) {
      ls_sync_warp();
      ranks[i] = ls_count_runs(team, own, words[i] >> shift & 255);
    }
  } else {
    LS_UNROLL for (int i = 0; i < spec->items; i++) {
      ls_sync_warp();
      ranks[i] = ls_count_digit(own, words[i] >> shift);
    }
  }
  ls_sync_block();
  if (team->thread < LS_WARP) ls_scan_counters(team, (ls_quad *)counters);
  ls_sync_block();
  shift = (int)ls_here((uint32_t)shift);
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
LS_DEVICE void ls_fetch_digits(const ls_entries *entries, const ls_team *team, const ls_span *span,
                               int shift, uint32_t *words) {
  const ls_spec *spec = &entries->spec;
  uint32_t sources[LS_MOST_ITEMS];
  LS_UNROLL for (int i = 0; i < spec->items; i++) {
    const uint32_t *entry = ls_entry(entries, i);
    const uint64_t offset = ls_offset_in(span, entry, spec->key_words);
    const uint32_t digits =
        spec->key_words == 2 ? (uint32_t)(offset >> shift) : (uint32_t)offset >> shift;
    sources[i] = words[i] & 0xFFFF;
    words[i] = digits << 16 | entry[spec->key_words];
  }
  ls_gather_words(spec, team, words, 1, sources);
}

/* Returns whether the entries, which are words or else a code and a position, are now sorted. */
LS_DEVICE int ls_radix_sort(const ls_entries *entries, const ls_team *team, const ls_span *span,
                            uint32_t *counters) {
  const ls_spec *spec = &entries->spec;
  const int alone = ls_is_word(entries);

  uint32_t words[LS_MOST_ITEMS];
  if (span->high <= span->low) return 1;
  LS_UNROLL for (int i = 0; i < spec->items; i++) {
    words[i] = alone ? (uint32_t)ls_offset_in(span, &entries->words[i], 1)
                     : ls_position(spec, team->thread, i, LS_WARP_STRIPED);
  }
  ls_sync_block();
  LS_ROLLED for (int shift = span->low;; shift += 8) {
    const int second = (shift - span->low) & 8;
    if (!alone && !second) ls_fetch_digits(entries, team, span, shift, words);
    ls_radix_pass(spec, team, counters, words, alone ? shift : 16 + second);
    if (shift + 8 >= span->high) break;
    ls_read_plane(spec, team, words, 1, LS_WARP_STRIPED);
  }
  ls_read_plane(spec, team, words, 1, LANESORT_BLOCKED);
  LS_UNROLL for (int i = 0; i < spec->items; i++) {
    const uint32_t code = words[i] + (uint32_t)span->least;
    if (alone) entries->words[i] = code == (uint32_t)span->top ? (uint32_t)span->last : code;
    words[i] &= 0xFFFF;
  }
  if (!alone) ls_gather_entries(entries, team, words);
  return ls_odd_even_sort(entries, team, 0);
}

#endif
