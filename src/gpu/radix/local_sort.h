/* Orders a window of keys that are already in groups by their leading digits.
 *
 * A group gets one bin for each of its keys, spread evenly over the remaining bits. Keys are dealt
 * into the bins as 32-bit words, and each finds its place by comparing with its few neighbours, in
 * registers. Threads that meet a full bin, or words too short to tell keys apart, leave their slots
 * to an exact search by the whole block. Each thread owns LS_ITEMS neighbouring positions, bins and
 * slots; that is odd, which spreads the threads over the banks. */
#ifndef LS_GPU_RADIX_LOCAL_SORT_H
#define LS_GPU_RADIX_LOCAL_SORT_H

#include "gpu/radix/tile_io.h"

/* From the top, a word has its bin's number among those with any keys, modulo 16; the key's next
 * bits; and its origin. */
enum { LS_BIN_SHIFT = 28, LS_ORIGIN_BITS = 14, LS_NEXT_BITS = LS_BIN_SHIFT - LS_ORIGIN_BITS };
enum { LS_ORIGINS = 1 << LS_ORIGIN_BITS };
enum { LS_REACH = 5 }; /* the most words in a bin that is not full */

/* What the summary says of the digits. */
typedef struct ls_digits {
  ls_word lead_bits;
  int spent_bits;      /* above the highest varying digit that does not lead */
  uint32_t exact_from; /* the size of group from which a word holds all that varies */
} ls_digits;

/* All that the block knows alike is kept here, to spare its registers. */
typedef struct ls_local_sort_state {
  ls_word staged[LS_TILE + 16 / LS_WORD_BYTES]; /* the keys, and later each operand in turn */
  uint32_t slots[LS_TILE + 2 * LS_REACH];       /* the bins' counts, their starts, then the words */
  uint16_t origins[LS_TILE];                    /* by place */
  uint16_t doubters[LS_THREADS];
  uint32_t doubter_count, sums[LS_LANES], bounds[3][LS_LANES];
  uint32_t first, end;         /* the positions of the whole groups that the block owns */
  uint32_t pairs, spare_pairs; /* in full bins: those met of late, and the most allowed */
  uint32_t last;               /* the last start of a group, or 0 */
  ls_digits digits;
  ls_share share; /* from this window on */
  ls_radix_tile tile;
} ls_local_sort_state;

static_assert(LS_TILE <= (int)LS_ORIGINS, "a word holds a position in the window");
static_assert(sizeof(ls_local_sort_state) <=
                  LS_TILE * (LS_WORD_BYTES + 6) + LS_LOCAL_SORT_EXTRA_BYTES,
              "the planner leaves room for the state");

LS_DEVICE ls_local_sort_state *ls_chip(void) { return (ls_local_sort_state *)ls_shared(); }
LS_DEVICE uint32_t *ls_slots_from(uint32_t slot) { return ls_chip()->slots + LS_REACH + slot; }
LS_DEVICE uint32_t ls_first_owned(void) { return ls_here(ls_thread()) * LS_ITEMS; }

/* ---- Groups ---- */

/* The end of the keys counts as a start of a group, and so does each position past it. */
typedef struct ls_groups {
  uint32_t starts;        /* a bit for each of this thread's positions */
  uint32_t before, after; /* the nearest starts outside those, or the window's ends */
} ls_groups;

/* Gives the bits of `starts`, and each key's remaining bits as a fraction. */
LS_DEVICE uint32_t ls_read_window(const ls_radix_params *params, const ls_word *keys,
                                  ls_word before_window, uint32_t *fractions) {
  const uint32_t first = ls_first_owned(), count = ls_chip()->tile.count;
  const ls_digits *digits = &ls_chip()->digits;
  ls_word previous = first ? ls_radix_code(params, keys[first - 1]) : before_window;
  uint32_t starts = 0;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const ls_word code = ls_radix_code(params, keys[first + i]);
    if ((code ^ previous) & digits->lead_bits) starts |= 1u << i;
    fractions[i] = (uint32_t)(code << digits->spent_bits >> (LS_CODE_BITS - 32));
    previous = code;
  }
  const uint32_t valid = ls_min32(ls_max32(count, first) - first, LS_ITEMS);
  return starts | ((1u << LS_ITEMS) - (1u << valid));
}

/* The first of this thread's starts from `position` on, or the window's end. */
LS_DEVICE uint32_t ls_start_from(uint32_t starts, uint32_t position) {
  const uint32_t first = ls_first_owned();
  starts &= UINT32_MAX << ls_min32(ls_max32(position, first) - first, LS_ITEMS);
  return starts ? first + ls_lowest_bit(starts) : LS_TILE;
}

