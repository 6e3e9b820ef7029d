/* Splits the heavy bins that an estimate leaves where keys cluster.
 *
 * A heavy bin of equal keys is in order already. Any other is spread evenly over its own range,
 * into as many bins as it has keys, and the block is dealt again. That cuts the range of every such
 * bin by at least 4 bits, which bounds the number of deals whatever the keys.
 *
 * A heavy bin holds a place that is a positive multiple of LS_LIGHT_BIN_KEYS, and the first such
 * multiple numbers its record. An item's *ticket* is that number, or 0, over its 16-bit place. */
#ifndef LS_GPU_DISTRIBUTION_REFINE_H
#define LS_GPU_DISTRIBUTION_REFINE_H

#include "gpu/distribution/estimate.h"

typedef struct ls_heavy_bin {
  ls_word witness; /* one of its items */
  ls_word least, greatest;
  uint16_t first_place, count;
  float scale; /* from its codes to its places; 0 if they are all equal */
} ls_heavy_bin;

typedef char ls_heavy_bins_fit[sizeof(ls_heavy_bin) <= 2 * LS_LIGHT_BIN_KEYS ? 1 : -1];

LS_DEVICE ls_heavy_bin *ls_heavy_bins(void) { return (ls_heavy_bin *)ls_side_area(); }
LS_DEVICE ls_heavy_bin *ls_bin_of_ticket(uint32_t ticket) {
  return ls_heavy_bins() + (ticket >> 16);
}

/* Turns this thread's counts into first tickets. */
LS_DEVICE void ls_write_tickets(ls_counter_quad *own, uint32_t place, int any_heavy) {
  LS_UNROLL for (int quad = 0; quad < LS_ITEMS / 4; quad++) {
    ls_counter_quad four = own[quad];
    LS_UNROLL for (int i = 0; i < 4; i++) {
      const uint32_t count = four.counter[i], number = place / LS_LIGHT_BIN_KEYS + 1;
      four.counter[i] = place;
      if (any_heavy && count > LS_LIGHT_BIN_KEYS) {
        four.counter[i] += number << 16;
        ls_heavy_bins()[number].first_place = (uint16_t)place;
        ls_heavy_bins()[number].count = (uint16_t)count;
      }
      place += count;
    }
    own[quad] = four;
  }
}

/* Scans the counts, and returns whether any bin is heavy. Ends with a barrier. */
LS_DEVICE int ls_scan_bins(const ls_block_items *block, uint32_t *counters) {
  ls_counter_quad *own = (ls_counter_quad *)(counters + ls_thread_here() * LS_ITEMS);
  uint32_t total = 0, largest = 0;
  if (ls_has_items(block)) {
    LS_UNROLL for (int quad = 0; quad < LS_ITEMS / 4; quad++) {
      const ls_counter_quad four = own[quad];
      LS_UNROLL for (int i = 0; i < 4; i++) {
        total += four.counter[i];
        largest = ls_max32(largest, four.counter[i]);
      }
    }
  }
  const uint32_t place = ls_block_scan(total, ls_shared_collectives()->bin_scan).before;
  if (largest > LS_LIGHT_BIN_KEYS) {
    ls_write_tickets(own, place, 1);
  } else if (ls_has_items(block)) {
    ls_write_tickets(own, place, 0);
  }
  return ls_sync_block_any(largest > LS_LIGHT_BIN_KEYS);
}

/* Whether some heavy bin holds different items. */
LS_DEVICE int ls_any_bin_is_mixed(const ls_block_items *block, const ls_word *items,
                                  const uint32_t *tickets) {
  int mixed = 0;
  if (ls_has_items(block)) {
    LS_EACH_ITEM(i) {
      if (tickets[i] == (tickets[i] >> 16) * (65536 + LS_LIGHT_BIN_KEYS))
        ls_bin_of_ticket(tickets[i])->witness = items[i];
    }
  }
  ls_sync_block();
  if (ls_has_items(block)) {
    LS_EACH_ITEM(i) {
      mixed |= (tickets[i] >> 16 != 0) & (ls_bin_of_ticket(tickets[i])->witness != items[i]);
    }
  }
  return ls_sync_block_any(mixed);
}

