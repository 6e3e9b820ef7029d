/* The kernel that groups each tile of a level by bucket, stably, and writes it back whole. It needs
 * no count ahead, writes nothing scattered, and waits for no other block.
 *
 * A key finds its bucket by the segment's model, or else in a binary tree of the splitters, stored
 * level by level as in super scalar sample sort (Sanders and Winkel, 2004). The first six levels
 * meet no bank twice. */
#ifndef LS_GPU_SAMPLE_PARTITION_H
#define LS_GPU_SAMPLE_PARTITION_H

#include "gpu/distribution/places.h"
#include "gpu/sample/model.h"
#include "gpu/sample/pieces.h"

/* The layout that ls_partition_shared_bytes counts. */
typedef struct ls_partition {
  uint32_t *counters;
  char *look_up;
  uint32_t *marks;
  uint32_t *order; /* Pairs: for each place, its bucket over its origin. Else the words. */
} ls_partition;

LS_DEVICE ls_partition ls_partition_layout(const ls_sample_params *params) {
  ls_partition shared;
  shared.counters = (uint32_t *)ls_side_area();
  shared.look_up = ls_side_area() + LS_COUNTER_BYTES;
  shared.marks = (uint32_t *)(shared.look_up + params->look_up_bytes);
  shared.order = shared.marks + ls_capacity() / LS_LANES;
  return shared;
}

/* For whole warps. Without the vote, the compiler spills a part of the tile. */
LS_DEVICE ls_sample_tile ls_tile_numbered(const ls_sample_params *params, uint32_t number) {
  if (ls_any_in_warp(params->level.tiles != NULL)) return params->level.tiles[number];
  const uint32_t row = number < params->tiles_per_row ? 0 : number / params->tiles_per_row;
  const uint32_t position = (number - row * params->tiles_per_row) * params->tile_keys;
  const uint32_t buckets = params->level.most_buckets;
  const ls_sample_tile tile = {{0, row, 0, 0, 0, 0},
                               {0, 0, 0},
                               0,
                               position,
                               ls_min32(params->length - position, params->tile_keys),
                               row,
                               row * buckets,
                               buckets};
  return tile;
}

/* ---- The tree of splitters ---- */

/* Its nodes count from 1, and codes over a node's go right. The splitters whose ties it does not
 * decide are listed after it. */
LS_DEVICE uint32_t ls_tree_depth(const ls_sample_tile *tile) {
  return 32 - ls_leading_zeros32(tile->buckets - 1);
}

LS_DEVICE uint16_t *ls_tie_list(const ls_sample_tile *tile, ls_word *tree) {
  return (uint16_t *)(tree + (1u << ls_tree_depth(tile)));
}

/* A key that ties with a splitter from before the tile goes right, so that node's code is one
 * less. A splitter from within the tile is listed, as is the last whose code cannot be less. */
LS_DEVICE void ls_build_tree(const ls_sample_params *params, const ls_sample_tile *tile,
                             ls_word *tree) {
  const ls_splitter *splitters = params->level.splitters + tile->first_splitter;
  const uint32_t depth = ls_tree_depth(tile);
  uint32_t *tie_count = &ls_shared_piece_state()->tie_count;
  LS_ROLLED for (uint32_t number = ls_thread(); number + 1 < 1u << depth; number += ls_threads()) {
    ls_word code = LS_LAST_WORD;
    if (number + 1 < tile->buckets) {
      const ls_splitter splitter = splitters[number];
      const int earlier = splitter.position < tile->position;
      int listed = splitter.position - tile->position < tile->count;
      if (earlier && !splitter.code) {
        listed = number + 2 == tile->buckets || splitters[number + 1].code ||
                 splitters[number + 1].position >= tile->position;
      }
      if (listed) ls_tie_list(tile, tree)[ls_atomic_add(tie_count, 1)] = (uint16_t)number;
      code = (ls_word)splitter.code - (earlier && splitter.code);
    }
    tree[((1u << depth) + number + 1) >> (ls_lowest_bit(number + 1) + 1)] = code;
  }
}

LS_DEVICE void ls_search_tree(const ls_sample_params *params, const ls_sample_tile *tile,
                              ls_word *tree, const ls_word *codes, uint32_t *buckets) {
  const uint32_t depth = ls_tree_depth(tile);
  LS_EACH_ITEM(i) buckets[i] = LS_WORD_BYTES; /* each node's offset, until the leaves */
  LS_ROLLED for (uint32_t level = 0; level < depth; level++) {
    LS_EACH_ITEM(i) {
      const ls_word splitter = *(const ls_word *)((const char *)tree + buckets[i]);
      buckets[i] = 2 * buckets[i] + (codes[i] > splitter ? LS_WORD_BYTES : 0);
    }
  }
  LS_EACH_ITEM(i) buckets[i] = buckets[i] / LS_WORD_BYTES - (1u << depth);
  LS_ROLLED for (uint32_t at = 0; at < ls_shared_piece_state()->tie_count; at++) {
    const uint32_t number = ls_tie_list(tile, tree)[at];
    const ls_splitter splitter = params->level.splitters[tile->first_splitter + number];
    const int tied_position = (int)(splitter.position - tile->position - ls_first_striped());
    LS_EACH_ITEM(i) {
      if (codes[i] == (ls_word)splitter.code && LS_LANES * i > tied_position)
        buckets[i] = ls_max32(buckets[i], number + 1);
    }
  }
}