/* Also sets the block's `first`, `end` and `last`, which are there after a barrier. */
LS_DEVICE ls_groups ls_find_groups(uint32_t starts) {
  ls_local_sort_state *chip = ls_chip();
  const uint32_t owned = (uint32_t)ls_min64(chip->share.left, LS_TILE);
  const uint32_t lane = ls_thread() % LS_LANES, warp = ls_thread() / LS_LANES;
  const uint32_t first = ls_start_from(starts, 0);
  const uint32_t last = starts ? ls_first_owned() + ls_log(starts) : 0;
  const uint32_t own[] = {ls_least_of_32(first), ls_least_of_32(~last),
                          ls_least_of_32(ls_start_from(starts, owned))};
  LS_UNROLL for (int i = 0; i < 3; i++) {
    if (!lane) chip->bounds[i][warp] = own[i];
  }
  ls_sync_block();
  const uint32_t other = lane % (LS_THREADS / LS_LANES);
  const uint32_t firsts = chip->bounds[0][other], lasts = chip->bounds[1][other];
  const uint32_t least = ls_least_of_32(firsts), unowned = ls_least_of_32(chip->bounds[2][other]);
  const uint32_t greatest = ls_min32(~ls_least_of_32(lasts), chip->tile.count);
  if (!ls_thread()) {
    chip->first = least;
    chip->end = ls_min32(unowned, greatest);
    chip->last = greatest;
  }
  ls_groups groups = {starts, ~ls_least_of_32(other < warp ? lasts : UINT32_MAX),
                      ls_least_of_32(other > warp ? firsts : LS_TILE)};

  const uint32_t lanes = ls_ballot_of_32(starts != 0);
  const uint32_t lower = lanes & ((1u << lane) - 1), higher = lanes & (UINT32_MAX - 1) << lane;
  const uint32_t before = ls_shuffle_in_32(last, ls_log(lower | 1));
  const uint32_t after = ls_shuffle_in_32(first, ls_lowest_bit(higher | 1u << 31));
  if (lower) groups.before = before;
  if (higher) groups.after = after;
  return groups;
}

/* Whether the thread has any position from `first` to `end`. Those that do deal all their keys. */
LS_DEVICE int ls_takes_part(void) {
  return ls_first_owned() < ls_chip()->end && ls_first_owned() + LS_ITEMS > ls_chip()->first;
}

/* ---- Bins ---- */

enum { LS_SPOTS = 1 << 16 };

/* Turns fractions into words, and gives each key's rank in its bin over the bin. Returns whether
 * any group was too small for exact words. Starts and ends count from the thread's first position.
 */
LS_DEVICE int ls_count_bins(const ls_groups *groups, uint32_t *words, uint32_t *spots) {
  const uint32_t first = ls_first_owned();
  uint32_t start = groups->before - first, end = groups->after - first, smallest = UINT32_MAX;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    spots[i] = start = groups->starts >> i & 1 ? (uint32_t)i : start;
  }
  LS_UNROLL for (int i = LS_ITEMS - 1; i >= 0; i--) {
    const uint32_t size = end - spots[i];
    const uint32_t bin = first + spots[i] + ls_multiply_high(words[i], size);
    smallest = ls_min32(smallest, size - 2); /* a lone key needs no order */
    end = spots[i] == (uint32_t)i ? (uint32_t)i : end;
    words[i] = (words[i] * size >> (32 - LS_NEXT_BITS) << LS_ORIGIN_BITS) + first + i;
    spots[i] = ls_atomic_add(ls_slots_from(bin), 1) * LS_SPOTS + bin;
  }
  return smallest < ls_chip()->digits.exact_from - 2;
}

LS_DEVICE uint32_t ls_counted_bin(uint32_t count) {
  return count + (ls_min32(count, 1) << LS_BIN_SHIFT);
}

/* Turns each bin's count into its number over its first slot, and gives those of the end. Adds to
 * the block's `pairs`. */
LS_DEVICE uint32_t ls_scan_bins(uint32_t first_slot) {
  uint32_t *bins = ls_slots_from(ls_first_owned()), sum = 0, pairs = 0;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    sum += ls_counted_bin(bins[i]);
    pairs += bins[i] * bins[i];
  }
  if (pairs > LS_ITEMS * LS_REACH * LS_REACH) ls_atomic_add(&ls_chip()->pairs, pairs);
  const ls_scan sums = ls_block_scan(sum, ls_chip()->sums);
  sum = first_slot + sums.before;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const uint32_t count = bins[i];
    bins[i] = sum;
    sum += ls_counted_bin(count);
  }
  ls_sync_block();
  return first_slot + sums.total;
}

/* Puts the words in order of bin, in the slots of the threads that take part. On either side come
 * LS_REACH more, each with a bin of its own. */
