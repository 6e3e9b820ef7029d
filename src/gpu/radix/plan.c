/* The launches are the same whatever the keys: clear the tables, take the histogram of the digits,
 * scan it, and then every pass that could be needed. schedule.h says what each of those does. */
#include "gpu/radix/plan.h"

#include "gpu/buffers.h"
#include "gpu/launch.h"
#include "gpu/radix/params.h"

static uint32_t tile_of(ls_kernel kernel) {
  return ls_instances[kernel].threads * ls_instances[kernel].items;
}

static int64_t rows_of(const ls_radix_job *job) {
  return job->rows ? job->rows : job->problem->rows.count;
}

/* With binned segments these are upper bounds. */
static int64_t segments_of(const ls_radix_job *job) {
  return job->most_longs ? job->most_longs : rows_of(job);
}

static int64_t tiles_of(const ls_radix_job *job, ls_kernel kernel) {
  return rows_of(job) * (ls_divide_up(job->problem->rows.length, tile_of(kernel)) - 1) +
         segments_of(job);
}

static uint32_t onesweep_bytes(const ls_sort_problem *problem, ls_kernel kernel) {
  const ls_instance *instance = &ls_instances[kernel];
  return LS_ONESWEEP_SHARED_BYTES(instance->threads, instance->items, instance->code_bits,
                                  problem->ties);
}

static ls_kernel smallest(ls_family family, const ls_sort_problem *problem) {
  return ls_kernel_above(family, ls_code_bits(problem->format), 0);
}

static ls_kernel small_onesweep(const ls_sort_problem *problem) {
  return smallest(problem->ties ? LS_FAMILY_radix_onesweep_pairs : LS_FAMILY_radix_onesweep_keys,
                  problem);
}

static int fits(const ls_sort_problem *problem, ls_kernel onesweep, const ls_gpu_limits *limits) {
  return ls_instances[onesweep].threads <= limits->block_threads &&
         onesweep_bytes(problem, onesweep) <= limits->block_shared_bytes;
}

/* Small tiles spread few keys over more SMs. Larger ones write longer runs, and so fewer of the
 * part-filled sectors that bound a pass. A huge one takes a whole SM, which then has no other block
 * to run while it waits: that pays only in very long rows, and not for 32-bit keys alone, whose
 * large tiles are long enough. */
static ls_kernel choose_onesweep(const ls_radix_job *job, const ls_gpu_limits *limits) {
  const ls_sort_problem *problem = job->problem;
  const ls_kernel small = small_onesweep(problem), large = ls_next_larger(small),
                  huge = ls_next_larger(large);

  const int64_t each = limits->multiprocessors;
  if (huge != LS_NO_KERNEL && !job->most_longs && fits(problem, huge, limits) &&
      problem->rows.length >= each * tile_of(huge) &&
      tiles_of(job, huge) >= each * limits->tuning.huge_tiles_per_sm)
    return huge;
  const int64_t enough = each * (job->most_longs ? limits->tuning.large_segment_tiles_per_sm
                                                 : limits->tuning.large_tiles_per_sm);
  return fits(problem, large, limits) && tiles_of(job, large) >= enough ? large : small;
}

uint32_t ls_radix_tile_length(const ls_radix_job *job, const ls_gpu_limits *limits) {
  return tile_of(choose_onesweep(job, limits));
}

int ls_radix_serves(const ls_radix_job *job, const ls_gpu_limits *limits) {
  const ls_sort_problem *problem = job->problem;
  const ls_kernel kernel = small_onesweep(problem);
  const int wide_indices = ls_carried_width(problem, LS_INDICES) == 8;
  return fits(problem, kernel, limits) && tiles_of(job, kernel) <= INT32_MAX &&
         !(wide_indices && ls_code_bits(problem->format) == 32);
}

static size_t take_tables(ls_radix_params *params, const ls_radix_job *job, ls_kernel onesweep,
                          void *tables) {
  const int64_t bins = LS_BINS * sizeof(uint64_t), tiles = tiles_of(job, onesweep);
  ls_arena arena = {tables, 0};
  params->summary = ls_take_bytes(&arena, sizeof(ls_key_summary));
  params->counts = ls_take_bytes(&arena, segments_of(job) * job->problem->keys.width * bins);
  params->statuses = ls_take_bytes(&arena, tiles * bins);
  params->owners = ls_take_bytes(&arena, job->most_longs ? tiles * (int64_t)sizeof(uint32_t) : 0);
  return arena.bytes;
}

