/* Plans a sort. Rows that fit on chip take one launch. Longer ones go by merge path or by radix,
 * whichever should be faster; in both, each operand goes back and forth between two buffers. */
#include "gpu/gpu.h"
#include "gpu/merge.h"
#include "gpu/radix.h"
#include "gpu/tally.h"
#include "gpu/tiles.h"
#include "gpu/tuning.h"

typedef enum path { MERGE, RADIX, TALLY } path;

typedef struct plan {
  path path;
  ls_operand buffers[LS_TRANSFERS][2];
  ls_arena arena; /* the tables come next */
} plan;

static int has_keys(const ls_rows *rows, uint32_t each_multiprocessor,
                    const ls_gpu_limits *limits) {
  return rows->count * rows->length >= (int64_t)each_multiprocessor * limits->multiprocessors;
}

/* Each doubling of the keys' width costs radix about one more pass of merge path. It has more
 * launches to pay for, and it scatters, which suits only rows that lie along memory. */
static int radix_is_faster(const ls_sort_problem *problem, const ls_gpu_limits *limits) {
  const ls_rows *rows = &problem->rows;
  if (ls_lies_across(rows, &problem->keys) || ls_lies_across(rows, &problem->keys_out) ||
      ls_lies_across(rows, &problem->values_out) || ls_lies_across(rows, &problem->indices_out))
    return 0;
  const uint32_t launches = has_keys(rows, ls_tuned.small_keys, limits) ? 0 : ls_tuned.small_passes;
  return (uint32_t)ls_merge_passes(problem, limits) > ls_log_up(problem->keys.width) + launches;
}

static path choose_path(const ls_sort_problem *problem, lanesort_algorithm algorithm,
                        const ls_gpu_limits *limits) {
  const int forced = algorithm == LANESORT_ALGORITHM_RADIX;
  if (algorithm == LANESORT_ALGORITHM_MERGE_PATH || !ls_radix_serves(problem, limits) ||
      !(forced || radix_is_faster(problem, limits)))
    return MERGE;
  const int many = has_keys(&problem->rows, ls_tuned.least_tally_keys, limits);
  return (forced || many) && ls_tally_serves(problem, limits) ? TALLY : RADIX;
}

/* The width of an operand between passes. Indices travel in 32 bits where they fit. */
static int32_t carried_width(const ls_sort_problem *problem, int operand) {
  if (operand == LS_KEYS) return problem->keys.width;
  if (operand == LS_VALUES) return problem->values.width;
  if (!problem->indices_out.width) return 0;
  return problem->rows.length > (int64_t)UINT32_MAX + 1 ? 8 : 4;
}

/* The last pass reads buffer 1, so buffer 0 can lie in an output whose rows are contiguous. */
static void take_buffers(plan *made, const ls_sort_problem *problem, const ls_gpu_limits *limits) {
  const ls_operand outputs[] = {problem->keys_out, problem->values_out, problem->indices_out};
  for (int operand = 0; operand < LS_TRANSFERS; operand++) {
    const int32_t width = carried_width(problem, operand);
    const ls_operand *output = &outputs[operand];
    ls_operand *pair = made->buffers[operand];
    if (!width) continue;
    pair[1] = ls_take_rows(&made->arena, &problem->rows, width);
    if (made->path == MERGE && ls_merge_passes(problem, limits) == 1) continue;
    const int output_serves = output->width && output->step == output->width;
    pair[0] = output_serves ? *output : ls_take_rows(&made->arena, &problem->rows, width);
    pair[0].step = pair[0].width = width;
  }
}

static int fits_on_chip(const ls_sort_problem *problem, const lanesort_options *options,
                        const ls_gpu_limits *limits) {
  const int forced = options->algorithm != LANESORT_ALGORITHM_AUTO;
  return problem->rows.length <= (forced ? 1 : ls_longest_tile(problem, limits));
}

static void make_plan(plan *made, const ls_sort_problem *problem, lanesort_algorithm algorithm,
                      const ls_gpu_limits *limits, void *workspace) {
  *made = (plan){.path = choose_path(problem, algorithm, limits), .arena = {workspace, 0}};
  if (made->path != TALLY) take_buffers(made, problem, limits);
}

lanesort_workspace_size ls_gpu_sort_size(const void *sort, const lanesort_options *options,
                                         const ls_gpu_limits *limits) {
  const ls_sort_problem *problem = sort;
  if (fits_on_chip(problem, options, limits)) return (lanesort_workspace_size){0, 0};
  plan made;
  make_plan(&made, problem, options->algorithm, limits, NULL);
  ls_arena one_copy = {0};
  for (int operand = 0; operand < LS_TRANSFERS; operand++)
    ls_take_rows(&one_copy, &problem->rows, carried_width(problem, operand));
  const lanesort_workspace_size tables = ls_radix_table_size(problem, limits);
  lanesort_workspace_size size = {made.arena.bytes, 2 * one_copy.bytes + tables.bound};
  if (made.path == RADIX) size.bytes += tables.bytes;
  if (made.path == TALLY) size.bytes += ls_tally_bytes(problem);
  return size;
}

lanesort_status ls_gpu_sort(const void *sort, const lanesort_options *options, const ls_gpu *gpu,
                            void *workspace) {
  const ls_sort_problem *problem = sort;
  if (fits_on_chip(problem, options, &gpu->limits))
    return ls_sort_tiles(problem, (uint32_t)problem->rows.length, gpu);
  plan made;
  make_plan(&made, problem, options->algorithm, &gpu->limits, workspace);
  void *tables = ls_take_bytes(&made.arena, 0);
  if (made.path == TALLY) return ls_tally_sort(problem, tables, gpu);
  if (made.path == RADIX) return ls_radix_sort(problem, made.buffers, tables, gpu);
  return ls_merge_sort(problem, made.buffers, gpu);
}
