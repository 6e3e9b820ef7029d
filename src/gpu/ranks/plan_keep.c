/* Plans keep_top: one launch, and no workspace. A row gets a block, or a cluster if rows are few.
 */
#include "gpu/launch.h"
#include "gpu/ranks/gpu.h"
#include "gpu/ranks/params.h"
#include "gpu/ranks/plan_block.h"

/* A cluster lies within one group of SMs, so those of more than two blocks leave some SMs over. */
static uint32_t cluster_blocks(const ls_rows *rows, const ls_gpu_limits *limits) {
  if (limits->architecture < LS_CLUSTER_ARCHITECTURE) return 1;
  const ls_tuning *tuning = &limits->tuning;
  for (uint32_t blocks = LS_MOST_CLUSTER_BLOCKS; blocks > 1; blocks /= 2) {
    const uint32_t percent = blocks > 2 ? tuning->keep_cluster_sm_percent : 100;
    if (rows->count <= limits->multiprocessors * percent / 100 / blocks &&
        rows->length / blocks >= tuning->keep_min_slice_keys)
      return blocks;
  }
  return 1;
}

static ls_launch block_for(const ls_keep_problem *problem, uint32_t slices,
                           const ls_gpu_limits *limits) {
  const ls_rows *rows = &problem->rows;
  const uint32_t code_bits = ls_code_bits(problem->format);
  const int has_k = problem->row_k.width || (problem->k > 0 && problem->k < rows->length);
  const ls_kernel kernel = ls_kernel_above(LS_FAMILY_ranks_keep, code_bits, 0);
  return ls_row_block(
      kernel, LS_UNCROWDED_THREADS(limits->architecture, ls_instances[kernel].threads),
      rows->count * slices, rows->length / slices,
      has_k ? limits->tuning.keep_k_block_growth : limits->tuning.keep_p_block_growth,
      LS_KEEP_MAILBOX_BYTES, ls_keep_bytes_per_thread(code_bits / 8), limits);
}

lanesort_workspace_size ls_gpu_keep_size(const void *problem, const lanesort_options *options,
                                         const ls_gpu_limits *limits) {
  (void)problem, (void)options, (void)limits;
  return (lanesort_workspace_size){0, 0};
}

lanesort_status ls_gpu_keep(const void *keep, const lanesort_options *options, const ls_gpu *gpu,
                            void *workspace) {
  (void)options, (void)workspace;
  const ls_keep_problem *problem = keep;
  const ls_rows *rows = &problem->rows;
  const uint32_t slices = cluster_blocks(rows, &gpu->limits);
  ls_launch launch = block_for(problem, slices, &gpu->limits);
  const int64_t chunks = ls_divide_up(rows->length, LS_LANES * ls_instances[launch.kernel].items);
  ls_keep_params params = {.group_log = ls_log_up(ls_divide_up(chunks, launch.threads)),
                           .problem = *problem};
  if (slices == 1) return ls_launch_blocks(gpu, launch, rows->count, &params, &params.first_row);
  LS_ASSERT(chunks >> params.group_log >= slices);
  launch.blocks = (uint32_t)rows->count;
  return ls_gpu_launch_clusters(gpu, launch, slices, &params);
}
