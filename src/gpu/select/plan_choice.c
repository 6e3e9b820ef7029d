/* A row takes a block, after passes over the whole GPU have cut it down to group minima for as long
 * as that pays. Where k is too large for that and the rows are too few to fill the GPU, they are
 * cut into slices. Segments always take a block each. */
#include "gpu/select/plan_choice.h"

#include "gpu/launch.h"
#include "gpu/select/plan_minima.h"

enum { LONGEST_FOR_BLOCK = 1 << 30, LONGEST_SLICE = 1 << 27 };

static uint32_t allowed(uint32_t threads, const ls_gpu_limits *limits) {
  return ls_min32(threads, limits->block_threads);
}

/* ---- A block a row ---- */

/* Ranking the results by comparing all pairs spares a launch, but its work is quadratic. */
static int ranking_pays(const ls_select_problem *problem, const ls_gpu_limits *limits) {
  const int64_t k = problem->count,
                turns = ls_divide_up(problem->rows.count, limits->multiprocessors);
  return k <= limits->tuning.rank_always_k ||
         (k <= limits->tuning.rank_max_k &&
          turns <= limits->tuning.rank_max_pairs_per_sm / (k * k));
}

/* Whether the select makes the minima itself. Ragged rows may be much shorter than their room. */
static int makes_minima(const ls_select_params *params, const ls_gpu_limits *limits) {
  const ls_select_problem *problem = &params->problem;
  const int64_t many =
      (int64_t)limits->tuning.select_reads_rows_percent * limits->multiprocessors / 100;
  return params->top_level && !problem->by_offsets && !problem->lengths.width &&
         problem->keys.step == problem->keys.width && problem->rows.count >= many;
}

/* Many rows want the least work, which is with many items a thread; few rows want the shortest time
 * for one block. */
static void plan_blocks(ls_choice *choice, int64_t candidates, const ls_gpu_limits *limits) {
  ls_select_params *params = &choice->params;
  const ls_select_problem *problem = &params->problem;
  const ls_kernel light = LS_KERNEL_FOR(problem->format, select_block, 8);
  const ls_kernel heavy = LS_KERNEL_FOR(problem->format, select_block, 16);
  const int64_t light_threads = ls_divide_up(candidates, ls_instances[light].items);
  const int crowded = light_threads > LS_LANES && problem->rows.count > limits->multiprocessors &&
                      light_threads > (int64_t)limits->tuning.select_threads_per_sm *
                                          limits->multiprocessors / problem->rows.count;
  choice->kernel =
      crowded || makes_minima(params, limits) || light_threads > ls_instances[light].threads
          ? heavy
          : light;
  if (problem->by_offsets)
    choice->kernel = LS_KERNEL_FOR(problem->format, select_block_segments, 16);
  const ls_instance *instance = &ls_instances[choice->kernel];

  const int sorts = problem->sorted && problem->count > 1 && ranking_pays(problem, limits);
  const int64_t useful =
      (int64_t)ls_max64(ls_divide_up(candidates, instance->items), sorts ? problem->count : 1);
  const uint32_t most =
      crowded && params->top_level ? limits->tuning.select_crowded_threads : instance->threads;
  choice->threads =
      allowed((uint32_t)ls_min64(ls_divide_up(useful, LS_LANES) * LS_LANES, most), limits);

  for (;; choice->threads -= LS_LANES) {
    params->sorts = sorts && problem->count <= choice->threads;
    params->list_items =
        (uint32_t)ls_min64(problem->count, (uint64_t)choice->threads * instance->items);
    /* Levels leave room to filter, but the codes of what is to be sorted must fit in the bins. */
    if (params->top_level)
      params->list_items = 2 * (uint32_t)ls_wanted_entries(problem, params->top_level);
    if (params->sorts)
      params->list_items = ls_min32(
          params->list_items, choice->threads * LS_BINS_PER_THREAD * 32 / instance->code_bits);
    if (ls_select_shared_bytes(params, choice->threads) <= limits->block_shared_bytes) return;
  }
}

static int64_t finished_bytes(int64_t rows) {
  return ls_divide_up(rows, 2) * (int64_t)sizeof(uint64_t);
}

