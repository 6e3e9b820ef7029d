/* The second half of the scan over runs: numbers the heads that mark.c found, and writes what is
 * wanted of each run. Every block adds up all the slices for itself, so none waits for another. */
#include "gpu/common/scan.h"
#include "gpu/tables/params.h"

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

LS_DEVICE void write_entry(const ls_runs_params *params, int64_t number, uint32_t position,
                           uint32_t origin) {
  const ls_series *keys = &params->out.keys;
  ls_put_count(&params->out.indices, number, origin);
  if (params->sources) params->sources[number] = (int32_t)origin;
  if (keys->width)
    ls_put_bits(keys->data + number * keys->step, keys->width,
                params->rows ? ls_entry(&params->keys, position) : 0);
}

/* Writes for the 32 positions from `first`, and adds their heads to `earlier`. */
LS_DEVICE void write_positions(const ls_runs_params *params, uint32_t first, uint32_t heads,
                               uint32_t origin, ls_slice_heads *earlier) {
  const ls_distinct *out = &params->out;
  const uint32_t lane = ls_thread() % LS_LANES, position = first + lane;
  const uint32_t below = heads & ((1u << lane) - 1), is_head = heads >> lane & 1;
  const uint32_t number = earlier->count + ls_count_ones(below);
  if (position < params->rows && origin - params->window_start < params->window_length)
    ls_put_count(&out->inverse, origin, number + is_head - 1);
  if (is_head) {
    if (params->offsets) params->offsets[number] = position;
    if (number && number <= out->size)
      ls_put_count(&out->counts, number - 1,
                   position - (below ? first + ls_log(below) : earlier->last));
    if (number < out->size && position < params->rows)
      write_entry(params, number, position, origin);
  }
  earlier->count += ls_count_ones(heads);
  if (heads) earlier->last = first + ls_log(heads);
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_runs_params) {
  const ls_runs_params *params = LS_PARAMS;
  const uint32_t own = ls_block() * ls_threads() + ls_thread(), all = ls_blocks() * ls_threads();
  const uint32_t lane = own % LS_LANES, begin = own / LS_LANES * params->slice_length;
  ls_grid_dependency_wait();
  prefix sums = scan_slices(params, own / LS_LANES);
  if (!own) ls_put_count(&params->out.total, 0, sums.runs);

  /* If no rows tie, all segments are left empty. */
  const int idle = params->offsets && sums.runs == params->rows;
  const uint32_t end = idle ? 0 : ls_min32(begin + params->slice_length, params->rows + 1);
  LS_ROLLED for (uint32_t first = begin; first < end; first += LS_ITEMS * LS_LANES) {
    uint32_t heads[LS_ITEMS], origins[LS_ITEMS];
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      const uint32_t position = first + i * LS_LANES + lane;
      heads[i] = position - lane < end ? params->heads[position / LS_LANES] : 0;
      origins[i] = params->order && position < params->rows ? params->order[position] : position;
    }
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      if (first + i * LS_LANES < end)
        write_positions(params, first + i * LS_LANES, heads[i], origins[i], &sums.earlier);
    }
  }

  for (uint32_t i = (idle ? 0 : sums.runs + 1) + own; params->offsets && i <= params->rows;
       i += all)
    params->offsets[i] = params->rows;
  if (!params->out.padded && !params->sources) return;
  const uint32_t origin = params->order && params->rows ? params->order[0] : 0;
  for (int64_t number = (int64_t)sums.runs + own; number < params->out.size; number += all) {
    if (params->out.padded) {
      ls_put_count(&params->out.counts, number, 0);
      write_entry(params, number, 0, origin);
    } else {
      params->sources[number] = -1;
    }
  }
}
