/* Finds the stable order of each tile's keys, of any width, with a network on 32-bit words.
 *
 * A word holds a key's position under the leading bits of its code, taken after the row's least
 * code is subtracted and unused bits are shifted out. If those are all of the bits, sorting the
 * words is exact. If not, keys that share them may be out of order, and a few rounds of odd-even
 * transposition on the full codes repair that. Data too clustered for a few rounds is sorted again,
 * by the same network, a digit at a time from the lowest. */
#ifndef LS_KERNELS_RANK_H
#define LS_KERNELS_RANK_H

#include <lanesort/detail/bitonic.h>

#include "tile.h"

typedef struct ls_ranking {
  const ls_tile *tile;
  const ls_sort_problem *problem;
  const ls_word *keys; /* by slot */
  uint32_t *scratch;   /* a 32-bit word a slot */
} ls_ranking;

LS_DEVICE ls_word ls_code_of(const ls_ranking *ranking, ls_word key) {
  return ls_sort_code(&ranking->problem->codec, ranking->problem->ignored, key);
}

LS_DEVICE ls_word ls_code_from(const ls_ranking *ranking, uint32_t origin) {
  return ls_code_of(ranking, ls_word_from(ranking->keys, origin));
}

LS_DEVICE void ls_read_codes(const ls_ranking *ranking, ls_word *codes) {
  ls_read_own(ranking->keys, codes);
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) codes[i] = ls_code_of(ranking, codes[i]);
}

/* ---- The range of a row ---- */

typedef struct ls_range {
  ls_word least;
  int bits; /* that hold the row's codes once the least is subtracted */
} ls_range;

LS_DEVICE void ls_share_range(ls_word *least, ls_word *greatest, uint32_t lanes) {
  LS_ROLLED for (uint32_t mask = 1; mask < lanes; mask *= 2) {
    *least = ls_min(*least, ls_shuffle_word_xor(*least, mask));
    *greatest = ls_max(*greatest, ls_shuffle_word_xor(*greatest, mask));
  }
}

LS_DEVICE ls_range ls_find_range(const ls_ranking *ranking, ls_word *codes) {
  const uint32_t team = ranking->tile->team, thread = ls_thread();
  ls_pad_own(ranking->tile, codes, ls_code_from(ranking, ls_origin(ls_row_item(ranking->tile), 0)));
  ls_word least = codes[0], greatest = codes[0];
  LS_UNROLL for (int i = 1; i < LS_ITEMS; i++) {
    least = ls_min(least, codes[i]);
    greatest = ls_max(greatest, codes[i]);
  }
  ls_share_range(&least, &greatest, ls_min32(team, 32));
  if (team > 32) {
    ls_word *ranges = (ls_word *)ranking->scratch;
    const uint32_t warp = thread / 32, other = warp ^ (thread & (team / 32 - 1));
    if (thread % 32 < 2) ranges[2 * warp + thread % 32] = thread % 32 ? greatest : least;
    ls_sync_block();
    least = ranges[2 * other];
    greatest = ranges[2 * other + 1];
    ls_share_range(&least, &greatest, team / 32);
  }
  const ls_range range = {least, LS_CODE_BITS - ls_leading_zeros((greatest - least) | 1)};
  return range;
}

/* ---- Sorting by a digit ---- */

LS_DEVICE uint32_t ls_places(const ls_ranking *ranking) {
  return (1u << ranking->tile->position_bits) - 1;
}

/* Sorts stably by the leading bits of `words`. Each then has the place that it came from below
 * them. */
LS_DEVICE void ls_sort_by_digit(const ls_ranking *ranking, uint32_t *words) {
  const ls_tile *tile = ranking->tile;
  const uint32_t places = ls_places(ranking), first = ls_own_position(tile);
  const int valid = (int)ls_here((uint32_t)tile->valid);
  if (valid < LS_ITEMS) {
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) words[i] = i < valid ? words[i] : UINT32_MAX;
  }
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    words[i] = (words[i] & ~places) | ls_side_add(i, first);
  }
  ls_sort_words(words, LS_ITEMS, ls_thread(), tile->team, ranking->scratch);
}

LS_DEVICE void ls_sort_by_all_digits(const ls_ranking *ranking, uint32_t *origins) {
  const ls_tile *tile = ranking->tile;
  const int digit_bits = 32 - (int)ranking->tile->position_bits;
  ls_word codes[LS_ITEMS];
  ls_read_codes(ranking, codes);
  const ls_range range = ls_find_range(ranking, codes);
  const uint32_t first = ls_own_position(tile), first_item = ls_row_item(tile);
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) origins[i] = ls_origin(first_item, first + i);
  LS_ROLLED for (int low = 0; ls_sync_block_any(low < range.bits); low += digit_bits) {
    uint32_t words[LS_ITEMS];
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      const ls_word code = ls_code_from(ranking, origins[i]) - range.least;
      words[i] = (uint32_t)(code >> low) << ranking->tile->position_bits;
    }
    ls_sort_by_digit(ranking, words);
    ls_sync_block();
    ls_write_own(ranking->scratch, origins);
    ls_sync_block();
    const uint32_t row_item = ls_row_item(tile);
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      origins[i] = ranking->scratch[ls_slot(row_item + (words[i] & ls_places(ranking)), LS_ITEMS)];
    }
  }
}

