// CUB's variants. The radix sort tries 4 to 6 bits a pass. The merge sorts also try one item more
// for each thread, since an odd count spares them bank conflicts; they are credited with the extra
// keys.
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/warp/warp_merge_sort.cuh>

#include "variant.h"

namespace {

using Value = std::conditional_t<PAIRS, uint32_t, cub::NullType>;

struct Less {
  __device__ bool operator()(Key a, Key b) const { return a < b; }
};

// TILES sorts share a block.
template <typename Sort, int ITEMS, int TILES, typename... Comparator>
struct Sorter {
  static __device__ void run(Key (&keys)[ITEMS], uint32_t (&values)[ITEMS]) {
    __shared__ typename Sort::TempStorage storage[TILES];
    Sort sort(storage[TILES == 1 ? 0 : threadIdx.x / (WARP_BLOCK / TILES)]);
    if constexpr (PAIRS) {
      sort.Sort(keys, values, Comparator()...);
    } else {
      sort.Sort(keys, Comparator()...);
    }
  }
};

template <int THREADS, int ITEMS, int BITS>
void add_radix() {
  using Sort = cub::BlockRadixSort<Key, THREADS, ITEMS, Value, BITS>;
  add<Sorter<Sort, ITEMS, 1>, THREADS, ITEMS>("BlockRadixSort", BITS);
  if constexpr (BITS < 6) add_radix<THREADS, ITEMS, BITS + 1>();
}

template <int THREADS, int ITEMS>
void add_merge() {
  using Sort = cub::BlockMergeSort<Key, THREADS, ITEMS, Value>;
  add<Sorter<Sort, ITEMS, 1, Less>, THREADS, ITEMS>("BlockMergeSort");
}

template <int LANES, int ITEMS>
void add_warp() {
  using Sort = cub::WarpMergeSort<Key, ITEMS, LANES, Value>;
  add<Sorter<Sort, ITEMS, WARP_BLOCK / LANES, Less>, LANES, ITEMS, WARP_BLOCK>("WarpMergeSort");
}

template <int ITEMS>
int add_shapes() {
  constexpr int THREADS = TILE / ITEMS;
  if constexpr (suits_block(ITEMS)) add_radix<THREADS, ITEMS, 4>();
  if constexpr (suits_block(ITEMS) && ITEMS <= 32) {
    add_merge<THREADS, ITEMS>();
    add_merge<THREADS, ITEMS + 1>();
  }
  if constexpr (suits_warp(ITEMS)) {
    add_warp<THREADS, ITEMS>();
    add_warp<THREADS, ITEMS + 1>();
  }
  if constexpr (ITEMS < 64) add_shapes<2 * ITEMS>();
  return 0;
}

const int added = add_shapes<4>();

}  // namespace