/* No batch has more than 2^44 rows, so that the bytes of its tables can be counted. */
static ls_radix_job largest_batch(const ls_radix_job *job) {
  ls_radix_job batch = *job;
  if (!job->most_longs) batch.rows = (int64_t)ls_min64(rows_of(job), (int64_t)1 << 44);
  return batch;
}

/* The tables of short rows of narrow keys would be large beside them. Such rows go in batches,
 * whose tables take at most a tenth of what all rows do, or the spare bytes. */
static ls_radix_job first_batch(const ls_radix_job *job, const ls_gpu_limits *limits) {
  const ls_sort_problem *problem = job->problem;
  if (job->most_longs) return *job;
  ls_radix_params params;
  const ls_radix_job largest = largest_batch(job);
  const int64_t rows = largest.rows;
  const int64_t all = (int64_t)take_tables(&params, &largest, choose_onesweep(job, limits), NULL);
  int64_t item = 0;
  for (int operand = 0; operand < LS_TRANSFERS; operand++)
    item += ls_carried_width(problem, operand);
  const int64_t room = rows * problem->rows.length * item / 10 +
                       (int64_t)limits->tuning.table_spare_bytes_per_sm * limits->multiprocessors;
  return (ls_radix_job){.problem = problem,
                        .only_if = job->only_if,
                        .rows = ls_divide_up(rows, ls_divide_up(all, room))};
}

lanesort_workspace_size ls_radix_table_size(const ls_radix_job *job, const ls_gpu_limits *limits) {
  ls_radix_params params;
  const ls_radix_job batch = first_batch(job, limits), largest = largest_batch(job);
  return (lanesort_workspace_size){
      take_tables(&params, &batch, choose_onesweep(job, limits), NULL),
      take_tables(&params, &largest, small_onesweep(job->problem), NULL)};
}

/* The digits that a sort compares, which for a bit range may be fewer than the key's. */
static uint32_t digits_of(const ls_sort_problem *problem) {
  if (!problem->ignored) return problem->keys.width;
  return (uint32_t)ls_divide_up(ls_max32(__builtin_clzll(problem->ignored), 1), LS_DIGIT_BITS);
}

static void set_places(ls_radix_params *params, const ls_sort_problem *problem,
                       ls_operand buffers[LS_TRANSFERS][2]) {
  const ls_operand inputs[] = {problem->keys, problem->values, {0}};
  const ls_operand outputs[] = {problem->keys_out, problem->values_out, problem->indices_out};
  for (int operand = 0; operand < LS_TRANSFERS; operand++) {
    params->places[LS_EVEN_BUFFER][operand] = buffers[operand][0];
    params->places[LS_ODD_BUFFER][operand] = buffers[operand][1];
    params->places[LS_INPUT][operand] = inputs[operand];
    params->places[LS_OUTPUT][operand] = outputs[operand];
    params->in_place |= inputs[operand].width && inputs[operand].data == outputs[operand].data;
  }
  params->value_unit =
      ls_unit(&problem->values, &problem->values_out, ls_code_bits(problem->format));
}

static uint32_t local_sort_bytes(ls_kernel local_sort) {
  return LS_LOCAL_SORT_SHARED_BYTES(tile_of(local_sort), ls_instances[local_sort].code_bits);
}

/* The local sort costs more than a pass. Under 64 bits it spares only two, so there must be enough
 * keys to hide the sample and the launches that a hybrid adds. With keys alone the gain is less
 * than the copy that its three passes need in place. */
static int hybrid_may_pay(const ls_sort_problem *problem, int in_place,
                          const ls_gpu_limits *limits) {
  const int64_t keys = problem->rows.count * problem->rows.length / limits->multiprocessors;
  if (digits_of(problem) != 4) return digits_of(problem) > 4;
  if (problem->ties) return keys >= limits->tuning.hybrid_min_pairs_per_sm;
  return !in_place && keys >= limits->tuning.hybrid_min_keys_per_sm;
}

static uint32_t scan_bytes(uint32_t samples) {
  return (uint32_t)(sizeof(ls_radix_scan_state) + samples * sizeof(uint32_t));
}

static void plan_hybrid(ls_radix_params *params, const ls_sort_problem *problem,
                        ls_kernel local_sort, const ls_gpu_limits *limits) {
  const uint32_t samples = tile_of(smallest(LS_FAMILY_radix_scan, problem));
  if (!hybrid_may_pay(problem, params->in_place, limits) ||
      ls_max32(local_sort_bytes(local_sort), scan_bytes(samples)) > limits->block_shared_bytes)
    return;
  params->lead_passes =
      ls_min32(digits_of(problem) - 2, limits->tuning.hybrid_max_lead_digits) + params->in_place;
  /* The less there is to gain, the more room a group is left to outgrow the estimate. */
  const int gains_little = digits_of(problem) == 4 && !problem->ties;
  params->largest_group = tile_of(local_sort) * (gains_little ? 7 : 8) / 16;
  params->most_samples = samples;
}

