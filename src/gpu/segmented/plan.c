/* Plans a ragged sort. The host never learns the segments' lengths, so a first kernel bins them,
 * and the sort for each range of lengths that there could be is then launched on its bin. */
#include <inttypes.h>

#include "gpu/buffers.h"
#include "gpu/gpu.h"
#include "gpu/launch.h"
#include "gpu/radix/plan.h"
#include "gpu/sample/plan.h"
#include "gpu/segmented/params.h"
#include "gpu/tile/plan.h"

typedef struct plan {
  ls_bin_params bin;
  int samples; /* Whether long segments take the sample sort, rather than the radix sort. */
  ls_sample_plan sample;
  ls_radix_job radix;
  ls_operand buffers[LS_TRANSFERS][2];
  void *tables;
  lanesort_workspace_size size;
} plan;

static int has_output(const ls_sort_problem *sort) {
  return sort->keys_out.width || !ls_keys_alone(sort);
}

static void plan_bins(ls_bin_params *bin, const ls_ragged_problem *problem,
                      const ls_gpu_limits *limits, ls_arena *arena) {
  const ls_rows *rows = &problem->sort.rows;
  *bin = (ls_bin_params){
      .longest_binned = LS_SHORT, .radix_tile = 1, .rows = *rows, .segments = problem->segments};
  bin->bins.bin_counts = ls_take_bytes(arena, sizeof(ls_bin_counts));
  bin->bins.relative_indices = problem->segments.relative_indices;
  if (!has_output(&problem->sort)) return;
  bin->longest_binned = ls_longest_binned(&problem->sort, limits);
  bin->bins.run_class = ls_run_class(problem, limits);
  for (uint32_t size = LS_SHORT_CLASS + 1; 1u << size <= bin->longest_binned; size++) {
    bin->room[size] =
        ls_most_of_class(rows, &problem->segments, size, problem->segments.offsets.width);
    bin->bins.of_class[size] =
        ls_take_bytes(arena, bin->room[size] * (int64_t)sizeof(ls_binned_segment));
  }
  bin->long_room = ls_most_longer(rows, &problem->segments, bin->longest_binned);
  bin->bins.longs = ls_take_bytes(arena, bin->long_room * (int64_t)sizeof(ls_long_segment));
}

static void make_plan(plan *made, const ls_ragged_problem *problem, const ls_gpu_limits *limits,
                      void *workspace) {
  ls_arena arena = {workspace, 0};
  *made = (plan){0};
  plan_bins(&made->bin, problem, limits, &arena);
  made->size = (lanesort_workspace_size){arena.bytes, arena.bytes};
  if (!made->bin.long_room) return;

  made->radix = (ls_radix_job){&problem->sort, made->bin.long_room, &made->bin.bins, 0, NULL};
  made->bin.radix_tile = ls_radix_tile_length(&made->radix, limits);
  const lanesort_workspace_size tables = ls_radix_table_size(&made->radix, limits);
  made->samples = ls_compared_bits(&problem->sort) >= limits->tuning.sample_min_key_bits &&
                  ls_plan_sample_sort(&made->sample, &problem->sort, &made->bin.bins,
                                      made->bin.long_room, tables.bound, limits, &arena);
  if (!made->samples) {
    ls_take_buffers(made->buffers, &problem->sort, 0, &arena);
    made->tables = ls_take_bytes(&arena, (int64_t)tables.bytes);
  }
  made->size.bytes = arena.bytes;
  made->size.bound += ls_buffers_bound(&problem->sort) + tables.bound;
}

static int is_too_long(const plan *made, const ls_gpu_limits *limits) {
  return made->bin.long_room && !made->samples && !ls_radix_serves(&made->radix, limits);
}

lanesort_workspace_size ls_gpu_ragged_size(const void *problem, const lanesort_options *options,
                                           const ls_gpu_limits *limits) {
  (void)options;
  plan made;
  make_plan(&made, problem, limits, NULL);
  /* A call that will be refused must not fail for want of memory first. */
  if (is_too_long(&made, limits)) made.size.bytes = 0;
  return made.size;
}