LS_DEVICE void ls_deal_words(uint32_t *words, uint32_t *spots) {
  const uint32_t first_slot = ls_chip()->first / LS_ITEMS * LS_ITEMS,
                 end = ls_scan_bins(first_slot);
  const uint32_t number_bits = UINT32_MAX << LS_BIN_SHIFT, thread = ls_here(ls_thread());
  if (ls_takes_part()) {
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      const uint32_t bin = *ls_slots_from(spots[i] % LS_SPOTS);
      words[i] |= bin & number_bits;
      spots[i] = (bin + spots[i] / LS_SPOTS) % LS_SPOTS;
    }
  }
  ls_sync_block();
  if (ls_takes_part()) {
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) * ls_slots_from(spots[i]) = words[i];
  }
  if (thread < LS_REACH) {
    *(ls_slots_from(first_slot) - 1 - thread) = ~thread << LS_BIN_SHIFT;
    *ls_slots_from(end % LS_SPOTS + thread) = (end & number_bits) + (thread << LS_BIN_SHIFT);
  }
  ls_sync_block();
}

/* ---- Places ---- */

LS_DEVICE int ls_share_a_bin(uint32_t a, uint32_t b) { return !((a ^ b) >> LS_BIN_SHIFT); }

/* Whether the thread's slots touch a full bin, or two words that need their keys to be ordered.
 * `words` starts LS_REACH before them. */
LS_DEVICE int ls_has_doubts(const uint32_t *words, int inexact) {
  uint32_t across = UINT32_MAX, closest = UINT32_MAX;
  LS_UNROLL for (int i = 0; i < LS_ITEMS + LS_REACH; i++) {
    across = ls_min32(across, words[i] ^ words[i + LS_REACH]);
  }
  if (inexact) {
    LS_UNROLL for (int i = 1; i < LS_ITEMS + LS_REACH; i++) {
      LS_UNROLL for (int j = i + 1; j < i + LS_REACH; j++) {
        if (j >= LS_REACH) closest = ls_min32(closest, words[i] ^ words[j]);
      }
    }
  }
  return ls_share_a_bin(across, 0) || closest < LS_ORIGINS;
}

/* Each pair that is out of order moves both its words by one. Bins' numbers wrap, so the sign of a
 * difference tells. Returns whether it has doubts instead. */
LS_DEVICE int ls_place_by_neighbours(int inexact) {
  const uint32_t first = ls_first_owned(), *slots = ls_slots_from(first) - LS_REACH;
  uint32_t words[LS_ITEMS + 2 * LS_REACH];
  LS_UNROLL for (int i = 0; i < LS_ITEMS + 2 * LS_REACH; i++) words[i] = slots[i];
  if (ls_has_doubts(words, inexact)) return 1;
  LS_UNROLL for (int i = LS_REACH; i < LS_REACH + LS_ITEMS; i++) {
    uint32_t place = first;
    LS_UNROLL for (int apart = 1; apart < LS_REACH; apart++) {
      place += (words[i + apart] - words[i]) >> 31;
      place += ls_sign32(words[i] - words[i - apart]);
    }
    ls_chip()->origins[place + i - LS_REACH] = (uint16_t)(words[i] % LS_ORIGINS);
  }
  return 0;
}

LS_DEVICE void ls_place_exactly(const ls_radix_params *params, const ls_word *keys, uint32_t slot,
                                int inexact) {
  const uint32_t word = *ls_slots_from(slot), *other = ls_slots_from(slot);
  const ls_word key = keys[word % LS_ORIGINS], code = ls_radix_code(params, key);
  uint32_t place = slot;
  LS_ROLLED for (; ls_share_a_bin(other[-1], word); other--) place--;
  LS_ROLLED for (; ls_share_a_bin(*other, word); other++) {
    int before = *other < word;
    if (inexact && (*other ^ word) < LS_ORIGINS && keys[*other % LS_ORIGINS] != key) {
      const ls_word its = ls_radix_code(params, keys[*other % LS_ORIGINS]);
      before = its == code ? before : its < code;
    }
    place += before;
  }
  ls_chip()->origins[place] = (uint16_t)(word % LS_ORIGINS);
}

/* Fills in the origins of the places from `first` to `end`. They are there after a barrier. */
LS_DEVICE void ls_find_places(const ls_radix_params *params, const ls_word *keys, int inexact) {
  ls_local_sort_state *chip = ls_chip();
  if (ls_takes_part() && ls_place_by_neighbours(inexact))
    chip->doubters[ls_atomic_add(&chip->doubter_count, 1)] = (uint16_t)ls_thread();
  ls_sync_block();
  const uint32_t doubtful = chip->doubter_count * LS_ITEMS;
  LS_ROLLED for (uint32_t at = ls_thread(); at < doubtful; at += LS_THREADS) {
    ls_place_exactly(params, keys, chip->doubters[at / LS_ITEMS] * LS_ITEMS + at % LS_ITEMS,
                     inexact);
  }
}

#endif
