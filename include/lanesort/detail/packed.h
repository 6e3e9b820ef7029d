/* Ranks a tile with the network on single words, which costs less than half of one on whole
 * entries.
 *
 * A word holds a position under a digit: the leading bits of its code. Where those are not all of
 * the bits that matter, codes that share them may come out in the wrong order. Mostly they are few
 * and close together, and some rounds of transposition repair it. Tight clusters take another pass,
 * whose digits put the next bits under a number for the run of codes that share the leading ones.
 */
#ifndef LANESORT_DETAIL_PACKED_H
#define LANESORT_DETAIL_PACKED_H

#include "merge_path.h"
#include "odd_even.h"
#include "span.h"

/* They sort a run of twice as many. More would cost a good part of another pass. */
#define LS_REPAIR_ROUNDS 8

LS_DEVICE int ls_digit_bits(const ls_spec *spec) {
  return ls_leading_zeros32((uint32_t)(spec->items * spec->threads - 1));
}

/* The bits of a word that hold the position. */
LS_DEVICE uint32_t ls_place_mask(const ls_spec *spec) { return UINT32_MAX >> ls_digit_bits(spec); }

/* The 32 bits of an offset that lie under bit `high`. */
LS_DEVICE uint32_t ls_bits_under(const ls_spec *spec, uint64_t offset, int high) {
  return spec->key_words == 2 ? ls_upper(offset << (-high & 63)) : (uint32_t)offset << (-high & 31);
}

/* Digits that hold the whole key are exact. A warp's tile is so small that its sorted words seldom
 * share a digit, and looking costs less than checking the codes. */
LS_DEVICE int ls_may_need_repair(const ls_spec *spec, const ls_team *team, const uint32_t *words) {
  if (8 * spec->key_bytes <= ls_digit_bits(spec)) return 0;
  if (team->is_block) return 1;
  const uint32_t before = ls_shuffle_up(words[spec->items - 1], 1);
  uint32_t nearest = team->thread ? before ^ words[0] : UINT32_MAX;
  LS_UNROLL for (int i = 1; i < spec->items; i++) {
    nearest = ls_min32(nearest, words[i - 1] ^ words[i]);
  }
  return ls_team_any(team, nearest <= ls_place_mask(spec));
}

/* Whether a sample shows unlike codes in a run of one digit that is too long to repair. */
LS_DEVICE int ls_is_clustered(const ls_entries *entries, const ls_team *team,
                              const uint32_t *words) {
  const int items = entries->items, run = 2 * LS_REPAIR_ROUNDS;
  const int last = items < run ? items - 1 : run - 1;
  const uint32_t back = (uint32_t)((run - 1) / items);
  const uint32_t word = back ? ls_shuffle_up(words[0], back) : words[0];
  const uint32_t code = back ? ls_shuffle_up(entries->words[0], back) : entries->words[0];
  const int one_digit = (word ^ words[last]) <= ls_place_mask(&entries->spec);
  const int unlike = code != *ls_entry(entries, last);
  return ls_team_any(team, (team->thread % team->lanes >= back) & one_digit & unlike);
}

/* Whether two offsets differ from bit `high` up. */
LS_DEVICE uint32_t ls_starts_run(const ls_spec *spec, const uint64_t *two, int high) {
  if (spec->key_words == 2) return two[0] >> high != two[1] >> high;
  return (uint32_t)two[0] >> high != (uint32_t)two[1] >> high;
}

/* Makes the words for another pass over entries that are not yet sorted. A run's number takes no
 * more bits than a position, so every pass settles at least two more bits, and most settle all. */
