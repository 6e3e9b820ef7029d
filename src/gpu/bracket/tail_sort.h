/* Writes the first items of the list in order, if it is the tail of a smooth distribution. That
 * takes more work than a radix select and the distribution sort, but far fewer steps, so it suits
 * few rows.
 *
 * Such keys crowd towards the bound. So they are dealt to bins by the logarithm of their distance
 * from the last, and each then counts those before it in its bin. */
#ifndef LS_GPU_BRACKET_TAIL_SORT_H
#define LS_GPU_BRACKET_TAIL_SORT_H

#include "gpu/bracket/candidates.h"

/* With a fuller bin, the other way is faster. */
enum { LS_FULLEST_TAIL_BIN = 48 };

/* Each octave of distances has two bins for each thread. */
enum { LS_TAIL_OCTAVES = LS_OWN_TAIL_BINS / 2 };

/* A thread's candidates lie a block apart. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is declared */
#define LS_EACH_HELD(i, count) LS_EACH_CANDIDATE(i) if (i * ls_threads() < (count))

/* Two bins share a word. Each counts its keys, and later holds the place after them. */
LS_DEVICE uint32_t *ls_own_tail_bins(void) {
  return ls_shared_bins() + ls_thread() * (LS_OWN_TAIL_BINS / 2);
}

/* A greater code never gets a lower bin. */
LS_DEVICE uint32_t ls_tail_bin(ls_word distance, float scale) {
  enum { FRACTION_BITS = 23 };
  const uint32_t last = ls_threads() * LS_OWN_TAIL_BINS - 1;
  const uint32_t log = ls_float_bits((float)distance * scale + 1) - ls_float_bits(1);
  return last - ls_min32(log >> (FRACTION_BITS - ls_log(2 * ls_threads())), last);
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

/* Deals the list to the bins, as codes, and returns whether it has. It gives up on a code that
 * several keys share, such as that of a NaN, unless this key is the one that it decodes to. */
LS_DEVICE int ls_deal_tail(const ls_bracket_params *params, uint32_t count, uint32_t wanted,
                           ls_word *greatest, float *scale) {
  const ls_codec *codec = &params->pass.codec;
  const uint16_t *ends = (const uint16_t *)ls_shared_bins();
  uint32_t *listed = ls_listed_positions(params);
  ls_word codes[LS_OWN_CANDIDATES], least = LS_LAST_WORD, lost_bits = 0;
  uint32_t spots[LS_OWN_CANDIDATES], positions[LS_OWN_CANDIDATES];
  LS_EACH_CANDIDATE(i) codes[i] = spots[i] = positions[i] = 0;
  LS_UNROLL for (int i = 0; i < LS_OWN_TAIL_BINS / 2; i++) ls_own_tail_bins()[i] = 0;
  *greatest = 0;
  LS_EACH_HELD(i, count) {
    const int place = (int)ls_min32(ls_thread() + i * ls_threads(), count - 1);
    const ls_word key = ls_listed_keys()[place];
    positions[i] = listed[place];
    codes[i] = ls_encode(codec, key);
    lost_bits |= ls_decode(codec, codes[i]) ^ key;
    least = ls_min(least, codes[i]);
    *greatest = ls_max(*greatest, codes[i]);
  }
  ls_block_range(&least, greatest, ls_shared_mailbox()->range);
  if (least == *greatest) {
    ls_sync_block();
    return 0;
  }

  /* A spot is a key's number in its bin, over the bin. */
  *scale = ls_rough_divide((float)((1 << LS_TAIL_OCTAVES) - 1), (float)(*greatest - least));
  const uint32_t own = count - ls_min32(ls_thread(), count);
  LS_EACH_HELD(i, own) {
    const uint32_t bin = ls_tail_bin(*greatest - codes[i], *scale), shift = bin % 2 * 16;
    spots[i] = ls_atomic_add(&ls_shared_bins()[bin / 2], 1u << shift) >> shift << 16 | bin;
  }
  if (ls_sync_block_any(lost_bits != 0) || ls_scan_tail_bins(wanted)) return 0;
  LS_EACH_HELD(i, own) {
    const int bin = (int)(spots[i] & 0xffff);
    const int place = (bin ? ends[bin - 1] : 0) + (int)(spots[i] >> 16);
    ls_listed_keys()[place] = codes[i];
    listed[place] = positions[i];
  }
  ls_sync_block();
  return 1;
}

/* Returns whether it has written the first `wanted` of the `count`. If not, the list is as it was.
 * A barrier must come before. */
LS_DEVICE int ls_write_tail(const ls_bracket_params *params, const ls_key_window *window,
                            uint32_t row, uint32_t count, uint32_t wanted) {
  ls_word greatest = 0;
  float scale = 0;
  if (!ls_deal_tail(params, count, wanted, &greatest, &scale)) return 0;
  const uint16_t *ends = (const uint16_t *)ls_shared_bins();
  const uint32_t *positions = ls_listed_positions(params);
  const ls_word *codes = ls_listed_keys();
  const ls_result_row results = ls_results_of_row(params, row);
  LS_ROLLED for (int own = (int)ls_thread(); own < (int)count; own += (int)ls_threads()) {
    const ls_word code = codes[own];
    const uint32_t position = positions[own];
    const int bin = (int)ls_tail_bin(greatest - code, scale), end = ends[bin];
    int place = bin ? ends[bin - 1] : 0;
    if (place >= (int)wanted) break;
    LS_ROLLED for (int other = place; other < end; other++) {
      place += ls_comes_before(codes[other], positions[other], code, position);
    }
    if (place < (int)wanted)
      ls_put_result(params, results, place, ls_decode(&params->pass.codec, code),
                    window->first_index + (int32_t)position);
  }
  return 1;
}

#endif
