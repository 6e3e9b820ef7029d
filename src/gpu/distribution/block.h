/* The items that a block holds, and its shared memory.
 *
 * Items are loaded warp-striped, so each 32 lanes have a span of 32 x LS_ITEMS positions. Warps
 * whose span is past the last item only attend barriers. The last span is filled up with padding.
 *
 * A kernel defines LS_PAIRS first. If it is 1, a thread's items are keys, and sorting finds their
 * stable order. If it is 0, they are one-to-one codes, and are moved themselves. */
#ifndef LS_GPU_DISTRIBUTION_BLOCK_H
#define LS_GPU_DISTRIBUTION_BLOCK_H

#include "gpu/common/scan.h"
#include "gpu/distribution/params.h"

enum { LS_SPAN_ITEMS = LS_LANES * LS_ITEMS };
#define LS_MOST_THREADS LS_SORTING_THREADS(LS_ARCHITECTURE, LS_ITEMS, LS_THREADS)

/* The thread's number, and the block's size. What is computed from these stays where it is used.
 * Hoisted out of a loop over jobs, it would be spilled, since the sort needs every register. */
LS_DEVICE uint32_t ls_thread_here(void) { return ls_here(ls_thread()); }
LS_DEVICE uint32_t ls_threads_here(void) { return ls_here(ls_threads()); }

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares `i`. */
#define LS_EACH_ITEM(i) LS_UNROLL for (int i = 0; i < LS_ITEMS; i++)

/* Each collective has words of its own, so none waits at a barrier for the one before. */
typedef struct ls_collectives {
  ls_word range[2 * LS_LANES], inner_range[2 * LS_LANES];
  uint32_t cell_scan[LS_LANES], bin_scan[LS_LANES];
} ls_collectives;

typedef char ls_collectives_fit[sizeof(ls_collectives) <= LS_COLLECTIVE_BYTES ? 1 : -1];

typedef struct ls_block_items {
  const ls_pass *pass;
  uint32_t count;      /* of real items: at least 1 */
  uint32_t warp_first; /* the first position of this thread's warp */
  ls_word *words;      /* Pairs: the keys by position. Else the codes by place. */
  char *origins;       /* Pairs: for each place, the 16-bit position that its item came from, */
  int origin_bytes;    /* at this constant stride. */
} ls_block_items;

LS_DEVICE ls_collectives *ls_shared_collectives(void) { return (ls_collectives *)ls_shared(); }
LS_DEVICE char *ls_side_area(void) { return (char *)ls_shared() + LS_COLLECTIVE_BYTES; }
LS_DEVICE uint32_t ls_capacity(void) { return ls_threads_here() * LS_ITEMS; }
LS_DEVICE uint32_t *ls_payload_area(const ls_block_items *block) {
  return (uint32_t *)(block->words + ls_capacity());
}

/* The first lane's x. The compiler can keep that out of the threads' registers, and branch on it
 * without preparing for the warp to diverge. */
LS_DEVICE uint32_t ls_uniform(uint32_t x) { return ls_shuffle(x, 0); }

LS_DEVICE void ls_set_count(ls_block_items *block, uint32_t count) {
  LS_ASSERT(count && count <= ls_capacity() && ls_capacity() < 1 << 15);
  block->count = ls_uniform(count);
  block->warp_first = ls_uniform(ls_thread_here()) * LS_ITEMS;
}

/* The layout that ls_distribution_shared_bytes counts. */
LS_DEVICE ls_block_items ls_sorting_block(const ls_pass *pass) {
  ls_word *words = (ls_word *)(ls_side_area() + ls_side_bytes(ls_threads(), LS_ITEMS));
  const ls_block_items block = {pass, 0, 0, words, ls_side_area(), 2};
  return block;
}

/* Both are the same throughout a warp. */
LS_DEVICE int ls_has_items(const ls_block_items *block) { return block->warp_first < block->count; }
LS_DEVICE int ls_has_padding(const ls_block_items *block) {
  return block->warp_first + LS_WARP * LS_ITEMS > block->count;
}

/* Registers that a warp with no items leaves unset would count as in use throughout the kernel. */
#define LS_UNSET(items) LS_EACH_ITEM(i_)(items)[i_] = 0

LS_DEVICE int ls_any_in_warp(int flag) { return ls_ballot(flag) != 0; }

LS_DEVICE ls_word ls_item_code(const ls_pass *pass, ls_word item) {
  return LS_PAIRS ? ls_sort_code(&pass->codec, pass->ignored, item) : item;
}

LS_DEVICE uint32_t ls_origin_of(const ls_block_items *block, int place) {
  return *(const uint16_t *)(block->origins + (int64_t)place * block->origin_bytes);
}

/* Four counters, moved by one access. A thread's LS_ITEMS neighbours meet no bank twice, since
 * LS_ITEMS is an odd multiple of 4. */
typedef struct __attribute__((aligned(16))) ls_counter_quad {
  uint32_t counter[4];
} ls_counter_quad;

typedef char ls_items_spread_over_banks[LS_ITEMS % 8 == 4 ? 1 : -1];

#endif
