// FlashInfer's unsorted top-k, its mask of all but the top k logits, and its filter of
// probabilities by top-p, each with the defaults of its Python function.
#include <flashinfer/air_top_p.cuh>
#include <flashinfer/math.cuh>  // which topk.cuh uses but does not include
#include <flashinfer/topk.cuh>

#include "job.h"

namespace sampling = flashinfer::sampling;

constexpr size_t ROW_STATES_BYTES = 1 << 20;

template <typename Key>
static int select_rows(Job *job) {
  job->workspace_bytes = ROW_STATES_BYTES;
  if (!job->workspace) return 0;
  return sampling::TopKDispatch(static_cast<Key *>(job->keys),
                                static_cast<int32_t *>(job->indices_out),
                                static_cast<Key *>(job->keys_out), job->rows, job->k, job->length,
                                static_cast<sampling::RadixRowState *>(job->workspace));
}

PEER top_k(Job *job) {
  if (job->setting || job->out_stride != job->k || job->length > 1 << 21) return NOT_APPLICABLE;
  if (job->key_type == F32) return select_rows<float>(job);
  return job->key_type == BF16 ? select_rows<__nv_bfloat16>(job) : NOT_APPLICABLE;
}

PEER keep_k(Job *job) {
  if (job->setting || job->key_type != F32) return NOT_APPLICABLE;
  job->workspace_bytes = ROW_STATES_BYTES;
  if (!job->workspace) return 0;
  return sampling::RadixTopKMaskLogitsMultiCTA(
      static_cast<float *>(job->keys), static_cast<float *>(job->keys_out), job->per_row, job->rows,
      0, job->length, static_cast<sampling::RadixRowState *>(job->workspace));
}

PEER keep_p(Job *job) {
  namespace air = sampling::air_top_p;
  if (job->setting || job->key_type != F32 || job->length < air::NUM_BUCKETS) return NOT_APPLICABLE;
  // A row has a counter, two histograms, and two buffers that are each shorter than it.
  job->workspace_bytes =
      job->rows * sizeof(float) * (1024 + 2 * air::NUM_BUCKETS + 2 * job->length);
  if (!job->workspace) return 0;
  air::AirTopPRenormProb<false>(static_cast<float *>(job->keys),
                                static_cast<float *>(job->keys_out), nullptr, job->rows, job->p,
                                job->length, job->workspace);
  return cudaGetLastError();
}
