/* Plans a top-k or kth. Short rows take a tournament, and rows of which much is wanted are sorted.
 * From the others the items are chosen in order of position, so where the choice does not sort them
 * itself, the stable sort finishes the job with their indices as its values. */
#include "gpu/tile/plan.h"
#include "gpu/bracket/plan.h"
#include "gpu/gpu.h"
#include "gpu/launch.h"
#include "gpu/select/plan_choice.h"
#include "gpu/select/plan_segments.h"
#include "gpu/select/plan_tournament.h"

typedef enum method {
  LANES,
  WARPS,
  TRIMMED_SORT,
  WHOLE_SORT,
  SORT_AND_PICK,
  BRACKET,
  CHOICE
} method;

/* The sort of whole rows into the problem's outputs. */
static ls_sort_problem sort_of_rows(const ls_select_problem *problem) {
  return (ls_sort_problem){.rows = problem->rows,
                           .keys = problem->keys,
                           .keys_out = problem->keys_out,
                           .indices_out = problem->indices_out,
                           .format = problem->format,
                           .codec = problem->codec,
                           .ties = 1};
}

/* Its workspace is kept within the bound of the other methods. */
static int takes_bracket(const ls_select_problem *problem, const ls_gpu_limits *limits) {
  return ls_bracket_suits(problem, limits) &&
         ls_bracket_bytes(problem, limits) <= ls_choice_bound(problem, limits);
}

/* A choice of many items is several launches and then a sort, so for few keys one sort of them all
 * is faster. This is the workspace that it may take. It never shrinks as the shape grows. */
static size_t room_to_sort(const ls_select_problem *problem, const ls_gpu_limits *limits) {
  const int64_t most =
      (int64_t)limits->tuning.select_sort_max_keys_per_sm * limits->multiprocessors;
  if (!problem->sorted || problem->count <= limits->tuning.rank_max_k) return 0;
  return ls_min64(problem->rows.count * problem->rows.length, most) * 3 * (problem->keys.width + 4);
}

static int sorts_and_picks(const ls_select_problem *problem, const lanesort_options *options,
                           const ls_gpu_limits *limits) {
  const size_t room = room_to_sort(problem, limits);
  return room && problem->rows.rank == 1 && problem->rows.count < limits->multiprocessors &&
         problem->rows.length * problem->rows.count <=
             (int64_t)limits->tuning.select_sort_max_keys_per_sm * limits->multiprocessors &&
         ls_sort_and_pick_size(problem, options, limits).bytes <= room;
}

/* Many short rows take a few lanes each, or a sort if that would take too many turns: a warp a row
 * is slower than both. The sorts know no windows. */
static method choose_method(const ls_select_problem *problem, const lanesort_options *options,
                            const ls_gpu_limits *limits) {
  if (problem->by_offsets) return CHOICE;
  const ls_tuning *tuning = &limits->tuning;
  const int64_t length = problem->rows.length, turns = problem->first + problem->count;
  const int whole = !problem->lengths.width;
  const int many =
      problem->rows.count >= (int64_t)tuning->lanes_min_rows_per_sm * limits->multiprocessors;
  const uint32_t team = many ? ls_lanes_a_row(problem, limits) : 0;
  const int64_t most_turns =
      whole ? length * tuning->lanes_max_turn_percent / 100 : tuning->lanes_max_window_turns;
  if (team && turns * team <= most_turns && (!whole || turns <= tuning->lanes_max_turns))
    return LANES;
  if (!(team && whole) && ls_warps_serve(problem)) return WARPS;
  const method longer = takes_bracket(problem, limits) ? BRACKET : CHOICE;
  if (!whole) return longer;

  const ls_sort_problem sort = sort_of_rows(problem);
  const int wants_much = problem->sorted && length <= tuning->trim_max_length &&
                         100 * problem->count >= length * tuning->trim_min_percent;
  if (problem->sorted && problem->count == length) return WHOLE_SORT;
  if ((length <= tuning->trim_always_length || wants_much) &&
      length <= ls_longest_tile(&sort, limits))
    return TRIMMED_SORT;
  return longer == CHOICE && sorts_and_picks(problem, options, limits) ? SORT_AND_PICK : longer;
}

/* ---- Choosing, and then sorting ---- */

typedef struct plan {
  ls_choice choice;
  int sorts_after;
  ls_sort_problem sort;
  ls_arena arena; /* the sort's own workspace comes next */
} plan;

/* A key that no other comes after. Padding may not be one, since NaNs can lie past infinity. */
static uint64_t last_key(const ls_select_problem *problem) {
  const int unused = 64 - problem->format.bits;
  const uint64_t ones = UINT64_MAX >> unused, others[] = {ones, ones / 2};
  uint64_t last = problem->padding;
  for (int i = 0; i < 2; i++)
    if (ls_encode64(&problem->codec, others[i] << unused) >
        ls_encode64(&problem->codec, last << unused))
      last = others[i];
  return last;
}

/* Sets up the sort of the chosen items, from buffers into the outputs. */
static void plan_sort(plan *made, const ls_select_problem *problem) {
  ls_sort_problem *sort = &made->sort;
  *sort = (ls_sort_problem){.rows = problem->rows,
                            .keys_out = problem->keys_out,
                            .values_out = problem->indices_out,
                            .format = problem->format,
                            .codec = problem->codec,
                            .ties = 1};
  sort->rows.length = problem->count;
  sort->keys = ls_take_rows(&made->arena, &sort->rows, problem->keys.width);
  if (problem->indices_out.width)
    sort->values = ls_take_rows(&made->arena, &sort->rows, problem->indices_out.width);
}

