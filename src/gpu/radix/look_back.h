/* Decoupled look-back (Merrill and Garland, NVR-2016-002): a tile publishes its aggregate for each
 * bin at once, and adds up those of earlier tiles until it meets one that already knows its
 * inclusive prefix. Tiles are handed out in order, so the ones waited for are always running.
 *
 * A status is one word, so it needs no fence. It carries its pass's number, so one zeroed table
 * serves all passes. */
#ifndef LS_GPU_RADIX_LOOK_BACK_H
#define LS_GPU_RADIX_LOOK_BACK_H

#include "gpu/common/word.h"
#include "gpu/radix/params.h"

enum { LS_AGGREGATE = 1, LS_INCLUSIVE_PREFIX = 2, LS_STAMP_BITS = 8 };
static_assert(2 * LS_MOST_PASSES < 1 << LS_STAMP_BITS, "each pass has two stamps");

LS_DEVICE uint32_t ls_stamp(const ls_radix_params *params, uint32_t kind) {
  return 2 * params->pass + kind;
}

LS_DEVICE void ls_publish_count(const ls_radix_params *params, uint32_t tile, uint32_t bin,
                                uint64_t count, uint32_t kind) {
  LS_ASSERT(count <= UINT64_MAX >> LS_STAMP_BITS && tile < params->tiles);
  ls_store_relaxed64(&params->statuses[(uint64_t)tile * LS_BINS + bin],
                     count << LS_STAMP_BITS | ls_stamp(params, kind));
}

/* Where the tile's items of a bin start in the row. A row's first tile does not look back, and
 * publishes only an inclusive prefix. */
LS_DEVICE uint64_t ls_look_back(const ls_radix_params *params, uint32_t tile, uint32_t bin) {
  enum { WINDOW = 4 };
  const uint64_t *at = &params->statuses[(uint64_t)tile * LS_BINS + bin];
  const uint32_t own = ls_stamp(params, LS_AGGREGATE);
  for (uint64_t sum = 0;; at -= WINDOW * LS_BINS, tile -= WINDOW) {
    uint64_t seen[WINDOW];
    LS_UNROLL for (int i = 0; i < WINDOW; i++) {
      seen[i] = (uint32_t)i < tile ? ls_load_relaxed64(at - (i + 1) * LS_BINS) : 0;
    }
    LS_UNROLL for (int i = 0; i < WINDOW; i++) {
      while ((uint8_t)seen[i] < own) {
        ls_spin();
        seen[i] = ls_load_relaxed64(at - (i + 1) * LS_BINS);
      }
      sum += seen[i] >> LS_STAMP_BITS;
      if ((uint8_t)seen[i] > own) return sum;
    }
  }
}

#endif
