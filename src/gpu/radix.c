/* The launches are the same whatever the keys: clear the tables, count the digits, survey the
 * counts, and then every step that could be needed. kernels/step.h says what each of those does. */
#include "gpu/radix.h"

#include <string.h>

#include "gpu/buffers.h"
#include "gpu/launch.h"

static uint32_t tile_of(ls_kernel kernel) {
  return ls_instances[kernel].threads * ls_instances[kernel].items;
}

static int64_t rows_of(const ls_radix_job *job) {
  return job->rows ? job->rows : job->problem->rows.count;
}

/* With listed segments these are upper bounds. */
static int64_t stretches_of(const ls_radix_job *job) {
  return job->most_longs ? job->most_longs : rows_of(job);
}

static int64_t tiles_of(const ls_radix_job *job, ls_kernel kernel) {
  return rows_of(job) * (ls_divide_up(job->problem->rows.length, tile_of(kernel)) - 1) +
         stretches_of(job);
}

static uint32_t partition_bytes(const ls_sort_problem *problem, ls_kernel kernel) {
  const ls_instance *instance = &ls_instances[kernel];
  return ls_partition_shared_bytes(instance->threads, instance->items, instance->code_bits,
                                   problem->ties);
}

/* The first instance of a file for these keys. Any with more items follow it. */
static ls_kernel first_instance(const char *file, const ls_sort_problem *problem) {
  int kernel = 0;
  while (strcmp(ls_instances[kernel].file, file) != 0 ||
         ls_instances[kernel].code_bits != ls_code_bits(problem->format))
    kernel++;
  return (ls_kernel)kernel;
}

static ls_kernel small_partition(const ls_sort_problem *problem) {
  return first_instance(problem->ties ? "partition_ranked" : "partition_keys", problem);
}

static int fits(const ls_sort_problem *problem, ls_kernel partition, const ls_gpu_limits *limits) {
  return ls_instances[partition].threads <= limits->block_threads &&
         partition_bytes(problem, partition) <= limits->block_shared;
}

/* Small tiles spread few keys over more multiprocessors. Larger ones write longer runs, and so
 * fewer of the part-filled sectors that bound a pass. A huge one takes a whole multiprocessor,
 * which then has no other block to run while it waits: that pays only in very long rows, and not
 * for 32-bit keys alone, whose large tiles are long enough. */
static ls_kernel choose_partition(const ls_radix_job *job, const ls_gpu_limits *limits) {
  const ls_sort_problem *problem = job->problem;
  const ls_kernel small = small_partition(problem), large = (ls_kernel)(small + 1),
                  huge = (ls_kernel)(small + 2);

  const int64_t each = limits->multiprocessors;
  const int has_huge = problem->ties || ls_code_bits(problem->format) == 64;
  if (has_huge && !job->most_longs && fits(problem, huge, limits) &&
      problem->rows.length >= each * tile_of(huge) &&
      tiles_of(job, huge) >= each * ls_tuned.huge_tiles)
    return huge;
  const int64_t enough =
      each * (job->most_longs ? ls_tuned.large_listed_tiles : ls_tuned.large_tiles);
  return fits(problem, large, limits) && tiles_of(job, large) >= enough ? large : small;
}

uint32_t ls_radix_tile_length(const ls_radix_job *job, const ls_gpu_limits *limits) {
  return tile_of(choose_partition(job, limits));
}

int ls_radix_serves(const ls_radix_job *job, const ls_gpu_limits *limits) {
  const ls_sort_problem *problem = job->problem;
  const ls_kernel kernel = small_partition(problem);
  const int wide_indices = ls_carried_width(problem, LS_INDICES) == 8;
  return fits(problem, kernel, limits) && tiles_of(job, kernel) <= INT32_MAX &&
         !(wide_indices && ls_code_bits(problem->format) == 32);
}

static size_t take_tables(ls_radix_params *params, const ls_radix_job *job, ls_kernel partition,
                          void *tables) {
  const int64_t bins = LS_BINS * sizeof(uint64_t), tiles = tiles_of(job, partition);
  ls_arena arena = {tables, 0};
  params->survey = ls_take_bytes(&arena, sizeof(ls_survey));
  params->counts = ls_take_bytes(&arena, stretches_of(job) * job->problem->keys.width * bins);
  params->statuses = ls_take_bytes(&arena, tiles * bins);
  params->owners = ls_take_bytes(&arena, job->most_longs ? tiles * (int64_t)sizeof(uint32_t) : 0);
  return arena.bytes;
}

/* The tables of short rows of narrow keys would be large beside them. Such rows go in batches,
 * whose tables take at most a tenth of what all rows do, or the spare bytes. */
static ls_radix_job first_batch(const ls_radix_job *job, const ls_gpu_limits *limits) {
  const ls_sort_problem *problem = job->problem;
  if (job->most_longs) return *job;
  ls_radix_params params;
  const int64_t rows = problem->rows.count;
  const int64_t all = (int64_t)take_tables(&params, job, choose_partition(job, limits), NULL);
  int64_t item = 0;
  for (int operand = 0; operand < LS_TRANSFERS; operand++)
    item += ls_carried_width(problem, operand);
  const int64_t room = rows * problem->rows.length * item / 10 +
                       (int64_t)ls_tuned.spare_bytes * limits->multiprocessors;
  return (ls_radix_job){.problem = problem, .rows = ls_divide_up(rows, ls_divide_up(all, room))};
}

