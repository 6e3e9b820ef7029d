/* The second half of the scan over runs: numbers the heads that mark.c found, and writes what is
 * wanted of each run. Every block adds up all the slices for itself, so none waits for another. */
#include "gpu/common/scan.h"
#include "gpu/tables/entries.h"

typedef struct prefix {
  ls_slice_heads earlier; /* of all the slices before this one */
  uint32_t runs;          /* in all */
} prefix;

LS_DEVICE uint32_t greatest_of_32(uint32_t x) { return ~ls_least_of_32(~x); }

LS_DEVICE prefix scan_slices(const ls_runs_params *params, uint32_t slice) {
  const uint32_t per_block = ls_threads() / LS_LANES, first = ls_block() * per_block;
  const uint32_t neighbour = first + ls_thread() % LS_LANES;
  uint32_t *words = (uint32_t *)ls_shared();
  ls_slice_heads near = {0, 0}, far = {0, 0};
  uint32_t all = 0, unused = 0;
  if (neighbour < slice) near = params->slices[neighbour];
  for (uint32_t other = ls_thread(); other < ls_blocks() * per_block; other += ls_threads()) {
    const ls_slice_heads found = params->slices[other];
    all += found.count;
    far.count += other < first ? found.count : 0;
    far.last = ls_max32(far.last, other < first ? found.last : 0);
  }
  ls_block_range(&unused, &far.last, words);
  far.count = ls_block_scan(far.count, words + 2 * LS_LANES).total;
  all = ls_block_scan(all, words + 3 * LS_LANES).total;
  const prefix sums = {
      {far.count + ls_sum_of_32(near.count), ls_max32(far.last, greatest_of_32(near.last))},
      all - 1};
  return sums;
}

/* What is written of a sorted row. */
typedef struct entry {
  uint64_t key;
  uint32_t origin;
} entry;

LS_DEVICE void write_entry(const ls_runs_params *params, int64_t number, entry own) {
  const ls_series *keys = &params->out.keys;
  ls_put_count(&params->out.indices, number, own.origin);
  if (params->sources) params->sources[number] = (int32_t)own.origin;
  if (keys->width) ls_put_bits(keys->data + number * keys->step, keys->width, own.key);
}

/* Writes for the 32 positions from `first`, and adds their heads to `earlier`. */
LS_DEVICE void write_positions(const ls_runs_params *params, uint32_t first, uint32_t heads,
                               entry own, ls_slice_heads *earlier) {
  const ls_distinct *out = &params->out;
  const uint32_t lane = ls_thread() % LS_LANES, position = first + lane;
  const uint32_t below = heads & ((1u << lane) - 1), is_head = heads >> lane & 1;
  const uint32_t number = earlier->count + ls_count_ones(below);
  if (params->heads_before && !lane) params->heads_before[first / LS_LANES] = number;
  if (out->inverse.width && position < params->rows)
    ls_put_count(&out->inverse, own.origin, number + is_head - 1);
  if (!heads) return;
  if (is_head && params->offsets) params->offsets[number] = position;
  if (is_head && number <= out->size) {
    if (number)
      ls_put_count(&out->counts, number - 1,
                   position - (below ? first + ls_log(below) : earlier->last));
    if (number < out->size && position < params->rows) write_entry(params, number, own);
  }
  earlier->count += ls_count_ones(heads);
  earlier->last = first + ls_log(heads);
}

/* Lanes that need no entry all read the first. */
LS_DEVICE void write_slice(const ls_runs_params *params, uint32_t begin, ls_slice_heads earlier) {
  const uint32_t lane = ls_thread() % LS_LANES;
  const uint32_t end = ls_min32(begin + params->slice_length, params->rows + 1);
  LS_ROLLED for (uint32_t first = begin; first < end; first += LS_ITEMS * LS_LANES) {
    uint32_t heads[LS_ITEMS], positions[LS_ITEMS], origins[LS_ITEMS];
    uint64_t keys[LS_ITEMS] = {0};
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      heads[i] = params->heads[ls_min32(first + i * LS_LANES, params->rows) / LS_LANES];
    }
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      const uint32_t position = first + i * LS_LANES + lane;
      const int is_needed = params->out.inverse.width || heads[i] >> lane & 1;
      positions[i] = is_needed && position < params->rows ? position : 0;
      origins[i] = params->order ? params->order[positions[i]] : positions[i];
    }
    if (params->out.keys.width) ls_read_entries(keys, &params->keys, params->keys.data, positions);
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      const entry own = {keys[i], origins[i]};
      if (first + i * LS_LANES < end)
        write_positions(params, first + i * LS_LANES, heads[i], own, &earlier);
    }
  }
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_runs_params) {
  const ls_runs_params *params = LS_PARAMS;
  const uint32_t own = ls_block() * ls_threads() + ls_thread(), all = ls_blocks() * ls_threads();
  ls_grid_dependency_wait();
  const entry least = {
      params->keys.width && params->out.keys.width ? ls_entry(&params->keys, 0) : 0,
      params->order ? params->order[0] : 0};
  const prefix sums = scan_slices(params, own / LS_LANES);
  if (!own) ls_put_count(&params->out.total, 0, sums.runs);

  /* If no rows tie, all segments are left empty. */
  const int idle = params->offsets && sums.runs == params->rows;
  for (uint32_t i = (idle ? 0 : sums.runs + 1) + own; params->offsets && i <= params->rows;
       i += all)
    params->offsets[i] = params->rows;
  const int64_t end = params->out.padded || params->sources ? params->out.size : 0;
  LS_ROLLED for (int64_t number = (int64_t)sums.runs + own; number < end; number += all) {
    if (params->out.padded) {
      ls_put_count(&params->out.counts, number, 0);
      write_entry(params, number, least);
    } else {
      params->sources[number] = -1;
    }
  }
  if (!idle) write_slice(params, own / LS_LANES * params->slice_length, sums.earlier);
}