/* ---- Repair ---- */

enum { LS_SHORT_ROW_BITS = 7 }; /* such a row never leaves a warp */

/* Whether this thread's sorted words may share a digit with their predecessors. In short rows they
 * seldom do, and looking costs less than a repair. */
LS_DEVICE int ls_may_share_digits(const ls_ranking *ranking, const uint32_t *words) {
  const ls_tile *tile = ranking->tile;
  if (ranking->tile->position_bits > LS_SHORT_ROW_BITS) return 1;
  const uint32_t places = ls_places(ranking), before = ls_shuffle_up(words[LS_ITEMS - 1], 1);
  const int valid = (int)ls_here((uint32_t)tile->valid);
  int shared = ls_own_position(tile) && valid > 0 && (before ^ words[0]) <= places;
  LS_UNROLL for (int i = 1; i < LS_ITEMS; i++) {
    shared |= (i < valid) & ((words[i - 1] ^ words[i]) <= places);
  }
  return shared;
}

/* Equal codes are never swapped, so they stay in the order of their positions. */
LS_DEVICE void ls_transpose(ls_word *codes, uint32_t *origins, int first) {
  LS_UNROLL for (int i = first; i + 1 < LS_ITEMS; i += 2) {
    const ls_word a = codes[i], b = codes[i + 1];
    const uint32_t both = ls_side_add(origins[i], origins[i + 1]);
    codes[i] = a > b ? b : a;
    codes[i + 1] = a > b ? a : b;
    origins[i] = a > b ? origins[i + 1] : origins[i];
    origins[i + 1] = ls_side_subtract(both, origins[i]);
  }
}

/* Orders each thread's last item with the next thread's first. */
LS_DEVICE void ls_transpose_ends(const ls_ranking *ranking, ls_word *codes, uint32_t *origins) {
  enum { LAST = LS_ITEMS - 1 };
  const uint32_t thread = ls_thread(), threads = ls_threads(), team = ranking->tile->team;
  uint32_t *firsts = ranking->scratch, *lasts = firsts + threads;
  firsts[thread] = origins[0];
  lasts[thread] = origins[LAST];
  ls_sync_block();
  if (thread & (team - 1) && ranking->tile->valid > 0) {
    const uint32_t origin = lasts[thread - 1];
    const ls_word code = ls_code_from(ranking, origin);
    origins[0] = code > codes[0] ? origin : origins[0];
    codes[0] = ls_max(code, codes[0]);
  }
  if (ranking->tile->valid > LS_ITEMS) {
    const uint32_t origin = firsts[thread + 1];
    const ls_word code = ls_code_from(ranking, origin);
    origins[LAST] = code < codes[LAST] ? origin : origins[LAST];
    codes[LAST] = ls_min(code, codes[LAST]);
  }
}

/* Returns whether the block is sorted. It gives up once it has spent about what the sort by all
 * digits would cost. */
LS_DEVICE int ls_repair(const ls_ranking *ranking, uint32_t *origins) {
  ls_word codes[LS_ITEMS];
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) { codes[i] = ls_code_from(ranking, origins[i]); }
  ls_pad_own(ranking->tile, codes, LS_LAST_WORD);
  LS_ROLLED for (uint32_t round = 0; round < 2 * ranking->tile->position_bits; round++) {
    ls_transpose(codes, origins, 0);
    ls_transpose(codes, origins, 1);
    if (ranking->tile->team > 1) ls_transpose_ends(ranking, codes, origins);
    int unsorted = 0;
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i += 2) unsorted |= codes[i] > codes[i + 1];
    if (!ls_sync_block_any(unsorted)) return 1;
  }
  return 0;
}

/* ---- The whole ---- */

/* Gives the origins of this thread's items of the result. The scratch is free on return. */
LS_DEVICE void ls_rank_tile(const ls_ranking *ranking, uint32_t *origins) {
  const int key_bits = ls_compared_bits(ranking->problem);
  const int digit_bits = 32 - (int)ranking->tile->position_bits, narrow = key_bits <= digit_bits;
  ls_word codes[LS_ITEMS];
  ls_read_codes(ranking, codes);
  ls_range range = {0, LS_CODE_BITS};
  if (!narrow) range = ls_find_range(ranking, codes);

  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const ls_word spread = (codes[i] - range.least) << (LS_CODE_BITS - range.bits);
    origins[i] = (uint32_t)(spread >> (LS_CODE_BITS - 32));
  }
  ls_sort_by_digit(ranking, origins);
  const int doubtful = !narrow && ls_may_share_digits(ranking, origins) && range.bits > digit_bits;
  const uint32_t row_item = ls_row_item(ranking->tile);
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    origins[i] = ls_origin(row_item, origins[i] & ls_places(ranking));
  }

  if (ls_sync_block_any(doubtful) && !ls_repair(ranking, origins))
    ls_sort_by_all_digits(ranking, origins);
}

#endif
