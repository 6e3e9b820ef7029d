/* Each level is two launches, for its splitters and its partition. The sort of the buckets follows,
 * and then the repair of any that overflowed. The launches are the same whatever the keys. */
#include "gpu/sample/plan.h"

#include "gpu/buffers.h"
#include "gpu/distribution/plan.h"
#include "gpu/launch.h"

enum { LONGEST_SEGMENT = INT32_MAX - (1 << 16) }; /* Offsets within one are 32-bit. */
enum { RESERVED_BYTES = 1024 };                   /* of shared memory, by the card for each block */

static uint32_t capacity(ls_launch launch) {
  return launch.threads * ls_instances[launch.kernel].items;
}

static uint32_t look_up_bytes(const ls_sample_level *level, ls_key_format format) {
  return ls_look_up_bytes(1u << ls_log_up(level->most_buckets), level->cell_bits,
                          ls_code_bits(format));
}

static int64_t keys_per_sm(const ls_sort_problem *problem, const ls_gpu_limits *limits) {
  return ls_divide_up(problem->rows.count * problem->rows.length, limits->multiprocessors);
}

/* ---- Blocks ---- */

/* What a block's shared memory depends on, beside its size. */
typedef struct block_kind {
  ls_family family;
  uint32_t look_up_bytes; /* 0 for a block that sorts */
  int payload;
  uint32_t extra_bytes;
} block_kind;

static ls_launch block_of(block_kind kind, ls_kernel kernel, uint32_t threads) {
  const ls_instance *instance = &ls_instances[kernel];
  const uint32_t bytes =
      kind.look_up_bytes ? ls_partition_shared_bytes(
                               kind.look_up_bytes, threads * instance->items, instance->code_bits,
                               kind.family == LS_FAMILY_sample_partition_pairs, kind.payload)
                         : ls_distribution_shared_bytes(threads, instance->items,
                                                        instance->code_bits, kind.payload);
  return (ls_launch){kernel, 0, threads, bytes + kind.extra_bytes, 1};
}

/* The block for `keys`, or the largest of which `resident` fit an SM. A `light` one has few items a
 * thread, so it takes less time but more work. It has no threads if not even a warp fits. */
static ls_launch fit_block(block_kind kind, ls_key_format format, int light, int64_t keys,
                           uint32_t resident, const ls_gpu_limits *limits) {
  const ls_kernel lightest = ls_kernel_above(kind.family, ls_code_bits(format), 0);
  const ls_kernel kernel = light ? lightest : ls_next_larger(lightest);
  const uint32_t percent = kind.look_up_bytes ? limits->tuning.partition_shared_percent : 100;
  const uint32_t room =
      ls_min32(limits->block_shared_bytes,
               limits->shared_bytes_per_sm * percent / 100 / resident - RESERVED_BYTES);
  const uint32_t most =
      ls_min32(ls_most_sorting_threads(kernel, limits) / resident, limits->block_threads);
  ls_launch launch =
      block_of(kind, kernel, ls_min32(ls_threads_for(kernel, keys), most / LS_LANES * LS_LANES));
  while (launch.threads && launch.shared_bytes > room)
    launch = block_of(kind, kernel, launch.threads - LS_LANES);
  return launch;
}

static ls_launch splitter_block(const ls_sort_problem *problem, int64_t samples, int64_t segments,
                                const ls_gpu_limits *limits) {
  const block_kind kind = {LS_FAMILY_sample_splitters, 0, 0, LS_SPLITTER_EXTRA_BYTES};
  const ls_launch light = fit_block(kind, problem->format, 1, samples, 1, limits);
  const int one_wave =
      segments * light.threads <= (int64_t)limits->multiprocessors * LS_RESIDENT_THREADS;
  if (5 * capacity(light) >= 4 * samples && one_wave) return light;
  return fit_block(kind, problem->format, 0, samples, 1, limits);
}