LS_DEVICE void ls_refine_digits(const ls_entries *entries, const ls_team *team, const ls_span *span,
                                uint32_t *words) {
  const ls_spec *spec = &entries->spec;
  const int count = spec->key_words;
  uint32_t left[LS_MOST_WIDTH], right[LS_MOST_WIDTH];
  uint64_t offsets[LS_MOST_ITEMS + 1], falls = 0;
  ls_fetch_neighbours(entries, team, left, right);
  offsets[0] =
      ls_offset_in(span, ls_get_number(team->thread ? left : entries->words, count), count);
  LS_UNROLL for (int i = 0; i < spec->items; i++) {
    offsets[i + 1] = ls_offset_in(span, ls_get_number(ls_entry(entries, i), count), count);
    falls |= offsets[i] > offsets[i + 1] ? offsets[i] ^ offsets[i + 1] : 0;
  }
  uint64_t zeros[2] = {(uint64_t)ls_leading_zeros64(falls), 0};
  ls_share_least(team, zeros, 1);
  int high = 64 - (int)zeros[0]; /* from this bit up, the offsets are in order */

  uint32_t starts = 0, runs;
  LS_UNROLL for (int i = 0; i < spec->items; i++) starts += ls_starts_run(spec, offsets + i, high);
  uint32_t run = ls_sum_earlier(team, starts, &runs);
  const int run_bits = 32 - ls_leading_zeros32(runs);
  high = (int)ls_side_add(0, (uint32_t)high); /* or every start would be kept in a register */
  LS_UNROLL for (int i = 0; i < spec->items; i++) {
    run += ls_starts_run(spec, offsets + i, high);
    const uint64_t both = (uint64_t)run << 32 | ls_bits_under(spec, offsets[i + 1], high);
    words[i] =
        ((uint32_t)(both >> (run_bits & 31)) & ~ls_place_mask(spec)) | ls_entry(entries, i)[count];
  }
}

/* Sorts the keys, says where each came from, and returns the number of passes. A block's keys of
 * one word wait out the repair in the plane, which frees their registers. */
LS_DEVICE int ls_packed_sort(const ls_tile_keys *tile, const ls_span *span, uint32_t *sources) {
  const ls_spec *spec = &tile->spec;
  const int parks = tile->team.is_block && spec->key_words == 1;
  uint32_t words[LS_MOST_ITEMS], moved_keys[2 * LS_MOST_ITEMS], entry_words[3 * LS_MOST_ITEMS];
  ls_entries packed = {*spec, words, spec->items, 1, 0, 0, UINT32_MAX};
  packed.spec.key_words = 1;
  LS_UNROLL for (int i = 0; i < spec->items; i++) {
    const uint64_t offset = ls_offset_in(span, ls_own_code(tile, i), spec->key_words);
    words[i] =
        (ls_bits_under(spec, offset, span->high) & ~ls_place_mask(spec)) | ls_own_place(tile, i);
  }

  LS_ROLLED for (int passes = 1;; passes++) {
    ls_sort_block_words(&packed, &tile->team);
    LS_UNROLL for (int i = 0; i < spec->items; i++) sources[i] = words[i] & ls_place_mask(spec);
    const ls_tile_keys moved = ls_gather_keys(tile, sources, moved_keys);
    if (!ls_may_need_repair(spec, &tile->team, words)) {
      ls_copy_words(tile->keys, moved_keys, spec->items * spec->key_words);
      return passes;
    }

    ls_entries entries = ls_tile_entries(&moved, sources, 1, entry_words);
    entries.by_position = 0; /* equal codes are in the order of their positions already */
    const uint32_t rounds = ls_is_clustered(&entries, &tile->team, words) ? 0 : LS_REPAIR_ROUNDS;
    const int checks = ls_odd_even_sort(&entries, &tile->aside, rounds);
    if (checks) {
      ls_read_sources(&entries, sources);
      if (ls_can_decode(spec, &tile->coder)) {
        ls_decode_keys(tile, &entries);
      } else if (parks) {
        ls_pick_words(spec, &tile->team, tile->keys, 1, sources);
      } else if (checks == 1 && !tile->team.is_block) {
        ls_copy_words(tile->keys, moved_keys, spec->items * spec->key_words);
      } else {
        ls_gather_keys(tile, sources, tile->keys);
      }
      return passes;
    }
    ls_refine_digits(&entries, &tile->aside, span, words);
    if (parks) ls_read_plane(spec, &tile->team, tile->keys, 1, LANESORT_BLOCKED);
  }
}

#endif