lanesort_workspace_size ls_radix_table_size(const ls_radix_job *job, const ls_gpu_limits *limits) {
  ls_radix_params params;
  const ls_radix_job batch = first_batch(job, limits);
  return (lanesort_workspace_size){
      take_tables(&params, &batch, choose_partition(job, limits), NULL),
      take_tables(&params, job, small_partition(job->problem), NULL)};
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

static uint32_t finish_bytes(ls_kernel finish) {
  return ls_finish_shared_bytes(tile_of(finish), ls_instances[finish].code_bits);
}

/* The finish costs more than a pass. Under 64 bits it spares only two, so there must be enough
 * keys to hide the sample and the launches that a hybrid adds. With keys alone the gain is less
 * than the copy that its three steps need in place. */
static int hybrid_may_pay(const ls_sort_problem *problem, int in_place,
                          const ls_gpu_limits *limits) {
  const int64_t keys = problem->rows.count * problem->rows.length / limits->multiprocessors;
  if (digits_of(problem) != 4) return digits_of(problem) > 4;
  if (problem->ties) return keys >= ls_tuned.least_hybrid_keys;
  return !in_place && keys >= ls_tuned.least_hybrid_keys_alone;
}

static uint32_t survey_bytes(uint32_t samples) {
  return (uint32_t)(sizeof(ls_survey_state) + samples * sizeof(uint32_t));
}

static void plan_hybrid(ls_radix_params *params, const ls_sort_problem *problem, ls_kernel finish,
                        const ls_gpu_limits *limits) {
  const uint32_t samples = tile_of(first_instance("radix_survey", problem));
  if (!hybrid_may_pay(problem, params->in_place, limits) ||
      ls_max32(finish_bytes(finish), survey_bytes(samples)) > limits->block_shared)
    return;
  params->lead_steps =
      ls_min32(digits_of(problem) - 2, ls_tuned.most_lead_digits) + params->in_place;
  /* The less there is to gain, the more room a group is left to outgrow the estimate. */
  const int gains_little = digits_of(problem) == 4 && !problem->ties;
  params->largest_group = tile_of(finish) * (gains_little ? 7 : 8) / 16;
  params->most_samples = samples;
}

static lanesort_status survey(const ls_radix_job *job, ls_radix_params *params, const ls_gpu *gpu) {
  const ls_sort_problem *problem = job->problem;
  const ls_kernel count = first_instance("radix_count", problem);
  const uint32_t one_copy = problem->keys.width * LS_BINS * sizeof(uint32_t);
  const uint32_t room = ls_min32(ls_tuned.count_bytes, gpu->limits.block_shared);
  const int64_t chunks = tiles_of(job, count);
  const uint64_t share =
      ls_min64(chunks / stretches_of(job), ls_divide_up(chunks, gpu->limits.multiprocessors));
  while (params->copies_log < 5 && 2 * one_copy << params->copies_log <= room &&
         share >> params->copies_log)
    params->copies_log++;
  LS_TRY(ls_launch_resident(gpu, count, chunks, one_copy << params->copies_log, params));
  return ls_launch_resident(gpu, first_instance("radix_survey", problem), stretches_of(job),
                            survey_bytes(params->most_samples), params);
}

static lanesort_status ready_tables(const ls_radix_job *job, ls_radix_params *params, size_t bytes,
                                    const ls_gpu *gpu) {
  if (!job->most_longs) return ls_clear(gpu, params->survey, bytes);
  params->census = job->lists->census;
  params->longs = job->lists->longs;
  params->relative_indices = job->lists->relative_indices;
  return ls_launch_resident(gpu, LS_KERNEL_radix_list_32x1, params->tiles, 0, params);
}

static lanesort_status sort_batch(const ls_radix_job *job, int64_t first_row, ls_kernel partition,
                                  ls_operand buffers[LS_TRANSFERS][2], void *tables,
                                  const ls_gpu *gpu) {
  const ls_sort_problem *problem = job->problem;
  ls_radix_params params = {.first_row = (uint32_t)first_row,
                            .row_count = (uint32_t)rows_of(job),
                            .tile = tile_of(partition),
                            .tiles = (uint32_t)tiles_of(job, partition),
                            .ties = problem->ties,
                            .codec = problem->codec,
                            .ignored = problem->ignored,
                            .rows = problem->rows};
  params.tiles_per_row = (uint32_t)ls_divide_up(problem->rows.length, params.tile);
  set_places(&params, problem, buffers);
  LS_TRY(ready_tables(job, &params, take_tables(&params, job, partition, tables), gpu));
  const ls_kernel finish = first_instance("radix_finish", problem);
  plan_hybrid(&params, problem, finish, &gpu->limits);
  LS_TRY(survey(job, &params, gpu));

  const uint32_t steps = params.lead_steps + digits_of(problem) + params.in_place;
  for (; params.step < steps; params.step++) {
    if (params.step && params.step == params.lead_steps) {
      const int64_t most = ls_divide_up(rows_of(job) * problem->rows.length, params.largest_group);
      LS_TRY(ls_launch_resident(gpu, finish, most, finish_bytes(finish), &params));
    }
    LS_TRY(ls_launch_resident(gpu, partition, params.tiles, partition_bytes(problem, partition),
                              &params));
  }
  return LANESORT_OK;
}

lanesort_status ls_radix_sort(const ls_radix_job *job, ls_operand buffers[LS_TRANSFERS][2],
                              void *tables, const ls_gpu *gpu) {
  const ls_kernel partition = choose_partition(job, &gpu->limits);
  ls_radix_job batch = first_batch(job, &gpu->limits);
  for (int64_t first = 0, rows = rows_of(job); first < rows; first += batch.rows) {
    batch.rows = (int64_t)ls_min64(rows_of(&batch), rows - first);
    LS_TRY(sort_batch(&batch, first, partition, buffers, tables, gpu));
  }
  return LANESORT_OK;
}
