#include "gpu/sample/plan.h"

#include "gpu/launch.h"
#include "gpu/sample/params.h"
#include "gpu/tile/plan.h"

/* The first instance with a block for `keys`; one with no threads if there is none. */
static ls_launch sort_launch(const ls_sort_problem *problem, uint32_t keys, uint32_t runs,
                             const ls_gpu_limits *limits) {
  for (int kernel = 0; kernel < LS_KERNEL_COUNT; kernel++) {
    const ls_instance *each = &ls_instances[kernel];
    if (each->code_bits != ls_code_bits(problem->format) ||
        each->family != LS_FAMILY_sample_buckets)
      continue;
    const uint32_t threads =
        1u << ls_log_up(ls_max64(ls_divide_up(keys, each->items), ls_max32(runs, 64)));
    const uint32_t bytes =
        sizeof(ls_bucket_state) + ls_slots(threads, each->items) * (4 + each->code_bits / 8);
    if (threads <= ls_min32(each->threads, limits->block_threads) &&
        bytes <= limits->block_shared_bytes)
      return (ls_launch){(ls_kernel)kernel, 0, threads, bytes, 1};
  }
  return (ls_launch){0};
}

/* Runs and buckets both grow until each SM has about one. A typical bucket is planned somewhat
 * under a power of two, so that few need twice the threads. */
static ls_launch make_plan(ls_sample_params *params, const ls_sort_problem *problem,
                           const ls_gpu_limits *limits) {
  const ls_rows *rows = &problem->rows;
  const uint32_t longest = ls_longest_tile(problem, limits);
  const int64_t share = ls_divide_up(rows->count * rows->length, limits->multiprocessors);
  const uint64_t run = ls_max64(ls_max64(share, limits->tuning.sample_min_run_keys),
                                ls_divide_up(rows->length, LS_MOST_RUNS));
  *params = (ls_sample_params){
      .run_log =
          ls_max32(ls_log_up(ls_min64(run, ls_min32(longest, limits->tuning.sample_max_run_keys))),
                   LS_SAMPLES_LOG),
      .problem = *problem};
  params->runs =
      (uint32_t)ls_min64(ls_divide_up(rows->length, 1 << params->run_log), LS_MOST_RUNS + 1);

  const uint32_t spacing = 1u << (params->run_log - LS_SAMPLES_LOG);
  const uint32_t samples =
      ((params->runs - 1) << LS_SAMPLES_LOG) + ls_samples_of(params, params->runs - 1);
  const uint64_t tile = ls_min64(ls_max64(share * 100 / limits->tuning.sample_fill_percent,
                                          limits->tuning.sample_min_bucket_keys),
                                 limits->tuning.sample_max_bucket_keys);
  params->bucket_samples =
      ls_max32((limits->tuning.sample_fill_percent << ls_log_up(tile)) / 100 / spacing, 1);
  params->buckets = (uint32_t)ls_divide_up(samples, params->bucket_samples);
  if (params->runs > LS_MOST_RUNS) return (ls_launch){0};
  return sort_launch(problem, (params->bucket_samples + params->runs) * spacing, params->runs,
                     limits);
}

size_t ls_sample_table_bytes(const ls_sort_problem *problem, const ls_gpu_limits *limits) {
  ls_sample_params params;
  if (!make_plan(&params, problem, limits).threads) return 0;
  return problem->rows.count * params.buckets * params.runs * sizeof *params.cuts;
}

lanesort_status ls_gpu_sample_sort(const ls_sort_problem *problem,
                                   ls_operand buffers[LS_TRANSFERS][2], void *table,
                                   const ls_gpu *gpu) {
  ls_sample_params params;
  const ls_launch sort = make_plan(&params, problem, &gpu->limits);
  ls_sort_problem tiles = *problem;
  params.problem.keys = tiles.keys_out = buffers[LS_KEYS][1];
  params.problem.values = tiles.values_out = buffers[LS_VALUES][1];
  params.indices = tiles.indices_out = buffers[LS_INDICES][1];
  /* The kernel finds its place in the keys' output before it asks whether there is one. */
  if (!problem->keys_out.width) params.problem.keys_out.data = problem->keys.data;
  params.value_unit =
      ls_unit(&tiles.values_out, &problem->values_out, ls_code_bits(problem->format));
  params.cuts = table;
  LS_TRY(ls_sort_tiles(&tiles, 1u << params.run_log, gpu));

  const ls_kernel kernel = LS_KERNEL_FOR(problem->format, sample_splitters, 4);
  const uint64_t pairs = (uint64_t)ls_divide_up(LS_LANES, params.bucket_samples) * params.runs;
  const uint32_t warps =
      1u << ls_log_up(
          ls_max64(ls_divide_up(params.runs, ls_instances[kernel].items), 2 + pairs / 16));
  const ls_launch cut = {kernel, 0, ls_min32(LS_LANES * warps, gpu->limits.block_threads),
                         sizeof(ls_splitter_state), 1};
  LS_TRY(
      ls_launch_blocks(gpu, cut, problem->rows.count * params.runs, &params, &params.first_block));
  return ls_launch_blocks(gpu, sort, problem->rows.count * params.buckets, &params,
                          &params.first_block);
}
