// SGLang's top-k v2 in its default, exact mode: unsorted int32 indices alone. Its plan is made in
// the first run only, as a model makes one for all of its layers.
#define SGL_TOPK_MODE 1
#define SGL_TOPK_V2_MAX_C16_OCC1 7  // the clusters of 16 blocks that an H100 holds at once

#include <deepseek_v4/topk_v2.cuh>

#include "job.h"

PEER top_k(Job *job) {
  using Kernel = sglang::TopKKernel<true>;
  const bool fits = job->k <= int(sglang::kMaxTopK) && job->length % 4 == 0;
  if (job->setting || job->key_type != F32 || !fits) return NOT_APPLICABLE;
  job->workspace_bytes = (job->rows + size_t{1}) * sizeof(sglang::PlanItem);
  if (!job->workspace) return 0;

  const DLDevice device = {kDLCUDA, 0};
  const DLDataType int32 = {kDLInt, 32, 1};
  if (!job->earlier_runs) {
    int64_t rows = job->rows, plan_shape[] = {rows + 1, 2}, strides[] = {2, 1};
    const DLTensor lengths = {job->per_row, device, 1, int32, &rows, strides + 1, 0};
    const DLTensor plan = {job->workspace, device, 2, int32, plan_shape, strides, 0};
    Kernel::plan(&lengths, &plan, -1);
  }
  sglang::TopKPagedParams params = {};
  params.scores = static_cast<const float *>(job->keys);
  params.seq_lens = job->per_row;
  params.page_indices = static_cast<int32_t *>(job->indices_out);
  params.metadata = static_cast<const sglang::PlanItem *>(job->workspace);
  params.score_stride = job->length;
  params.topk = params.out_cols = job->k;
  params.static_cluster_floor = Kernel::get_static_cluster_floor(job->rows);
  params.batch_size = job->rows;
  params.out_stride = job->out_stride;
  Kernel::launch<sglang::TopKMode::INDICES>(params, job->length, device);
  return cudaGetLastError();
}