static lanesort_status bin_segments(const ls_bin_params *params, const ls_gpu *gpu) {
  ls_launch launch = ls_looping(LS_KERNEL_segmented_bin_32x8, gpu);
  launch.threads = ls_min32(launch.threads, ls_instances[launch.kernel].threads);
  launch.shared_bytes = sizeof(ls_bin_state);
  const int64_t share = (int64_t)launch.threads / LS_LANES * LS_STRETCH;
  LS_TRY(ls_clear(gpu, params->bins.bin_counts, sizeof(ls_bin_counts)));
  return ls_launch_looping(gpu, launch, params->segments.count / share + 1,
                           gpu->limits.tuning.looping_threads_per_sm, params);
}

static lanesort_status sort_short(ls_segment_params *params, const ls_gpu *gpu) {
  const uint32_t word_bytes = ls_code_bits(params->problem.sort.format) / 8;
  ls_launch launch =
      ls_looping(LS_KERNEL_FOR(params->problem.sort.format, segmented_short, 32), gpu);
  params->warp_bytes = ls_short_shared_bytes(
      ls_max32(word_bytes, params->problem.sort.values.width ? params->value_unit : 0));
  launch.threads = ls_min32(launch.threads, gpu->limits.tuning.block_threads);
  while (launch.threads / LS_LANES * params->warp_bytes > gpu->limits.block_shared_bytes)
    launch.threads /= 2;
  launch.shared_bytes = launch.threads / LS_LANES * params->warp_bytes;
  return ls_launch_looping(gpu, launch,
                           ls_divide_up(params->problem.segments.count, launch.threads),
                           gpu->limits.tuning.looping_threads_per_sm, params);
}

static lanesort_status copy_gaps(ls_segment_params *params, const ls_gpu *gpu) {
  const ls_sort_problem *sort = &params->problem.sort;
  const ls_launch launch = ls_looping(LS_KERNEL_segmented_copy_gaps_32x8, gpu);
  int64_t blocks = params->problem.segments.status != NULL;
  if (ls_copies_through(sort)) {
    params->team_log = ls_team_log_for(sort->rows.length, launch);
    blocks = ls_team_blocks(sort->rows.count, sort->rows.length, params->team_log, launch);
  }
  /* Offsets seldom leave gaps, and blocks with nothing to do are not free. */
  const uint32_t threads_per_sm = params->problem.segments.offsets.width
                                      ? 2 * LS_RESIDENT_THREADS
                                      : gpu->limits.tuning.looping_threads_per_sm;
  return blocks ? ls_launch_looping(gpu, launch, blocks, threads_per_sm, params) : LANESORT_OK;
}

static lanesort_status refuse_length(const ls_sort_problem *sort, const ls_gpu *gpu) {
  if (sort->rows.length > UINT32_MAX)
    return LS_FAIL(LANESORT_ERROR_ARGUMENT,
                   "keys: the axis has %" PRId64
                   " items, but on a GPU a ragged call with indices "
                   "takes at most 2^32 of under 64 bits",
                   sort->rows.length);
  return LS_FAIL(LANESORT_ERROR_NO_GPU,
                 "%s has blocks too small for the radix sort, which segments of over %u keys need",
                 gpu->name, ls_longest_binned(sort, &gpu->limits));
}

lanesort_status ls_gpu_ragged_sort(const void *ragged, const lanesort_options *options,
                                   const ls_gpu *gpu, void *workspace) {
  (void)options;
  const ls_ragged_problem *problem = ragged;
  const ls_sort_problem *sort = &problem->sort;
  plan made;
  make_plan(&made, problem, &gpu->limits, workspace);
  if (is_too_long(&made, &gpu->limits)) return refuse_length(sort, gpu);
  LS_TRY(bin_segments(&made.bin, gpu));
  /* First, since it uses the output of indices as a buffer. */
  if (made.samples) {
    LS_TRY(ls_gpu_sample_sort(&made.sample, gpu));
  } else if (made.bin.long_room) {
    LS_TRY(ls_gpu_radix_sort(&made.radix, made.buffers, made.tables, gpu));
  }

  ls_segment_params params = {.bin_counts = made.bin.bins.bin_counts,
                              .value_unit = ls_unit(&sort->values, &sort->values_out, 64),
                              .problem = *problem};
  if (has_output(sort) && problem->segments.count) {
    LS_TRY(ls_sort_binned(problem, &made.bin.bins, gpu));
    if (!made.bin.bins.run_class) LS_TRY(sort_short(&params, gpu));
  }
  return copy_gaps(&params, gpu);
}