static ls_launch partition_block(const ls_sort_problem *problem, uint32_t look_up, int light,
                                 int payload, const ls_gpu_limits *limits) {
  const ls_tuning *tuning = &limits->tuning;
  const block_kind kind = {
      problem->ties ? LS_FAMILY_sample_partition_pairs : LS_FAMILY_sample_partition_keys, look_up,
      payload, 0};
  const uint32_t resident = light ? 1 : tuning->partition_blocks_per_sm;
  const int64_t length = problem->rows.length;
  const int64_t wanted =
      (int64_t)ls_max64(keys_per_sm(problem, limits), tuning->sample_min_tile_keys);
  const ls_launch largest =
      fit_block(kind, problem->format, light, (int64_t)ls_min64(wanted, length), resident, limits);
  if (!largest.threads) return largest;
  const int64_t even = ls_divide_up(length, ls_divide_up(length, capacity(largest)));
  return fit_block(kind, problem->format, light, even, resident, limits);
}

/* The keys that a block should sort, if it can: fewer where that occupies more SMs. */
static int64_t wanted_job_keys(const ls_sort_problem *problem, const ls_gpu_limits *limits) {
  const int64_t share = keys_per_sm(problem, limits) * 100 / limits->tuning.sample_jobs_percent;
  return (int64_t)ls_min64(ls_max64(share, limits->tuning.sample_min_bucket_keys),
                           problem->rows.length);
}

static ls_launch bucket_block(const ls_sort_problem *problem, int light, uint32_t resident,
                              const ls_gpu_limits *limits) {
  const block_kind kind = {
      problem->ties ? LS_FAMILY_sample_bucket_pairs : LS_FAMILY_sample_bucket_keys, 0,
      problem->values.width || problem->indices_out.width, 0};
  const int64_t room =
      wanted_job_keys(problem, limits) * 100 / limits->tuning.sample_small_fill_percent;
  return fit_block(kind, problem->format, light, room, light ? 1 : resident, limits);
}

/* ---- Levels ---- */

/* A level whose segments of `length` keys make `jobs`, and longer ones at most `most`. */
static ls_sample_level level_of(int64_t length, int64_t jobs, int64_t most, uint32_t job_buckets,
                                uint32_t job_samples, uint32_t cell_bits) {
  const int64_t job_keys = ls_divide_up(length, jobs);
  return (ls_sample_level){
      .cell_bits = cell_bits,
      .most_buckets = (uint32_t)(most ? most : ls_divide_up(length, job_keys)) * job_buckets,
      .job_buckets = job_buckets,
      .job_keys = (uint32_t)job_keys,
      .job_samples = job_samples};
}

/* The most jobs of a segment, if each is to have enough samples. */
static int64_t widest_fan_out(const ls_sort_problem *problem, const ls_gpu_limits *limits) {
  const ls_launch largest = splitter_block(problem, INT32_MAX, 1, limits);
  return (int64_t)ls_min64(capacity(largest) / limits->tuning.sample_min_bucket_samples,
                           LS_MOST_BUCKETS / 2);
}

/* The first of two levels gets a power of two of buckets, since its tree is then full. */
static int plan_levels(ls_sample_plan *made, int64_t segments, const ls_gpu_limits *limits) {
  const ls_sort_problem *problem = made->problem;
  const ls_tuning *tuning = &limits->tuning;
  const int64_t length = problem->rows.length, widest = widest_fan_out(problem, limits);
  const int64_t fullest = (int64_t)capacity(made->buckets) * tuning->sample_fill_percent / 100;
  const int64_t mean = (int64_t)ls_min64(wanted_job_keys(problem, limits), fullest);
  const int64_t jobs = ls_divide_up(length, mean);
  /* Jobs with room to spare can do with fewer samples. */
  const uint32_t samples =
      (uint32_t)(tuning->sample_bucket_samples * ls_max64(2 * mean, fullest) / (2 * fullest));
  ls_level_plan *first = &made->of_level[0], *second = &made->of_level[1];
  first->segments = segments;
  made->levels = jobs <= (int64_t)ls_min64(widest, tuning->one_level_max_buckets) ? 1 : 2;
  if (made->levels == 1) {
    first->level = level_of(length, jobs, 0, 2, samples, LS_MOST_CELL_BITS);
    return 1;
  }
  int64_t parts = 2;
  while (parts * parts * tuning->second_level_ratio < jobs || 4 * jobs > 3 * parts * widest)
    parts *= 2;
  if (parts > widest) return 0;
  first->level =
      level_of(length, parts, 0, 1, 2 * tuning->sample_bucket_samples, LS_MOST_CELL_BITS);
  const int64_t keys = problem->rows.count * length, each = ls_divide_up(jobs, parts);
  second->segments =
      made->bins ? keys / first->level.job_keys + segments : segments * first->level.most_buckets;
  second->level =
      level_of(first->level.job_keys, each, (int64_t)ls_min64(each + each / 3 + 2, widest), 2,
               samples, made->bins ? LS_MOST_CELL_BITS : tuning->second_level_cell_bits);
  return 1;
}

