/* Plans a searchsorted: one launch, and no workspace. */
#include "gpu/gpu.h"
#include "gpu/launch.h"
#include "gpu/search/params.h"

lanesort_workspace_size ls_gpu_search_size(const void *problem, const lanesort_options *options,
                                           const ls_gpu_limits *limits) {
  (void)problem, (void)options, (void)limits;
  return (lanesort_workspace_size){0, 0};
}

/* A sample costs about what one step of as many queries does, and spares each of them several. */
static void plan_samples(ls_search_params *params, ls_launch *launch, const ls_gpu_limits *limits) {
  const ls_search_problem *problem = &params->problem;
  const uint32_t word_bytes = ls_instances[launch->kernel].code_bits / 8;
  const uint32_t room =
      ls_min32(limits->tuning.search_shared_bytes, limits->block_shared_bytes / 2) / word_bytes;
  const int shared = params->team_log >= 5;
  if (shared) launch->threads = 1u << params->team_log;
  const int64_t most = shared ? (int64_t)ls_min64(params->piece, room) : 0;
  /* With a power of two, the last steps of a search stay in one line of the cache. */
  const uint64_t stride = (uint64_t)1 << ls_log_up(problem->table_length / (most + 1) + 1);
  params->stride = (int64_t)ls_min64(stride, problem->table_length + 1);
  params->samples = (uint32_t)(problem->table_length / params->stride);
  params->one_table = 1;
  for (int32_t axis = 0; axis < problem->rows.rank; axis++)
    params->one_table &= !problem->table.strides[axis] && !problem->sorter.strides[axis];
  launch->shared_bytes = ls_slot(params->samples, 1) * word_bytes;
}

/* A sample serves neither a tiny table nor one with few queries, and a search that fans out serves
 * only a large table. */
static int suits_direct(const ls_search_params *params, int few, const ls_gpu_limits *limits) {
  const ls_search_problem *problem = &params->problem;
  const ls_rows *rows = &problem->rows;
  if (problem->sorter.width || problem->table_length > INT32_MAX ||
      rows->count * rows->length > INT32_MAX || !ls_can_compact(rows, &problem->queries) ||
      !ls_can_compact(rows, &problem->table) || !ls_can_compact(rows, &problem->indices_out))
    return 0;
  const int tiny =
      problem->table_length * problem->table.width <= limits->tuning.direct_max_table_bytes;
  return (tiny && few) ||
         (rows->length <= limits->tuning.direct_max_row_queries && !params->fans_out);
}

static lanesort_status search_directly(const ls_search_problem *problem, const ls_gpu *gpu) {
  const ls_rows *rows = &problem->rows;
  ls_direct_search_params params = {.all_queries = (uint32_t)(rows->count * rows->length),
                                    .row_queries = (uint32_t)rows->length,
                                    .inner_rows = (uint32_t)rows->shape[0],
                                    .table_length = (uint32_t)problem->table_length,
                                    .right = problem->right,
                                    .codec = problem->codec,
                                    .queries = ls_compact(&problem->queries),
                                    .table = ls_compact(&problem->table),
                                    .indices_out = ls_compact(&problem->indices_out)};
  /* More tables in flight would push each other out of the caches between steps. */
  const int64_t table_bytes = problem->table_length * problem->table.width;
  const int crowds = table_bytes > rows->length * gpu->limits.tuning.direct_max_pair_bytes;
  const ls_launch launch = {
      crowds ? LS_KERNEL_FOR(problem->format, search_direct, 1)
             : LS_KERNEL_FOR(problem->format, search_direct, 2),
      0, ls_min32(gpu->limits.tuning.direct_block_threads, gpu->limits.block_threads), 0, 1};
  const int64_t share = (int64_t)launch.threads * ls_instances[launch.kernel].items;
  return ls_launch_blocks(gpu, launch, ls_divide_up(params.all_queries, share), &params,
                          &params.first_block);
}

lanesort_status ls_gpu_search(const void *search, const lanesort_options *options,
                              const ls_gpu *gpu, void *workspace) {
  (void)options, (void)workspace;
  ls_search_params params = {.problem = *(const ls_search_problem *)search};
  const ls_rows *rows = &params.problem.rows;
  const int large = params.problem.table_length * params.problem.table.width >
                    gpu->limits.tuning.search_cached_bytes;
  const uint32_t each = gpu->limits.tuning.search_threads_per_sm >> large;
  const int64_t filling = (int64_t)each * gpu->limits.multiprocessors;
  const int few = rows->count * rows->length < filling,
            wide = ls_code_bits(params.problem.format) == 64;
  const ls_kernel kernels[2][2] = {{LS_KERNEL_search_search_32x4, LS_KERNEL_search_search_64x2},
                                   {LS_KERNEL_search_search_32x1, LS_KERNEL_search_search_64x1}};
  ls_launch launch = {
      kernels[few][wide], 0,
      ls_min32(few ? gpu->limits.tuning.block_threads : gpu->limits.tuning.search_block_threads,
               gpu->limits.block_threads),
      0, 1};

  params.fans_out = rows->count * rows->length < (int64_t)gpu->limits.tuning.busy_threads_per_sm *
                                                     gpu->limits.multiprocessors / 2;
  if (suits_direct(&params, few, &gpu->limits)) return search_directly(&params.problem, gpu);
  params.team_log = ls_team_log_for(rows->length, launch);
  const int64_t turn = (int64_t)ls_instances[launch.kernel].items << params.team_log;
  const int64_t pieces = (int64_t)ls_max64((filling >> params.team_log) / rows->count, 1);
  params.piece = ls_divide_up(ls_divide_up(rows->length, pieces), turn) * turn;
  params.pieces_per_row = ls_divide_up(rows->length, params.piece);
  plan_samples(&params, &launch, &gpu->limits);
  const int64_t blocks =
      ls_divide_up(params.pieces_per_row * rows->count, launch.threads >> params.team_log);
  return ls_launch_looping(gpu, launch, blocks, each, &params);
}
