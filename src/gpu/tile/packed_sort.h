/* Finds the stable order of each tile's keys, of any width, with a network on 32-bit words.
 *
 * A word holds a key's position under the leading bits of its code, taken after the row's least
 * code is subtracted and unused bits are shifted out. If those are all of the bits, sorting the
 * words is exact. If not, keys that share them may be out of order, and a few rounds of odd-even
 * transposition on the full codes repair that. Where padding, outliers or clusters leave too many
 * keys on one digit, the row is sorted again: by the rank of that digit, and under it the leading
 * bits in which such keys differ.
 *
 * A run of segments is sorted as one row, with the rank of each key's segment above its digit. */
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

/* ---- Digits ---- */

/* The words in hand order a row's keys by (code - least) >> low. */
typedef struct ls_digits {
  ls_word least;
  int low;
} ls_digits;

LS_DEVICE uint32_t ls_places(const ls_packed_tile *packed) {
  return (1u << packed->tile->position_bits) - 1;
}

/* A group is the keys that share a digit. */
typedef struct ls_groups {
  uint32_t before, total; /* how many start, after the first: in earlier threads, and in the row */
  uint32_t bits;          /* the low bits in which keys of one group differ */
} ls_groups;

LS_DEVICE void ls_add_groups(ls_groups *groups, uint32_t total, uint32_t bits, int earlier) {
  groups->before += earlier ? total : 0;
  groups->total += total;
  groups->bits = ls_max32(groups->bits, bits);
}

/* Turns this thread's figures into its team's. */
LS_DEVICE void ls_share_groups(ls_groups *groups, uint32_t team, uint32_t *scratch) {
  const uint32_t thread = ls_here(ls_thread()), warp = thread / LS_LANES;
  LS_ROLLED for (uint32_t mask = 1; mask < ls_min32(team, LS_LANES); mask *= 2) {
    ls_add_groups(groups, ls_shuffle_xor(groups->total, mask), ls_shuffle_xor(groups->bits, mask),
                  (thread & mask) != 0);
  }
  if (team <= LS_LANES) return;
  if (thread % LS_LANES == 0) scratch[warp] = groups->total << 8 | groups->bits;
  ls_sync_block();
  LS_ROLLED for (uint32_t mask = 1; mask < team / LS_LANES; mask++) {
    const uint32_t both = scratch[warp ^ mask];
    ls_add_groups(groups, both >> 8, both & 255, (warp ^ mask) < warp);
  }
}

/* Whether any digit holds all of a key. A run has at most as many segments as positions. */
LS_DEVICE int ls_fits_a_digit(const ls_packed_tile *packed, int in_runs) {
  return ls_sorted_key_bits(packed->problem) <= 32 - (int)(packed->tile->position_bits << in_runs);
}

LS_DEVICE ls_digits ls_pack_leading_digits(const ls_packed_tile *packed, uint32_t *words) {
  const uint32_t starts = ls_starts_of(packed->tile, 0);
  ls_groups segments = {0, (uint32_t)ls_count_ones(starts), 0};
  const int in_runs = LS_BINNED && ls_ballot(starts != 0);
  if (in_runs) ls_share_groups(&segments, ls_min32(packed->tile->team, LS_LANES), NULL);
  ls_word codes[LS_ITEMS];
  ls_read_codes(packed, codes);
  ls_range range = {0, LS_CODE_BITS};
  const int narrow = ls_fits_a_digit(packed, in_runs);
  if (!narrow) range = ls_find_range(packed, codes);

  const uint32_t places = ls_places(packed), first = ls_own_position(packed->tile);
  const int rank_bits = LS_BINNED ? 32 - ls_leading_zeros32(segments.total) : 0;
  const uint32_t unit = 2u << (31 - rank_bits);
  uint32_t rank_and_first = segments.before * unit + first;
  LS_ASSERT(first + LS_ITEMS - 1 <= places);
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const ls_word spread = (codes[i] - range.least) << (LS_CODE_BITS - range.bits);
    if (starts >> i & 1) rank_and_first += unit;
    words[i] = ((uint32_t)(spread >> (LS_CODE_BITS - 32)) >> rank_bits & ~places) |
               ls_side_add(i, rank_and_first);
  }
  const int low = range.bits - (32 - (int)packed->tile->position_bits - rank_bits);
  const ls_digits digits = {range.least, narrow || low < 0 ? 0 : low};
  return digits;
}

/* Turns `origins`, which are in order of the present digits, into words with finer ones. A word has
 * room for at least 4 more bits, which bounds the rounds. */
LS_DEVICE void ls_pack_finer_digits(const ls_packed_tile *packed, ls_digits *digits,
                                    uint32_t *origins) {
  const ls_tile *tile = packed->tile;
  const uint32_t thread = ls_here(ls_thread());
  const int valid = (int)ls_here((uint32_t)tile->valid);
  packed->scratch[thread] = origins[LS_ITEMS - 1];
  ls_sync_block();
  const uint32_t before = thread & (tile->team - 1) ? packed->scratch[thread - 1] : origins[0];
  const ls_word under_digit = ((ls_word)1 << digits->low) - 1;
  ls_word previous = ls_code_from(packed, before) - digits->least, differing = 0;
  uint32_t starts = ls_starts_of(tile, 0);
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const ls_word offset = ls_code_from(packed, origins[i]) - digits->least;
    const ls_word change = i < valid ? offset ^ previous : 0;
    if (change > under_digit) starts |= 1u << i;
    if (LS_BINNED ? !(starts >> i & 1) : change <= under_digit) differing |= change;
    previous = offset;
  }
  ls_groups groups = {0, (uint32_t)ls_count_ones(starts),
                      (uint32_t)(LS_CODE_BITS - ls_leading_zeros(differing))};
  ls_share_groups(&groups, tile->team, packed->scratch + ls_threads());

  const uint32_t room = (uint32_t)ls_leading_zeros32(groups.total) - tile->position_bits;
  LS_ASSERT(room >= 4 && room < 32);
  digits->low = (int)(ls_max32(groups.bits, room) - room);
  uint32_t rank = groups.before << room;
  starts = ls_here(starts);
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    if (starts >> i & 1) rank += 1u << room;
    const ls_word offset = ls_code_from(packed, ls_here(origins[i])) - digits->least;
    const uint32_t digit = rank | ((uint32_t)(offset >> digits->low) & ((1u << room) - 1));
    origins[i] = digit << tile->position_bits | origins[i] % LS_POSITIONS;
  }
}

