/* A row gets a power-of-two team of threads, and the instances differ in their items a thread. So a
 * length between two powers of two finds a shape that is at most a quarter too large, or half for
 * 64-bit keys. */
#include "gpu/tile/plan.h"

#include "gpu/distribution/plan.h"
#include "gpu/launch.h"
#include "gpu/tile/params.h"

static int is_packed(const ls_sort_problem *problem) {
  return problem->ties || ls_code_bits(problem->format) == 64;
}

static int serves(const ls_instance *instance, const ls_sort_problem *problem) {
  return instance->code_bits == ls_code_bits(problem->format) &&
         instance->family == (is_packed(problem) ? LS_FAMILY_tile_pairs : LS_FAMILY_tile_keys);
}

static uint32_t state_bytes(const ls_instance *instance, uint32_t threads) {
  const int binned =
      instance->family == LS_FAMILY_segmented_keys || instance->family == LS_FAMILY_segmented_pairs;
  return binned ? (uint32_t)sizeof(ls_binned_state) + 4 * threads : 0;
}

static uint32_t shared_bytes(const ls_instance *instance, uint32_t threads) {
  const int packed =
      instance->family == LS_FAMILY_tile_pairs || instance->family == LS_FAMILY_segmented_pairs;
  return ls_slots(threads, instance->items) * (instance->code_bits / 8 + 4 * packed) +
         state_bytes(instance, threads);
}

static uint32_t most_threads(const ls_instance *instance, const ls_gpu_limits *limits) {
  uint32_t threads = limits->block_threads;
  while (threads > instance->threads ||
         shared_bytes(instance, threads) > limits->block_shared_bytes)
    threads /= 2;
  return threads;
}

uint32_t ls_longest_tile(const ls_sort_problem *problem, const ls_gpu_limits *limits) {
  uint32_t longest = 0;
  for (const ls_instance *each = ls_instances; each < ls_instances + LS_KERNEL_COUNT; each++)
    if (serves(each, problem) && !(each->items & (each->items - 1)))
      longest = ls_max32(longest, most_threads(each, limits) * each->items);
  return longest;
}

uint32_t ls_longest_coalesced_tile(const ls_sort_problem *problem, const ls_gpu_limits *limits) {
  const uint32_t rows =
      ls_lies_across(&problem->rows, &problem->keys) ? limits->tuning.across_min_rows : 1;
  return ls_longest_tile(problem, limits) / rows;
}

static uint32_t team_log(const ls_instance *instance, uint32_t length) {
  return ls_log_up((uint64_t)ls_divide_up(length, instance->items));
}

/* A thread's work times the turns that the threads take. With few tiles there is only one turn, so
 * fewer items a thread win. */
static double cost(const ls_instance *instance, const ls_sort_problem *problem, uint32_t length,
                   int64_t tiles, const ls_gpu_limits *limits) {
  const uint32_t levels = team_log(instance, length), depth = ls_log_up(instance->items);
  const uint32_t own_stages = depth * (depth + 1) / 2 + levels * depth;
  const uint32_t item = limits->tuning.move_issue_slots +
                        is_packed(problem) * limits->tuning.pack_issue_slots + own_stages * 4 / 3 +
                        levels * (levels + 1) / 2 * limits->tuning.stage_issue_slots;
  const int64_t threads = ls_divide_up(tiles, limits->multiprocessors) << levels;
  return (double)(limits->tuning.thread_issue_slots + item * instance->items) *
         (double)ls_max64((uint64_t)threads, limits->tuning.busy_threads_per_sm);
}

static ls_kernel cheapest(const ls_sort_problem *problem, uint32_t length, int64_t tiles,
                          const ls_gpu_limits *limits) {
  int best = -1;
  double least = 0;
  for (int kernel = 0; kernel < LS_KERNEL_COUNT; kernel++) {
    const ls_instance *each = &ls_instances[kernel];
    if (!serves(each, problem) || most_threads(each, limits) * each->items < length) continue;
    const double its = cost(each, problem, length, tiles, limits);
    if (best >= 0 && its >= least) continue;
    best = kernel;
    least = its;
  }
  LS_ASSERT(best >= 0);
  return (ls_kernel)best;
}

