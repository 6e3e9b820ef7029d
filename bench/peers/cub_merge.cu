// cub::DeviceMerge of two rows, for the types that the workloads use.
#include <cub/device/device_merge.cuh>

#include "job.h"

template <typename Key>
static int merge_keys(Job *job) {
  return cub::DeviceMerge::MergeKeys(job->workspace, job->workspace_bytes,
                                     static_cast<const Key *>(job->keys), job->length,
                                     static_cast<const Key *>(job->second_keys), job->second_length,
                                     static_cast<Key *>(job->keys_out), cuda::std::less<>{});
}

template <typename Key>
static int merge_pairs(Job *job) {
  return cub::DeviceMerge::MergePairs(
      job->workspace, job->workspace_bytes, static_cast<const Key *>(job->keys), job->values,
      job->length, static_cast<const Key *>(job->second_keys), job->second_values,
      job->second_length, static_cast<Key *>(job->keys_out), job->values_out, cuda::std::less<>{});
}

PEER merge(Job *job) {
  if (job->setting) return NOT_APPLICABLE;
  switch (job->key_type) {
    case F32: return job->values ? merge_pairs<float>(job) : merge_keys<float>(job);
    case I64: return job->values ? NOT_APPLICABLE : merge_keys<int64_t>(job);
    case BF16: return job->values ? NOT_APPLICABLE : merge_keys<__nv_bfloat16>(job);
    default: return NOT_APPLICABLE;
  }
}
