// lanesort's variants: the default block sort, the block radix sort and the warp sort.
#include <lanesort/block.h>
#include <lanesort/warp.h>

#include "variant.h"

namespace {

template <int ITEMS, int METHOD>
struct Block {
#define LANESORT_NAME tile
#define LANESORT_KEY Key
#define LANESORT_VALUE uint32_t
#define LANESORT_ITEMS ITEMS
#define LANESORT_THREADS (TILE / ITEMS)
#define LANESORT_METHOD METHOD
#include <lanesort/block.h>

  static __device__ void run(Key *keys, uint32_t *values) {
    if constexpr (PAIRS) {
      tile_sort_pairs(keys, values, TILE, LANESORT_ASCENDING, tile_private_storage());
    } else {
      tile_sort(keys, TILE, LANESORT_ASCENDING, tile_private_storage());
    }
  }
};

template <int ITEMS>
struct Warp {
#define LANESORT_NAME tile
#define LANESORT_KEY Key
#define LANESORT_VALUE uint32_t
#define LANESORT_ITEMS ITEMS
#define LANESORT_LANES (TILE / ITEMS)
#include <lanesort/warp.h>

  static __device__ void run(Key *keys, uint32_t *values) {
    if constexpr (PAIRS) {
      tile_sort_pairs(keys, values, TILE, LANESORT_ASCENDING);
    } else {
      tile_sort(keys, TILE, LANESORT_ASCENDING);
    }
  }
};

template <int ITEMS>
int add_shapes() {
  constexpr int THREADS = TILE / ITEMS;
  if constexpr (suits_block(ITEMS) && ITEMS <= 32) {
    add<Block<ITEMS, LANESORT_METHOD_AUTO>, THREADS, ITEMS>("default");
    add<Block<ITEMS, LANESORT_METHOD_RADIX>, THREADS, ITEMS>("radix");
  }
  if constexpr (suits_warp(ITEMS)) add<Warp<ITEMS>, THREADS, ITEMS, WARP_BLOCK>("warp");
  if constexpr (ITEMS < 64) add_shapes<2 * ITEMS>();
  return 0;
}

const int added = add_shapes<8>();

}  // namespace
