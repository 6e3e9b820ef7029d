/* Sorts a tile that a block holds in blocked order. docs/primitives.md describes the parameters,
 * the methods, and the loads, stores and exchanges.
 *
 *     #define LANESORT_NAME tile
 *     #define LANESORT_KEY float
 *     #define LANESORT_ITEMS 16
 *     #define LANESORT_THREADS 128
 *     #include <lanesort/block.h>
 *
 *     __shared__ tile_storage storage;
 *     tile_sort(keys, valid, LANESORT_DESCENDING | LANESORT_STRIPED, &storage);
 *
 * Only the first `valid` positions count; afterwards the others hold nothing of use. The flags are
 * those of options.h.
 *
 * Stability: every method is stable. Keys alone order tied zeros and NaNs by their bits, except in
 * the radix sort or with a bit range.
 *
 * Storage: sizeof(tile_storage) of shared memory, aligned to 16 bytes: about 4 bytes an item and 16
 * a thread, whatever the values. The merge sort adds a key an item. A call waits for the block
 * before it touches the storage, so it needs no barrier before it; put one between a call and any
 * other use of that memory.
 *
 * Callers: every thread of a block of exactly LANESORT_THREADS, in one to three dimensions,
 * together, with the same valid count, k, flags and storage. */
#include "detail/block_sort.h"

#ifdef LANESORT_NAME
#ifndef LANESORT_THREADS
#error "lanesort: block.h needs LANESORT_THREADS"
#endif
#define LS_TEAM (LANESORT_THREADS)
#define LS_FUNCTION LS_DEVICE
#define LS_HAS_STORAGE
#include "detail/open_instance.h"

LS_REQUIRE(LS_TEAM >= 32 && LS_TEAM <= 1024 && LS_TEAM % 32 == 0,
           "LANESORT_THREADS must be a multiple of 32, up to 1024");
LS_REQUIRE(LS_TEAM *(LANESORT_ITEMS) <= 32768, "a block's tile must have at most 32768 items");
LS_REQUIRE((LANESORT_METHOD) == LANESORT_METHOD_AUTO ||
               ((LANESORT_METHOD) >= LANESORT_METHOD_BITONIC &&
                (LANESORT_METHOD) <= LANESORT_METHOD_RADIX),
           "a block's LANESORT_METHOD must be AUTO, BITONIC, ODD_EVEN, MERGE or RADIX");
LS_REQUIRE((LANESORT_METHOD) != LANESORT_METHOD_RADIX || LS_PRIVATE(type) != 0,
           "the radix sort takes no LANESORT_LESS");

/* The storage is planes, or if larger two entries a thread. The methods that move single words add
 * the radix sort's counters, or if the default has no room for those, two entries a warp. */
enum {
  LS_PRIVATE(method) = (LANESORT_METHOD) == LANESORT_METHOD_AUTO && LS_PRIVATE(type) == 0
                           ? LANESORT_METHOD_MERGE
                           : (LANESORT_METHOD),
  LS_PRIVATE(width) = LS_WORDS_IN(LS_KEY_BYTES) + 1,
  LS_PRIVATE(planes) = (LS_PRIVATE(method) == LANESORT_METHOD_MERGE ? (int)LS_PRIVATE(width) : 1) *
                       LS_PLANE_WORDS(LANESORT_ITEMS, LS_TEAM),
  LS_PRIVATE(ends) = 2 * LS_PRIVATE(width) * LS_TEAM,
  LS_PRIVATE(scratch) = LS_PRIVATE(planes) > LS_PRIVATE(ends) ? (LS_PRIVATE(planes) + 3) / 4 * 4
                                                              : LS_PRIVATE(ends) + 0,
  LS_PRIVATE(counts) = LS_PRIVATE(method) == LANESORT_METHOD_RADIX ||
                       (LS_PRIVATE(method) == LANESORT_METHOD_AUTO &&
                        LS_PRIVATE(scratch) + LS_COUNTER_WORDS(LS_TEAM) <= LS_MOST_STATIC_WORDS),
  LS_PRIVATE(aside) = LS_PRIVATE(counts) != 0                      ? LS_COUNTER_WORDS(LS_TEAM)
                      : LS_PRIVATE(method) == LANESORT_METHOD_AUTO ? LS_PRIVATE(ends) / 32
                                                                   : 0
};

typedef struct __attribute__((aligned(16))) LS_OWN(storage) {
  uint32_t words[LS_PRIVATE(scratch) + LS_PRIVATE(aside)];
} LS_OWN(storage);

/* Storage of this instance's own, for a caller that has no other use for the memory. */
LS_DEVICE LS_OWN(storage) * LS_OWN(private_storage)(void) {
  LS_SHARED LS_OWN(storage) storage;
  return &storage;
}

LS_DEVICE ls_block_call LS_PRIVATE(call)(int valid, int flags, LS_OWN(storage) * storage) {
  ls_block_call call = {LS_PRIVATE(spec)(), storage->words, LS_PRIVATE(scratch),
                        LS_PRIVATE(counts), valid,          flags};
  call.spec.method = LS_PRIVATE(method);
  return call;
}

LS_DEVICE void LS_OWN(sort)(LS_OWN(key) * keys, int valid, int flags, LS_OWN(storage) * storage) {
  ls_block_sort_keys(LS_PRIVATE(call)(valid, flags, storage), keys);
}

/* Sorts the keys, and writes the position that each came from. */
LS_DEVICE void LS_OWN(argsort)(LS_OWN(key) * keys, int *indices, int valid, int flags,
                               LS_OWN(storage) * storage) {
  ls_block_argsort(LS_PRIVATE(call)(valid, flags, storage), keys, indices, 0, 0);
}

/* As argsort, but only the first k positions of the result are of use. */
LS_DEVICE void LS_OWN(top_k)(LS_OWN(key) * keys, int *indices, int valid, int k, int flags,
                             LS_OWN(storage) * storage) {
  ls_block_argsort(LS_PRIVATE(call)(valid, flags, storage), keys, indices, 1, k);
}

#ifdef LANESORT_VALUE
LS_DEVICE void LS_OWN(sort_pairs)(LS_OWN(key) * keys, LS_OWN(value) * values, int valid, int flags,
                                  LS_OWN(storage) * storage) {
  ls_block_sort_pairs(LS_PRIVATE(call)(valid, flags, storage), keys, values, sizeof *values, 0, 0);
}

LS_DEVICE void LS_OWN(top_k_pairs)(LS_OWN(key) * keys, LS_OWN(value) * values, int valid, int k,
                                   int flags, LS_OWN(storage) * storage) {
  ls_block_sort_pairs(LS_PRIVATE(call)(valid, flags, storage), keys, values, sizeof *values, 1, k);
}
#endif

#include "detail/moves.h"

#include "detail/close_instance.h"
#endif
