/* Makes the instance that SHAPE describes, and a kernel that can make each of its calls. The build
 * may split the instances among SHARDS compilations. */

#define AT_LEVEL(name) (SHAPE_PART(LEVEL) == LEVEL_##name)
#if __COUNTER__ % SHARDS == SHARD && (AT_LEVEL(THREAD) || !defined(ON_HOST)) && \
    (!AT_LEVEL(WARP) || SHAPE_PART(THREADS) <= LS_WIDEST_WARP)

#define LANESORT_NAME SHAPE_PART(NAME)
#define LANESORT_KEY SHAPE_PART(KEY)
#define LANESORT_VALUE SHAPE_PART(VALUE)
#define LANESORT_ITEMS SHAPE_PART(ITEMS)
#define LANESORT_METHOD SHAPE_PART(METHOD)
#define LANESORT_STABLE SHAPE_PART(STABLE)
#if SHAPE_PART(ORDER) == ORDER_LESS
#define LANESORT_LESS(a, b) (*(a).rank < *(b).rank)
#elif SHAPE_PART(ORDER) == ORDER_NAMED
#define LANESORT_KEY_TYPE SHAPE_PART(TYPE)
#endif

#if AT_LEVEL(THREAD)
#include <lanesort/thread.h>
#define BLOCK_THREADS SMALL_TEAMS_BLOCK
#define SHARED_BYTES 0
#elif AT_LEVEL(WARP)
#define LANESORT_LANES SHAPE_PART(THREADS)
#include <lanesort/warp.h>
#define BLOCK_THREADS SMALL_TEAMS_BLOCK
#define SHARED_BYTES 0
#define LAST_ARGUMENTS flags
#else
#define LANESORT_THREADS SHAPE_PART(THREADS)
#include <lanesort/block.h>
#define BLOCK_THREADS SHAPE_PART(THREADS)
#define SHARED_BYTES sizeof(OWN(storage))
#define LAST_ARGUMENTS flags, (OWN(storage) *)(void *)shared
#endif

KERNEL(OWN(kernel), BLOCK_THREADS) {
  enum { ITEMS = SHAPE_PART(ITEMS), THREADS = SHAPE_PART(THREADS) };
  const trial *t = PARAMS;
  const size_t tile = (BLOCK_NUMBER * BLOCK_THREADS + THREAD_NUMBER) / THREADS;
  const int flags = t->flags[tile];
  OWN(key) keys[ITEMS], *tile_keys = (OWN(key) *)t->keys + tile * THREADS * ITEMS;
  OWN(value) values[ITEMS], *tile_values = (OWN(value) *)t->values + tile * THREADS * ITEMS;
  int indices[ITEMS] = {0}, *tile_indices = t->indices + tile * THREADS * ITEMS;

#if AT_LEVEL(THREAD)
  for (int i = 0; i < ITEMS; i++) keys[i] = tile_keys[i], values[i] = tile_values[i];
  if (t->call == SORT) OWN(sort)(keys, flags);
  if (t->call == SORT_PAIRS) OWN(sort_pairs)(keys, values, flags);
  if (t->call == ARGSORT) OWN(argsort)(keys, indices, flags);
  for (int i = 0; i < ITEMS; i++) {
    tile_keys[i] = keys[i], tile_values[i] = values[i], tile_indices[i] = indices[i];
  }
#else
  const int valid = t->valid[tile], count = t->call >= TOP_K && t->k < valid ? t->k : valid;
  const int input = AT_LEVEL(BLOCK) && t->variation & 1 ? LANESORT_STRIPED : LANESORT_BLOCKED;
  OWN(load_keys)(keys, tile_keys, valid, input);
  OWN(load_values)(values, tile_values, valid, input);
  OWN(load_indices)(indices, tile_indices, valid, input);
#if AT_LEVEL(BLOCK)
  DECLARE_SHARED;
  if (input == LANESORT_STRIPED) {
    OWN(exchange_keys)(keys, LANESORT_BLOCKED, (OWN(storage) *)(void *)shared);
    OWN(exchange_values)(values, LANESORT_BLOCKED, (OWN(storage) *)(void *)shared);
    OWN(exchange_indices)(indices, LANESORT_BLOCKED, (OWN(storage) *)(void *)shared);
  }
#endif
  if (t->call == SORT) OWN(sort)(keys, valid, LAST_ARGUMENTS);
  if (t->call == SORT_PAIRS) OWN(sort_pairs)(keys, values, valid, LAST_ARGUMENTS);
  if (t->call == ARGSORT) OWN(argsort)(keys, indices, valid, LAST_ARGUMENTS);
  if (t->call == TOP_K) OWN(top_k)(keys, indices, valid, t->k, LAST_ARGUMENTS);
  if (t->call == TOP_K_PAIRS) OWN(top_k_pairs)(keys, values, valid, t->k, LAST_ARGUMENTS);
  ls_sync_warp(); /* which in the emulator fails unless the lanes made the same calls so far */

  /* What the call had no part in is still blocked, and must go back as it came. */
  const int output = flags & LANESORT_STRIPED;
  const int paired = t->call == SORT_PAIRS || t->call == TOP_K_PAIRS;
  const int indexed = t->call == ARGSORT || t->call == TOP_K;
  OWN(store_keys)(tile_keys, keys, count, output);
  OWN(store_values)(tile_values, values, count, paired ? output : LANESORT_BLOCKED);
  OWN(store_indices)(tile_indices, indices, count, indexed ? output : LANESORT_BLOCKED);
#endif
}

#ifndef __HIP__
__attribute__((constructor)) static void OWN(announce)(void) {
  static const instance self = {QUOTE(SHAPE_PART(NAME)),  SHAPE_PART(LEVEL),   SHAPE_PART(TYPE),
                                sizeof(OWN(value)),       SHAPE_PART(THREADS), SHAPE_PART(ITEMS),
                                SHAPE_PART(METHOD),       SHAPE_PART(STABLE),  SHARED_BYTES,
                                (const void *)OWN(kernel)};
  add_instance(&self);
}
#endif

#undef BLOCK_THREADS
#undef SHARED_BYTES
#undef LAST_ARGUMENTS
#endif
#undef AT_LEVEL
#undef SHAPE
