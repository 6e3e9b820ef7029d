/* A block's size sets that of its sample and of its list, so it is the least whose candidates
 * should fit, unless the rows are too few to fill the GPU with such blocks. */
#include "gpu/bracket/plan.h"

#include "gpu/bracket/params.h"
#include "gpu/launch.h"

enum { LONGEST_ROW = 1 << 30, MARK_ALIGNMENT_KEYS = 512 };

typedef struct plan {
  ls_launch launch; /* with no threads if the method does not suit */
  uint32_t positions_offset;
  int shares;              /* whether several blocks read a row: */
  uint32_t cluster_blocks; /* those of a cluster, or if this is 1, those of mark.c */
} plan;

static int is_kth(const ls_select_problem *problem) { return problem->count == 1; }
static int sorts(const ls_select_problem *problem) { return problem->sorted && !is_kth(problem); }

static int marks(const plan *made) { return made->shares && made->cluster_blocks == 1; }

static uint32_t wanted_items(const ls_select_problem *problem) {
  return (uint32_t)ls_min64(problem->first + problem->count, problem->rows.length);
}

static float sigmas(const ls_tuning *tuning) { return (float)tuning->bracket_sigma_tenths / 10; }

static int has_compact_operands(const ls_select_problem *problem) {
  const ls_rows *rows = &problem->rows;
  return ls_can_compact(rows, &problem->keys) && ls_can_compact(rows, &problem->keys_out) &&
         ls_can_compact(rows, &problem->indices_out);
}

/* A block that streams a row recovers cheaply from a full list in a top-k. The other two must read
 * the row again, so they leave more room for chance. */
static int candidates_fit(const ls_select_problem *problem, uint32_t threads, int shares,
                          const ls_tuning *tuning) {
  const uint32_t room = threads * LS_OWN_CANDIDATES, wanted = wanted_items(problem);
  if (problem->rows.length <= room) return 1;
  const float length = (float)problem->rows.length, samples = (float)(threads * LS_OWN_SAMPLES);
  const float share = (float)wanted / length;
  const float margin = ls_sample_margin(share, samples, sigmas(tuning)) + 1;
  float inside = is_kth(problem) ? 2 * margin : share * samples + margin;
  if (shares || is_kth(problem))
    inside += ls_sample_margin(inside / samples, samples, sigmas(tuning));
  return (is_kth(problem) || wanted <= room / 4 * 3) &&
         inside / samples * length * 100 <= (float)room * (float)tuning->bracket_fill_percent;
}

static ls_kernel kernel_for(const ls_select_problem *problem, uint32_t threads,
                            const ls_gpu_limits *limits) {
  if (is_kth(problem)) return LS_KERNEL_FOR(problem->format, bracket_kth, 1);
  const ls_kernel light = LS_KERNEL_FOR(problem->format, bracket_top, 4);
  const int few = problem->rows.count <=
                  (int64_t)limits->tuning.bracket_light_rows_per_sm * limits->multiprocessors;
  const int fits = wanted_items(problem) <= threads * LS_LIGHT_ITEMS;
  return !sorts(problem) || (few && fits) ? light : ls_next_larger(light);
}

static plan plan_block(const ls_select_problem *problem, uint32_t threads,
                       const ls_gpu_limits *limits) {
  const ls_kernel kernel = kernel_for(problem, threads, limits);
  const uint32_t code_bits = ls_code_bits(problem->format), slots = threads * LS_OWN_CANDIDATES;
  uint32_t offset = ls_candidate_keys_offset(threads) + slots * (code_bits / 8);
  if (sorts(problem))
    offset = ls_max32(
        offset, ls_distribution_shared_bytes(threads, ls_instances[kernel].items, code_bits, 0));
  offset = (uint32_t)ls_divide_up(offset, LS_VECTOR_BYTES) * LS_VECTOR_BYTES;
  return (plan){{kernel, 0, threads, offset + slots * 4, 0}, offset, 0, 1};
}

/* A cluster spares a launch, but a row that is too long for its few blocks needs the whole GPU. */
static uint32_t cluster_blocks(const ls_select_problem *problem, const ls_gpu_limits *limits) {
  if (limits->architecture < LS_CLUSTER_ARCHITECTURE) return 1;
  const ls_tuning *tuning = &limits->tuning;
  const int64_t filling =
      (int64_t)tuning->bracket_cluster_sm_percent * limits->multiprocessors / 100;
  uint32_t blocks = LS_MOST_CLUSTER_BLOCKS;
  while (blocks > 2 && blocks * problem->rows.count > filling) blocks /= 2;
  const int64_t slice_bytes = problem->rows.length * problem->keys.width / blocks;
  return slice_bytes <= tuning->bracket_cluster_max_slice_bytes ? blocks : 1;
}