/* Both levels have tiles of one size, so that a piece is never longer than a tile. */
static int plan_partitions(ls_sample_plan *made, int light, const ls_gpu_limits *limits) {
  const ls_sort_problem *problem = made->problem;
  const int64_t keys = problem->rows.count * problem->rows.length;
  const uint32_t look_up =
      ls_max32(look_up_bytes(&made->of_level[0].level, problem->format),
               look_up_bytes(&made->of_level[made->levels - 1].level, problem->format));
  const int payload = problem->values.width || (made->levels > 1 && problem->indices_out.width);
  const ls_launch partition = partition_block(problem, look_up, light, payload, limits);
  if (!partition.threads) return 0;
  for (int number = 0; number < made->levels; number++) {
    ls_level_plan *each = &made->of_level[number];
    const int of_rows = !number && !made->bins;
    const uint32_t most_jobs = each->level.most_buckets / each->level.job_buckets;
    each->splitters = splitter_block(problem, (int64_t)most_jobs * each->level.job_samples,
                                     each->segments, limits);
    each->partition = partition;
    each->tiles = of_rows ? each->segments * ls_divide_up(problem->rows.length, capacity(partition))
                          : keys / capacity(partition) + each->segments;
    each->buckets =
        of_rows ? each->segments * most_jobs : keys / each->level.job_keys + each->segments;
    if (ls_max64(each->tiles, each->buckets) > INT32_MAX / 4) return 0;
  }
  return 1;
}

static void take_tables(ls_sample_plan *made, ls_arena *arena) {
  const int64_t keys = made->problem->rows.count * made->problem->rows.length;
  made->state = ls_take_bytes(arena, sizeof(ls_sample_state));
  made->overflows = ls_take_bytes(
      arena, 2 * keys / ls_max32(capacity(made->buckets), 1) * (int64_t)sizeof(ls_overflow));
  for (int number = 0; number < made->levels; number++) {
    ls_level_plan *each = &made->of_level[number];
    ls_sample_level *level = &each->level;
    if (number || made->bins)
      level->tiles = ls_take_bytes(arena, each->tiles * (int64_t)sizeof(ls_sample_tile));
    level->buckets = ls_take_bytes(arena, each->buckets * (int64_t)sizeof(ls_bucket));
    level->models = ls_take_bytes(arena, each->segments * ls_model_bytes(level));
    level->splitters =
        ls_take_bytes(arena, each->buckets * level->job_buckets * (int64_t)sizeof(ls_splitter));
    const int64_t tiles = ls_divide_up(each->tiles, LS_TILE_GROUP) * LS_TILE_GROUP;
    level->offsets = ls_take_bytes(arena, tiles * (level->most_buckets + 1) * 2);
  }
}

static int plan_buckets(ls_sample_plan *made, int64_t segments, int light, uint32_t resident,
                        const ls_gpu_limits *limits) {
  made->buckets = bucket_block(made->problem, light, resident, limits);
  return made->buckets.threads && plan_levels(made, segments, limits);
}