static lanesort_status choose_by_blocks(ls_choice *choice, const ls_gpu *gpu) {
  ls_select_params *params = &choice->params;
  const int64_t rows = params->problem.rows.count, reading = params->blocks_per_row;
  if (!reading) LS_TRY(ls_make_levels(params, gpu));
  if (reading > 1) LS_TRY(ls_clear(gpu, params->finished, finished_bytes(rows)));
  const ls_launch launch = {choice->kernel, 0, choice->threads,
                            ls_select_shared_bytes(params, choice->threads),
                            params->top_level && reading != 1};
  return ls_launch_blocks(gpu, launch, rows * (reading ? reading : 1), params,
                          &params->first_block);
}

/* ---- Many blocks a row ---- */

static int64_t slices_per_row(const ls_select_problem *problem, uint32_t least_log,
                              const ls_gpu_limits *limits) {
  const int64_t entries = ls_key_entries(problem);
  const int64_t filling = ls_divide_up(
      (int64_t)limits->tuning.grid_slices_per_sm * limits->multiprocessors, problem->rows.count);
  const int64_t most = (int64_t)ls_max64(filling, ls_divide_up(entries, LONGEST_SLICE));
  return ls_divide_up(entries, ls_slice_length(entries, most, least_log));
}

/* Whether a block's time on its candidates would be longer than more launches and two more reads.
 */
static int prefers_grid(const ls_select_params *params, int64_t candidates,
                        const ls_gpu_limits *limits) {
  const ls_rows *rows = &params->problem.rows;
  if (params->problem.by_offsets) return 0;
  if (candidates > LONGEST_FOR_BLOCK) return 1;
  if (rows->count >= limits->multiprocessors) return 0;
  const int64_t bytes = rows->count * rows->length * params->problem.keys.width;
  const int64_t reads =
      2 * bytes / limits->multiprocessors / limits->tuning.grid_bytes_per_candidate;
  return candidates * (params->top_level ? 2 : 1) > limits->tuning.grid_launch_candidates + reads;
}

static void take_slice_counts(ls_grid_select *grid, int64_t rows, int64_t count, ls_arena *arena) {
  grid->cuts = ls_take_bytes(arena, rows * (int64_t)sizeof *grid->cuts);
  grid->row_counts = ls_take_bytes(arena, rows * LS_GRID_BINS * 8);
  grid->slice_counts = ls_take_bytes(arena, count * LS_GRID_BINS * 4);
  grid->slice_cuts = ls_take_bytes(arena, (count + rows) * (int64_t)sizeof *grid->slice_cuts);
}

static void plan_grid(ls_choice *choice, const ls_gpu_limits *limits, ls_arena *arena) {
  ls_select_params *params = &choice->params;
  const ls_select_problem *problem = &params->problem;
  params->grid.least_log = ls_log_up(limits->tuning.grid_min_slice_bytes / problem->keys.width);
  params->blocks_per_row = slices_per_row(problem, params->grid.least_log, limits);
  take_slice_counts(&params->grid, problem->rows.count,
                    problem->rows.count * params->blocks_per_row, arena);
}

static lanesort_status choose_by_grid(ls_choice *choice, const ls_gpu *gpu) {
  ls_select_params *params = &choice->params;
  const ls_select_problem *problem = &params->problem;
  const int64_t rows = problem->rows.count, slices = rows * params->blocks_per_row;
  const uint32_t threads = allowed(gpu->limits.tuning.grid_block_threads, &gpu->limits);
  const ls_launch count = {LS_KERNEL_FOR(problem->format, select_grid_histogram, 16), 0, threads,
                           4 * (LS_MAILBOX_WORDS + LS_GRID_BINS + 1), 1};
  ls_launch narrow = {LS_KERNEL_FOR(problem->format, select_grid_narrow, 1), 0,
                      allowed(1024, &gpu->limits), 4 * LS_MAILBOX_WORDS, 0};
  const int64_t passes = ls_divide_up(problem->format.bits, LS_GRID_DIGIT_BITS);
  for (int pass = 0; pass <= passes; pass++, narrow.dependent = 1) {
    params->grid.pass = pass;
    if (pass) LS_TRY(ls_launch_blocks(gpu, count, slices, params, &params->first_block));
    LS_TRY(ls_launch_blocks(gpu, narrow, rows, params, &params->first_block));
  }
  /* For a kth only one block has anything to collect, so it should be a large one. */
  ls_launch collect = {LS_KERNEL_FOR(problem->format, select_grid_collect, 16), 0, threads, 0, 1};
  const ls_instance *instance = &ls_instances[collect.kernel];
  if (problem->count == 1) collect.threads = allowed(instance->threads, &gpu->limits);
  for (;; collect.threads /= 2) {
    const uint64_t listed = ls_min64(problem->count, (uint64_t)collect.threads * instance->items);
    collect.shared_bytes = 4 * (LS_MAILBOX_WORDS + (uint32_t)listed);
    if (collect.shared_bytes <= gpu->limits.block_shared_bytes) break;
  }
  return ls_launch_blocks(gpu, collect, slices, params, &params->first_block);
}

