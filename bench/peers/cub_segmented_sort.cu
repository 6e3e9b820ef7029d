// cub::DeviceSegmentedSort, for the types that the workloads use.
#include <cub/device/device_segmented_sort.cuh>

#include "job.h"

template <typename Key>
static int sort_keys(Job *job) {
  return cub::DeviceSegmentedSort::SortKeys(
      job->workspace, job->workspace_bytes, static_cast<const Key *>(job->keys),
      static_cast<Key *>(job->keys_out), job->count, job->rows, job->offsets, job->offsets + 1);
}

template <typename Key>
static int sort_pairs(Job *job) {
  return cub::DeviceSegmentedSort::StableSortPairs(
      job->workspace, job->workspace_bytes, static_cast<const Key *>(job->keys),
      static_cast<Key *>(job->keys_out), job->values, job->values_out, job->count, job->rows,
      job->offsets, job->offsets + 1);
}

PEER segmented_sort(Job *job) {
  if (job->setting) return NOT_APPLICABLE;
  switch (job->key_type) {
    case F32: return job->values ? sort_pairs<float>(job) : sort_keys<float>(job);
    case BF16: return job->values ? sort_pairs<__nv_bfloat16>(job) : NOT_APPLICABLE;
    case I32: return job->values ? sort_pairs<int32_t>(job) : NOT_APPLICABLE;
    case I64: return job->values ? sort_pairs<int64_t>(job) : NOT_APPLICABLE;
    default: return NOT_APPLICABLE;
  }
}
