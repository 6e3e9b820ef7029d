// SGLang's moe_align: the positions of the ids, group by group and in any order within a group.
// Each group starts at a multiple of BLOCK in the output, whose `out_stride` items have room for
// that.
#include <moe/moe_align_kernel.cu>

#include "job.h"

constexpr int64_t BLOCK = 64;

PEER moe_align(Job *job) {
  // SGLang counts one more group, for the id -1.
  int64_t count = job->count, capacity = job->out_stride, groups = job->k + 1;
  int64_t blocks = capacity / BLOCK + 1, sums = groups + 1, one = 1;
  if (job->setting || job->key_type != I32 || capacity < count + groups * BLOCK)
    return NOT_APPLICABLE;
  job->workspace_bytes = (sums + blocks + 1) * sizeof(int32_t);
  if (!job->workspace) return 0;

  const auto vector = [&](void *data, int64_t *length) {
    return DLTensor{data, {kDLCUDA, 0}, 1, {kDLInt, 32, 1}, length, &one, 0};
  };
  int32_t *words = static_cast<int32_t *>(job->workspace);
  const DLTensor ids = vector(job->keys, &count), order = vector(job->indices_out, &capacity);
  const DLTensor starts = vector(words, &sums), owners = vector(words + sums, &blocks);
  const DLTensor total = vector(words + sums + blocks, &one);
  sglang::MoeAlignBlockSizeKernel<int32_t, false, false, false>::run(
      &ids, groups, BLOCK, &order, &owners, &total, &starts, false);
  return cudaGetLastError();
}