LS_DEVICE void ls_widen_bin(const ls_pass *pass, ls_heavy_bin *bin, ls_word item) {
  const ls_word code = ls_item_code(pass, item), inside = ls_item_code(pass, bin->witness);
  if (code < inside) ls_atomic_min_word(&bin->least, code);
  if (code > inside) ls_atomic_max_word(&bin->greatest, code);
}

/* Each thread's first item goes ahead, so that few others of a large bin need an atomic. */
LS_DEVICE void ls_find_bin_ranges(const ls_block_items *block, const ls_word *items,
                                  const uint32_t *tickets) {
  const ls_pass *pass = block->pass;
  LS_ROLLED for (uint32_t at = ls_thread_here(); at <= block->count / LS_LIGHT_BIN_KEYS;
                 at += ls_threads_here()) {
    ls_heavy_bin *bin = ls_heavy_bins() + at;
    bin->least = bin->greatest = ls_item_code(pass, bin->witness);
  }
  ls_sync_block();
  if (ls_has_items(block) && tickets[0] >> 16)
    ls_widen_bin(pass, ls_bin_of_ticket(tickets[0]), items[0]);
  ls_sync_block();
  uint32_t under = 0, over = 0;
  if (ls_has_items(block)) {
    LS_EACH_ITEM(i) {
      const ls_heavy_bin *bin = ls_bin_of_ticket(tickets[i]);
      const ls_word code = ls_item_code(pass, ls_here_word(items[i]));
      if (tickets[i] >> 16 && code < bin->least) under |= 1u << i;
      if (tickets[i] >> 16 && code > bin->greatest) over |= 1u << i;
    }
  }
  ls_sync_block();
  LS_EACH_ITEM(i) {
    if (!((under | over) >> i & 1)) continue;
    ls_heavy_bin *bin = ls_bin_of_ticket(tickets[i]);
    const ls_word code = ls_item_code(pass, ls_here_word(items[i]));
    if (under >> i & 1) ls_atomic_min_word(&bin->least, code);
    if (over >> i & 1) ls_atomic_max_word(&bin->greatest, code);
  }
  ls_sync_block();
}

/* Returns whether the block must be dealt again, and if so turns tickets into bins and clears the
 * counters. Items that differ may still have one code, as the two zeros do. */
LS_DEVICE int ls_split_heavy_bins(const ls_block_items *block, const ls_word *items,
                                  uint32_t *counters, uint32_t *tickets) {
  if (!ls_any_bin_is_mixed(block, items, tickets)) return 0;
  ls_find_bin_ranges(block, items, tickets);
  int splits = 0;
  LS_ROLLED for (uint32_t at = ls_thread_here(); at <= block->count / LS_LIGHT_BIN_KEYS;
                 at += ls_threads_here()) {
    ls_heavy_bin *bin = ls_heavy_bins() + at;
    const ls_word width = bin->greatest - bin->least;
    bin->scale = width ? ls_rough_divide((float)bin->count * LS_UNDER_ONE, (float)width) : 0;
    splits |= width != 0;
  }
  ls_clear_counters(block, counters);
  if (!ls_sync_block_any(splits)) return 0;
  if (!ls_has_items(block)) return 1;
  LS_EACH_ITEM(i) {
    const ls_heavy_bin *bin = ls_bin_of_ticket(tickets[i]);
    const ls_word code = ls_item_code(block->pass, ls_here_word(items[i]));
    const uint32_t within = (uint32_t)((float)(ls_word)(code - bin->least) * bin->scale);
    LS_ASSERT(bin->scale == 0 || within < bin->count);
    tickets[i] = bin->scale > 0 ? bin->first_place + within : tickets[i] & 0xffff;
  }
  return 1;
}

#endif
