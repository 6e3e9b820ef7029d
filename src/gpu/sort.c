/* Plans a sort. Rows that fit on chip take one launch. Longer ones go through buffers, by merge
 * path, by a sample sort or by radix, whichever should be faster. Those on a strided axis are
 * transposed first, and wide values follow their indices afterwards. */
#include "gpu/buffers.h"
#include "gpu/counting/plan.h"
#include "gpu/distribution/plan.h"
#include "gpu/gpu.h"
#include "gpu/merge/plan.h"
#include "gpu/radix/plan.h"
#include "gpu/sample/plan.h"
#include "gpu/tables/plan.h"
#include "gpu/tile/plan.h"
#include "gpu/transpose/plan.h"

typedef enum method { MERGE, SAMPLE, RADIX, COUNTING } method;

typedef struct plan {
  method method;
  ls_sample_plan sample;
  ls_operand buffers[LS_TRANSFERS][2];
  ls_arena arena; /* the tables come next */
} plan;

static int has_keys(const ls_rows *rows, uint32_t keys_per_sm, const ls_gpu_limits *limits) {
  return rows->count * rows->length >= (int64_t)keys_per_sm * limits->multiprocessors;
}

/* Each doubling of the keys' width costs radix about one more pass of merge path. It has more
 * launches to pay for, and it scatters, which suits only rows that lie along memory. */
static int radix_is_faster(const ls_sort_problem *problem, const ls_gpu_limits *limits) {
  const ls_rows *rows = &problem->rows;
  if (ls_lies_across(rows, &problem->keys) || ls_lies_across(rows, &problem->keys_out) ||
      ls_lies_across(rows, &problem->values_out) || ls_lies_across(rows, &problem->indices_out))
    return 0;
  const uint32_t launches = has_keys(rows, limits->tuning.launch_bound_keys_per_sm, limits)
                                ? 0
                                : limits->tuning.launch_bound_passes;
  return (uint32_t)ls_merge_passes(problem, limits) > ls_log_up(problem->keys.width) + launches;
}

/* Its passes do not grow with the keys' width, so for narrow keys it wins only by fewer launches.
 * Its pieces shrink as a row grows, and on very long rows of integers the radix sort catches up. */
static int sample_sort_is_faster(const ls_sort_problem *problem, const ls_gpu_limits *limits) {
  const ls_tuning *tuning = &limits->tuning;
  if (!radix_is_faster(problem, limits) ||
      !has_keys(&problem->rows, tuning->launch_bound_keys_per_sm, limits))
    return 1;
  const int words = (int)ls_code_bits(problem->format) / 32;
  const int long_integers =
      !problem->format.largest_number && (words == 1 || problem->ties) &&
      problem->values.width <= 4 &&
      problem->rows.length >= (int64_t)tuning->radix_min_integer_length * words;
  return ls_compared_bits(problem) >= tuning->sample_min_key_bits && !long_integers;
}

static method choose_method(const ls_sort_problem *problem, lanesort_algorithm algorithm,
                            const ls_gpu_limits *limits) {
  const int forced = algorithm == LANESORT_ALGORITHM_RADIX;
  if (algorithm == LANESORT_ALGORITHM_MERGE_PATH ||
      !ls_radix_serves(&(ls_radix_job){.problem = problem}, limits) ||
      !(forced || radix_is_faster(problem, limits)))
    return MERGE;
  const int many = has_keys(&problem->rows, limits->tuning.counting_min_keys_per_sm, limits);
  return (forced || many) && ls_counting_serves(problem, limits) ? COUNTING : RADIX;
}

static int fits_on_chip(const ls_sort_problem *problem, const lanesort_options *options,
                        const ls_gpu_limits *limits) {
  const int forced = options->algorithm != LANESORT_ALGORITHM_AUTO;
  return problem->rows.length <= (forced ? 1 : ls_longest_tile(problem, limits));
}