/* Many 32-bit pairs are faster in smaller buckets, unless those would be very many for one level,
 * or call for a second. */
static int plan_blocks(ls_sample_plan *made, int64_t segments, const ls_gpu_limits *limits) {
  const ls_sort_problem *problem = made->problem;
  const ls_tuning *tuning = &limits->tuning;
  const int light = keys_per_sm(problem, limits) <= tuning->sample_light_keys_per_sm;
  uint32_t resident = tuning->bucket_blocks_per_sm;
  while (resident && !plan_buckets(made, segments, light, resident, limits)) resident--;
  if (!resident) return 0;
  const int many_pairs =
      problem->ties && ls_code_bits(problem->format) == 32 &&
      keys_per_sm(problem, limits) >= 8 * (int64_t)tuning->sample_light_keys_per_sm;
  ls_sample_plan smaller = *made;
  if (many_pairs &&
      (made->levels > 1 ||
       (!made->bins && problem->rows.length <= tuning->small_bucket_max_length)) &&
      plan_buckets(&smaller, segments, light, resident + 1, limits))
    *made = smaller;
  return plan_partitions(made, light, limits);
}

int ls_plan_sample_sort(ls_sample_plan *made, const ls_sort_problem *problem, const ls_bins *bins,
                        int64_t most_longs, size_t table_bytes, const ls_gpu_limits *limits,
                        ls_arena *arena) {
  *made = (ls_sample_plan){.problem = problem, .bins = bins};
  if (problem->rows.length > LONGEST_SEGMENT || !ls_is_compact(problem) ||
      !plan_blocks(made, bins ? most_longs : problem->rows.count, limits))
    return 0;
  ls_arena tables = {0};
  take_tables(made, &tables);
  if (tables.bytes > table_bytes) return 0;
  take_tables(made, arena);
  ls_take_buffers(made->buffers, problem, made->levels == 1, arena);
  /* The repair merges keys, so they need a place even if the caller does not want them. */
  if (made->levels == 1 && !problem->keys_out.width)
    made->buffers[LS_KEYS][0] = ls_take_rows(arena, &problem->rows, problem->keys.width);
  return 1;
}

/* ---- Launches ---- */

typedef enum place { INPUT, FIRST_BUFFER, LAST_BUFFER, OUTPUT, SORTED } place;

/* SORTED is the output, with a buffer for keys that are not wanted. */
static const ls_operand *operand_at(const ls_sample_plan *made, place where, int operand) {
  const ls_sort_problem *problem = made->problem;
  const ls_operand *inputs[] = {&problem->keys, &problem->values, NULL};
  const ls_operand *outputs[] = {&problem->keys_out, &problem->values_out, &problem->indices_out};
  if (where == SORTED && operand == LS_KEYS && !problem->keys_out.width) where = FIRST_BUFFER;
  if (where == INPUT) return inputs[operand];
  return where >= OUTPUT ? outputs[operand] : &made->buffers[operand][where == LAST_BUFFER];
}

static ls_pass pass_between(const ls_sample_plan *made, place source, place target) {
  const ls_operand *from[LS_TRANSFERS], *to[LS_TRANSFERS];
  for (int operand = 0; operand < LS_TRANSFERS; operand++) {
    from[operand] = operand_at(made, source, operand);
    to[operand] = operand_at(made, target, operand);
  }
  return ls_make_pass(made->problem, from, to);
}

/* Where the device may find that there are few jobs, blocks loop, so that few start in vain. */
static lanesort_status launch_jobs(const ls_sample_params *params, ls_launch launch, int64_t jobs,
                                   const ls_gpu *gpu) {
  const int may_be_few = params->longs || params->declined;
  return ls_launch_filling(gpu, launch, jobs,
                           may_be_few ? gpu->limits.tuning.sample_threads_per_sm : UINT32_MAX,
                           params);
}

/* A kernel that starts early keeps the share of shared memory that the one before took from the
 * cache, and its first blocks crowd onto the SMs that come free first. After a long partition, that
 * costs a gather far more than waiting does. */