/* ---- plan_choice.h ---- */

int ls_can_choose(const ls_select_problem *problem, const ls_gpu_limits *limits) {
  if (!problem->by_offsets) return 1;
  if (problem->count > limits->tuning.group_minima_max_k || !ls_levels_serve(problem, limits))
    return 0;
  const int64_t mean = problem->rows.length / problem->rows.count;
  /* The keys then lie mostly in a few segments, or are mostly wanted. */
  const int64_t wanted = problem->first + problem->count;
  if (wanted > limits->tuning.rank_max_k &&
      100 * wanted > mean * limits->tuning.select_segment_max_k_percent)
    return 0;
  return problem->rows.count <=
             (int64_t)limits->tuning.select_max_segments_per_sm * limits->multiprocessors ||
         mean >= limits->tuning.select_short_segment_keys + ls_wanted_entries(problem, 0);
}

void ls_plan_choice(ls_choice *choice, const ls_select_problem *problem,
                    const ls_gpu_limits *limits, ls_arena *arena) {
  *choice = (ls_choice){.method = LS_BY_BLOCKS, .params = {.problem = *problem}};
  ls_select_params *params = &choice->params;
  const int64_t candidates = ls_plan_levels(params, limits);
  if (prefers_grid(params, candidates, limits)) {
    params->top_level = 0;
    choice->method = LS_BY_GRID;
    plan_grid(choice, limits, arena);
    return;
  }
  if (problem->by_offsets) params->bin_counts = ls_take_bytes(arena, sizeof(ls_bin_counts));
  ls_take_levels(params, arena);
  plan_blocks(choice, candidates, limits);
  if (!makes_minima(params, limits)) return;
  const int64_t tile_bytes = (int64_t)choice->threads * LS_MINIMA_VECTORS * LS_VECTOR_BYTES;
  params->blocks_per_row = ls_divide_up(problem->rows.length * problem->keys.width,
                                        tile_bytes * limits->tuning.select_read_tiles);
  params->finished = ls_take_bytes(arena, finished_bytes(problem->rows.count));
}

size_t ls_choice_bound(const ls_select_problem *problem, const ls_gpu_limits *limits) {
  const int64_t rows = problem->rows.count, entries = ls_key_entries(problem);
  ls_arena levels = {0, ls_levels_bound(problem, limits)};
  if (problem->by_offsets) {
    ls_take_bytes(&levels, sizeof(ls_bin_counts));
    return levels.bytes;
  }
  if (entries <= limits->tuning.group_minima_min_length) return 0;
  ls_take_bytes(&levels, finished_bytes(rows));

  ls_arena slices = {0};
  ls_grid_select unused;
  const int64_t cut_rows =
      entries > LONGEST_FOR_BLOCK ? rows : (int64_t)ls_min64(rows, limits->multiprocessors);
  const int64_t filling = (int64_t)limits->tuning.grid_slices_per_sm * limits->multiprocessors +
                          cut_rows * ls_divide_up(entries, LONGEST_SLICE);
  const int64_t smallest =
      cut_rows * ls_divide_up(entries * problem->keys.width, limits->tuning.grid_min_slice_bytes);
  take_slice_counts(&unused, cut_rows, (int64_t)ls_min64(filling, smallest), &slices);
  return ls_max64(levels.bytes, slices.bytes);
}

lanesort_status ls_run_choice(ls_choice *choice, const ls_gpu *gpu) {
  return choice->method == LS_BY_BLOCKS ? choose_by_blocks(choice, gpu)
                                        : choose_by_grid(choice, gpu);
}