static void make_plan(plan *made, const ls_select_problem *problem, const ls_gpu_limits *limits,
                      void *workspace) {
  made->arena = (ls_arena){workspace, 0};
  ls_plan_choice(&made->choice, problem, limits, &made->arena);
  made->sorts_after = problem->sorted && problem->count > 1 && !made->choice.params.sorts;
  if (!made->sorts_after) return;
  plan_sort(made, problem);
  ls_select_problem *chosen = &made->choice.params.problem;
  chosen->keys_out = made->sort.keys;
  chosen->indices_out = made->sort.values;
  chosen->padding = last_key(problem);
}

static lanesort_status pad(const ls_select_problem *problem, ls_bin_counts *bin_counts,
                           const ls_gpu *gpu) {
  enum { ITEMS = 32 }; /* per thread */
  const ls_launch launch = {LS_KERNEL_select_pad_32x1, 0,
                            ls_min32(gpu->limits.tuning.block_threads, gpu->limits.block_threads),
                            0, 0};
  ls_select_params params = {.blocks_per_row = ls_divide_up(problem->count, ITEMS * launch.threads),
                             .bin_counts = bin_counts,
                             .problem = *problem};
  return ls_launch_blocks(gpu, launch, params.blocks_per_row * problem->rows.count, &params,
                          &params.first_block);
}

static lanesort_workspace_size choice_size(const ls_select_problem *problem,
                                           const lanesort_options *options,
                                           const ls_gpu_limits *limits) {
  plan made;
  make_plan(&made, problem, limits, NULL);
  lanesort_workspace_size size = {made.arena.bytes, ls_choice_bound(problem, limits)};
  if (!problem->sorted || problem->count == 1) return size;

  made.arena.bytes = 0;
  plan_sort(&made, problem);
  const lanesort_workspace_size sort = ls_gpu_sort_size(&made.sort, options, limits);
  size.bytes += made.sorts_after ? sort.bytes : 0;
  size.bound += made.arena.bytes + sort.bound;
  return size;
}

static lanesort_workspace_size segments_size(const ls_select_problem *problem,
                                             const lanesort_options *options,
                                             const ls_gpu_limits *limits) {
  lanesort_workspace_size size = ls_sort_and_pick_size(problem, options, limits);
  if (ls_can_choose(problem, limits)) size.bytes = choice_size(problem, options, limits).bytes;
  /* A smaller shape may go either way, and items are chosen only if they are few. */
  ls_select_problem few = *problem;
  few.count = (int64_t)ls_min64(problem->count, limits->tuning.group_minima_max_k);
  size.bound = ls_max64(size.bound, choice_size(&few, options, limits).bound);
  return size;
}

static lanesort_status choose(const ls_select_problem *problem, const lanesort_options *options,
                              const ls_gpu *gpu, void *workspace) {
  if (!ls_can_choose(problem, &gpu->limits))
    return ls_sort_and_pick(problem, options, gpu, workspace);
  plan made;
  make_plan(&made, problem, &gpu->limits, workspace);
  ls_bin_counts *bin_counts = made.choice.params.bin_counts;
  if (bin_counts) LS_TRY(ls_check_segments(problem, gpu, bin_counts));
  LS_TRY(ls_run_choice(&made.choice, gpu));
  if (!made.sorts_after) return LANESORT_OK;
  LS_TRY(ls_gpu_sort(&made.sort, options, gpu, ls_take_bytes(&made.arena, 0)));
  const int stood_in = problem->lengths.width && last_key(problem) != problem->padding;
  return stood_in && problem->keys_out.width ? pad(problem, bin_counts, gpu) : LANESORT_OK;
}

/* ---- gpu.h ---- */

lanesort_workspace_size ls_gpu_select_size(const void *select, const lanesort_options *options,
                                           const ls_gpu_limits *limits) {
  const ls_select_problem *problem = select;
  if (problem->by_offsets) return segments_size(problem, options, limits);
  const method way = choose_method(problem, options, limits);
  const size_t bytes = way == BRACKET ? ls_bracket_bytes(problem, limits)
                       : way == SORT_AND_PICK
                           ? ls_sort_and_pick_size(problem, options, limits).bytes
                           : 0;
  /* Only a query wants the bound, which takes a small call longer than its plan. */
  if (!options->query && way != CHOICE && way != WHOLE_SORT)
    return (lanesort_workspace_size){bytes, bytes};
  lanesort_workspace_size size = choice_size(problem, options, limits);
  if (way != CHOICE) size.bytes = bytes;
  if (!problem->sorted || problem->count == 1) return size;

  /* A smaller shape may have rows of just k keys. */
  ls_sort_problem sort = sort_of_rows(problem);
  sort.rows.length = problem->count;
  const lanesort_workspace_size whole = ls_gpu_sort_size(&sort, options, limits);
  if (way == WHOLE_SORT) size.bytes = whole.bytes;
  size.bound = ls_max64(size.bound, ls_max64(whole.bound, room_to_sort(problem, limits)));
  return size;
}

lanesort_status ls_gpu_select(const void *select, const lanesort_options *options,
                              const ls_gpu *gpu, void *workspace) {
  const ls_select_problem *problem = select;
  const method way = choose_method(problem, options, &gpu->limits);
  if (way == BRACKET) return ls_select_by_bracket(problem, gpu, workspace);
  if (way == LANES) return ls_select_by_lanes(problem, gpu);
  if (way == WARPS) return ls_select_by_warps(problem, gpu);
  if (way == SORT_AND_PICK) return ls_sort_and_pick(problem, options, gpu, workspace);
  if (way == CHOICE) return choose(problem, options, gpu, workspace);
  const ls_sort_problem sort = sort_of_rows(problem);
  if (way == WHOLE_SORT) return ls_gpu_sort(&sort, options, gpu, workspace);
  return ls_sort_and_trim(&sort, (uint32_t)problem->first, (uint32_t)problem->count, gpu);
}
