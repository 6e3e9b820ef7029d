#include "gpu/long_rows.h"

#include "gpu/buffers.h"
#include "gpu/counting/plan.h"
#include "gpu/merge/plan.h"
#include "gpu/radix/plan.h"
#include "gpu/sample/plan.h"

typedef enum method { MERGE, SAMPLE, RADIX, SAMPLE_OR_RADIX, COUNTING } method;

typedef struct plan {
  method method;
  uint32_t *declined; /* by the sample sort, in SAMPLE_OR_RADIX */
  ls_sample_plan sample;
  ls_operand buffers[LS_TRANSFERS][2];
  void *tables;
  size_t bytes;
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

/* One long row of integers is faster by radix if only their low digits vary, or if they have 32
 * bits and are not smoothly spread. Only the device can tell, from the sample. An output that
 * serves as a buffer leaves the workspace's bound room for its answer. */
static int depends_on_keys(const ls_sort_problem *problem) {
  const ls_operand *output = problem->keys_out.width ? &problem->keys_out : &problem->indices_out;
  return problem->rows.count == 1 && ls_compared_bits(problem) >= 32 && output->width &&
         output->step == output->width;
}

/* Where both sorts are launched, only one works, so they share their memory. */
static void make_plan(plan *made, const ls_sort_problem *problem, lanesort_algorithm algorithm,
                      const ls_gpu_limits *limits, void *workspace) {
  const lanesort_workspace_size tables =
      ls_radix_table_size(&(ls_radix_job){.problem = problem}, limits);
  const int chooses = algorithm == LANESORT_ALGORITHM_AUTO;
  const int prefers_sample = chooses && sample_sort_is_faster(problem, limits);
  *made = (plan){.method = choose_method(problem, algorithm, limits)};
  const int tries_sample =
      chooses && !prefers_sample && made->method == RADIX && depends_on_keys(problem);
  ls_arena arena = {workspace, 0};
  if (tries_sample) made->declined = ls_take_bytes(&arena, sizeof *made->declined);
  ls_arena of_sample = arena;
  if ((prefers_sample || tries_sample) &&
      ls_plan_sample_sort(&made->sample, problem, NULL, 0, tables.bound, limits, &of_sample))
    made->method = tries_sample ? SAMPLE_OR_RADIX : SAMPLE;
  made->bytes = of_sample.bytes;
  if (made->method == SAMPLE) return;

  const int one_pass = made->method == MERGE && ls_merge_passes(problem, limits) == 1;
  if (made->method != COUNTING) ls_take_buffers(made->buffers, problem, one_pass, &arena);
  made->tables = ls_take_bytes(&arena, 0);
  if (made->method != MERGE)
    arena.bytes += made->method == COUNTING ? ls_counting_bytes(problem) : tables.bytes;
  made->bytes = ls_max64(made->bytes, arena.bytes);
}

size_t ls_long_rows_bytes(const ls_sort_problem *problem, lanesort_algorithm algorithm,
                          const ls_gpu_limits *limits) {
  plan made;
  make_plan(&made, problem, algorithm, limits, NULL);
  return made.bytes;
}

lanesort_status ls_sort_long_rows(const ls_sort_problem *problem, lanesort_algorithm algorithm,
                                  const ls_gpu *gpu, void *workspace) {
  plan made;
  make_plan(&made, problem, algorithm, &gpu->limits, workspace);
  if (made.method == COUNTING) return ls_gpu_counting_sort(problem, made.tables, gpu);
  if (made.method == MERGE) return ls_gpu_merge_sort(problem, made.buffers, gpu);
  if (made.method == SAMPLE) return ls_gpu_sample_sort(&made.sample, gpu);
  ls_radix_job job = {.problem = problem};
  if (made.method == SAMPLE_OR_RADIX) {
    job.only_if = made.sample.declined = made.declined;
    LS_TRY(ls_gpu_sample_sort(&made.sample, gpu));
  }
  return ls_gpu_radix_sort(&job, made.buffers, made.tables, gpu);
}
