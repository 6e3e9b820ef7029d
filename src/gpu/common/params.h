/* What the planners and kernels of several algorithms agree on. */
#ifndef LS_GPU_COMMON_PARAMS_H
#define LS_GPU_COMMON_PARAMS_H

#include "assertion.h"
#include "problem.h"

enum {
  LS_LANES = 32, /* Kernels work in groups of this many lanes: a warp, or half of a wide one. */
  LS_BANKS = 32, /* Shared memory has this many, and ls_slot leaves a gap after each round. */
  LS_PADDED_LANES = LS_LANES + LS_LANES / LS_BANKS, /* The slots that an item a lane then spans. */
  LS_VECTOR_BYTES = 16 /* The most that a thread reads or writes at once. */
};

/* The radix and counting sorts have blocks of exactly their instance's threads, and run as many at
 * once on an SM as make up this number. */
enum { LS_RESIDENT_THREADS = 1024 };

/* Such a kernel's registers are capped for that many threads only if the shared memory of two of
 * its blocks fits an SM of the architecture. */
#define LS_SM_SHARED_KB(architecture)                   \
  ((architecture) < 80                            ? 64  \
   : (architecture) == 80                         ? 164 \
   : (architecture) >= 90 && (architecture) < 120 ? 228 \
                                                  : 100)
#define LS_THREADS_THAT_FIT(shared_bytes) \
  (2 * (shared_bytes) <= 1024 * LS_SM_SHARED_KB(LS_ARCHITECTURE) ? LS_RESIDENT_THREADS : LS_THREADS)

/* From sm_120 the same code takes more registers. A kernel that has none to spare runs there with
 * no more threads than this, in a block and on an SM. */
#define LS_UNCROWDED_THREADS(architecture, threads) \
  ((architecture) >= 120 && (threads) > 512 ? 512 : (threads))

/* Where item number `item` of a block lies in shared memory. The first gap spreads the threads of a
 * row over the banks, and the second spreads rows, whose size is then a power of two. */
LS_INLINE uint32_t ls_slot(uint32_t item, uint32_t items) {
  return item + item / LS_BANKS + (items & (items - 1) ? 0 : item / 1024);
}

/* The slots of a block, rounded up so that what follows them stays aligned. */
LS_INLINE uint32_t ls_slots(uint32_t threads, uint32_t items) {
  return (ls_slot(threads * items, items) + 3) / 4 * 4;
}

/* The parameters of clear.c. */
typedef struct ls_clear_params {
  uint64_t *words;
  int64_t count;
} ls_clear_params;

#endif
