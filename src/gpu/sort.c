/* Plans a sort. Rows that fit on chip take one launch. Longer ones are sorted in tiles, which
 * passes of merge path then join in pairs, each operand going back and forth between two buffers.
 */
#include "gpu/gpu.h"
#include "gpu/tiles.h"
#include "gpu/tuning.h"

typedef struct plan {
  uint32_t tile_length;
  int passes;
  ls_operand outputs[LS_TRANSFERS];
  /* Buffer n % 2 holds an operand when n passes are left. */
  ls_operand buffers[LS_TRANSFERS][2];
  ls_arena arena;
} plan;

static int merges(const ls_sort_problem *problem, const lanesort_options *options,
                  const ls_gpu_limits *limits) {
  const int forced = options->algorithm == LANESORT_ALGORITHM_MERGE_PATH;
  return problem->rows.length > (forced ? 1 : ls_longest_tile(problem, limits));
}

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

/* The width of an operand between passes. Indices travel in 32 bits where they fit. */
static int32_t carried_width(const ls_sort_problem *problem, int operand) {
  if (operand == LS_KEYS) return problem->keys.width;
  if (operand == LS_VALUES) return problem->values.width;
  if (!problem->indices_out.width) return 0;
  return problem->rows.length > (int64_t)UINT32_MAX + 1 ? 8 : 4;
}

static void make_plan(plan *made, const ls_sort_problem *problem, const ls_gpu_limits *limits,
                      char *workspace) {
  const ls_rows *rows = &problem->rows;
  *made = (plan){.tile_length = merged_tile_length(problem, limits),
                 .outputs = {problem->keys_out, problem->values_out, problem->indices_out},
                 .arena = {workspace, 0}};
  made->passes = (int)ls_log_up((uint64_t)ls_divide_up(rows->length, made->tile_length));
  for (int operand = 0; operand < LS_TRANSFERS; operand++) {
    const int32_t width = carried_width(problem, operand);
    const ls_operand *output = &made->outputs[operand];
    if (!width) continue;
    made->buffers[operand][1] = ls_take_rows(&made->arena, rows, width);
    if (made->passes == 1) continue;
    const int output_serves = output->width == width && output->step == width;
    made->buffers[operand][0] = output_serves ? *output : ls_take_rows(&made->arena, rows, width);
  }
}

static const ls_operand *place(const plan *made, int operand, int passes_left) {
  return passes_left ? &made->buffers[operand][passes_left % 2] : &made->outputs[operand];
}

static lanesort_status merge_pass(const ls_sort_problem *problem, const plan *made, int pass,
                                  const ls_gpu *gpu) {
  const ls_kernel kernel =
      ls_code_bits(problem->format) == 32 ? LS_KERNEL_merge_32x15 : LS_KERNEL_merge_64x11;
  const ls_instance *instance = &ls_instances[kernel];
  const int64_t length = problem->rows.length, run = (int64_t)made->tile_length << pass;
  uint32_t threads = ls_min32(ls_tuned.merge_threads, gpu->limits.block_threads);
  while (ls_merge_shared_bytes(threads, instance->items, instance->code_bits) >
         gpu->limits.block_shared)
    threads /= 2;
  const int64_t share = (int64_t)threads * instance->items;

  ls_merge_params params = {.run_length = run, .codec = problem->codec, .rows = problem->rows};
  params.blocks_per_pair = ls_divide_up(2 * run, share);
  params.blocks_per_row =
      length / (2 * run) * params.blocks_per_pair + ls_divide_up(length % (2 * run), share);
  for (int operand = 0; operand < LS_TRANSFERS; operand++) {
    ls_transfer *transfer = &params.transfers[operand];
    transfer->from = *place(made, operand, made->passes - pass);
    transfer->to = *place(made, operand, made->passes - pass - 1);
    transfer->unit = ls_unit(&transfer->from, &transfer->to, instance->code_bits);
    /* Blocks that run together then fill each other's cache lines. */
    params.rows_first |= ls_lies_across(&problem->rows, &transfer->to);
  }
  const ls_launch launch = {
      kernel, 0, threads, ls_merge_shared_bytes(threads, instance->items, instance->code_bits), 1};
  return ls_launch_blocks(gpu, launch, params.blocks_per_row * problem->rows.count, &params,
                          &params.first_block);
}

lanesort_workspace_size ls_gpu_sort_size(const void *sort, const lanesort_options *options,
                                         const ls_gpu_limits *limits) {
  const ls_sort_problem *problem = sort;
  lanesort_workspace_size size = {0, 0};
  if (!merges(problem, options, limits)) return size;
  plan made;
  make_plan(&made, problem, limits, NULL);
  ls_arena one_copy = {0};
  for (int operand = 0; operand < LS_TRANSFERS; operand++)
    ls_take_rows(&one_copy, &problem->rows, carried_width(problem, operand));
  size.bytes = made.arena.bytes;
  size.bound = 2 * one_copy.bytes;
  return size;
}

lanesort_status ls_gpu_sort(const void *sort, const lanesort_options *options, const ls_gpu *gpu,
                            void *workspace) {
  const ls_sort_problem *problem = sort;
  if (!merges(problem, options, &gpu->limits))
    return ls_sort_tiles(problem, (uint32_t)problem->rows.length, gpu);

  plan made;
  make_plan(&made, problem, &gpu->limits, workspace);
  ls_sort_problem tiles = *problem;
  tiles.keys_out = *place(&made, LS_KEYS, made.passes);
  tiles.values_out = *place(&made, LS_VALUES, made.passes);
  tiles.indices_out = *place(&made, LS_INDICES, made.passes);
  LS_TRY(ls_sort_tiles(&tiles, made.tile_length, gpu));
  for (int pass = 0; pass < made.passes; pass++) LS_TRY(merge_pass(problem, &made, pass, gpu));
  return LANESORT_OK;
}