static lanesort_status histogram_and_scan(const ls_radix_job *job, ls_radix_params *params,
                                          const ls_gpu *gpu) {
  const ls_sort_problem *problem = job->problem;
  const ls_kernel count = smallest(LS_FAMILY_radix_histogram, problem);
  const uint32_t one_copy = problem->keys.width * LS_BINS * sizeof(uint32_t);
  const uint32_t room =
      ls_min32(gpu->limits.tuning.histogram_shared_bytes, gpu->limits.block_shared_bytes);
  const int64_t chunks = tiles_of(job, count);
  const uint64_t share =
      ls_min64(chunks / segments_of(job), ls_divide_up(chunks, gpu->limits.multiprocessors));
  while (params->copies_log < 5 && 2 * one_copy << params->copies_log <= room &&
         share >> params->copies_log)
    params->copies_log++;
  LS_TRY(ls_launch_resident(gpu, count, chunks, one_copy << params->copies_log, params));
  return ls_launch_resident(gpu, smallest(LS_FAMILY_radix_scan, problem), segments_of(job),
                            scan_bytes(params->most_samples), params);
}

static lanesort_status ready_tables(const ls_radix_job *job, ls_radix_params *params, size_t bytes,
                                    const ls_gpu *gpu) {
  if (!job->most_longs) return ls_clear(gpu, params->summary, bytes);
  params->bin_counts = job->bins->bin_counts;
  params->longs = job->bins->longs;
  params->relative_indices = job->bins->relative_indices;
  return ls_launch_resident(gpu, LS_KERNEL_radix_init_segments_32x1, params->tiles, 0, params);
}

static lanesort_status sort_batch(const ls_radix_job *job, int64_t first_row, ls_kernel onesweep,
                                  ls_operand buffers[LS_TRANSFERS][2], void *tables,
                                  const ls_gpu *gpu) {
  const ls_sort_problem *problem = job->problem;
  ls_radix_params params = {.only_if = job->only_if,
                            .first_row = (uint32_t)first_row,
                            .row_count = (uint32_t)rows_of(job),
                            .tile = tile_of(onesweep),
                            .tiles = (uint32_t)tiles_of(job, onesweep),
                            .ties = problem->ties,
                            .codec = problem->codec,
                            .ignored = problem->ignored,
                            .rows = problem->rows};
  params.tiles_per_row = (uint32_t)ls_divide_up(problem->rows.length, params.tile);
  set_places(&params, problem, buffers);
  LS_TRY(ready_tables(job, &params, take_tables(&params, job, onesweep, tables), gpu));
  const ls_kernel local_sort = smallest(LS_FAMILY_radix_local_sort, problem);
  plan_hybrid(&params, problem, local_sort, &gpu->limits);
  LS_TRY(histogram_and_scan(job, &params, gpu));

  const uint32_t passes = params.lead_passes + digits_of(problem) + params.in_place;
  LS_ASSERT(passes <= LS_MOST_PASSES);
  for (; params.pass < passes; params.pass++) {
    if (params.pass && params.pass == params.lead_passes) {
      const int64_t most = ls_divide_up(rows_of(job) * problem->rows.length, params.largest_group);
      LS_TRY(ls_launch_resident(gpu, local_sort, most, local_sort_bytes(local_sort), &params));
    }
    LS_TRY(ls_launch_resident(gpu, onesweep, params.tiles, onesweep_bytes(problem, onesweep),
                              &params));
  }
  return LANESORT_OK;
}

lanesort_status ls_gpu_radix_sort(const ls_radix_job *job, ls_operand buffers[LS_TRANSFERS][2],
                                  void *tables, const ls_gpu *gpu) {
  const ls_kernel onesweep = choose_onesweep(job, &gpu->limits);
  ls_radix_job batch = first_batch(job, &gpu->limits);
  for (int64_t first = 0, rows = rows_of(job); first < rows; first += batch.rows) {
    batch.rows = (int64_t)ls_min64(rows_of(&batch), rows - first);
    LS_TRY(sort_batch(&batch, first, onesweep, buffers, tables, gpu));
  }
  return LANESORT_OK;
}
