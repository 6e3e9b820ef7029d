/* Any segment might be nearly all the keys, so scratch memory for the longest in each thread would
 * be many copies of them. Instead they have one copy in common, and a piece uses its own part. */
#include "cpu/sort/segmented_plan.h"

#include "cpu/cpu.h"
#include "cpu/threads/tasks.h"

/* A byte more for so many keys pays for aligning the arrays of a segment longer than a batch. */
enum { KEYS_PER_SPARE_BYTE = 4 };

_Static_assert(LS_BATCH_KEYS / KEYS_PER_SPARE_BYTE > LS_ROUNDING_BYTES + LS_CACHE_LINE_BYTES,
               "too few");

ls_sort_problem ls_one_row(const ls_sort_problem *sort, int64_t length) {
  ls_sort_problem one = *sort;
  one.rows = (ls_rows){1, length, 1, {1}};
  return one;
}

static size_t row_bytes(ls_sort_problem *one, int64_t length) {
  one->rows.length = length;
  const ls_cpu_plan plan = ls_cpu_make_plan(one, 1, 0);
  return ls_worker_bytes(&plan);
}

/* What a row takes for each key changes only after a power of two. */
static void measure_rows(ls_cpu_ragged_plan *plan, const ls_sort_problem *sort, int by_offsets) {
  const int64_t length = sort->rows.length;
  plan->own_bytes =
      ls_line_aligned_bytes((int64_t)ls_min64(length, LS_BATCH_KEYS), ls_most_key_bytes(sort)) +
      LS_ROUNDING_BYTES;
  ls_sort_problem one = ls_one_row(sort, length);
  plan->count_bytes = ls_cpu_make_plan(&one, 1, 0).count_bytes;
  if (by_offsets && length > LS_BATCH_KEYS)
    plan->key_bytes = row_bytes(&one, length) / (size_t)length;
  for (int64_t keys = LS_BATCH_KEYS; keys < length;) {
    keys = keys < length - keys ? 2 * keys : length;
    const size_t bytes = row_bytes(&one, keys);
    if (bytes / (size_t)keys > plan->key_bytes) plan->own_bytes = ls_max64(plan->own_bytes, bytes);
  }
}

ls_cpu_ragged_plan ls_cpu_plan_ragged(const ls_ragged_problem *problem, int threads) {
  const ls_rows *rows = &problem->sort.rows;
  const int by_offsets = problem->segments.offsets.width != 0;
  ls_cpu_ragged_plan plan = {.batched =
                                 ls_cpu_make_plan(&problem->sort, threads, 0).batch_rows > 1};
  if (plan.batched) return plan;
  plan.threads = ls_worth_waking(rows->count * rows->length, threads);
  plan.workers = (int)ls_min64(plan.threads, ls_max64(problem->segments.count, 1));
  measure_rows(&plan, &problem->sort, by_offsets);
  return plan;
}

static size_t common_bytes(size_t key_bytes, int64_t keys) {
  if (!key_bytes) return 0;
  return ls_line_aligned_bytes(keys * (int64_t)key_bytes + keys / KEYS_PER_SPARE_BYTE, 1);
}

size_t ls_common_start(const ls_cpu_ragged_plan *plan, int64_t position) {
  return plan->workers * plan->own_bytes + plan->threads * plan->count_bytes +
         common_bytes(plan->key_bytes, position);
}

/* Each term only grows with the extents. */
static size_t workspace_bound(const ls_ragged_problem *problem, int threads) {
  const ls_sort_problem *sort = &problem->sort;
  const int64_t length = sort->rows.length, most = ls_most_key_bytes(sort);
  const size_t awake = (size_t)ls_worth_waking(sort->rows.count * length, threads);
  const size_t dense = ls_cpu_sort_bound(sort, threads) + awake * LS_CACHE_LINE_BYTES;
  if (!problem->segments.offsets.width) return dense;
  const int64_t own = (int64_t)ls_min64(length, LS_SETTLED_LENGTH);
  return dense + common_bytes((size_t)most, length) - (size_t)(length * most) +
         awake * (size_t)(own * most);
}

lanesort_workspace_size ls_cpu_ragged_size(const void *ragged, const lanesort_options *options) {
  const ls_ragged_problem *problem = ragged;
  const ls_sort_problem *sort = &problem->sort;
  const int threads = ls_thread_limit(options);
  const ls_cpu_ragged_plan plan = ls_cpu_plan_ragged(problem, threads);
  const size_t bytes = plan.batched ? ls_cpu_plan_bytes(sort, threads, sort->rows.length)
                                    : ls_common_start(&plan, sort->rows.length);
  return (lanesort_workspace_size){bytes, workspace_bound(problem, threads)};
}
