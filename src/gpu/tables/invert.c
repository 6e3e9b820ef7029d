/* Writes a number for each position to the place that a long order names. Scattered words reach
 * memory slowly, even through the L2 cache. So one launch deals pairs of place and number to
 * buckets of neighbouring places, in runs, and a second puts each bucket in order on chip. The
 * order is a permutation, so every bucket's size is known. */
#include "gpu/common/scan.h"
#include "gpu/tables/entries.h"

LS_DEVICE uint32_t number_at(const ls_invert_params *params, uint32_t position) {
  if (!params->heads) return position;
  const uint32_t word = position / LS_LANES;
  const uint32_t so_far = params->heads[word] << (LS_LANES - 1 - position % LS_LANES);
  return params->heads_before[word] + ls_count_ones(so_far) - 1;
}

/* Turns the tile's count of each bucket into its start in the tile, and reserves that much of the
 * bucket. A shift leads from the first to the second. */
LS_DEVICE void reserve(const ls_invert_params *params, uint32_t *starts, uint32_t *shifts,
                       uint32_t *words) {
  LS_ROLLED for (uint32_t first = 0, sum = 0; first < params->buckets; first += ls_threads()) {
    const uint32_t bucket = first + ls_thread();
    const uint32_t count = bucket < params->buckets ? starts[bucket] : 0;
    const uint32_t filled = count ? ls_atomic_add(&params->fills[bucket], count) : 0;
    const ls_scan sums = ls_block_scan(count, words);
    if (count) {
      starts[bucket] = sum + sums.before;
      shifts[bucket] = (bucket << params->bucket_log) + filled - (sum + sums.before);
    }
    sum += sums.total;
    ls_sync_block();
  }
}

LS_DEVICE void deal_tile(const ls_invert_params *params, uint32_t tile) {
  const uint32_t threads = ls_here(ls_threads()), length = params->rows - tile;
  uint64_t *pairs = (uint64_t *)ls_shared();
  uint32_t *words = (uint32_t *)(pairs + threads * LS_ITEMS), *starts = words + LS_LANES;
  uint32_t *shifts = starts + params->buckets, places[LS_ITEMS], ranks[LS_ITEMS];
  ls_tile_positions(places, tile + ls_thread(), params->rows);
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) { /* the low half, of an entry of 64 bits */
    places[i] = *(const uint32_t *)(params->order.data + places[i] * params->order.step);
  }
  for (uint32_t bucket = ls_thread(); bucket < params->buckets; bucket += threads)
    starts[bucket] = 0;
  ls_sync_block();
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const int exists = i * threads + ls_thread() < length;
    ranks[i] = exists ? ls_atomic_add(&starts[places[i] >> params->bucket_log], 1) : 0;
  }
  ls_sync_block();
  reserve(params, starts, shifts, words);
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) places[i] = ls_here(places[i]);
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const uint32_t item = i * threads + ls_here(ls_thread());
    const uint32_t number = number_at(params, ls_min32(tile + item, params->rows - 1));
    if (item < length)
      pairs[starts[places[i] >> params->bucket_log] + ranks[i]] =
          (uint64_t)places[i] << 32 | number;
  }
  ls_sync_block();
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const uint32_t item = i * threads + ls_here(ls_thread());
    if (item < length)
      params->pairs[shifts[ls_upper(pairs[item]) >> params->bucket_log] + item] = pairs[item];
  }
}

LS_DEVICE void write_bucket(const ls_invert_params *params, uint32_t start) {
  const uint32_t length = ls_min32(1u << params->bucket_log, params->rows - start);
  uint32_t *numbers = (uint32_t *)ls_shared();
  LS_ROLLED for (uint32_t first = ls_thread(); first < length; first += LS_ITEMS * ls_threads()) {
    uint64_t pairs[LS_ITEMS];
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      pairs[i] = params->pairs[start + ls_min32(first + i * ls_threads(), length - 1)];
    }
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      if (first + i * ls_threads() < length)
        numbers[ls_upper(pairs[i]) - start] = (uint32_t)pairs[i];
    }
  }
  ls_sync_block();
  for (uint32_t i = ls_thread(); i < length; i += ls_threads())
    ls_put_count(&params->out, start + i, numbers[i]);
  ls_sync_block();
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_invert_params) {
  const ls_invert_params *params = LS_PARAMS;
  const uint32_t size = params->is_dealt ? 1u << params->bucket_log : ls_threads() * LS_ITEMS;
  ls_grid_dependency_wait();
  LS_ROLLED for (uint32_t first = ls_block() * size; first < params->rows;
                 first += ls_blocks() * size) {
    if (params->is_dealt) {
      write_bucket(params, first);
    } else {
      deal_tile(params, first);
    }
  }
}
