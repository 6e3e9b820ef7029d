// DeepSelect's top-k at a block a row: unsorted int32 indices alone. The tunings are those that
// SGLang picks from.
#include <cuda_kernels/v3/topk_select.cuh>
#include <cuda_kernels/v3_fp32/topk_select.cuh>

#include "job.h"

template <typename Key, uint32_t MOST, uint32_t THREADS, uint32_t BLOCKS_PER_SM, uint32_t ROUND,
          uint32_t THRESHOLD, uint32_t BUFFERS>
static int launch(const Job *job) {
  using Config = TopkSelectConfig<Key, int32_t, false, false, false, MOST, THREADS, BLOCKS_PER_SM,
                                  ROUND, THRESHOLD, BUFFERS>;
  const bool aligned = job->length * sizeof(Key) % 128 == 0 &&
                       job->out_stride * sizeof(int32_t) % OUTPUT_STRIDE_ALIGNMENT_REQUIREMENT == 0;
  if (job->k > int(MOST) || job->length >= int(MAX_VOCAB_SIZE) || !aligned) return NOT_APPLICABLE;
  if (!job->workspace) return 0;

  int shared_bytes = 0;
  cudaDeviceGetAttribute(&shared_bytes, cudaDevAttrMaxSharedMemoryPerMultiprocessor, 0);
  TopkSelectArgs args = {};
  args.batch_size = job->rows;
  args.vocab_size = job->length;
  args.topk = job->k;
  args.input = job->keys;
  args.output_index = job->indices_out;
  args.stride_input_batch = job->length;
  args.stride_output_index_batch = job->out_stride;
  args.shared_memory_size_per_sm = shared_bytes;
  if constexpr (std::is_same_v<Key, float>) {
    topk_select_fp32::run_topk_select_kernel<Config>(args);
  } else {
    topk_select_bf16_normal::run_topk_select_kernel<Config>(args);
  }
  return cudaGetLastError();
}

PEER top_k(Job *job) {
  if (job->key_type == F32 && job->setting == 0) {
    if (job->k <= 512) return launch<float, 512, 512, 1, 8192, 4096, 3>(job);
    return launch<float, 4096, 256, 1, 4096, 4096, 3>(job);
  }
  if (job->key_type != BF16) return NOT_APPLICABLE;
  switch (job->setting) {
    case 0: return launch<__nv_bfloat16, 512, 512, 1, 8192, 4096, 5>(job);
    case 1: return launch<__nv_bfloat16, 512, 256, 2, 4096, 4096, 4>(job);
    case 2: return launch<__nv_bfloat16, 512, 256, 3, 4096, 2048, 2>(job);
    default: return NOT_APPLICABLE;
  }
}
