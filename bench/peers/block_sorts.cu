// What a CUB user writes for short rows: one block a row, around cub::BlockRadixSort or
// cub::BlockMergeSort. A row takes the smallest tile that holds it, padded with the greatest key.
#include <cmath>
#include <cub/block/block_exchange.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_store.cuh>
#include <type_traits>

#include "job.h"

enum Method { RADIX, MERGE };

struct Less {
  template <typename Key>
  __device__ bool operator()(const Key &a, const Key &b) const {
    return a < b;
  }
};

template <typename Key, bool INDICES, int THREADS, int ITEMS>
struct Tile {
  using Index = std::conditional_t<INDICES, int32_t, cub::NullType>;
  using Load = cub::BlockLoad<Key, THREADS, ITEMS, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Radix = cub::BlockRadixSort<Key, THREADS, ITEMS, Index>;
  using Merge = cub::BlockMergeSort<Key, THREADS, ITEMS, Index>;
  using KeyExchange = cub::BlockExchange<Key, THREADS, ITEMS>;
  using IndexExchange = cub::BlockExchange<int32_t, THREADS, ITEMS>;

  union Storage {
    typename Load::TempStorage load;
    typename Radix::TempStorage radix;
    typename Merge::TempStorage merge;
    typename KeyExchange::TempStorage keys;
    typename IndexExchange::TempStorage indices;
  };

  // Both sorts take a blocked arrangement and leave a striped one.
  static __device__ void radix_sort(Storage &storage, Key (&keys)[ITEMS], Index (&indices)[ITEMS]) {
    if constexpr (INDICES) {
      Radix(storage.radix).SortBlockedToStriped(keys, indices);
    } else {
      Radix(storage.radix).SortBlockedToStriped(keys);
    }
  }

  static __device__ void merge_sort(Storage &storage, Key (&keys)[ITEMS], Index (&indices)[ITEMS]) {
    if constexpr (INDICES) {
      Merge(storage.merge).StableSort(keys, indices, Less());
      __syncthreads();
      IndexExchange(storage.indices).BlockedToStriped(indices, indices);
    } else {
      Merge(storage.merge).Sort(keys, Less());
    }
    __syncthreads();
    KeyExchange(storage.keys).BlockedToStriped(keys, keys);
  }
};

template <Method METHOD, typename Key, bool INDICES, int THREADS, int ITEMS>
__global__ void __launch_bounds__(THREADS)
    sort_rows(const Key *in, Key *keys_out, int64_t *indices_out, int length, Key padding) {
  using T = Tile<Key, INDICES, THREADS, ITEMS>;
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

  if constexpr (METHOD == RADIX) {
    T::radix_sort(storage, keys, indices);
  } else {
    T::merge_sort(storage, keys, indices);
  }

  cub::StoreDirectStriped<THREADS>(threadIdx.x, keys_out + start, keys, length);
  if constexpr (INDICES) {
    cub::StoreDirectStriped<THREADS>(threadIdx.x, indices_out + start, indices, length);
  }
}

template <Method METHOD, typename Key, bool INDICES, int THREADS, int ITEMS>
static int launch(const Job *job, Key padding) {
  const auto kernel = sort_rows<METHOD, Key, INDICES, THREADS, ITEMS>;
  const int bytes = sizeof(typename Tile<Key, INDICES, THREADS, ITEMS>::Storage);
  if (!job->workspace) {
    if (!cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes)) return 0;
    return cudaGetLastError() == cudaErrorInvalidValue ? NOT_APPLICABLE : cudaErrorUnknown;
  }
  kernel<<<job->rows, THREADS, bytes, job->stream>>>(static_cast<const Key *>(job->keys),
                                                     static_cast<Key *>(job->keys_out),
                                                     job->indices_out, job->length, padding);
  return cudaGetLastError();
}

template <Method METHOD, typename Key, bool INDICES>
static int pick_tile(const Job *job, Key padding) {
  if (job->length <= 32) return NOT_APPLICABLE;
  if constexpr (std::is_same_v<Key, float> && INDICES) {
    if (job->length <= 128) return launch<METHOD, Key, INDICES, 32, 4>(job, padding);
    if (job->length > 1024 && job->length <= 1536) {
      return launch<METHOD, Key, INDICES, 128, 12>(job, padding);
    }
  }
  if (job->length <= 256) return launch<METHOD, Key, INDICES, 32, 8>(job, padding);
  if (job->length <= 1024) return launch<METHOD, Key, INDICES, 64, 16>(job, padding);
  if (job->length <= 4096) return launch<METHOD, Key, INDICES, 256, 16>(job, padding);
  if constexpr (std::is_same_v<Key, float> && METHOD == RADIX) {
    if (job->length <= 16384) return launch<METHOD, Key, INDICES, 512, 32>(job, padding);
  }
  return NOT_APPLICABLE;
}

template <Method METHOD>
static int pick_type(const Job *job) {
  if (!job->indices_out) {
    return job->key_type == F32 ? pick_tile<METHOD, float, false>(job, INFINITY) : NOT_APPLICABLE;
  }
  switch (job->key_type) {
    case F32: return pick_tile<METHOD, float, true>(job, INFINITY);
    case BF16: return pick_tile<METHOD, __nv_bfloat16, true>(job, __float2bfloat16(INFINITY));
    case I64: return pick_tile<METHOD, int64_t, true>(job, INT64_MAX);
    default: return NOT_APPLICABLE;
  }
}

PEER block_radix_sort(Job *job) { return pick_type<RADIX>(job); }
PEER block_merge_sort(Job *job) { return pick_type<MERGE>(job); }
