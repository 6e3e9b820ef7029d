// cub::DeviceRadixSort on one row, for the types that the workloads use.
#include <cub/device/device_radix_sort.cuh>

#include "job.h"

template <typename Key>
static int sort_keys(Job *job) {
  return cub::DeviceRadixSort::SortKeys(
      job->workspace, job->workspace_bytes, static_cast<const Key *>(job->keys),
      static_cast<Key *>(job->keys_out), job->length, 0, 8 * sizeof(Key), job->stream);
}

template <typename Key>
static int sort_pairs(Job *job) {
  return cub::DeviceRadixSort::SortPairs(
      job->workspace, job->workspace_bytes, static_cast<const Key *>(job->keys),
      static_cast<Key *>(job->keys_out), job->values, job->values_out, job->length, 0,
      8 * sizeof(Key), job->stream);
}

PEER device_radix_sort(Job *job) {
  switch (job->key_type) {
    case F32: return job->values ? sort_pairs<float>(job) : sort_keys<float>(job);
    case U32: return job->values ? sort_pairs<uint32_t>(job) : sort_keys<uint32_t>(job);
    case U64: return job->values ? sort_pairs<uint64_t>(job) : sort_keys<uint64_t>(job);
    case I64: return job->values ? sort_pairs<int64_t>(job) : NOT_APPLICABLE;
    case BF16: return job->values ? NOT_APPLICABLE : sort_keys<__nv_bfloat16>(job);
    case F64: return job->values ? NOT_APPLICABLE : sort_keys<double>(job);
  }
  return NOT_APPLICABLE;
}