LS_DEVICE void ls_sort_by_digit(const ls_packed_tile *packed, uint32_t *words) {
  const int valid = (int)ls_here((uint32_t)packed->tile->valid);
  if (valid < LS_ITEMS) {
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) words[i] |= i < valid ? 0 : ~ls_places(packed);
  }
  ls_sort_words(words, LS_ITEMS, ls_here(ls_thread()), packed->tile->team, packed->scratch);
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

/* A repair takes half as many rounds as a group has keys, so this many are better sorted again. */
enum { LS_CROWD = 16, LS_OWN_CROWD = LS_ITEMS < LS_CROWD ? LS_ITEMS : LS_CROWD };

LS_DEVICE int ls_is_crowded(const ls_packed_tile *packed, const uint32_t *words) {
  uint32_t closest = UINT32_MAX;
  LS_UNROLL for (int i = 0; i + LS_OWN_CROWD <= LS_ITEMS; i += 4) {
    closest = ls_min32(closest, words[i] ^ words[i + LS_OWN_CROWD - 1]);
  }
  return closest <= ls_places(packed);
}

/* Equal codes are never swapped, so they stay in the order of their positions. */
LS_DEVICE void ls_transpose(ls_word *codes, uint32_t *origins, uint32_t starts, int first) {
  LS_UNROLL for (int i = first; i + 1 < LS_ITEMS; i += 2) {
    const ls_word a = codes[i], b = codes[i + 1];
    const uint32_t both = ls_side_add(origins[i], origins[i + 1]);
    const int swaps = (a > b) & !(starts >> i & 2);
    codes[i] = swaps ? b : a;
    codes[i + 1] = swaps ? a : b;
    origins[i] = swaps ? origins[i + 1] : origins[i];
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
  if (thread & (team - 1) && packed->tile->valid > 0 && !(ls_starts_of(packed->tile, 0) & 1)) {
    const uint32_t origin = lasts[thread - 1];
    const ls_word code = ls_code_from(packed, origin);
    origins[0] = code > codes[0] ? origin : origins[0];
    codes[0] = ls_max(code, codes[0]);
  }
  if (packed->tile->valid > LS_ITEMS && !(ls_starts_of(packed->tile, 1) & 1)) {
    const uint32_t origin = firsts[thread + 1];
    const ls_word code = ls_code_from(packed, origin);
    origins[LAST] = code < codes[LAST] ? origin : origins[LAST];
    codes[LAST] = ls_min(code, codes[LAST]);
  }
}

/* Returns whether the block is sorted. It gives up on a crowd, or once it has spent about what
 * another sort would cost. */
LS_DEVICE int ls_repair(const ls_packed_tile *packed, uint32_t *origins, int crowded) {
  ls_word codes[LS_ITEMS];
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) { codes[i] = ls_code_from(packed, origins[i]); }
  ls_pad_own(packed->tile, codes, LS_LAST_WORD);
  LS_ROLLED for (uint32_t round = 1; round <= 2 * packed->tile->position_bits; round++) {
    ls_transpose(codes, origins, ls_starts_of(packed->tile, 0), 0);
    ls_transpose(codes, origins, ls_starts_of(packed->tile, 0), 1);
    if (packed->tile->team > 1) ls_transpose_ends(packed, codes, origins);
    const uint32_t starts = ls_starts_of(packed->tile, 0);
    int unsorted = 0;
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i += 2) unsorted |=
        (codes[i] > codes[i + 1]) & !(starts >> i & 2);
    if (!ls_sync_block_any(unsorted)) return 1;
    if (round == LS_CROWD / LS_OWN_CROWD && ls_sync_block_any(unsorted & crowded)) break;
  }
  return 0;
}

/* ---- The whole ---- */

/* Gives the origins of this thread's items of the result. The scratch is free on return. */
LS_DEVICE void ls_sort_packed_tile(const ls_packed_tile *packed, uint32_t *origins) {
  ls_digits digits = ls_pack_leading_digits(packed, origins);
  LS_ROLLED for (;; ls_pack_finer_digits(packed, &digits, origins)) {
    ls_sort_by_digit(packed, origins);
    const int doubtful =
        !ls_fits_a_digit(packed, LS_BINNED) && ls_may_share_digits(packed, origins) && digits.low;
    const int crowded = ls_is_crowded(packed, origins);
    const uint32_t row_item = ls_row_item(packed->tile);
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      origins[i] = ls_origin(row_item, origins[i] & ls_places(packed));
    }
    if (!ls_sync_block_any(doubtful) || ls_repair(packed, origins, crowded)) return;
  }
}

#endif