static uint32_t block_threads(const ls_sort_problem *problem, uint32_t team, int64_t tiles,
                              const ls_gpu_limits *limits) {
  const uint32_t threads =
      ls_any_lies_across(problem)
          ? ls_max32(limits->tuning.across_block_threads, team * limits->tuning.across_min_rows)
          : limits->tuning.block_threads;
  /* No larger than the rows need, nor so large that SMs go idle. */
  const int64_t share = ls_divide_up(tiles, limits->multiprocessors);
  const uint64_t useful = (uint64_t)team << ls_log_up(ls_min64(problem->rows.count, share));
  return ls_max32((uint32_t)ls_min64(threads, useful), ls_max32(team, LS_LANES));
}

/* `length` is that of the operand's tiles. */
static ls_access access_of(const ls_tile_params *params, const ls_operand *operand,
                           int64_t length) {
  const ls_rows *rows = &params->problem.rows;
  if (ls_lies_across(rows, operand)) return LS_ACROSS;
  if (params->team_log >= 5 || rows->length > params->tile_length) return LS_ALONG;
  const int end_to_end = rows->rank == 1 && operand->step == operand->width &&
                         operand->strides[0] == length * operand->width;
  const int exact = (length * length << params->rows_log) <= LS_ROW_UNIT;
  return end_to_end && exact ? LS_DENSE : LS_ALONG;
}

/* Slots widen to 8 bytes for values that can move so, if there is room. */
static ls_launch plan_launch(ls_tile_params *params, ls_kernel kernel, uint32_t threads,
                             const ls_gpu_limits *limits) {
  const ls_sort_problem *problem = &params->problem;
  const ls_instance *instance = &ls_instances[kernel];
  ls_launch launch = {kernel, 0, threads, shared_bytes(instance, threads), 0};
  const uint32_t wide_bytes =
      ls_slots(threads, instance->items) * (8 + 4) + state_bytes(instance, threads);
  const int has_room = problem->values.width && wide_bytes <= limits->block_shared_bytes;
  params->value_unit =
      ls_unit(&problem->values, &problem->values_out, has_room ? 64 : instance->code_bits);
  if (has_room && params->value_unit == 8) launch.shared_bytes = wide_bytes;
  return launch;
}

static lanesort_status sort_tiles(const ls_sort_problem *problem, uint32_t tile_length,
                                  uint32_t first_kept, uint32_t kept, const ls_gpu *gpu) {
  const int64_t per_row = ls_divide_up(problem->rows.length, tile_length);
  const int64_t tiles = per_row * problem->rows.count;
  const ls_kernel kernel = cheapest(problem, tile_length, tiles, &gpu->limits);
  const ls_instance *instance = &ls_instances[kernel];

  ls_tile_params params = {
      .tile_length = tile_length, .first_kept = first_kept, .kept = kept, .problem = *problem};
  params.reciprocal = (LS_ROW_UNIT - 1) / tile_length + 1;
  params.kept_reciprocal = (LS_ROW_UNIT - 1) / kept + 1;
  params.team_log = team_log(instance, tile_length);
  params.position_bits = ls_log_up(instance->items) + params.team_log;

  const uint32_t threads =
      ls_min32(block_threads(problem, 1u << params.team_log, tiles, &gpu->limits),
               most_threads(instance, &gpu->limits));
  params.rows_log = ls_log_up(threads) - params.team_log;

  const ls_launch launch = plan_launch(&params, kernel, threads, &gpu->limits);

  params.keys = access_of(&params, &problem->keys, tile_length);
  params.values = access_of(&params, &problem->values, tile_length);
  params.keys_out = access_of(&params, &problem->keys_out, kept);
  params.values_out = access_of(&params, &problem->values_out, kept);
  params.indices_out = access_of(&params, &problem->indices_out, kept);
  params.stores_both = problem->keys_out.width && problem->indices_out.width == 8 &&
                       problem->indices_out.step == 8 && params.keys_out == params.indices_out;
  params.row_groups = ls_divide_up(problem->rows.count, (int64_t)1 << params.rows_log);

  return ls_launch_blocks(gpu, launch, params.row_groups * per_row, &params, &params.first_block);
}

