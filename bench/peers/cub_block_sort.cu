// What a CUB user writes for short rows: one block a row, around cub::BlockRadixSort or
// cub::BlockMergeSort. A row takes the smallest tile that holds it, padded with the greatest key.
// The settings are those that bench/primitives finds best: an odd number of items a thread for the
// merge sort, which spares it bank conflicts, and 5 or 6 bits a pass for the radix sort.
#include <cmath>
#include <cub/block/block_exchange.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_store.cuh>
#include <type_traits>

#include "job.h"

constexpr int MERGE = 0;  // in place of the bits of a radix pass

struct Less {
  template <typename Key>
  __device__ bool operator()(const Key &a, const Key &b) const {
    return a < b;
  }
};

template <typename Key, bool INDICES, int THREADS, int ITEMS, int BITS>
struct Tile {
  using Index = std::conditional_t<INDICES, int32_t, cub::NullType>;
  using Load = cub::BlockLoad<Key, THREADS, ITEMS, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Sort =
      std::conditional_t<BITS == MERGE, cub::BlockMergeSort<Key, THREADS, ITEMS, Index>,
                         cub::BlockRadixSort<Key, THREADS, ITEMS, Index, BITS == MERGE ? 4 : BITS>>;
  using KeyExchange = cub::BlockExchange<Key, THREADS, ITEMS>;
  using IndexExchange = cub::BlockExchange<int32_t, THREADS, ITEMS>;

  union Storage {
    typename Load::TempStorage load;
    typename Sort::TempStorage sort;
    typename KeyExchange::TempStorage keys;
    typename IndexExchange::TempStorage indices;
  };

  // Both sorts take a blocked arrangement and leave a striped one.
  static __device__ void radix_sort(Storage &storage, Key (&keys)[ITEMS], Index (&indices)[ITEMS],
                                    int end_bit) {
    if constexpr (INDICES) {
      Sort(storage.sort).SortBlockedToStriped(keys, indices, 0, end_bit);
    } else {
      Sort(storage.sort).SortBlockedToStriped(keys, 0, end_bit);
    }
  }

  static __device__ void merge_sort(Storage &storage, Key (&keys)[ITEMS], Index (&indices)[ITEMS]) {
    if constexpr (INDICES) {
      Sort(storage.sort).StableSort(keys, indices, Less());
      __syncthreads();
      IndexExchange(storage.indices).BlockedToStriped(indices, indices);
    } else {
      Sort(storage.sort).Sort(keys, Less());
    }
    __syncthreads();
    KeyExchange(storage.keys).BlockedToStriped(keys, keys);
  }
};

template <typename Key, bool INDICES, int THREADS, int ITEMS, int BITS>
__global__ void __launch_bounds__(THREADS)
    sort_rows(const Key *in, Key *keys_out, int64_t *indices_out, int length, int end_bit,
              Key padding) {
  using T = Tile<Key, INDICES, THREADS, ITEMS, BITS>;
  extern __shared__ __align__(16) char shared[];
  auto &storage = *reinterpret_cast<typename T::Storage *>(shared);
  const int64_t start = int64_t(blockIdx.x) * length;
  const bool full = length == THREADS * ITEMS;

  Key keys[ITEMS];
  typename T::Index indices[ITEMS];
  if (full) {
    typename T::Load(storage.load).Load(in + start, keys);
  } else {
    typename T::Load(storage.load).Load(in + start, keys, length, padding);
  }
  if constexpr (INDICES) {
#pragma unroll
    for (int i = 0; i < ITEMS; i++) indices[i] = threadIdx.x * ITEMS + i;
  }
  __syncthreads();

  if constexpr (BITS != MERGE) {
    T::radix_sort(storage, keys, indices, std::is_integral_v<Key> ? end_bit : 8 * sizeof(Key));
  } else {
    T::merge_sort(storage, keys, indices);
  }

  cub::StoreDirectStriped<THREADS>(threadIdx.x, keys_out + start, keys, length);
  if constexpr (INDICES) {
    cub::StoreDirectStriped<THREADS>(threadIdx.x, indices_out + start, indices, length);
  }
}

template <typename Key, bool INDICES, int THREADS, int ITEMS, int BITS>
static int launch(const Job *job, Key padding) {
  const auto kernel = sort_rows<Key, INDICES, THREADS, ITEMS, BITS>;
  const int bytes = sizeof(typename Tile<Key, INDICES, THREADS, ITEMS, BITS>::Storage);
  if (!job->workspace) {
    if (!cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes)) return 0;
    const cudaError_t error = cudaGetLastError();
    return error == cudaErrorInvalidValue ? NOT_APPLICABLE : error;
  }
  kernel<<<job->rows, THREADS, bytes>>>(
      static_cast<const Key *>(job->keys), static_cast<Key *>(job->keys_out),
      static_cast<int64_t *>(job->indices_out), job->length, job->end_bit, padding);
  return cudaGetLastError();
}

// The first setting has about ITEMS keys a thread, and the second twice as many.
template <bool RADIX, typename Key, bool INDICES, int TILE>
static int pick_setting(const Job *job, Key padding) {
  constexpr int THREADS = TILE <= 512 ? 32 : TILE == 1536 ? 128 : TILE / 16;
  constexpr int ITEMS = TILE / THREADS, ODD = RADIX ? 0 : 1;
  if (job->setting == 0) {
    return launch < Key, INDICES, THREADS, ITEMS + ODD,
           !RADIX       ? MERGE
           : ITEMS < 12 ? 4
                        : 5 > (job, padding);
  }
  if constexpr (THREADS > 32) {
    if (job->setting == 1) {
      return launch < Key, INDICES, THREADS / 2, 2 * ITEMS + ODD,
             RADIX ? 6 : MERGE > (job, padding);
    }
  }
  return NOT_APPLICABLE;
}

template <bool RADIX, typename Key, bool INDICES, int TILE, int... LARGER>
static int pick_tile(const Job *job, Key padding) {
  if (job->length <= TILE / 2) return NOT_APPLICABLE;
  if (job->length <= TILE) return pick_setting<RADIX, Key, INDICES, TILE>(job, padding);
  if constexpr (sizeof...(LARGER) > 0)
    return pick_tile<RADIX, Key, INDICES, LARGER...>(job, padding);
  return NOT_APPLICABLE;
}

// Each type has the tiles that its workloads need.
template <bool RADIX>
static int pick_type(const Job *job) {
  if (!job->indices_out) {
    if (job->key_type != F32) return NOT_APPLICABLE;
    return pick_tile<RADIX, float, false, 256, 1024, 4096, 16384>(job, INFINITY);
  }
  switch (job->key_type) {
    case F32:
      return pick_tile<RADIX, float, true, 128, 256, 1024, 1536, 4096, 8192, 16384>(job, INFINITY);
    case BF16:
      return pick_tile<RADIX, __nv_bfloat16, true, 256, 4096>(job, __float2bfloat16(INFINITY));
    case I32: return pick_tile<RADIX, int32_t, true, 4096>(job, INT32_MAX);
    case I64: return pick_tile<RADIX, int64_t, true, 1024, 4096>(job, INT64_MAX);
    default: return NOT_APPLICABLE;
  }
}

PEER block_radix_sort(Job *job) { return pick_type<true>(job); }
PEER block_merge_sort(Job *job) { return pick_type<false>(job); }
