/* The size of a block that works on one row. */
#ifndef LS_GPU_RANKS_PLAN_BLOCK_H
#define LS_GPU_RANKS_PLAN_BLOCK_H

#include "gpu/plan.h"

/* It grows until each warp has one chunk. Where rows are many it stops earlier, at the root of
 * `growth` times their length: small blocks hide each other's serial steps, and large ones have the
 * bins for a long row. Its shared memory is `head_bytes`, and `thread_bytes` for each thread. An SM
 * has registers for `most_threads`. */
static inline ls_launch ls_row_block(ls_kernel kernel, uint32_t most_threads, int64_t rows,
                                     int64_t length, uint32_t growth, uint32_t head_bytes,
                                     uint32_t thread_bytes, const ls_gpu_limits *limits) {
  const int64_t resident = (int64_t)limits->multiprocessors * most_threads;
  int64_t threads = 2 * LS_LANES;
  while (threads < ls_min32(most_threads, limits->block_threads) &&
         head_bytes + 2 * threads * thread_bytes <= limits->block_shared_bytes &&
         threads * ls_instances[kernel].items < length &&
         (threads * threads / growth < length || rows <= resident / (2 * threads)))
    threads *= 2;
  return (ls_launch){kernel, 0, (uint32_t)threads, head_bytes + (uint32_t)threads * thread_bytes,
                     1};
}

#endif
