// lanesort::BlockRadixSort, which stands in for cub::BlockRadixSort and hipcub::BlockRadixSort:
// change the include and the namespace. It gives the same result for every bit pattern: -0 equals
// +0, and NaNs go by their bits, the negative ones below -inf. Decomposers are left out.
//
// It is block.h with the default method, which takes the radix sort only where that is the fastest.
// Stability, storage and callers are as there; the tuning parameters are accepted and ignored.
#ifndef LANESORT_CUB_HPP
#define LANESORT_CUB_HPP

#include "block.h"

// The vendors' narrow floats, named without their headers.
struct __half;          // NOLINT(bugprone-reserved-identifier)
struct __nv_bfloat16;   // NOLINT(bugprone-reserved-identifier)
struct __nv_fp8_e4m3;   // NOLINT(bugprone-reserved-identifier)
struct __nv_fp8_e5m2;   // NOLINT(bugprone-reserved-identifier)
struct __hip_bfloat16;  // NOLINT(bugprone-reserved-identifier)
struct hip_bfloat16;

namespace lanesort {

struct NullType {};

enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

namespace detail {

// 0 leaves the type to block.h, which knows the arithmetic ones.
template <typename Key>
struct KeyType {
  static constexpr int value = LS_SAME_TYPE(Key, __half)           ? LANESORT_F16 + 0
                               : LS_SAME_TYPE(Key, __nv_bfloat16)  ? LANESORT_BF16 + 0
                               : LS_SAME_TYPE(Key, __hip_bfloat16) ? LANESORT_BF16 + 0
                               : LS_SAME_TYPE(Key, hip_bfloat16)   ? LANESORT_BF16 + 0
                               : LS_SAME_TYPE(Key, __nv_fp8_e4m3)  ? LANESORT_F8_E4M3FN + 0
                               : LS_SAME_TYPE(Key, __nv_fp8_e5m2)  ? LANESORT_F8_E5M2 + 0
                                                                   : 0;
};

template <typename Key, typename Value, int THREADS, int ITEMS>
struct Tile {
#define LANESORT_NAME tile
#define LANESORT_KEY Key
#define LANESORT_KEY_TYPE KeyType<Key>::value
#define LANESORT_VALUE Value
#define LANESORT_ITEMS ITEMS
#define LANESORT_THREADS THREADS
#define LS_NAN_RULE LS_NAN_TOTAL
#include "block.h"
};

}  // namespace detail

template <typename KeyT, int BLOCK_DIM_X, int ITEMS_PER_THREAD, typename ValueT = NullType,
          int RADIX_BITS = 4, bool MEMOIZE_OUTER_SCAN = true,
          int INNER_SCAN_ALGORITHM = BLOCK_SCAN_WARP_SCANS, int SMEM_CONFIG = 1,
          int BLOCK_DIM_Y = 1, int BLOCK_DIM_Z = 1, int ARCH = 0>
class BlockRadixSort {
  static constexpr int THREADS = BLOCK_DIM_X * BLOCK_DIM_Y * BLOCK_DIM_Z;
  static constexpr int COUNT = THREADS * ITEMS_PER_THREAD;
  static constexpr int BITS = 8 * sizeof(KeyT);
  using Tile = detail::Tile<KeyT, ValueT, THREADS, ITEMS_PER_THREAD>;
  using Keys = KeyT[ITEMS_PER_THREAD];
  using Values = ValueT[ITEMS_PER_THREAD];

 public:
  using TempStorage = typename Tile::tile_storage;

  LS_METHOD BlockRadixSort() : storage_(Tile::tile_private_storage()) {}
  LS_METHOD BlockRadixSort(TempStorage &temp_storage) : storage_(&temp_storage) {}

  LS_METHOD void Sort(Keys &keys, int begin_bit = 0, int end_bit = BITS) {
    Run(keys, LANESORT_ASCENDING | LANESORT_BITS(begin_bit, end_bit));
  }
  LS_METHOD void Sort(Keys &keys, Values &values, int begin_bit = 0, int end_bit = BITS) {
    Run(keys, values, LANESORT_ASCENDING | LANESORT_BITS(begin_bit, end_bit));
  }

  LS_METHOD void SortDescending(Keys &keys, int begin_bit = 0, int end_bit = BITS) {
    Run(keys, LANESORT_DESCENDING | LANESORT_BITS(begin_bit, end_bit));
  }
  LS_METHOD void SortDescending(Keys &keys, Values &values, int begin_bit = 0, int end_bit = BITS) {
    Run(keys, values, LANESORT_DESCENDING | LANESORT_BITS(begin_bit, end_bit));
  }

  LS_METHOD void SortBlockedToStriped(Keys &keys, int begin_bit = 0, int end_bit = BITS) {
    Run(keys, LANESORT_STRIPED | LANESORT_BITS(begin_bit, end_bit));
  }
  LS_METHOD void SortBlockedToStriped(Keys &keys, Values &values, int begin_bit = 0,
                                      int end_bit = BITS) {
    Run(keys, values, LANESORT_STRIPED | LANESORT_BITS(begin_bit, end_bit));
  }

  LS_METHOD void SortDescendingBlockedToStriped(Keys &keys, int begin_bit = 0, int end_bit = BITS) {
    Run(keys, LANESORT_DESCENDING | LANESORT_STRIPED | LANESORT_BITS(begin_bit, end_bit));
  }
  LS_METHOD void SortDescendingBlockedToStriped(Keys &keys, Values &values, int begin_bit = 0,
                                                int end_bit = BITS) {
    Run(keys, values, LANESORT_DESCENDING | LANESORT_STRIPED | LANESORT_BITS(begin_bit, end_bit));
  }

 private:
  LS_METHOD void Run(Keys &keys, int flags) { Tile::tile_sort(keys, COUNT, flags, storage_); }

  // Any empty type means no values, so that either library's NullType does too.
  LS_METHOD void Run(Keys &keys, Values &values, int flags) {
    if (__is_empty(ValueT)) return Run(keys, flags);
    Tile::tile_sort_pairs(keys, values, COUNT, flags, storage_);
  }

  TempStorage *storage_;
};

}  // namespace lanesort

#endif