/* ---- Grouping ---- */

/* Turns the counts into first places, and writes those out. Ends with a barrier. */
LS_DEVICE void ls_scan_buckets(uint32_t buckets, uint32_t *counters, uint16_t *offsets) {
  const uint32_t each = buckets / ls_threads() + 1, first = ls_thread() * each;
  const uint32_t end = ls_min32(first + each, buckets + 1);
  uint32_t total = 0;
  LS_ROLLED for (uint32_t bucket = first; bucket < end; bucket++) total += counters[bucket];
  uint32_t place = ls_block_scan(total, ls_shared_collectives()->bin_scan).before;
  LS_ROLLED for (uint32_t bucket = first; bucket < end; bucket++) {
    const uint32_t count = counters[bucket];
    counters[bucket] = (LS_PAIRS ? bucket << 16 : 0) + place;
    offsets[bucket * LS_TILE_GROUP] = (uint16_t)place;
    place += count;
  }
  ls_sync_block();
}

/* The order's words rise unless an atomic served its lanes out of order. Transposition mends that.
 * A barrier must come before, and one ends it. */
LS_DEVICE void ls_ensure_stable(const ls_block_items *block, uint32_t *order) {
  LS_ROLLED for (;;) {
    int falls = 0;
    if (ls_has_items(block)) {
      const uint32_t *own = order + ls_thread() * LS_ITEMS;
      uint32_t previous = ls_thread() ? own[-1] : 0;
      LS_UNROLL for (int quad = 0; quad < LS_ITEMS / 4; quad++) {
        const ls_counter_quad four = ((const ls_counter_quad *)own)[quad];
        LS_UNROLL for (int i = 0; i < 4; previous = four.counter[i++]) {
          falls |= four.counter[i] < previous;
        }
      }
    }
    if (!ls_sync_block_any(falls)) return;
    const uint32_t unit = LS_WARP * LS_ITEMS;
    const uint32_t padded = ls_min32((block->count + unit - 1) / unit * unit, ls_capacity());
    LS_ROLLED for (uint32_t parity = 0; parity < 2; parity++) {
      LS_ROLLED for (uint32_t at = 2 * ls_thread() + parity; at + 1 < padded;
                     at += 2 * ls_threads()) {
        const uint32_t a = order[at], b = order[at + 1];
        order[at] = ls_min32(a, b);
        order[at + 1] = ls_max32(a, b);
      }
      ls_sync_block();
    }
  }
}

LS_DEVICE void ls_load_tile(const ls_sample_params *params, const ls_sample_tile *tile,
                            const ls_block_items *block, ls_partition shared, ls_word *items) {
  const ls_pass *pass = &params->pass;
  const ls_piece_map map = {shared.marks, shared.order};
  const int64_t to = tile->source.start + tile->start + tile->position;
  const ls_io_place place = {tile->source.row, params->level_number ? tile->source.start : to, to,
                             params->relative_indices ? tile->position : to};
  uint32_t shifts[LS_ITEMS] = {0};
  if (params->level_number) {
    ls_map_pieces(params, &tile->source, tile->pieces, map);
    if (ls_has_items(block)) ls_mapped_shifts(map, shifts);
  }
  if (ls_has_items(block)) {
    ls_load_items(block, place, shifts, items);
  } else {
    LS_UNSET(items);
  }
  ls_locate_operands(pass, place);
}

/* Starts to bring the segment's model to shared memory: its cells to the look-up area, and the rest
 * to the collectives, which have no other use for their ranges. */
LS_DEVICE void ls_fetch_model(const ls_sample_level *level, uint32_t segment, char *look_up) {
  const char *model = (const char *)ls_model_of(level, segment);
  LS_ROLLED for (uint32_t at = ls_thread() * LS_VECTOR_BYTES; at < ls_model_bytes(level);
                 at += ls_threads() * LS_VECTOR_BYTES) {
    char *to = at < sizeof(ls_model) ? (char *)ls_shared() + at : look_up + (at - sizeof(ls_model));
    ls_copy_async(to, model + at, LS_VECTOR_BYTES);
  }
}