lanesort_status ls_sort_tiles(const ls_sort_problem *problem, uint32_t tile_length,
                              const ls_gpu *gpu) {
  return sort_tiles(problem, tile_length, 0, tile_length, gpu);
}

lanesort_status ls_sort_and_trim(const ls_sort_problem *problem, uint32_t first, uint32_t count,
                                 const ls_gpu *gpu) {
  LS_ASSERT(problem->ties && !problem->values.width && (!first || count == 1));
  return sort_tiles(problem, (uint32_t)problem->rows.length, first, count, gpu);
}

/* ---- Binned segments ---- */

static ls_kernel binned_kernel(const ls_sort_problem *problem) {
  if (!is_packed(problem)) return LS_KERNEL_segmented_keys_32x32;
  return ls_code_bits(problem->format) == 32 ? LS_KERNEL_segmented_pairs_32x32
                                             : LS_KERNEL_segmented_pairs_64x16;
}

uint32_t ls_longest_binned(const ls_sort_problem *problem, const ls_gpu_limits *limits) {
  const ls_instance *instance = &ls_instances[binned_kernel(problem)];
  return most_threads(instance, limits) * instance->items;
}

static int are_few(const ls_segments *segments, const ls_gpu_limits *limits) {
  return segments->count <= limits->multiprocessors;
}

/* A run needs the packed sort, which keys alone of up to 32 bits are otherwise spared. The shortest
 * segments are faster a lane each. */
uint32_t ls_run_class(const ls_ragged_problem *problem, const ls_gpu_limits *limits) {
  const ls_sort_problem *sort = &problem->sort;
  if (!problem->segments.offsets.width || !is_packed(sort) || are_few(&problem->segments, limits))
    return 0;
  const uint32_t run = LS_LANES * ls_instances[binned_kernel(sort)].items;
  const int64_t mean = sort->rows.length / problem->segments.count;
  const int pays = mean >= limits->tuning.run_min_mean &&
                   mean <= run * limits->tuning.run_max_mean_percent / 100;
  return pays ? ls_log_up(run) : 0;
}

/* A launch of the network serves each class that fits its block, and one of the distribution sort a
 * single class. For a few segments the largest block serves all, which spares launches. */
lanesort_status ls_sort_binned(const ls_ragged_problem *problem, const ls_bins *bins,
                               const ls_gpu *gpu) {
  const ls_sort_problem *sort = &problem->sort;
  const ls_gpu_limits *limits = &gpu->limits;
  const ls_kernel kernel = binned_kernel(sort);
  const uint32_t items = ls_instances[kernel].items,
                 most = most_threads(&ls_instances[kernel], limits);
  const int few = are_few(&problem->segments, limits);
  const uint32_t fewest = few ? most : ls_min32(limits->tuning.binned_min_block_threads, most);
  ls_binned_params params = {.tile.problem = *sort,
                             .bins = *bins,
                             .segments = problem->segments.count,
                             .offsets = problem->segments.offsets};
  for (uint32_t size = LS_SHORT_CLASS + 1; 1u << size <= most * items; size++) {
    const int holds_runs = size <= bins->run_class;
    const int64_t segments = ls_most_of_class(&sort->rows, &problem->segments, size, holds_runs);
    if (!segments) break;
    if (!few && !holds_runs && ls_distribution_suits_class(sort, size, limits)) {
      LS_TRY(ls_distribute_segments(sort, bins, size, segments, gpu));
      continue;
    }
    const uint32_t threads = ls_max32(fewest, (1u << size) / items);
    params.least_class = size;
    while (2u << size <= threads * items &&
           (few || size < bins->run_class || !ls_distribution_suits_class(sort, size + 1, limits)))
      size++;
    params.tile.position_bits = size;
    const ls_launch launch = plan_launch(&params.tile, kernel, threads, limits);
    params.state_offset = launch.shared_bytes - state_bytes(&ls_instances[kernel], threads);
    LS_TRY(ls_launch_looping(gpu, launch, segments, limits->tuning.binned_threads_per_sm, &params));
  }
  return LANESORT_OK;
}
