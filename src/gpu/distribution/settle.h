/* Sorts items that are each within a few places of their own. Odd-even transposition in registers
 * sorts each span, and a bitonic merge of 32 items mends each seam between two. */
#ifndef LS_GPU_DISTRIBUTION_SETTLE_H
#define LS_GPU_DISTRIBUTION_SETTLE_H

#include "gpu/distribution/block.h"

/* The origin is 0 for keys alone. */
typedef struct ls_dealt {
  ls_word code;
  uint32_t origin;
} ls_dealt;

typedef struct __attribute__((aligned(8))) ls_origin_quad {
  uint32_t two[2];
} ls_origin_quad;

LS_DEVICE int ls_precedes(ls_dealt a, ls_dealt b) {
  return LS_PAIRS ? ls_comes_before(a.code, a.origin, b.code, b.origin) : a.code < b.code;
}

LS_DEVICE ls_dealt ls_either(int first, ls_dealt a, ls_dealt b) {
  const ls_dealt chosen = {first ? a.code : b.code, first ? a.origin : b.origin};
  return chosen;
}

LS_DEVICE ls_dealt ls_dealt_of_lane(ls_dealt own, uint32_t lane) {
  const ls_dealt other = {ls_shuffle_word_in_32(own.code, lane),
                          LS_PAIRS ? ls_shuffle_in_32(own.origin, lane) : 0};
  return other;
}

/* Compares and selects share one half-rate pipe, so the origins move on the multiplier. */
LS_DEVICE void ls_compare_exchange(ls_dealt *low, ls_dealt *high) {
  const ls_dealt a = *low, b = *high;
  const int swaps = ls_precedes(b, a);
  low->code = LS_PAIRS ? (swaps ? b.code : a.code) : ls_min(a.code, b.code);
  high->code = LS_PAIRS ? (swaps ? a.code : b.code) : ls_max(a.code, b.code);
  if (!LS_PAIRS) return;
  low->origin = swaps ? b.origin : a.origin;
  high->origin = ls_side_select(swaps, a.origin, b.origin);
}

LS_DEVICE void ls_even_and_odd_round(ls_dealt *own) {
  enum { LAST = LS_ITEMS - 1 };
  const uint32_t lane = ls_thread() % LS_LANES;
  LS_UNROLL for (int i = 0; i < LAST; i += 2) ls_compare_exchange(own + i, own + i + 1);
  const ls_dealt next = ls_dealt_of_lane(own[0], (lane + 1) % LS_LANES);
  const ls_dealt previous = ls_dealt_of_lane(own[LAST], (lane - 1) % LS_LANES);
  LS_UNROLL for (int i = 1; i < LAST; i += 2) ls_compare_exchange(own + i, own + i + 1);
  own[LAST] = ls_either((lane < LS_LANES - 1) & ls_precedes(next, own[LAST]), next, own[LAST]);
  own[0] = ls_either((lane > 0) & ls_precedes(own[0], previous), previous, own[0]);
}

LS_DEVICE void ls_read_span(const ls_block_items *block, ls_dealt *own) {
  enum { WORDS = LS_VECTOR_BYTES / LS_WORD_BYTES };
  const uint32_t first = ls_thread_here() * LS_ITEMS;
  LS_EACH_ITEM(i) {
    if (LS_PAIRS) {
      const ls_origin_quad four = ((const ls_origin_quad *)block->origins + first / 4)[i / 4];
      own[i].origin = i % 2 ? four.two[i / 2 % 2] >> 16 : four.two[i / 2 % 2] & 0xffff;
      own[i].code = ls_item_code(block->pass, block->words[own[i].origin]);
    } else {
      const ls_vector some = ((const ls_vector *)(block->words + first))[i / WORDS];
      own[i].origin = 0;
      own[i].code = some.word[i % WORDS];
    }
  }
  if (!ls_has_padding(block)) return;
  const int real = (int)(block->count - first);
  LS_EACH_ITEM(i) own[i].code = i < real ? own[i].code : LS_LAST_WORD;
}

LS_DEVICE void ls_write_span(const ls_block_items *block, const ls_dealt *own) {
  enum { WORDS = LS_VECTOR_BYTES / LS_WORD_BYTES };
  const uint32_t first = ls_thread_here() * LS_ITEMS;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i += LS_PAIRS ? 4 : WORDS) {
    if (LS_PAIRS) {
      const ls_origin_quad four = {{own[i].origin + own[i + 1].origin * 65536,
                                    own[i + 2].origin + own[i + 3].origin * 65536}};
      ((ls_origin_quad *)block->origins + first / 4)[i / 4] = four;
    } else {
      ls_vector some;
      LS_UNROLL for (int j = 0; j < WORDS; j++) some.word[j] = own[i + j].code;
      ((ls_vector *)(block->words + first))[i / WORDS] = some;
    }
  }
}

LS_DEVICE void ls_sort_span(const ls_block_items *block) {
  ls_dealt own[LS_ITEMS];
  ls_read_span(block, own);
  ls_even_and_odd_round(own);
  int unsorted = 1;
  LS_ROLLED while (unsorted) {
    ls_even_and_odd_round(own);
    unsorted = 0;
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i += 2) unsorted |= ls_precedes(own[i + 1], own[i]);
    unsorted = ls_any_in_warp(unsorted);
  }
  ls_write_span(block, own);
}

LS_DEVICE ls_dealt ls_dealt_at(const ls_block_items *block, uint32_t place) {
  ls_dealt item = {0, LS_PAIRS ? ls_origin_of(block, (int)place) : 0};
  item.code = ls_item_code(block->pass, block->words[LS_PAIRS ? item.origin : place]);
  if (place >= block->count) item.code = LS_LAST_WORD;
  return item;
}

/* Merges the 16 items on each side of the seam before this span, which hold any light bin that
 * crosses it. Returns whether that was too few, as it can be if atomics served lanes out of order.
 */
LS_DEVICE int ls_merge_seam(const ls_block_items *block) {
  enum { HALF = LS_LANES / 2 };
  const uint32_t lane = ls_thread() % LS_LANES, seam = ls_thread_here() / LS_LANES * LS_SPAN_ITEMS;
  const uint32_t place = seam - HALF + lane;
  ls_dealt own = {0, 0};
  if (seam) {
    own = ls_dealt_at(block, lane < HALF ? place : seam + LS_LANES - 1 - lane);
  }
  LS_UNROLL for (uint32_t distance = HALF; distance; distance /= 2) {
    const ls_dealt other = ls_dealt_of_lane(own, lane ^ distance);
    own = ls_either(ls_precedes(other, own) != ((lane & distance) != 0), other, own);
  }
  ls_sync_warp();
  if (!seam) return 0;
  if (!LS_PAIRS) {
    block->words[place] = own.code;
    return 0;
  }
  ((uint16_t *)block->origins)[place] = (uint16_t)own.origin;
  if (lane % (LS_LANES - 1)) return 0;
  return ls_precedes(ls_dealt_at(block, lane ? place + 1 : place - 1), own) == (lane != 0);
}

/* A barrier must come before, and one ends it. */
LS_DEVICE void ls_settle(const ls_block_items *block) {
  int unsorted = 1;
  LS_ROLLED while (unsorted) {
    if (ls_has_items(block)) ls_sort_span(block);
    ls_sync_block();
    unsorted = ls_has_items(block) && ls_merge_seam(block);
    unsorted = ls_sync_block_any(unsorted) && LS_PAIRS;
  }
}

#endif
