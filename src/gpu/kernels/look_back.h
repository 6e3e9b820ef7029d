/* Decoupled look-back (Merrill and Garland, NVR-2016-002): a tile posts its own count of each bin
 * at once, and adds up those of earlier tiles until it meets one that already knows its running
 * count. Tiles are handed out in order, so the ones waited for are always running.
 *
 * A status is one word, so it needs no fence. It carries its step's number, so one zeroed table
 * serves all steps. */
#ifndef LS_KERNELS_LOOK_BACK_H
#define LS_KERNELS_LOOK_BACK_H

#include "radix_params.h"
#include "word.h"

enum { LS_OWN_COUNT = 1, LS_RUNNING_COUNT = 2, LS_STAMP_BITS = 8 };

LS_DEVICE uint32_t ls_stamp(const ls_radix_params *params, uint32_t kind) {
  return 2 * params->step + kind;
}

LS_DEVICE void ls_post_count(const ls_radix_params *params, uint32_t tile, uint32_t bin,
                             uint64_t count, uint32_t kind) {
  ls_post64(&params->statuses[(uint64_t)tile * LS_BINS + bin],
            count << LS_STAMP_BITS | ls_stamp(params, kind));
}

/* Where the tile's items of a bin start in the row. A row's first tile does not look back, and
 * posts only a running count. */
LS_DEVICE uint64_t ls_look_back(const ls_radix_params *params, uint32_t tile, uint32_t bin) {
  enum { WINDOW = 4 };
  const uint64_t *at = &params->statuses[(uint64_t)tile * LS_BINS + bin];
  const uint32_t own = ls_stamp(params, LS_OWN_COUNT);
  for (uint64_t sum = 0;; at -= WINDOW * LS_BINS, tile -= WINDOW) {
    uint64_t seen[WINDOW];
    LS_UNROLL for (int i = 0; i < WINDOW; i++) {
      seen[i] = (uint32_t)i < tile ? ls_peek64(at - (i + 1) * LS_BINS) : 0;
    }
    LS_UNROLL for (int i = 0; i < WINDOW; i++) {
      while ((uint8_t)seen[i] < own) {
        ls_spin();
        seen[i] = ls_peek64(at - (i + 1) * LS_BINS);
      }
      sum += seen[i] >> LS_STAMP_BITS;
      if ((uint8_t)seen[i] > own) return sum;
    }
  }
}

#endif
