// cub::DeviceTopK for one row and cub::DeviceBatchedTopK for many: unsorted, with any ties.
#define CUB_DISABLE_TOPK_UNSUPPORTED_ARCH_ASSERT  // an older card gets an error when it runs

#include <cub/device/device_batched_topk.cuh>
#include <cub/device/device_topk.cuh>
#include <cuda/argument>
#include <cuda/iterator>

#include "job.h"

namespace ask = cuda::execution;

PEER top_k(Job *job) {
  if (job->setting || job->rows != 1 || job->key_type != F32) return NOT_APPLICABLE;
  const auto loosest =
      ask::require(ask::determinism::not_guaranteed, ask::output_ordering::unsorted);
  return cub::DeviceTopK::MaxPairs(
      job->workspace, job->workspace_bytes, static_cast<const float *>(job->keys),
      static_cast<float *>(job->keys_out), cuda::counting_iterator<int32_t>(0),
      static_cast<int32_t *>(job->indices_out), job->length, job->k,
      cuda::std::execution::env{loosest});
}

template <typename Item>
static auto row_starts(void *first, int64_t stride) {
  return cuda::make_strided_iterator(cuda::make_counting_iterator(static_cast<Item *>(first)),
                                     stride);
}

// CUB picks its method by LONGEST, the bound on a row's length.
template <typename Key, int64_t LONGEST>
static int select_rows(Job *job) {
  const auto bounded = [](int64_t value) {
    return cuda::args::immediate{value, cuda::args::bounds<int64_t{1}, LONGEST>()};
  };
  const auto loosest = ask::require(ask::determinism::not_guaranteed, ask::tie_break::unspecified,
                                    ask::output_ordering::unsorted);
  return cub::DeviceBatchedTopK::MaxPairs(
      job->workspace, job->workspace_bytes, row_starts<const Key>(job->keys, job->length),
      row_starts<Key>(job->keys_out, job->out_stride),
      cuda::make_constant_iterator(cuda::counting_iterator<int32_t>(0)),
      row_starts<int32_t>(job->indices_out, job->out_stride), bounded(job->length), bounded(job->k),
      cuda::args::immediate{int64_t{job->rows}}, cuda::std::execution::env{loosest});
}

template <typename Key>
static int pick_bound(Job *job) {
  if (job->length <= 256) return select_rows<Key, 256>(job);
  if (job->length <= 8192) return select_rows<Key, 8192>(job);
  return job->length <= 1 << 21 ? select_rows<Key, 1 << 21>(job) : NOT_APPLICABLE;
}

PEER batched_top_k(Job *job) {
  if (job->setting) return NOT_APPLICABLE;
  if (job->key_type == F32) return pick_bound<float>(job);
  return job->key_type == BF16 ? pick_bound<__nv_bfloat16>(job) : NOT_APPLICABLE;
}
