/* Keys of 8 or 16 bits alone need not move at all: this counts each code, and fill.c writes the
 * rows out again from the counts.
 *
 * Where the counters do not all fit on chip, several blocks read the same slice and each takes a
 * part of the codes. Smaller codes count towards a part's first bin, so that its prefix sums are
 * those of the whole slice, and these add up to where each code ends in the row. */
#include "gpu/common/scan.h"
#include "gpu/counting/slice.h"

LS_DEVICE void count_key(const ls_counting_params *params, uint32_t key, int width, uint32_t least,
                         uint32_t *counters) {
  const uint32_t code = ls_right_align(ls_encode_bits(&params->codec, key), width);
  const uint32_t bin =
      width == 1 ? code : ls_min32(ls_max32(code, least) - least, params->part_bins);
  ls_atomic_add(&counters[bin], 1);
}

LS_DEVICE void count_slice(const ls_counting_params *params, const ls_row_slice *slice, int width,
                           uint32_t least, uint32_t *counters) {
  const int per_vector = (int)sizeof(ls_vector) / width, per_word = 4 / width;
  const int tile_keys = LS_THREADS * LS_ITEMS * per_vector;
  const int64_t stride = params->keys.step;
  LS_ROLLED for (int64_t first = slice->begin; first < slice->end; first += tile_keys) {
    if (stride != width || first < 0 || first + tile_keys > slice->end) {
      const int64_t end = (int64_t)ls_min64(first + tile_keys, slice->end);
      LS_UNROLL_4 for (int64_t at = (first < 0 ? 0 : first) + ls_thread(); at < end;
                       at += LS_THREADS) {
        count_key(params, ls_read_word(slice->row + at * stride, width), width, least, counters);
      }
      continue;
    }
    const ls_vector *from = (const ls_vector *)(slice->row + first * width) + ls_thread();
    ls_vector vectors[LS_ITEMS];
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) vectors[i] = from[i * LS_THREADS];
    LS_UNROLL for (int i = 0; i < LS_ITEMS * per_vector; i++) {
      const uint32_t word = vectors[i / per_vector].word[i % per_vector / per_word];
      count_key(params, word >> i % per_word * 8 * width << (32 - 8 * width), width, least,
                counters);
    }
  }
}

LS_DEVICE void add_prefix_sums(const uint32_t *counters, uint32_t bins, uint32_t *sums,
                               uint64_t *ends) {
  uint32_t earlier = 0;
  LS_ROLLED for (uint32_t first = 0; first < bins; first += LS_THREADS) {
    const uint32_t bin = first + ls_thread();
    ls_sync_block();
    const uint32_t count = bin < bins ? counters[bin] : 0;
    const ls_scan own = ls_block_scan(count, sums);
    if (bin < bins) ls_atomic_add64(&ends[bin], earlier + own.before + count);
    earlier += own.total;
  }
}

LS_KERNEL(LS_NAME, LS_RESIDENT_THREADS, ls_counting_params) {
  const ls_counting_params *params = LS_PARAMS;
  ls_grid_dependency_wait();
  uint32_t *sums = (uint32_t *)ls_shared(), *counters = sums + LS_LANES;
  const uint32_t bins = params->part_bins, parts = (1u << 8 * params->keys.width) / bins;
  LS_ASSERT(parts * bins == 1u << 8 * params->keys.width);
  const int64_t jobs = params->rows.count * params->slices_per_row * parts;
  LS_ROLLED for (int64_t job = ls_block(); job < jobs; job += ls_blocks()) {
    const ls_row_slice slice = ls_row_slice_at(params, job / parts);
    const uint32_t least = (uint32_t)job % parts * bins;
    for (uint32_t bin = ls_thread(); bin < bins; bin += LS_THREADS) counters[bin] = 0;
    ls_sync_block();
    if (params->keys.width == 1) count_slice(params, &slice, 1, least, counters);
    if (params->keys.width == 2) count_slice(params, &slice, 2, least, counters);
    add_prefix_sums(counters, bins, sums, slice.ends + least);
  }
}
