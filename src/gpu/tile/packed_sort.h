/* Finds the stable order of each tile's keys, of any width, with a network on 32-bit words.
 *
 * A word holds a key's position under the leading bits of its code, taken after the row's least
 * code is subtracted and unused bits are shifted out. If those are all of the bits, sorting the
 * words is exact. If not, keys that share them may be out of order, and a few rounds of odd-even
 * transposition on the full codes repair that. Data too clustered for a few rounds is sorted again,
 * by the same network, a digit at a time from the lowest. */
#ifndef LS_GPU_TILE_PACKED_SORT_H
#define LS_GPU_TILE_PACKED_SORT_H

#include <lanesort/detail/bitonic.h>

#include "gpu/tile/tile.h"

typedef struct ls_packed_tile {
  const ls_tile *tile;
  const ls_sort_problem *problem;
  const ls_word *keys; /* by slot */
  uint32_t *scratch;   /* a 32-bit word a slot */
} ls_packed_tile;

LS_DEVICE ls_word ls_code_of(const ls_packed_tile *packed, ls_word key) {
  return ls_sort_code(&packed->problem->codec, packed->problem->ignored, key);
}

LS_DEVICE ls_word ls_code_from(const ls_packed_tile *packed, uint32_t origin) {
  return ls_code_of(packed, ls_word_from(packed->keys, origin));
}

LS_DEVICE void ls_read_codes(const ls_packed_tile *packed, ls_word *codes) {
  ls_read_own(packed->keys, codes);
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) codes[i] = ls_code_of(packed, codes[i]);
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

LS_DEVICE ls_range ls_find_range(const ls_packed_tile *packed, ls_word *codes) {
  const uint32_t team = packed->tile->team, thread = ls_thread();
  ls_pad_own(packed->tile, codes, ls_code_from(packed, ls_origin(ls_row_item(packed->tile), 0)));
  ls_word least = codes[0], greatest = codes[0];
  LS_UNROLL for (int i = 1; i < LS_ITEMS; i++) {
    least = ls_min(least, codes[i]);
    greatest = ls_max(greatest, codes[i]);
  }
  ls_share_range(&least, &greatest, ls_min32(team, LS_LANES));
  if (team > LS_LANES) {
    ls_word *ranges = (ls_word *)packed->scratch;
    const uint32_t warp = thread / LS_LANES, other = warp ^ (thread & (team / LS_LANES - 1));
    if (thread % LS_LANES < 2)
      ranges[2 * warp + thread % LS_LANES] = thread % LS_LANES ? greatest : least;
    ls_sync_block();
    least = ranges[2 * other];
    greatest = ranges[2 * other + 1];
    ls_share_range(&least, &greatest, team / LS_LANES);
  }
  const ls_range range = {least, LS_CODE_BITS - ls_leading_zeros((greatest - least) | 1)};
  return range;
}

/* ---- Sorting by a digit ---- */

LS_DEVICE uint32_t ls_places(const ls_packed_tile *packed) {
  return (1u << packed->tile->position_bits) - 1;
}

/* Sorts stably by the leading bits of `words`. Each then has the place that it came from below
 * them. */
LS_DEVICE void ls_sort_by_digit(const ls_packed_tile *packed, uint32_t *words) {
  const ls_tile *tile = packed->tile;
  const uint32_t places = ls_places(packed), first = ls_own_position(tile);
  LS_ASSERT(first + LS_ITEMS - 1 <= places);
  const int valid = (int)ls_here((uint32_t)tile->valid);
  if (valid < LS_ITEMS) {
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) words[i] = i < valid ? words[i] : UINT32_MAX;
  }
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    words[i] = (words[i] & ~places) | ls_side_add(i, first);
  }
  ls_sort_words(words, LS_ITEMS, ls_thread(), tile->team, packed->scratch);
}

LS_DEVICE void ls_sort_by_all_digits(const ls_packed_tile *packed, uint32_t *origins) {
  const ls_tile *tile = packed->tile;
  const int digit_bits = 32 - (int)packed->tile->position_bits;
  ls_word codes[LS_ITEMS];
  ls_read_codes(packed, codes);
  const ls_range range = ls_find_range(packed, codes);
  const uint32_t first = ls_own_position(tile), first_item = ls_row_item(tile);
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) origins[i] = ls_origin(first_item, first + i);
  LS_ROLLED for (int low = 0; ls_sync_block_any(low < range.bits); low += digit_bits) {
    uint32_t words[LS_ITEMS];
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      const ls_word code = ls_code_from(packed, origins[i]) - range.least;
      words[i] = (uint32_t)(code >> low) << packed->tile->position_bits;
    }
    ls_sort_by_digit(packed, words);
    ls_sync_block();
    ls_write_own(packed->scratch, origins);
    ls_sync_block();
    const uint32_t row_item = ls_row_item(tile);
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      origins[i] = packed->scratch[ls_slot(row_item + (words[i] & ls_places(packed)), LS_ITEMS)];
    }
  }
}

