/* Rows are sorted in tiles, which passes of merge path then join in pairs. */
#include "gpu/merge.h"

#include "gpu/tiles.h"
#include "gpu/tuning.h"

static uint32_t merged_tile_length(const ls_sort_problem *problem, const ls_gpu_limits *limits) {
  const ls_rows *rows = &problem->rows;
  uint32_t length = ls_min32(ls_tuned.tile_bytes / (ls_code_bits(problem->format) / 8),
                             ls_longest_coalesced_tile(problem, limits));
  while (length > ls_tuned.least_tile &&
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
  const ls_kernel kernel =
      ls_code_bits(problem->format) == 32 ? LS_KERNEL_merge_32x15 : LS_KERNEL_merge_64x11;
  const ls_instance *instance = &ls_instances[kernel];
  uint32_t threads = ls_min32(ls_tuned.merge_threads, gpu->limits.block_threads);
  while (ls_merge_shared_bytes(threads, instance->items, instance->code_bits) >
         gpu->limits.block_shared)
    threads /= 2;
  const int64_t length = problem->rows.length, share = (int64_t)threads * instance->items;

  const ls_operand outputs[] = {problem->keys_out, problem->values_out, problem->indices_out};
  ls_merge_params params = {.run_length = run, .codec = problem->codec, .rows = problem->rows};
  params.blocks_per_pair = ls_divide_up(2 * run, share);
  params.blocks_per_row =
      length / (2 * run) * params.blocks_per_pair + ls_divide_up(length % (2 * run), share);
  for (int operand = 0; operand < LS_TRANSFERS; operand++) {
    ls_transfer *transfer = &params.transfers[operand];
    transfer->from = buffers[operand][(left + 1) % 2];
    transfer->to = left ? buffers[operand][left % 2] : outputs[operand];
    transfer->unit = ls_unit(&transfer->from, &transfer->to, instance->code_bits);
    /* Blocks that run together then fill each other's cache lines. */
    params.rows_first |= ls_lies_across(&problem->rows, &transfer->to);
  }
  const ls_launch launch = {
      kernel, 0, threads, ls_merge_shared_bytes(threads, instance->items, instance->code_bits), 1};
  return ls_launch_blocks(gpu, launch, params.blocks_per_row * problem->rows.count, &params,
                          &params.first_block);
}

lanesort_status ls_merge_sort(const ls_sort_problem *problem, ls_operand buffers[LS_TRANSFERS][2],
                              const ls_gpu *gpu) {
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
