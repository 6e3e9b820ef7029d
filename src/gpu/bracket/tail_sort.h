/* Sorts the first items of the list in place, in a quarter of the steps that a radix select and the
 * distribution sort take, if it is the tail of a smooth distribution.
 *
 * Such keys crowd towards the bound. So they are dealt to bins by the logarithm of their distance
 * from the last, and each then counts those before it in its bin. */
#ifndef LS_GPU_BRACKET_TAIL_SORT_H
#define LS_GPU_BRACKET_TAIL_SORT_H

#include "gpu/bracket/candidates.h"

/* With a fuller bin, the other way is faster. */
enum { LS_FULLEST_TAIL_BIN = 48 };

/* A thread's candidates lie a block apart. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is declared */
#define LS_EACH_HELD(i, count) LS_EACH_CANDIDATE(i) if (i * ls_threads() < (count))

/* Two bins share a word. Each counts its keys, and later holds the place after them. */
LS_DEVICE uint32_t *ls_own_tail_bins(void) {
  return ls_shared_bins() + ls_thread() * (LS_OWN_TAIL_BINS / 2);
}

/* Each of LS_OWN_TAIL_BINS octaves has a bin for each thread. A greater code never gets a lower
 * one. */
LS_DEVICE uint32_t ls_tail_bin(ls_word distance, float scale) {
  enum { FRACTION_BITS = 23 };
  const uint32_t last = ls_threads() * LS_OWN_TAIL_BINS - 1;
  const uint32_t log = ls_float_bits((float)distance * scale + 1) - ls_float_bits(1);
  return last - ls_min32(log >> (FRACTION_BITS - ls_log(ls_threads())), last);
}

/* Returns whether a bin that holds a wanted item is too full. Ends with a barrier. */
LS_DEVICE int ls_scan_tail_bins(uint32_t wanted) {
  uint32_t *own = ls_own_tail_bins(), pairs[LS_OWN_TAIL_BINS / 2], both = 0, fullest = 0;
  LS_UNROLL for (int i = 0; i < LS_OWN_TAIL_BINS / 2; i++) {
    both += pairs[i] = own[i];
    fullest = ls_max32(fullest, ls_max32(pairs[i] & 0xffff, pairs[i] >> 16));
  }
  const uint32_t first = ls_block_scan(both * 0x10001 >> 16, ls_shared_mailbox()->scan).before;
  uint32_t end = first;
  LS_UNROLL for (int i = 0; i < LS_OWN_TAIL_BINS / 2; i++) {
    const uint32_t ends = (end + pairs[i]) * 0x10001;
    own[i] = ends;
    end = ends >> 16;
  }
  return ls_sync_block_any(first < wanted && fullest > LS_FULLEST_TAIL_BIN);
}

/* The place in the stable order of a key whose bin has the places from `first` to `end`. */
LS_DEVICE uint32_t ls_place_in_bin(const ls_bracket_params *params, ls_word code, uint32_t position,
                                   uint32_t first, uint32_t end) {
  uint32_t place = first;
  LS_ROLLED for (int other = (int)first; other < (int)end; other++) {
    place += ls_comes_before(ls_listed_keys()[other], ls_listed_positions(params)[other], code,
                             position);
  }
  return place;
}

/* Returns whether it has sorted the first `wanted` of the `count`. If not, the list is as it was. A
 * barrier must come before, and one ends it. */
LS_DEVICE int ls_sort_tail(const ls_bracket_params *params, uint32_t count, uint32_t wanted) {
  const uint16_t *ends = (const uint16_t *)ls_shared_bins();
  uint32_t *listed = ls_listed_positions(params);
  ls_word keys[LS_OWN_CANDIDATES], codes[LS_OWN_CANDIDATES], least = LS_LAST_WORD, greatest = 0;
  uint32_t spots[LS_OWN_CANDIDATES], positions[LS_OWN_CANDIDATES];
  LS_EACH_CANDIDATE(i) keys[i] = codes[i] = spots[i] = positions[i] = 0;
  LS_UNROLL for (int i = 0; i < LS_OWN_TAIL_BINS / 2; i++) ls_own_tail_bins()[i] = 0;
  LS_EACH_HELD(i, count) {
    const int place = (int)ls_min32(ls_thread() + i * ls_threads(), count - 1);
    keys[i] = ls_listed_keys()[place];
    positions[i] = listed[place];
    codes[i] = ls_encode(&params->pass.codec, keys[i]);
    least = ls_min(least, codes[i]);
    greatest = ls_max(greatest, codes[i]);
  }
  ls_block_range(&least, &greatest, ls_shared_mailbox()->range);
  if (least == greatest) return ls_sync_block_any(1);

  /* A spot is a key's number in its bin over the bin, and then the bin's end over its start. */
  const float scale =
      ls_rough_divide((float)((1 << LS_OWN_TAIL_BINS) - 1), (float)(greatest - least));
  const uint32_t own = count - ls_min32(ls_thread(), count);
  LS_EACH_HELD(i, own) {
    const uint32_t bin = ls_tail_bin(greatest - codes[i], scale), shift = bin % 2 * 16;
    spots[i] = ls_atomic_add(&ls_shared_bins()[bin / 2], 1u << shift) >> shift << 16 | bin;
  }
  ls_sync_block();
  if (ls_scan_tail_bins(wanted)) return 0;
  LS_EACH_HELD(i, own) {
    const int bin = (int)(spots[i] & 0xffff), first = bin ? ends[bin - 1] : 0;
    ls_listed_keys()[first + (int)(spots[i] >> 16)] = codes[i];
    listed[first + (int)(spots[i] >> 16)] = positions[i];
    spots[i] = ((uint32_t)first < wanted ? (uint32_t)ends[bin] << 16 : 0) | (uint32_t)first;
  }
  ls_sync_block();
  LS_EACH_HELD(i, own) {
    spots[i] = ls_place_in_bin(params, codes[i], positions[i], spots[i] & 0xffff, spots[i] >> 16);
  }
  ls_sync_block();
  LS_EACH_HELD(i, own) {
    if (spots[i] >= wanted) continue;
    ls_listed_keys()[(int)spots[i]] = keys[i];
    listed[(int)spots[i]] = positions[i];
  }
  ls_sync_block();
  return 1;
}

#endif