/* ---- Repair ---- */

enum { LS_SHORT_ROW_BITS = 7 }; /* such a row never leaves a warp */

/* Whether this thread's sorted words may share a digit with their predecessors. In short rows they
 * seldom do, and looking costs less than a repair. */
LS_DEVICE int ls_may_share_digits(const ls_packed_tile *packed, const uint32_t *words) {
  const ls_tile *tile = packed->tile;
  if (packed->tile->position_bits > LS_SHORT_ROW_BITS) return 1;
  const uint32_t places = ls_places(packed), before = ls_shuffle_up(words[LS_ITEMS - 1], 1);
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
LS_DEVICE void ls_transpose_ends(const ls_packed_tile *packed, ls_word *codes, uint32_t *origins) {
  enum { LAST = LS_ITEMS - 1 };
  const uint32_t thread = ls_thread(), threads = ls_threads(), team = packed->tile->team;
  uint32_t *firsts = packed->scratch, *lasts = firsts + threads;
  firsts[thread] = origins[0];
  lasts[thread] = origins[LAST];
  ls_sync_block();
  if (thread & (team - 1) && packed->tile->valid > 0) {
    const uint32_t origin = lasts[thread - 1];
    const ls_word code = ls_code_from(packed, origin);
    origins[0] = code > codes[0] ? origin : origins[0];
    codes[0] = ls_max(code, codes[0]);
  }
  if (packed->tile->valid > LS_ITEMS) {
    const uint32_t origin = firsts[thread + 1];
    const ls_word code = ls_code_from(packed, origin);
    origins[LAST] = code < codes[LAST] ? origin : origins[LAST];
    codes[LAST] = ls_min(code, codes[LAST]);
  }
}

/* Returns whether the block is sorted. It gives up once it has spent about what the sort by all
 * digits would cost. */
LS_DEVICE int ls_repair(const ls_packed_tile *packed, uint32_t *origins) {
  ls_word codes[LS_ITEMS];
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) { codes[i] = ls_code_from(packed, origins[i]); }
  ls_pad_own(packed->tile, codes, LS_LAST_WORD);
  LS_ROLLED for (uint32_t round = 0; round < 2 * packed->tile->position_bits; round++) {
    ls_transpose(codes, origins, 0);
    ls_transpose(codes, origins, 1);
    if (packed->tile->team > 1) ls_transpose_ends(packed, codes, origins);
    int unsorted = 0;
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i += 2) unsorted |= codes[i] > codes[i + 1];
    if (!ls_sync_block_any(unsorted)) return 1;
  }
  return 0;
}

/* ---- The whole ---- */

/* Gives the origins of this thread's items of the result. The scratch is free on return. */
LS_DEVICE void ls_sort_packed_tile(const ls_packed_tile *packed, uint32_t *origins) {
  const int key_bits = ls_sorted_key_bits(packed->problem);
  const int digit_bits = 32 - (int)packed->tile->position_bits, narrow = key_bits <= digit_bits;
  ls_word codes[LS_ITEMS];
  ls_read_codes(packed, codes);
  ls_range range = {0, LS_CODE_BITS};
  if (!narrow) range = ls_find_range(packed, codes);

  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const ls_word spread = (codes[i] - range.least) << (LS_CODE_BITS - range.bits);
    origins[i] = (uint32_t)(spread >> (LS_CODE_BITS - 32));
  }
  ls_sort_by_digit(packed, origins);
  const int doubtful = !narrow && ls_may_share_digits(packed, origins) && range.bits > digit_bits;
  const uint32_t row_item = ls_row_item(packed->tile);
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    origins[i] = ls_origin(row_item, origins[i] & ls_places(packed));
  }

  if (ls_sync_block_any(doubtful) && !ls_repair(packed, origins))
    ls_sort_by_all_digits(packed, origins);
}

#endif