/* Counts the block's items by bucket. The items become codes. Ends with a barrier. */
LS_DEVICE void ls_count_buckets(const ls_sample_params *params, const ls_sample_tile *tile,
                                const ls_block_items *block, ls_partition shared, ls_word *items,
                                uint32_t *buckets) {
  const ls_model model = *(const ls_model *)ls_shared();
  const uint32_t first = ls_first_striped();
  if (!model.fits) {
    ls_build_tree(params, tile, (ls_word *)shared.look_up);
    ls_sync_block();
  }
  ls_encode_items(block, items);
  if (ls_has_items(block)) {
    LS_EACH_ITEM(i) {
      if (LS_PAIRS) (block->words + first)[LS_LANES * i] = items[i];
      items[i] = ls_item_code(block->pass, items[i]);
    }
    if (model.fits) {
      LS_EACH_ITEM(i) {
        buckets[i] = ls_modelled_bucket((const uint32_t *)shared.look_up, params->level.cell_bits,
                                        ls_model_point(&model, items[i]));
      }
    } else {
      ls_search_tree(params, tile, (ls_word *)shared.look_up, items, buckets);
    }
    if (ls_has_padding(block)) {
      const int real = (int)(block->count - first);
      LS_EACH_ITEM(i) buckets[i] = LS_LANES * i < real ? buckets[i] : tile->buckets;
    }
    ls_count_bins(buckets, shared.counters);
  } else {
    LS_UNSET(buckets);
  }
  ls_sync_block();
}

LS_DEVICE void ls_prefetch_tile(const ls_sample_params *params, uint32_t number) {
  if (ls_thread() >= LS_WARP) return;
  if (params->level.tiles) {
    ls_prefetch(params->level.tiles + number);
    return;
  }
  const ls_sample_tile tile = ls_tile_numbered(params, number);
  ls_prefetch_items(&params->pass, tile.source.row, tile.position, tile.count);
}

/* If `early`, the tile is loaded while its model is still being fitted. */
LS_DEVICE void ls_partition_tile(const ls_sample_params *params, uint32_t number, uint32_t tiles,
                                 int early) {
  const ls_sample_level *level = &params->level;
  const ls_partition shared = ls_partition_layout(params);
  const ls_sample_tile tile = ls_tile_numbered(params, number);
  ls_block_items block = {
      &params->pass,        0, 0, (ls_word *)(shared.order + (LS_PAIRS ? ls_capacity() : 0)),
      (char *)shared.order, 4};
  ls_word items[LS_ITEMS];
  uint32_t places[LS_ITEMS];
  ls_set_count(&block, tile.count);
  ls_load_tile(params, &tile, &block, shared, items);
  if (early) ls_grid_dependency_wait();
  ls_fetch_model(level, tile.segment, shared.look_up);
  if (!ls_thread()) {
    ls_shared_piece_state()->tie_count = 0;
    ls_shared_job()->next = ls_next_job(&params->state->tickets[params->level_number], tiles);
  }
  LS_ROLLED for (uint32_t at = ls_thread(); at <= tile.buckets; at += ls_threads()) {
    shared.counters[at] = 0;
  }
  if (params->prefetch_tiles && number + params->prefetch_tiles < tiles)
    ls_prefetch_tile(params, number + params->prefetch_tiles);
  ls_copy_wait();
  ls_sync_block();

  ls_count_buckets(params, &tile, &block, shared, items, places);
  ls_scan_buckets(tile.buckets, shared.counters, ls_offset_of(level, number, 0));
  ls_take_places(&block, places, shared.counters);
  if (ls_has_items(&block)) {
    const uint32_t first = ls_first_striped();
    LS_EACH_ITEM(i) {
      if (!LS_PAIRS) block.words[places[i]] = items[i];
      if (LS_PAIRS)
        shared.order[places[i] & 0xffff] = (places[i] & ~0xffffu) + first + LS_LANES * i;
    }
  }
  ls_sync_block();
  if (LS_PAIRS) ls_ensure_stable(&block, shared.order);
  ls_store_keys(&block);
  ls_store_payloads(&block);
}

LS_KERNEL(LS_NAME, LS_MOST_THREADS, ls_sample_params) {
  const ls_sample_params *params = LS_PARAMS;
  const int early = !params->level.tiles && !params->checked && ls_block() < params->early_blocks;
  uint32_t tiles = params->rows * params->tiles_per_row;
  if (!early) ls_grid_dependency_wait();
  if (params->level.tiles || params->checked) tiles = params->state->tiles[params->level_number];
  if (!ls_thread()) ls_shared_job()->jobs = tiles;
  LS_ROLLED for (uint32_t number = ls_block(); number < tiles; number = ls_shared_job()->next) {
    if (number != ls_block()) ls_sync_block();
    ls_partition_tile(params, number, tiles, early);
    tiles = ls_shared_job()->jobs;
  }
}

#endif
