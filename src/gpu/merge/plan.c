/* Merge path: one pass for a merge, and for a sort as many as join its sorted tiles in pairs. */
#include "gpu/merge/plan.h"

#include "gpu/gpu.h"
#include "gpu/launch.h"
#include "gpu/merge/params.h"
#include "gpu/tile/plan.h"

/* A thread takes as long over a part of its items as over all, so it gets few if one block of so
 * many `threads` can then hold the pair. */
static ls_kernel choose_kernel(int64_t pair, ls_key_format format, int64_t threads) {
  const ls_kernel light = LS_KERNEL_FOR(format, merge_pass, 5);
  if (pair <= threads * ls_instances[light].items) return light;
  return ls_code_bits(format) == 32 ? LS_KERNEL_merge_pass_32x23 : LS_KERNEL_merge_pass_64x15;
}

/* Completes `params`, whose rows, runs and operands are set. */
static ls_launch plan_pass(ls_merge_params *params, ls_key_format format,
                           const ls_gpu_limits *limits) {
  uint32_t threads = ls_min32(limits->tuning.merge_block_threads, limits->block_threads);
  const ls_kernel kernel = choose_kernel(params->pair_length, format, threads);
  const ls_instance *instance = &ls_instances[kernel];
  const int64_t length = params->rows.length, pair = params->pair_length;
  while (ls_merge_shared_bytes(threads, instance->items, instance->code_bits) >
             limits->block_shared_bytes ||
         (threads > 64 && threads / 2 * instance->items >= pair))
    threads /= 2;
  params->share = threads * instance->items;
  params->blocks_per_pair = ls_divide_up(pair, params->share);
  params->blocks_per_row =
      length / pair * params->blocks_per_pair + ls_divide_up(length % pair, params->share);
  for (ls_transfer *each = params->transfers; each < params->transfers + LS_TRANSFERS; each++) {
    each->unit = (int32_t)ls_min32(ls_unit(&each->from, &each->to, instance->code_bits),
                                   ls_unit(&each->second, &each->to, instance->code_bits));
    /* Blocks that run together then fill each other's cache lines. */
    params->rows_first |= ls_lies_across(&params->rows, &each->to);
  }
  return (ls_launch){kernel, 0, threads,
                     ls_merge_shared_bytes(threads, instance->items, instance->code_bits), 1};
}

static lanesort_status launch_pass(ls_merge_params *params, ls_launch launch, const ls_gpu *gpu) {
  return ls_launch_blocks(gpu, launch, params->blocks_per_row * params->rows.count, params,
                          &params->first_block);
}

/* ---- Merging ---- */

static ls_launch plan_merge(ls_merge_params *params, const ls_merge_problem *problem,
                            const ls_gpu_limits *limits) {
  *params = (ls_merge_params){.run_length = problem->a_length,
                              .pair_length = problem->rows.length,
                              .codec = problem->codec,
                              .rows = problem->rows};
  params->transfers[LS_KEYS] = (ls_transfer){0, problem->a, problem->b, problem->keys_out};
  params->transfers[LS_VALUES] =
      (ls_transfer){0, problem->a_values, problem->b_values, problem->values_out};
  params->transfers[LS_INDICES].to = problem->indices_out;
  return plan_pass(params, problem->format, limits);
}

/* Partitions are worth their own launch where blocks take many turns, and searches are long. */
static size_t partition_bytes(const ls_merge_params *params, const ls_gpu_limits *limits) {
  const int64_t blocks = params->blocks_per_row, rows = params->rows.count;
  const int worth =
      blocks > 1 && blocks * rows >= (int64_t)limits->tuning.partition_min_blocks_per_sm *
                                         limits->multiprocessors;
  return worth ? (blocks + 1) * rows * sizeof *params->partitions : 0;
}

lanesort_workspace_size ls_gpu_merge_size(const void *problem, const lanesort_options *options,
                                          const ls_gpu_limits *limits) {
  (void)options;
  ls_merge_params params;
  plan_merge(&params, problem, limits);
  const size_t bytes = partition_bytes(&params, limits);
  return (lanesort_workspace_size){bytes, bytes};
}