static plan make_plan(const ls_select_problem *problem, const ls_gpu_limits *limits) {
  const ls_tuning *tuning = &limits->tuning;
  const ls_rows *rows = &problem->rows;
  plan made = {0};
  const uint32_t least = is_kth(problem) ? tuning->bracket_min_kth : tuning->bracket_min_k;
  if (problem->by_offsets || wanted_items(problem) < least || problem->count > LONGEST_ROW ||
      problem->first >= LONGEST_ROW || rows->length < tuning->bracket_min_length ||
      rows->length > LONGEST_ROW || !has_compact_operands(problem))
    return made;
  int shares =
      rows->length >= tuning->bracket_shared_min_length &&
      rows->count * 100 <= (int64_t)tuning->bracket_shared_rows_percent * limits->multiprocessors;
  const uint32_t cluster = shares ? cluster_blocks(problem, limits) : 1;
  if (shares && cluster == 1 && is_kth(problem)) { /* It cannot be found by marks. */
    if (rows->length >= tuning->bracket_lone_kth_max_length) return made;
    shares = 0;
  }

  const int64_t filling =
      shares ? tuning->bracket_shared_threads
             : (int64_t)tuning->bracket_threads_per_sm * limits->multiprocessors / rows->count;
  const int64_t useful = (int64_t)ls_min64(filling, rows->length / LS_OWN_SAMPLES);
  for (uint32_t threads = ls_min32(tuning->bracket_min_threads, limits->block_threads);
       threads <= limits->block_threads && (!made.launch.threads || threads <= useful);
       threads *= 2) {
    const plan next = plan_block(problem, threads, limits);
    if (threads > ls_instances[next.launch.kernel].threads ||
        next.launch.shared_bytes > limits->block_shared_bytes)
      break;
    if (candidates_fit(problem, threads, shares, tuning)) made = next;
  }
  made.shares = shares;
  made.cluster_blocks = cluster;
  return made;
}

static uint32_t row_mark_words(const ls_select_problem *problem) {
  return (uint32_t)ls_divide_up(problem->rows.length + LS_QUAD - 1, MARK_ALIGNMENT_KEYS) *
         (MARK_ALIGNMENT_KEYS / 32);
}

static ls_bracket_params make_params(const ls_select_problem *problem, const plan *made,
                                     const ls_tuning *tuning) {
  const uint32_t threads = made->launch.threads, wanted = wanted_items(problem);
  const uint32_t run_log = made->shares ? tuning->bracket_shared_run_log : tuning->bracket_run_log;
  const uint32_t sortable = threads * ls_instances[made->launch.kernel].items;
  return (ls_bracket_params){
      .length = (uint32_t)problem->rows.length,
      .first = (uint32_t)problem->first,
      .count = (uint32_t)problem->count,
      .sorts = sorts(problem),
      .relative_indices = problem->relative_indices,
      .spare = sorts(problem)
                   ? ls_min32(sortable - wanted, wanted * tuning->bracket_spare_percent / 100)
                   : 0,
      .run_log = run_log,
      .stratum = UINT32_MAX / ls_max32(threads * LS_OWN_SAMPLES >> run_log, 1),
      .sigmas = sigmas(tuning),
      /* Narrow keys tie too often for the tail sort. */
      .tries_tail = problem->keys.width >= 4 && (sorts(problem) || made->shares),
      .positions_offset = made->positions_offset,
      .padding = problem->padding,
      .keys = ls_compact(&problem->keys),
      .starts = ls_compact(&problem->starts),
      .lengths = ls_compact(&problem->lengths),
      .keys_out = ls_compact(&problem->keys_out),
      .indices_out = ls_compact(&problem->indices_out),
      .pass = {.codec = problem->codec,
               .inner_rows = (uint32_t)problem->rows.shape[0],
               .integers = !problem->format.largest_number}};
}

static lanesort_status mark(const ls_select_problem *problem, uint32_t threads,
                            ls_bracket_params *params, const ls_gpu *gpu) {
  const int64_t rows = problem->rows.count;
  const int64_t tile = (int64_t)threads * LS_MARKED_KEYS;
  const int64_t filling = (int64_t)gpu->limits.tuning.bracket_mark_threads_per_sm *
                          gpu->limits.multiprocessors / threads / rows;
  params->blocks_per_row =
      (uint32_t)ls_min64(ls_divide_up(problem->rows.length, tile), ls_max64(filling, 1));
  params->row_mark_words = row_mark_words(problem);
  const ls_launch launch = {LS_KERNEL_FOR(problem->format, bracket_mark, 1), 0, threads,
                            ls_candidate_keys_offset(threads), 0};
  return ls_launch_blocks(gpu, launch, rows * params->blocks_per_row, params, &params->first_block);
}

int ls_bracket_suits(const ls_select_problem *problem, const ls_gpu_limits *limits) {
  return make_plan(problem, limits).launch.threads != 0;
}

size_t ls_bracket_bytes(const ls_select_problem *problem, const ls_gpu_limits *limits) {
  ls_arena arena = {0};
  const plan made = make_plan(problem, limits);
  if (marks(&made)) ls_take_bytes(&arena, problem->rows.count * row_mark_words(problem) * 4);
  return arena.bytes;
}

lanesort_status ls_select_by_bracket(const ls_select_problem *problem, const ls_gpu *gpu,
                                     void *workspace) {
  plan made = make_plan(problem, &gpu->limits);
  ls_bracket_params params = make_params(problem, &made, &gpu->limits.tuning);
  if (made.cluster_blocks > 1) {
    made.launch.blocks = (uint32_t)problem->rows.count;
    return gpu->rehearses ? ls_gpu_load(gpu, made.launch.kernel)
                          : ls_gpu_launch_clusters(gpu, made.launch, made.cluster_blocks, &params);
  }
  if (marks(&made)) {
    params.marks = workspace;
    made.launch.dependent = 1;
    LS_TRY(mark(problem, made.launch.threads, &params, gpu));
  }
  return ls_launch_blocks(gpu, made.launch, problem->rows.count, &params, &params.first_block);
}
