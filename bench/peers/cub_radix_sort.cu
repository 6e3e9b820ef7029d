// cub::DeviceRadixSort on one row, or on one segment after another, for the workloads' types.
#include <cub/device/device_radix_sort.cuh>

#include "job.h"

template <typename Key>
static int sort_keys(Job *job) {
  return cub::DeviceRadixSort::SortKeys(
      job->workspace, job->workspace_bytes, static_cast<const Key *>(job->keys),
      static_cast<Key *>(job->keys_out), job->count, 0, job->end_bit);
}

template <typename Key, typename Value>
static int sort_range(Job *job, int32_t start, int32_t end) {
  return cub::DeviceRadixSort::SortPairs(
      job->workspace, job->workspace_bytes, static_cast<const Key *>(job->keys) + start,
      static_cast<Key *>(job->keys_out) + start,
      reinterpret_cast<const Value *>(job->values) + start,
      reinterpret_cast<Value *>(job->values_out) + start, end - start, 0, job->end_bit);
}

// A workspace that serves all of the keys serves any segment.
template <typename Key, typename Value = uint32_t>
static int sort_pairs(Job *job) {
  if (!job->host_offsets || !job->workspace) return sort_range<Key, Value>(job, 0, job->count);
  int error = 0;
  for (int32_t i = 0; i < job->rows && !error; i++) {
    error = sort_range<Key, Value>(job, job->host_offsets[i], job->host_offsets[i + 1]);
  }
  return error;
}

PEER radix_sort(Job *job) {
  if (job->setting) return NOT_APPLICABLE;
  if (job->value_bytes == sizeof(uint4)) {
    return job->key_type == U32 ? sort_pairs<uint32_t, uint4>(job) : NOT_APPLICABLE;
  }
  switch (job->key_type) {
    case F32: return job->values ? sort_pairs<float>(job) : sort_keys<float>(job);
    case F64: return job->values ? sort_pairs<double>(job) : sort_keys<double>(job);
    case U32: return job->values ? sort_pairs<uint32_t>(job) : sort_keys<uint32_t>(job);
    case U64: return job->values ? sort_pairs<uint64_t>(job) : sort_keys<uint64_t>(job);
    case I64: return job->values ? sort_pairs<int64_t>(job) : NOT_APPLICABLE;
    case BF16: return job->values ? NOT_APPLICABLE : sort_keys<__nv_bfloat16>(job);
    default: return NOT_APPLICABLE;
  }
}
