/* Plans keep_top: one launch, and no workspace. A row gets a block, or a cluster if rows are few.
 */
#include "gpu/launch.h"
#include "gpu/ranks/gpu.h"
#include "gpu/ranks/params.h"

enum { MIN_THREADS = 64 };

static uint32_t cluster_blocks(const ls_rows *rows, const ls_gpu_limits *limits) {
  if (limits->architecture < LS_CLUSTER_ARCHITECTURE) return 1;
  const ls_tuning *tuning = &limits->tuning;
  const int64_t most = (int64_t)limits->multiprocessors * tuning->keep_cluster_sm_percent / 100;
  uint32_t blocks = LS_MOST_CLUSTER_BLOCKS;
  while (blocks > 1 &&
         (rows->count * blocks > most || rows->length / blocks < tuning->keep_min_slice_keys))
    blocks /= 2;
  return blocks;
}

/* Few rows want a chunk a warp. Many want small blocks, whose waits overlap. */
static ls_launch block_for(const ls_keep_problem *problem, uint32_t slices,
                           const ls_gpu_limits *limits) {
  const ls_tuning *tuning = &limits->tuning;
  const uint32_t code_bytes = ls_code_bits(problem->format) / 8;
  const ls_kernel kernel = ls_kernel_above(LS_FAMILY_ranks_keep, 8 * code_bytes, 0);
  const int many = problem->rows.count > limits->multiprocessors;
  const uint32_t most = ls_min32(ls_instances[kernel].threads, limits->block_threads);
  const int64_t useful = problem->rows.length / slices /
                         (many ? tuning->keep_keys_per_thread : ls_instances[kernel].items);
  uint32_t threads = MIN_THREADS;
  while (threads < most && threads < useful &&
         ls_keep_shared_bytes(2 * threads, code_bytes) <= limits->block_shared_bytes)
    threads *= 2;
  return (ls_launch){kernel, 0, threads, ls_keep_shared_bytes(threads, code_bytes), 1};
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
                           .prefetches = gpu->limits.tuning.ranks_prefetches,
                           .problem = *problem};
  if (slices == 1) return ls_launch_blocks(gpu, launch, rows->count, &params, &params.first_row);
  LS_ASSERT(chunks >> params.group_log >= slices);
  launch.blocks = (uint32_t)rows->count;
  return ls_gpu_launch_clusters(gpu, launch, slices, &params);
}