static void make_plan(plan *made, const ls_sort_problem *problem, lanesort_algorithm algorithm,
                      const ls_gpu_limits *limits, void *workspace) {
  *made = (plan){.method = SAMPLE, .arena = {workspace, 0}};
  const size_t table_bytes = ls_radix_table_size(&(ls_radix_job){.problem = problem}, limits).bound;
  if (algorithm == LANESORT_ALGORITHM_AUTO && sample_sort_is_faster(problem, limits) &&
      ls_plan_sample_sort(&made->sample, problem, NULL, 0, table_bytes, limits, &made->arena))
    return;
  made->method = choose_method(problem, algorithm, limits);
  const int one_pass = made->method == MERGE && ls_merge_passes(problem, limits) == 1;
  if (made->method != COUNTING) ls_take_buffers(made->buffers, problem, one_pass, &made->arena);
}

static int suits_distribution(const ls_sort_problem *problem, const lanesort_options *options,
                              const ls_gpu_limits *limits) {
  const int few = problem->rows.count <= limits->multiprocessors &&
                  problem->rows.length < limits->tuning.distribution_min_few_keys &&
                  fits_on_chip(problem, options, limits);
  return options->algorithm == LANESORT_ALGORITHM_AUTO && !few &&
         ls_distribution_suits(problem, problem->rows.length, limits) &&
         !(ls_any_lies_across(problem) && problem->rows.length <= ls_longest_tile(problem, limits));
}

static int transposes(const ls_sort_problem *problem, const lanesort_options *options) {
  return options->algorithm == LANESORT_ALGORITHM_AUTO && ls_transposes(problem);
}

static size_t long_rows_bytes(const ls_sort_problem *problem, const lanesort_options *options,
                              const ls_gpu_limits *limits) {
  if (suits_distribution(problem, options, limits)) return 0;
  plan made;
  make_plan(&made, problem, options->algorithm, limits, NULL);
  size_t bytes = made.arena.bytes;
  if (made.method == RADIX)
    bytes += ls_radix_table_size(&(ls_radix_job){.problem = problem}, limits).bytes;
  if (made.method == COUNTING) bytes += ls_counting_bytes(problem);
  return bytes;
}

static lanesort_status sort_long_rows(const ls_sort_problem *problem,
                                      const lanesort_options *options, const ls_gpu *gpu,
                                      void *workspace) {
  if (suits_distribution(problem, options, &gpu->limits)) return ls_distribute_rows(problem, gpu);
  plan made;
  make_plan(&made, problem, options->algorithm, &gpu->limits, workspace);
  void *tables = ls_take_bytes(&made.arena, 0);
  if (made.method == COUNTING) return ls_gpu_counting_sort(problem, tables, gpu);
  if (made.method == SAMPLE) return ls_gpu_sample_sort(&made.sample, gpu);
  if (made.method == RADIX)
    return ls_gpu_radix_sort(&(ls_radix_job){.problem = problem}, made.buffers, tables, gpu);
  return ls_gpu_merge_sort(problem, made.buffers, gpu);
}

/* Whether one gather is faster than carrying the values through every pass, if not in place. */
static int gathers_values(const ls_sort_problem *problem, const lanesort_options *options,
                          const ls_gpu_limits *limits) {
  return options->algorithm == LANESORT_ALGORITHM_AUTO &&
         problem->values.width >= (int32_t)limits->tuning.gather_min_value_bytes &&
         problem->rows.length <= INT32_MAX && !transposes(problem, options) &&
         !suits_distribution(problem, options, limits);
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
  return ls_gpu_gather(&gather, options, gpu, NULL);
}

lanesort_workspace_size ls_gpu_sort_size(const void *sort, const lanesort_options *options,
                                         const ls_gpu_limits *limits) {
  const ls_sort_problem *problem = sort;
  if (fits_on_chip(problem, options, limits)) return (lanesort_workspace_size){0, 0};
  ls_arena copies = {0};
  const ls_sort_problem along =
      transposes(problem, options) ? ls_transposed_sort(problem, &copies) : *problem;
  const size_t tables = ls_radix_table_size(&(ls_radix_job){.problem = problem}, limits).bound;
  size_t bytes = copies.bytes + long_rows_bytes(&along, options, limits);
  if (gathers_values(problem, options, limits)) { /* A query cannot tell if it is in place. */
    const ls_sort_problem sort = with_indices_for_values(problem, &copies);
    bytes = ls_max64(bytes, copies.bytes + long_rows_bytes(&sort, options, limits));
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
