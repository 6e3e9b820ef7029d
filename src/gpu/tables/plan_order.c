/* Plans order_by. All rows are sorted by the first word of their strings (tables/fields.h). For
 * each further word, the runs of rows that still tie become the segments of a ragged sort. The host
 * never waits, so it launches a round for every word that any keys could need. Where those would
 * be too many, a matrix is sorted by comparing its rows. */
#include "gpu/gpu.h"
#include "gpu/tables/plan.h"
#include "gpu/tables/plan_steps.h"

enum { WORD_BITS = 64 };

typedef struct plan {
  int64_t most_bits; /* of a row's string; 0 for a table that needs no words */
  ls_table_extent *extent;
  ls_series words;
  ls_sort_problem first;
  ls_runs_plan runs;
  ls_ragged_problem later;
  ls_arena arena; /* the sorts' workspace comes next */
} plan;

static void plan_rounds(plan *made, const ls_order_problem *problem, const ls_gpu_limits *limits) {
  const int64_t rows = problem->table.rows;
  const ls_series offsets = ls_take_series(&made->arena, rows + 1, sizeof(uint32_t));
  made->extent = ls_take_bytes(&made->arena, sizeof *made->extent);
  made->runs = ls_plan_runs(rows, 0, limits, &made->arena);
  ls_runs_params *runs = &made->runs.params;
  runs->keys = made->words;
  runs->parts = 1;
  runs->equality = (ls_equality){UINT64_MAX, UINT64_MAX};
  runs->extent = made->extent;
  runs->offsets = (uint32_t *)offsets.data;

  ls_sort_problem *later = &made->later.sort;
  *later = ls_sort_of_words(made->words, rows, 0);
  made->first.keys_out = later->keys_out = later->keys;
  later->values = later->values_out = made->first.indices_out;
  made->later.segments = (ls_segments){rows, .offsets = ls_operand_of(offsets)};
}

static void make_plan(plan *made, const ls_order_problem *problem, const ls_gpu_limits *limits,
                      void *workspace) {
  const ls_table *table = &problem->table;
  made->arena = (ls_arena){workspace, 0};
  made->extent = NULL;
  if (ls_is_plain(table)) {
    made->most_bits = 0;
    made->first = ls_plain_sort(table, (ls_series){0}, problem->indices_out);
    return;
  }
  made->most_bits = (int64_t)ls_max64(ls_row_bits(table, NULL), 1);
  made->words = ls_take_series(&made->arena, table->rows, made->most_bits > 32 ? 8 : 4);
  made->first = ls_sort_of_words(made->words, table->rows, 0);
  made->first.indices_out = ls_operand_of(problem->indices_out);
  if (made->most_bits > WORD_BITS) plan_rounds(made, problem, limits);
}

lanesort_workspace_size ls_gpu_order_size(const void *problem, const lanesort_options *options,
                                          const ls_gpu_limits *limits) {
  plan made;
  make_plan(&made, problem, limits, NULL);
  lanesort_workspace_size inner = ls_gpu_sort_size(&made.first, options, limits);
  if (made.most_bits > WORD_BITS)
    inner = ls_size_for_both(inner, ls_gpu_ragged_size(&made.later, options, limits));
  return ls_size_with(made.arena, inner);
}

static int merging_is_faster(const plan *made, const ls_table *table, const ls_tuning *tuning) {
  const int64_t passes = ls_log_up((uint64_t)table->rows),
                rounds = (made->most_bits - 1) / WORD_BITS;
  return table->parts > 1 &&
         table->rows * passes * passes / 2 / tuning->row_comparisons_per_round + 1 < rounds;
}

/* The order of a matrix is only for unique, which makes it dense and 32-bit. */
static lanesort_status merge_rows(const ls_order_problem *problem, uint32_t *buffer,
                                  const ls_gpu *gpu) {
  const ls_table *table = &problem->table;
  LS_ASSERT(problem->indices_out.step == sizeof *buffer);
  uint32_t *const orders[] = {(uint32_t *)problem->indices_out.data, buffer};
  const ls_launch launch = ls_looping(LS_KERNEL_tables_merge_rows_64x2, gpu);
  ls_merge_rows_params params = {
      (uint32_t)table->rows, 1, NULL, NULL, table->parts, table->part_step, *table->columns};
  for (uint32_t left = ls_max32(ls_log_up(params.rows), 1); left; left--, params.run_length *= 2) {
    params.from = orders[left % 2];
    params.to = orders[1 - left % 2];
    LS_TRY(ls_launch_looping(gpu, launch, ls_divide_up(table->rows, launch.threads / LS_LANES),
                             gpu->limits.tuning.looping_threads_per_sm, &params));
  }
  return LANESORT_OK;
}

lanesort_status ls_gpu_order(const void *order, const lanesort_options *options, const ls_gpu *gpu,
                             void *workspace) {
  const ls_order_problem *problem = order;
  const int64_t rows = problem->table.rows;
  plan made;
  make_plan(&made, problem, &gpu->limits, workspace);
  void *inner = ls_take_bytes(&made.arena, 0);
  if (!made.most_bits) return ls_gpu_sort(&made.first, options, gpu, inner);
  if (merging_is_faster(&made, &problem->table, &gpu->limits.tuning))
    return merge_rows(problem, (uint32_t *)made.words.data, gpu);

  ls_pack_params pack = {made.extent, 0, made.words, problem->indices_out, NULL, problem->table};
  if (made.extent) {
    LS_TRY(ls_clear(gpu, made.extent, sizeof *made.extent));
    LS_TRY(ls_launch_tiles(gpu, LS_KERNEL_tables_measure_64x8, rows,
                           2 * sizeof(uint64_t) * LS_LANES, &pack));
  }
  LS_TRY(ls_launch_tiles(gpu, LS_KERNEL_tables_pack_64x6, rows, 0, &pack));
  LS_TRY(ls_gpu_sort(&made.first, options, gpu, inner));
  for (pack.first_bit = WORD_BITS; pack.first_bit < made.most_bits; pack.first_bit += WORD_BITS) {
    pack.heads = made.runs.params.heads;
    made.runs.params.next_bit = pack.first_bit;
    made.runs.params.keeps_heads = pack.first_bit > WORD_BITS;
    LS_TRY(ls_scan_runs(&made.runs, gpu));
    LS_TRY(ls_launch_tiles(gpu, LS_KERNEL_tables_pack_64x6, rows, 0, &pack));
    LS_TRY(ls_gpu_ragged_sort(&made.later, options, gpu, inner));
  }
  return LANESORT_OK;
}