static ls_launch after_partition(ls_launch launch, const ls_sample_plan *made,
                                 const ls_gpu_limits *limits) {
  launch.dependent =
      keys_per_sm(made->problem, limits) < limits->tuning.early_start_max_keys_per_sm;
  return launch;
}

static lanesort_status copy_if_presorted(const ls_sample_plan *made, ls_sample_params params,
                                         const ls_gpu *gpu) {
  const ls_sort_problem *problem = made->problem;
  const ls_launch launch = ls_looping(LS_KERNEL_FOR(problem->format, sample_presorted, 8), gpu);
  const int64_t slices = params.rows * ls_divide_up(params.length, capacity(launch));
  params.pass = pass_between(made, INPUT, OUTPUT);
  params.in_place = problem->keys.data == problem->keys_out.data ||
                    (problem->values.width && problem->values.data == problem->values_out.data);
  return ls_launch_looping(gpu, launch, slices, gpu->limits.tuning.presorted_threads_per_sm,
                           &params);
}

lanesort_status ls_gpu_sample_sort(const ls_sample_plan *made, const ls_gpu *gpu) {
  const ls_sort_problem *problem = made->problem;
  const ls_gpu_limits *limits = &gpu->limits;
  ls_sample_params params = {
      .state = made->state,
      .tile_keys = capacity(made->of_level[0].partition),
      .run_keys = capacity(made->buckets),
      .rows = (uint32_t)problem->rows.count,
      .length = (uint32_t)problem->rows.length,
      .prefetch_tiles = limits->multiprocessors * limits->tuning.prefetch_percent / 100,
      .early_blocks = limits->multiprocessors * limits->tuning.partition_blocks_per_sm,
      .ties = problem->ties,
      .checked = made->declined || (!made->bins && keys_per_sm(problem, limits) >=
                                                       limits->tuning.presorted_min_keys_per_sm),
      .keys_wanted = problem->keys_out.width != 0,
      .declined = made->declined,
      .overflows = made->overflows};
  params.tiles_per_row = (uint32_t)ls_divide_up(params.length, params.tile_keys);
  if (made->bins) {
    params.relative_indices = made->bins->relative_indices;
    params.bin_counts = made->bins->bin_counts;
    params.longs = made->bins->longs;
  }
  if (made->bins || params.checked) LS_TRY(ls_clear(gpu, made->state, sizeof *made->state));
  if (params.checked) LS_TRY(copy_if_presorted(made, params, gpu));

  for (place source = INPUT; source != LAST_BUFFER; params.level_number++) {
    const ls_level_plan *each = &made->of_level[params.level_number];
    const place target = (int)params.level_number + 1 < made->levels ? FIRST_BUFFER : LAST_BUFFER;
    params.level = each->level;
    params.look_up_bytes = look_up_bytes(&each->level, problem->format);
    params.pass = pass_between(made, source, target);
    const ls_launch splitters =
        source == INPUT ? each->splitters : after_partition(each->splitters, made, limits);
    const int64_t segments =
        made->bins ? ls_filling_blocks(gpu, splitters, each->segments, 2 * LS_RESIDENT_THREADS)
                   : each->segments;
    LS_TRY(launch_jobs(&params, splitters, segments, gpu));
    LS_TRY(launch_jobs(&params, each->partition, each->tiles, gpu));
    params.source = each->level;
    source = target;
  }
  params.pass = pass_between(made, LAST_BUFFER, SORTED);
  LS_TRY(launch_jobs(&params, after_partition(made->buckets, made, limits),
                     made->of_level[made->levels - 1].buckets, gpu));
  ls_launch repair = ls_looping(LS_KERNEL_FOR(problem->format, sample_repair, 1), gpu);
  repair.shared_bytes = sizeof(uint64_t);
  return ls_launch_looping(gpu, repair,
                           ls_divide_up(problem->rows.count * params.length, repair.threads),
                           LS_RESIDENT_THREADS, &params);
}
