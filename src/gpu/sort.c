/* Plans a sort. Rows that fit on chip take one launch. Longer ones go through buffers. Those on a
 * strided axis are transposed first, and wide values follow their indices afterwards. */
#include "gpu/buffers.h"
#include "gpu/distribution/plan.h"
#include "gpu/gpu.h"
#include "gpu/long_rows.h"
#include "gpu/radix/plan.h"
#include "gpu/tables/plan.h"
#include "gpu/tile/plan.h"
#include "gpu/transpose/plan.h"

static int fits_on_chip(const ls_sort_problem *problem, const lanesort_options *options,
                        const ls_gpu_limits *limits) {
  const int forced = options->algorithm != LANESORT_ALGORITHM_AUTO;
  return problem->rows.length <= (forced ? 1 : ls_longest_tile(problem, limits));
}

/* A block of the network reads neighbouring rows together. With pairs that pays only if it holds
 * two or more. */
static int suits_network_across(const ls_sort_problem *problem, const ls_gpu_limits *limits) {
  return ls_any_lies_across(problem) &&
         problem->rows.length <= ls_longest_tile(problem, limits) / (problem->ties ? 2 : 1);
}

static int suits_distribution(const ls_sort_problem *problem, const lanesort_options *options,
                              const ls_gpu_limits *limits) {
  const int few = problem->rows.count <= limits->multiprocessors &&
                  problem->rows.length < limits->tuning.distribution_min_few_keys &&
                  fits_on_chip(problem, options, limits);
  return options->algorithm == LANESORT_ALGORITHM_AUTO && !few &&
         ls_distribution_suits(problem, problem->rows.length, limits) &&
         !suits_network_across(problem, limits);
}

static int transposes(const ls_sort_problem *problem, const lanesort_options *options) {
  return options->algorithm == LANESORT_ALGORITHM_AUTO && ls_transposes(problem);
}

static size_t sort_bytes(const ls_sort_problem *problem, const lanesort_options *options,
                         const ls_gpu_limits *limits) {
  if (suits_distribution(problem, options, limits)) return 0;
  return ls_long_rows_bytes(problem, options->algorithm, limits);
}

static lanesort_status sort_long_rows(const ls_sort_problem *problem,
                                      const lanesort_options *options, const ls_gpu *gpu,
                                      void *workspace) {
  if (suits_distribution(problem, options, &gpu->limits)) return ls_distribute_rows(problem, gpu);
  return ls_sort_long_rows(problem, options->algorithm, gpu, workspace);
}

/* Whether one gather is faster than carrying the values through every pass, if not in place. */
static int gathers_values(const ls_sort_problem *problem, const lanesort_options *options,
                          const ls_gpu_limits *limits) {
  return options->algorithm == LANESORT_ALGORITHM_AUTO &&
         problem->values.width >= (int32_t)limits->tuning.gather_min_value_bytes &&
         problem->rows.length * problem->values.width <= limits->tuning.gather_max_row_bytes &&
         !transposes(problem, options) && !suits_distribution(problem, options, limits);
}

static ls_sort_problem with_indices_for_values(const ls_sort_problem *problem, ls_arena *arena) {
  ls_sort_problem sort = *problem;
  sort.values = sort.values_out = (ls_operand){0};
  if (!sort.indices_out.width) sort.indices_out = ls_take_rows(arena, &sort.rows, sizeof(int32_t));
  return sort;
}

static lanesort_status sort_and_gather(const ls_sort_problem *problem,
                                       const lanesort_options *options, const ls_gpu *gpu,
                                       void *workspace) {
  ls_arena arena = {workspace, 0};
  const ls_sort_problem sort = with_indices_for_values(problem, &arena);
  ls_gather_problem gather = {
      problem->values.width, sort.rows.length, problem->values.step, sort.rows,
      problem->values,       sort.indices_out, problem->values_out};
  gather.values.step = 0;
  LS_TRY(sort_long_rows(&sort, options, gpu, ls_take_bytes(&arena, 0)));
  return ls_launch_gather(&gather, 0, gpu);
}

lanesort_workspace_size ls_gpu_sort_size(const void *sort, const lanesort_options *options,
                                         const ls_gpu_limits *limits) {
  const ls_sort_problem *problem = sort;
  if (fits_on_chip(problem, options, limits)) return (lanesort_workspace_size){0, 0};
  ls_arena copies = {0};
  const ls_sort_problem along =
      transposes(problem, options) ? ls_transposed_sort(problem, &copies) : *problem;
  const size_t tables = ls_radix_table_size(&(ls_radix_job){.problem = problem}, limits).bound;
  size_t bytes = copies.bytes + sort_bytes(&along, options, limits);
  if (gathers_values(problem, options, limits)) { /* A query cannot tell if it is in place. */
    const ls_sort_problem indexed = with_indices_for_values(problem, &copies);
    bytes = ls_max64(bytes, copies.bytes + sort_bytes(&indexed, options, limits));
  }
  return (lanesort_workspace_size){bytes, ls_buffers_bound(problem) + tables};
}

lanesort_status ls_gpu_sort(const void *sort, const lanesort_options *options, const ls_gpu *gpu,
                            void *workspace) {
  const ls_sort_problem *problem = sort;
  if (fits_on_chip(problem, options, &gpu->limits)) {
    return suits_distribution(problem, options, &gpu->limits)
               ? ls_distribute_rows(problem, gpu)
               : ls_sort_tiles(problem, (uint32_t)problem->rows.length, gpu);
  }
  if (gathers_values(problem, options, &gpu->limits) &&
      problem->values.data != problem->values_out.data)
    return sort_and_gather(problem, options, gpu, workspace);
  if (!transposes(problem, options)) return sort_long_rows(problem, options, gpu, workspace);
  ls_arena copies = {workspace, 0};
  const ls_sort_problem along = ls_transposed_sort(problem, &copies);
  LS_TRY(ls_transpose_inputs(problem, &along, gpu));
  LS_TRY(sort_long_rows(&along, options, gpu, ls_take_bytes(&copies, 0)));
  return ls_transpose_outputs(problem, &along, gpu);
}
