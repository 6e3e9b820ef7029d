/* Three launches: clear a table of counts, count the keys, and write them out again. */
#include "gpu/counting/plan.h"

#include "gpu/counting/params.h"
#include "gpu/launch.h"

static const ls_kernel count = LS_KERNEL_counting_histogram_32x4,
                       fill = LS_KERNEL_counting_fill_32x1;

static uint32_t bins_of(const ls_sort_problem *problem) { return 1u << 8 * problem->keys.width; }

size_t ls_counting_bytes(const ls_sort_problem *problem) {
  return problem->rows.count * bins_of(problem) * sizeof(uint64_t);
}

int ls_counting_serves(const ls_sort_problem *problem, const ls_gpu_limits *limits) {
  const ls_rows *rows = &problem->rows;
  return !problem->ties && problem->keys.width <= 2 &&
         limits->block_threads >= ls_instances[count].threads &&
         ls_counting_bytes(problem) <= (size_t)(rows->count * rows->length * problem->keys.width);
}

/* Cuts the rows into about `wanted` slices in all, and gives how many there are. A slice is a whole
 * number of `units`, and has few enough keys for 32-bit counters. */
static int64_t cut_slices(ls_counting_params *params, int64_t wanted, int64_t unit) {
  const ls_rows *rows = &params->rows;
  const int64_t length = ls_divide_up(rows->length, ls_divide_up(wanted, rows->count));
  params->slice_length = ls_divide_up((int64_t)ls_min64(length, INT32_MAX), unit) * unit;
  params->slices_per_row = ls_divide_up(rows->length, params->slice_length);
  return rows->count * params->slices_per_row;
}

lanesort_status ls_gpu_counting_sort(const ls_sort_problem *problem, void *workspace,
                                     const ls_gpu *gpu) {
  ls_counting_params params = {.ends = workspace,
                               .part_bins = bins_of(problem),
                               .codec = problem->codec,
                               .rows = problem->rows,
                               .keys = problem->keys};
  while (ls_counting_shared_bytes(params.part_bins) > gpu->limits.block_shared_bytes)
    params.part_bins /= 2;
  LS_TRY(ls_clear(gpu, workspace, ls_counting_bytes(problem)));

  const uint32_t parts = bins_of(problem) / params.part_bins,
                 multiprocessors = gpu->limits.multiprocessors;
  const int64_t wanted =
      parts > 1 ? ls_divide_up(multiprocessors, parts)
                : (int64_t)LS_RESIDENT_THREADS / ls_instances[count].threads * multiprocessors;
  const int64_t jobs = cut_slices(&params, wanted, gpu->limits.tuning.counting_slice_keys) * parts;
  LS_TRY(ls_launch_resident(gpu, count, jobs, ls_counting_shared_bytes(params.part_bins), &params));

  params.keys = problem->keys_out;
  const ls_launch launch = {fill, 0, ls_instances[fill].threads, 0, 1};
  const int64_t slices =
      cut_slices(&params, (int64_t)gpu->limits.tuning.fill_slices_per_sm * multiprocessors,
                 16 * launch.threads);
  return ls_launch_looping(gpu, launch, slices, gpu->limits.tuning.looping_threads_per_sm, &params);
}
