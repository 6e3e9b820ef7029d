#include "gpu/distribution/plan.h"

#include "gpu/launch.h"

int ls_is_compact(const ls_sort_problem *problem) {
  const ls_rows *rows = &problem->rows;
  return ls_can_compact(rows, &problem->keys) && ls_can_compact(rows, &problem->values) &&
         ls_can_compact(rows, &problem->keys_out) && ls_can_compact(rows, &problem->values_out) &&
         ls_can_compact(rows, &problem->indices_out);
}

ls_pass ls_make_pass(const ls_sort_problem *problem, const ls_operand *const *from,
                     const ls_operand *const *to) {
  ls_pass pass = {.codec = problem->codec,
                  .ignored = problem->ignored,
                  .inner_rows = (uint32_t)problem->rows.shape[0],
                  .value_unit = ls_unit(&problem->values, &problem->values_out, 64),
                  .integers = !problem->format.largest_number};
  for (int operand = 0; operand < LS_TRANSFERS; operand++) {
    if (from[operand] && from[operand]->width) pass.from[operand] = ls_compact(from[operand]);
    if (to[operand] && to[operand]->width) pass.to[operand] = ls_compact(to[operand]);
  }
  const int32_t value_bytes = pass.from[LS_VALUES].width, index_bytes = pass.from[LS_INDICES].width;
  const int only = index_bytes ? LS_INDICES : LS_VALUES;
  if (value_bytes + index_bytes == 4 && pass.from[only].stride == 4) pass.early_payload = only;
  const char *source = pass.from[LS_VALUES].data, *target = pass.to[LS_VALUES].data;
  pass.vector_values = value_bytes == LS_VECTOR_BYTES && source != target &&
                       ((uintptr_t)source | (uintptr_t)target) % LS_VECTOR_BYTES == 0;
  return pass;
}

uint32_t ls_threads_for(ls_kernel kernel, int64_t keys) {
  return (uint32_t)ls_divide_up(keys, (int64_t)LS_LANES * ls_instances[kernel].items) * LS_LANES;
}

uint32_t ls_most_sorting_threads(ls_kernel kernel, const ls_gpu_limits *limits) {
  const ls_instance *instance = &ls_instances[kernel];
  return LS_SORTING_THREADS(limits->architecture, instance->items, instance->threads);
}

static ls_launch plan_launch(const ls_sort_problem *problem, int64_t length) {
  const uint32_t code_bits = ls_code_bits(problem->format);
  const ls_kernel kernel = ls_kernel_above(
      problem->ties ? LS_FAMILY_distribution_pairs : LS_FAMILY_distribution_keys, code_bits, 0);
  const uint32_t threads = ls_threads_for(kernel, length);
  return (ls_launch){kernel, 0, threads,
                     ls_distribution_shared_bytes(threads, ls_instances[kernel].items, code_bits,
                                                  problem->values.width),
                     1};
}

/* Keys of 8 bits queue at too few counters. A network sorts those of 16 with their positions in one
 * word, and so keeps up for twice as long. */
static int64_t least_length(const ls_sort_problem *problem, const ls_tuning *tuning) {
  if (problem->format.bits <= 8) return INT64_MAX;
  if (problem->format.bits == 64) return tuning->distribution_min_wide_keys;
  if (!problem->ties) return tuning->distribution_min_keys;
  return (int64_t)tuning->distribution_min_pairs * (problem->format.bits == 16 ? 2 : 1);
}

static int fits(const ls_sort_problem *problem, int64_t length, const ls_gpu_limits *limits) {
  if (length >= 1 << 15 || !ls_is_compact(problem)) return 0;
  const ls_launch launch = plan_launch(problem, length);
  return launch.threads <=
             ls_min32(ls_most_sorting_threads(launch.kernel, limits), limits->block_threads) &&
         launch.shared_bytes <= limits->block_shared_bytes;
}

int ls_distribution_suits(const ls_sort_problem *problem, int64_t length,
                          const ls_gpu_limits *limits) {
  return length >= least_length(problem, &limits->tuning) && fits(problem, length, limits);
}

/* A network spends as much on a class's shortest segment as on its longest, so it loses sooner. */
int ls_distribution_suits_class(const ls_sort_problem *problem, uint32_t size_class,
                                const ls_gpu_limits *limits) {
  return 3 << size_class >> 1 >= least_length(problem, &limits->tuning) &&
         fits(problem, 1 << size_class, limits);
}

static ls_pass whole_pass(const ls_sort_problem *problem) {
  const ls_operand *from[] = {&problem->keys, &problem->values, NULL};
  const ls_operand *to[] = {&problem->keys_out, &problem->values_out, &problem->indices_out};
  return ls_make_pass(problem, from, to);
}

lanesort_status ls_distribute_rows(const ls_sort_problem *problem, const ls_gpu *gpu) {
  const ls_gpu_limits *limits = &gpu->limits;
  const ls_distribution_params params = {
      .rows = (uint32_t)problem->rows.count,
      .length = (uint32_t)problem->rows.length,
      .prefetch_rows = limits->multiprocessors * limits->tuning.prefetch_percent / 100,
      .pass = whole_pass(problem)};
  return ls_launch_looping(gpu, plan_launch(problem, params.length), params.rows, UINT32_MAX,
                           &params);
}

lanesort_status ls_distribute_segments(const ls_sort_problem *problem, const ls_bins *bins,
                                       uint32_t size_class, int64_t most, const ls_gpu *gpu) {
  const ls_distribution_params params = {.relative_indices = bins->relative_indices,
                                         .bin_counts = bins->bin_counts,
                                         .segments = bins->of_class[size_class],
                                         .size_class = size_class,
                                         .pass = whole_pass(problem)};
  return ls_launch_looping(gpu, plan_launch(problem, 1 << size_class), most,
                           gpu->limits.tuning.binned_threads_per_sm, &params);
}
