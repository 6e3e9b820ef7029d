/* A radix select among codes that a block holds in registers, each thread some neighbours. It finds
 * bounds both in a sample and among the candidates. */
#ifndef LS_GPU_BRACKET_RANK_H
#define LS_GPU_BRACKET_RANK_H

#include "gpu/bracket/window.h"
#include "gpu/common/scan.h"
#include "gpu/select/digit.h"

typedef struct __attribute__((aligned(16))) ls_found_bin {
  uint32_t number, before, count;
} ls_found_bin;

typedef struct ls_mailbox {
  ls_word range[2 * LS_LANES];
  uint32_t scan[LS_LANES];
  uint32_t tile_scans[2][LS_LANES]; /* used in turn, so that a tile needs one barrier */
  ls_found_bin found;
  uint64_t counts; /* for the other blocks of a cluster */
} ls_mailbox;

typedef char ls_mailbox_fits[sizeof(ls_mailbox) <= LS_BRACKET_MAILBOX_BYTES ? 1 : -1];

/* A thread's bins, or four other words that one access moves. */
typedef struct __attribute__((aligned(16))) ls_quad32 {
  uint32_t word[4];
} ls_quad32;

LS_DEVICE ls_mailbox *ls_shared_mailbox(void) { return (ls_mailbox *)ls_shared(); }
LS_DEVICE uint32_t *ls_shared_bins(void) {
  return (uint32_t *)((char *)ls_shared() + LS_BRACKET_MAILBOX_BYTES);
}

LS_DEVICE void ls_clear_own_bins(void) {
  const ls_quad32 empty = {{0}};
  ((ls_quad32 *)ls_shared_bins())[ls_thread()] = empty;
}

/* Finds the bin that holds number `rank`, and clears them all. */
LS_DEVICE ls_found_bin ls_bin_of_rank(uint32_t rank) {
  ls_mailbox *mailbox = ls_shared_mailbox();
  ls_sync_block();
  const ls_quad32 own = ((const ls_quad32 *)ls_shared_bins())[ls_thread()];
  ls_clear_own_bins();
  const uint32_t total = own.word[0] + own.word[1] + own.word[2] + own.word[3];
  uint32_t before = ls_block_scan(total, mailbox->scan).before;
  if (rank - before < total) {
    LS_UNROLL for (int i = 0; i < LS_OWN_BINS; before += own.word[i++]) {
      const ls_found_bin each = {ls_thread() * LS_OWN_BINS + i, before, own.word[i]};
      if (rank - before < own.word[i]) mailbox->found = each;
    }
  }
  ls_sync_block();
  return mailbox->found;
}

/* The place in the block of number `rank` of the items that the threads' masks name. */
LS_DEVICE uint32_t ls_place_of_rank(uint32_t mask, int items, uint32_t rank) {
  ls_mailbox *mailbox = ls_shared_mailbox();
  const uint32_t own = ls_count_ones(mask);
  rank -= ls_block_scan(own, mailbox->scan).before;
  if (rank < own) {
    LS_ROLLED for (; rank; rank--) mask &= mask - 1;
    mailbox->found.number = ls_thread() * items + ls_lowest_bit(mask);
  }
  ls_sync_block();
  return mailbox->found.number;
}

/* As `spare`, this asks for just the place: the bound's position is then one past it. */
enum { LS_PLACE_ALONE = -1 };

/* A bound that the first `rank + 1` codes come before, and at most `spare` others. Its position
 * counts places in the block. A thread's codes are all real, or repeat an earlier one of its own
 * where the mask `real` has no bit. Ends with a barrier. */
LS_DEVICE ls_bound ls_bound_after_rank(const ls_word *codes, int items, uint32_t real,
                                       uint32_t rank, int32_t spare, int width) {
  ls_word least = LS_LAST_WORD, greatest = 0;
  if (real) {
    LS_UNROLL for (int i = 0; i < items; i++) {
      least = ls_min(least, codes[i]);
      greatest = ls_max(greatest, codes[i]);
    }
  }
  ls_clear_own_bins();
  ls_block_range(&least, &greatest, ls_shared_mailbox()->range);
  LS_ROLLED while (least < greatest) {
    const int shift = ls_digit_shift(least, greatest, ls_log(ls_threads() * LS_OWN_BINS), width);
    if (real) {
      LS_UNROLL for (int i = 0; i < items; i++) {
        const ls_word above = codes[i] - least;
        if (real >> i & 1 && above <= greatest - least)
          ls_atomic_add(&ls_shared_bins()[(uint32_t)(above >> shift)], 1);
      }
    }
    const ls_found_bin bin = ls_bin_of_rank(rank);
    ls_narrow_to_bin(&least, &greatest, bin.number, shift, width);
    rank -= bin.before;
    const ls_bound whole_bin = {greatest, UINT32_MAX};
    if ((int32_t)(bin.count - 1 - rank) <= spare) return whole_bin;
    if (bin.count == 1) break;
  }
  uint32_t inside = 0;
  LS_UNROLL for (int i = 0; i < items; i++) {
    if (codes[i] - least <= greatest - least) inside |= 1u << i;
  }
  const ls_bound bound = {least, ls_place_of_rank(inside & real, items, rank) + 1};
  return bound;
}

#endif
