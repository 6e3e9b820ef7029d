/* Sorts 32-bit words held in registers, `items` (a constant) to a thread, across a team of threads.
 *
 * Each thread sorts its own items; then teams double in size by Batcher's bitonic merge, in the
 * form whose first stage mirrors one run, so that every comparator points the same way. Stages
 * between threads pair like-numbered items, so `items` need not be a power of two. */
#ifndef LANESORT_DETAIL_BITONIC_H
#define LANESORT_DETAIL_BITONIC_H

#include "code.h"
#include "network.h"
#include "simt.h"

/* One comparator. Two turns in three find the larger word by arithmetic, which balances the pipes.
 */
LS_DEVICE void ls_order_words(uint32_t *low, uint32_t *high, int turn) {
  const uint32_t a = *low, b = *high;
  *low = ls_min32(a, b);
  *high = turn % 3 ? ls_side_subtract(ls_side_add(a, b), *low) : ls_max32(a, b);
}

/* For up to 64 items. */
LS_DEVICE void ls_sort_own_words(uint32_t *words, int items) {
  const ls_network network = ls_smallest_network(items);
  LS_UNROLL for (int turn = 0; turn < network.size; turn++) {
    ls_order_words(&words[ls_low_wire(network, turn)], &words[ls_high_wire(network, turn)], turn);
  }
}

/* Sorts a thread's bitonic items: halves them while their count is even, then sorts the pieces. */
LS_DEVICE void ls_merge_own_words(uint32_t *words, int items) {
  const int piece = items / (items & -items);
  int turn = 0;
  LS_UNROLL for (int halvings = 1; halvings <= 6; halvings++) {
    const int half = items >> halvings;
    if (half < piece) continue;
    LS_UNROLL for (int i = 0; i < items; i++) {
      if (i / half % 2 == 0) ls_order_words(&words[i], &words[i + half], turn++);
    }
  }
  LS_UNROLL for (int i = 0; i < items; i += piece) {
    if (piece > 1) ls_sort_own_words(words + i, piece);
  }
}

LS_DEVICE uint32_t ls_keep_word(uint32_t own, uint32_t other, int larger) {
  return ls_side_select((other < own) != larger, other, own);
}

/* A stage with lane ^ mask; the lane for which `larger` holds keeps the larger words. */
LS_DEVICE void ls_lane_stage(uint32_t *words, int items, uint32_t mask, int larger, int mirror) {
  LS_UNROLL for (int i = 0; i < (items + 1) / 2; i++) {
    const int j = items - 1 - i;
    const uint32_t for_i = ls_shuffle_xor(words[mirror ? j : i], mask);
    if (i < j)
      words[j] = ls_keep_word(words[j], ls_shuffle_xor(words[mirror ? i : j], mask), larger);
    words[i] = ls_keep_word(words[i], for_i, larger);
  }
}

/* Sorts each aligned `lanes` lanes with half as many shuffles. For more than one, `items` is even.
 *
 * A lane sends only its upper items, so that it holds both sides of half as many comparators. Of
 * each result it keeps one word and passes the other on, which brings the next stage's pairs
 * together. That turns the roles of the lane's bits by one place in every merge; starting with the
 * highest bit, they end in blocked order. */
LS_DEVICE void ls_sort_lanes(uint32_t *words, int items, uint32_t thread, uint32_t lanes) {
  ls_sort_own_words(words, items);
  LS_ROLLED for (uint32_t newest = lanes / 2; newest; newest /= 2) {
    LS_ROLLED for (uint32_t mask = lanes - newest, bit = lanes / 2;; mask = bit, bit /= 2) {
      LS_UNROLL for (int i = 0; i < items / 2; i++) {
        const uint32_t a = words[i], b = ls_shuffle_xor(words[items - 1 - i], mask);
        const int swap = (b < a) != ((thread & bit) != 0);
        words[items - 1 - i] = swap ? a : b;
        words[i] = ls_side_select(swap, b, a);
      }
      if (bit == newest) break;
    }
    LS_UNROLL for (int i = items / 2; i < items; i++) words[i] = ls_shuffle_xor(words[i], newest);
    ls_merge_own_words(words, items);
  }
}

typedef struct __attribute__((aligned(16))) ls_quad {
  uint32_t word[4];
} ls_quad;

LS_DEVICE ls_quad *ls_quads_of(void *scratch, uint32_t thread, int items) {
  return (ls_quad *)scratch + thread / 32 * (uint32_t)(items * 8) + thread % 32;
}

/* The same with thread ^ mask, through shared memory. */
LS_DEVICE void ls_block_stage(uint32_t *words, int items, uint32_t thread, uint32_t mask,
                              int larger, int mirror, void *scratch) {
  ls_quad *own = ls_quads_of(scratch, thread, items);
  const ls_quad *others = ls_quads_of(scratch, thread ^ mask, items);
  ls_sync_block();
  LS_UNROLL for (int i = 0; i < items; i += 4) {
    const ls_quad quad = {{words[i], words[i + 1], words[i + 2], words[i + 3]}};
    own[i * 8] = quad;
  }
  ls_sync_block();
  LS_UNROLL for (int i = 0; i < items; i += 4) {
    const ls_quad quad = others[(mirror ? items - 4 - i : i) * 8];
    LS_UNROLL for (int j = 0; j < 4; j++) {
      words[i + j] = ls_keep_word(words[i + j], quad.word[mirror ? 3 - j : j], larger);
    }
  }
}

/* Sorts each aligned team of `team` threads (a power of two) into blocked order. A team wider than
 * 32 needs the whole block to call, `items` a multiple of 4, and a word of `scratch` for each of
 * the block's items, aligned to 16 bytes; the scratch may be in use before, and until a later
 * barrier.
 */
LS_DEVICE void ls_sort_words(uint32_t *words, int items, uint32_t thread, uint32_t team,
                             void *scratch) {
  const uint32_t lanes = items % 2 ? 1 : ls_min32(team, 32);
  ls_sort_lanes(words, items, thread, lanes);
  LS_ROLLED for (uint32_t run = lanes; run < team; run *= 2) {
    uint32_t distance = run / 2;
    if (items % 2 && run < 32) {
      ls_lane_stage(words, items, 2 * run - 1, (thread & run) != 0, 1);
    } else {
      ls_block_stage(words, items, thread, 2 * run - 1, (thread & run) != 0, 1, scratch);
      LS_ROLLED for (; distance >= 32; distance /= 2) {
        ls_block_stage(words, items, thread, distance, (thread & distance) != 0, 0, scratch);
      }
    }
    LS_ROLLED for (; distance; distance /= 2) {
      ls_lane_stage(words, items, distance, (thread & distance) != 0, 0);
    }
    ls_merge_own_words(words, items);
  }
}

#endif