static lanesort_status merge_short(ls_merge_params *params, ls_key_format format,
                                   const ls_gpu *gpu) {
  const ls_rows *rows = &params->rows;
  const ls_launch launch = ls_looping(LS_KERNEL_FOR(format, merge_short, 1), gpu);
  params->team_log = ls_log_up(ls_min64(rows->length, LS_LANES));
  return ls_launch_looping(gpu, launch,
                           ls_team_blocks(rows->count, rows->length, params->team_log, launch),
                           gpu->limits.tuning.looping_threads_per_sm, params);
}

lanesort_status ls_gpu_merge(const void *problem, const lanesort_options *options,
                             const ls_gpu *gpu, void *workspace) {
  (void)options;
  ls_merge_params params;
  const ls_launch launch = plan_merge(&params, problem, &gpu->limits);
  const ls_key_format format = ((const ls_merge_problem *)problem)->format;
  if (params.rows.length <= gpu->limits.tuning.short_merge_max_length)
    return merge_short(&params, format, gpu);
  const int64_t partitions =
      (int64_t)(partition_bytes(&params, &gpu->limits) / sizeof *params.partitions);
  if (partitions) {
    const ls_launch partition = {LS_KERNEL_FOR(format, merge_partition, 1), 0, 64, 0, 1};
    params.partitions = workspace;
    LS_TRY(ls_launch_looping(gpu, partition, ls_divide_up(partitions, partition.threads),
                             gpu->limits.tuning.looping_threads_per_sm, &params));
  }
  return launch_pass(&params, launch, gpu);
}

/* ---- Sorting ---- */

static uint32_t merged_tile_length(const ls_sort_problem *problem, const ls_gpu_limits *limits) {
  const ls_rows *rows = &problem->rows;
  uint32_t length = ls_min32(limits->tuning.merge_tile_bytes / (ls_code_bits(problem->format) / 8),
                             ls_longest_coalesced_tile(problem, limits));
  while (length > limits->tuning.merge_min_tile_keys &&
         rows->count * ls_divide_up(rows->length, length) <= limits->multiprocessors / 2)
    length /= 2;
  while (length >= rows->length) length /= 2;
  return length;
}

int ls_merge_passes(const ls_sort_problem *problem, const ls_gpu_limits *limits) {
  const int64_t tiles = ls_divide_up(problem->rows.length, merged_tile_length(problem, limits));
  return (int)ls_log_up((uint64_t)tiles);
}

/* Joins runs of `run` keys, with `left` passes to follow. */
static lanesort_status merge_pass(const ls_sort_problem *problem,
                                  ls_operand buffers[LS_TRANSFERS][2], int64_t run, int left,
                                  const ls_gpu *gpu) {
  const ls_operand outputs[] = {problem->keys_out, problem->values_out, problem->indices_out};
  ls_merge_params params = {.run_length = run,
                            .pair_length = 2 * run,
                            .codec = problem->codec,
                            .ignored = problem->ignored,
                            .rows = problem->rows};
  for (int operand = 0; operand < LS_TRANSFERS; operand++) {
    ls_transfer *transfer = &params.transfers[operand];
    transfer->from = transfer->second = buffers[operand][(left + 1) % 2];
    if (transfer->second.width) transfer->second.data += run * transfer->second.step;
    transfer->to = left ? buffers[operand][left % 2] : outputs[operand];
  }
  return launch_pass(&params, plan_pass(&params, problem->format, &gpu->limits), gpu);
}

lanesort_status ls_gpu_merge_sort(const ls_sort_problem *problem,
                                  ls_operand buffers[LS_TRANSFERS][2], const ls_gpu *gpu) {
  const uint32_t tile_length = merged_tile_length(problem, &gpu->limits);
  const int passes = ls_merge_passes(problem, &gpu->limits);
  ls_sort_problem tiles = *problem;
  tiles.keys_out = buffers[LS_KEYS][passes % 2];
  tiles.values_out = buffers[LS_VALUES][passes % 2];
  tiles.indices_out = buffers[LS_INDICES][passes % 2];
  LS_TRY(ls_sort_tiles(&tiles, tile_length, gpu));
  for (int pass = 0; pass < passes; pass++)
    LS_TRY(merge_pass(problem, buffers, (int64_t)tile_length << pass, passes - pass - 1, gpu));
  return LANESORT_OK;
}
