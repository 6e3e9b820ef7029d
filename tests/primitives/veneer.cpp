// A kernel written against CUB's interface, which the suite holds to CUB's order.
#include "platform.h"

#include <lanesort/cub.hpp>

#ifdef __CUDACC__
#include <cuda_fp16.h>
#else
struct __half {
  uint16_t bits;
};
#endif

// `arrays` are the keys, and perhaps the values.
template <typename Sort, typename... Arrays>
LS_DEVICE void sort_by_flags(void *storage, int flags, Arrays &...arrays) {
  Sort sort = storage ? Sort(*static_cast<typename Sort::TempStorage *>(storage)) : Sort();
  const int begin = flags >> 8 & 127, end = flags >> 16 & 127;
  const int way = flags & (LANESORT_DESCENDING | LANESORT_STRIPED);
  if (!flags) {
    sort.Sort(arrays...);
  } else if (way == 0) {
    sort.Sort(arrays..., begin, end);
  } else if (way == LANESORT_DESCENDING) {
    sort.SortDescending(arrays..., begin, end);
  } else if (way == LANESORT_STRIPED) {
    sort.SortBlockedToStriped(arrays..., begin, end);
  } else {
    sort.SortDescendingBlockedToStriped(arrays..., begin, end);
  }
}

template <typename Key, int THREADS, int ITEMS>
KERNEL(veneer_kernel, THREADS) {
  using KeysSort = lanesort::BlockRadixSort<Key, THREADS, ITEMS>;
  using PairsSort = lanesort::BlockRadixSort<Key, THREADS, ITEMS, int>;
  const trial *t = PARAMS;
  const int flags = t->flags[BLOCK_NUMBER], thread = static_cast<int>(THREAD_NUMBER);
  Key keys[ITEMS], *tile_keys = static_cast<Key *>(t->keys) + BLOCK_NUMBER * THREADS * ITEMS;
  int values[ITEMS], *tile_values = static_cast<int *>(t->values) + BLOCK_NUMBER * THREADS * ITEMS;
  for (int i = 0; i < ITEMS; i++) {
    keys[i] = tile_keys[thread * ITEMS + i];
    values[i] = tile_values[thread * ITEMS + i];
  }
  ls_sync_block();
  DECLARE_SHARED;
  void *storage = t->variation & 1 ? nullptr : shared;
  if (t->call == SORT_PAIRS) {
    sort_by_flags<PairsSort>(storage, flags, keys, values);
  } else {
    sort_by_flags<KeysSort>(storage, flags, keys);
  }
  for (int i = 0; i < ITEMS; i++) {
    const int at = flags & LANESORT_STRIPED ? i * THREADS + thread : thread * ITEMS + i;
    tile_keys[at] = keys[i];
    if (t->call == SORT_PAIRS) tile_values[at] = values[i];
  }
}

// hipCUB's whole parameter list, and the default NullType, are accepted.
static_assert(
    sizeof(lanesort::BlockRadixSort<int, 8, 2, lanesort::NullType, 4, true,
                                    lanesort::BLOCK_SCAN_RAKING, 1, 4, 2, 900>::TempStorage) ==
        sizeof(lanesort::BlockRadixSort<int, 64, 2>::TempStorage),
    "only the block's size counts");

#ifdef __HIP__
template __attribute__((global)) void veneer_kernel<int, 64, 1>(trial);
#else

template <typename Key, int THREADS, int ITEMS>
static void announce(const char *name, lanesort_type type) {
  using Storage = typename lanesort::BlockRadixSort<Key, THREADS, ITEMS, int>::TempStorage;
  void (*kernel)(KERNEL_ARGUMENT) = veneer_kernel<Key, THREADS, ITEMS>;
  static const instance self = {name,
                                VENEER,
                                type,
                                sizeof(int),
                                THREADS,
                                ITEMS,
                                LANESORT_METHOD_RADIX,
                                1,
                                sizeof(Storage),
                                reinterpret_cast<const void *>(kernel)};
  add_instance(&self);
}

__attribute__((constructor)) static void announce_all() {
  announce<float, 96, 3>("BlockRadixSort<float, 96, 3>", LANESORT_F32);
  announce<long long, 32, 2>("BlockRadixSort<long long, 32, 2>", LANESORT_I64);
  announce<double, 64, 2>("BlockRadixSort<double, 64, 2>", LANESORT_F64);
  announce<__half, 128, 1>("BlockRadixSort<__half, 128, 1>", LANESORT_F16);
}
#endif
