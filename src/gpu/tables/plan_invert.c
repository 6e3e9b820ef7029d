#include "gpu/tables/plan_invert.h"

#include "gpu/launch.h"

static uint32_t bucket_log(int64_t rows, const ls_gpu_limits *limits) {
  const uint32_t largest = ls_log_up(limits->block_shared_bytes / sizeof(uint32_t) / 2 + 1);
  return ls_min32(ls_log_up(ls_divide_up(rows, limits->tuning.invert_buckets)), largest);
}

static int64_t buckets_of(int64_t rows, const ls_gpu_limits *limits) {
  return ls_divide_up(rows, (int64_t)1 << bucket_log(rows, limits));
}

/* Its shared memory holds a tile of pairs, a scan's words, and two words a bucket. */
static ls_launch dealing_block(int64_t buckets, const ls_gpu_limits *limits) {
  const ls_kernel kernel = LS_KERNEL_tables_invert_32x16;
  const uint32_t threads = ls_min32(limits->tuning.invert_block_threads, limits->block_threads);
  const int64_t words = 2 * (buckets + (int64_t)threads * ls_instances[kernel].items) + LS_LANES;
  return (ls_launch){kernel, 0, threads, (uint32_t)words * sizeof(uint32_t), 1};
}

static void take_tables(ls_invert_params *params, const ls_gpu_limits *limits, ls_arena *arena) {
  params->fills =
      ls_take_bytes(arena, limits->tuning.invert_max_buckets * (int64_t)sizeof(uint32_t));
  params->pairs = ls_take_bytes(arena, params->rows * (int64_t)sizeof(uint64_t));
}

size_t ls_invert_bytes(int64_t rows, const ls_series *out, const ls_gpu_limits *limits) {
  ls_arena arena = {0};
  if (out->width &&
      rows >= (int64_t)limits->tuning.invert_min_rows_per_sm * limits->multiprocessors)
    take_tables(&(ls_invert_params){.rows = (uint32_t)rows}, limits, &arena);
  return arena.bytes;
}

int ls_invert_serves(int64_t rows, const ls_series *out, const ls_gpu_limits *limits) {
  return ls_invert_bytes(rows, out, limits) &&
         buckets_of(rows, limits) <= limits->tuning.invert_max_buckets &&
         dealing_block(buckets_of(rows, limits), limits).shared_bytes <= limits->block_shared_bytes;
}

lanesort_status ls_invert(ls_invert_params params, const ls_gpu *gpu, void *workspace) {
  const ls_gpu_limits *limits = &gpu->limits;
  const uint32_t threads_per_sm = limits->tuning.looping_threads_per_sm;
  params.bucket_log = bucket_log(params.rows, limits);
  params.buckets = (uint32_t)buckets_of(params.rows, limits);
  take_tables(&params, limits, &(ls_arena){workspace, 0});
  LS_TRY(ls_clear(gpu, params.fills, (params.buckets + 1) * sizeof *params.fills));

  ls_launch launch = dealing_block(params.buckets, limits);
  const int64_t tile = (int64_t)launch.threads * ls_instances[launch.kernel].items;
  LS_TRY(ls_launch_looping(gpu, launch, ls_divide_up(params.rows, tile), threads_per_sm, &params));
  params.is_dealt = 1;
  launch.shared_bytes = sizeof(uint32_t) << params.bucket_log;
  if (2 * launch.shared_bytes > limits->block_shared_bytes) /* It has its SM to itself. */
    launch.threads = ls_min32(ls_instances[launch.kernel].threads, limits->block_threads);
  return ls_launch_looping(gpu, launch, params.buckets, threads_per_sm, &params);
}
