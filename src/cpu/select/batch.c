/* A batch picks each row's items, puts them in order with one call of the CPU sort, and copies
 * their keys from the input. */
#include "cpu/select/batch.h"

#include "cpu/extents.h"
#include "cpu/row_view.h"
#include "cpu/select/group_minima.h"
#include "cpu/sort/plan.h"
#include "cpu/sort/sort.h"
#include "cpu/stage.h"

enum {
  MINIMUM_ROWS = 256,    /* the repeated minimum takes so many rows at a time */
  LEAST_SPLIT_WRITE = 8, /* from so many items a row, keys and indices get a loop each */
  STAGED_SHARE = 8       /* copying whole rows pays if their windows hold 1/8 of the keys */
};

/* The window of one of a batch's rows. */
typedef struct row_keys {
  ls_source source;
  int64_t start;
} row_keys;

/* Where the batch's row `i` is among the rows from `first_row` on. */
LS_INLINE int64_t place_of(const ls_selection *b, int64_t i) { return b->live ? b->live[i] : i; }

LS_INLINE row_keys keys_of(const ls_selection *b, int64_t i) {
  const ls_select_problem *problem = b->problem;
  const int64_t row = b->first_row + place_of(b, i), width = problem->keys.width;
  const ls_window window = ls_select_window(problem, row);
  ls_source source = {b->scratch, window.length,   problem->keys.step,
                      (int)width, &problem->codec, NULL};
  LS_ASSERT(window.length > problem->first);
  if (b->staged) {
    source.data =
        b->scratch + b->plan->scratch.staged + place_of(b, i) * problem->rows.length * width;
    source.stride = width;
  } else {
    source.data = ls_row_start(&problem->rows, &problem->keys, row);
  }
  source.data += window.start * source.stride;
  return (row_keys){source, window.start};
}

LS_INLINE ls_items kept_of(const ls_selection *b, int64_t i) {
  const ls_cpu_select_plan *plan = b->plan;
  return (ls_items){b->scratch + plan->scratch.kept_words + i * plan->kept * plan->word_width,
                    (int64_t *)(b->scratch + plan->scratch.kept_positions) + i * plan->kept};
}

/* ---- Choosing the items and sorting them ---- */

/* Makes a short row as long as the others that it is sorted with. The filler sorts last. */
LS_INLINE void fill(const ls_selection *b, int64_t row, int64_t count) {
  if (!b->plan->sorts || b->rows == 1) return;
  char *words = kept_of(b, row).words;
  const int64_t kept = b->plan->kept, width = b->plan->word_width;
  for (int64_t i = count; i < kept; i++) {
    if (width == 4) ((int32_t *)words)[i] = INT32_MAX;
    if (width == 8) ((int64_t *)words)[i] = INT64_MAX;
  }
}

/* Keeps every item, and returns the most that a row has. Rows that lie back to back are encoded as
 * one. */
static int64_t encode_rows(const ls_selection *b) {
  const ls_select_kernels *kernels = ls_kernels_for(b->plan->word_width)->select;
  const int64_t together = b->plan->dense ? b->rows : 1;
  int64_t most = 0;
  for (int64_t i = 0; i < b->rows; i += together) {
    const row_keys row = keys_of(b, i);
    const int64_t length = row.source.length;
    kernels->group_minima(&row.source, (ls_item_range){0, together * length}, 0,
                          kept_of(b, i).words);
    fill(b, i, length);
    most = length > most ? length : most;
  }
  return most;
}

/* Keeps the wanted items, and returns the most that a row has. */
static int64_t pick_rows(const ls_selection *b) {
  const ls_cpu_select_plan *plan = b->plan;
  const ls_select_scratch *at = &plan->scratch;
  const ls_picker picker = {
      ls_kernels_for(plan->word_width),
      b->team,
      b->scratch + at->encoded,
      b->scratch + at->words,
      {b->scratch + at->candidate_words, (int64_t *)(b->scratch + at->candidate_positions)}};
  int64_t most = 0;
  for (int64_t i = 0; i < b->rows; i++) {
    const row_keys row = keys_of(b, i);
    const int64_t need = (int64_t)ls_min64(plan->need, row.source.length);
    ls_pick(&picker, &row.source, need, plan->last_alone, kept_of(b, i));
    fill(b, i, need);
    most = need > most ? need : most;
  }
  return most;
}

/* Encodes as many rows from `first` on as fit a chunk, and lists them. Keys that follow
 * each other in memory are encoded as one. */
static int64_t encode_short_rows(const ls_selection *b, int64_t first, ls_short_segment *rows) {
  const ls_select_kernels *kernels = ls_kernels_for(b->plan->word_width)->select;
  char *words = b->scratch + b->plan->scratch.encoded;
  ls_source run = {0};
  int64_t count = 0, used = 0;
  for (; count < MINIMUM_ROWS && first + count < b->rows; count++) {
    const ls_source row = keys_of(b, first + count).source;
    if (used + row.length > LS_CHUNK_KEYS) break;
    rows[count] = (ls_short_segment){(int32_t)used, (int32_t)row.length};
    used += row.length;
    if (run.length && row.data == run.data + run.length * run.stride) {
      run.length += row.length;
      continue;
    }
    if (run.length) kernels->group_minima(&run, (ls_item_range){0, run.length}, 0, words);
    words += run.length * b->plan->word_width;
    run = row;
  }
  kernels->group_minima(&run, (ls_item_range){0, run.length}, 0, words);
  return count;
}

static void take_minima(const ls_selection *b) {
  const ls_cpu_select_plan *plan = b->plan;
  ls_short_segment each[MINIMUM_ROWS];
  for (int64_t i = 0; i < b->rows;) {
    const ls_segment_list rows = {each, encode_short_rows(b, i, each)};
    ls_kernels_for(plan->word_width)
        ->select->repeated_minimum(b->scratch + plan->scratch.encoded, rows, plan->need,
                                   kept_of(b, i).positions);
    i += rows.count;
  }
}

static void order_rows(const ls_selection *b, int64_t length) {
  const ls_cpu_select_plan *plan = b->plan;
  ls_sort_problem sort = ls_sort_of_words(plan->word_width, b->rows, length, plan->kept);
  sort.keys.data = b->scratch + plan->scratch.kept_words;
  sort.indices_out.data = b->scratch + plan->scratch.order;
  lanesort_options options = *b->team.options;
  options.threads = b->team.threads;
  ls_cpu_sort_rows(&sort, NULL, &options, b->scratch + plan->scratch.sort, b->wide_batches);
}

/* ---- Writing ---- */

/* Item `j` of one row of the outputs. */
LS_INLINE void write_item(ls_cpu_row keys, size_t width, const void *key, ls_cpu_row indices,
                          int index_width, int64_t index, int64_t j) {
  if (keys.start) ls_copy(ls_cpu_element(keys, j), key, width);
  if (indices.start) ls_put_index(ls_cpu_element(indices, j), index_width, index);
}

/* Pads items `begin` to `end` - 1 of a row of the outputs. A padding key's low bytes come first. */
LS_INLINE void pad_as(const ls_select_problem *problem, int64_t row, int64_t begin, int64_t end,
                      size_t width) {
  const ls_cpu_row keys = ls_cpu_row_of(&problem->rows, &problem->keys_out, row);
  const ls_cpu_row indices = ls_cpu_row_of(&problem->rows, &problem->indices_out, row);
  const uint64_t padding = problem->padding;
  const int index_width = problem->indices_out.width;
  const ls_cpu_row none = {0};
  LS_UNROLL_4 for (int64_t j = begin; j < end; j++)
      write_item(keys, width, &padding, none, 0, 0, j);
  LS_UNROLL_4 for (int64_t j = begin; j < end; j++)
      write_item(none, 0, NULL, indices, index_width, -1, j);
}

static void pad_row(const ls_select_problem *problem, int64_t row, int64_t begin, int64_t end) {
  switch (problem->keys.width) {
    case 1: pad_as(problem, row, begin, end, 1); break;
    case 2: pad_as(problem, row, begin, end, 2); break;
    case 4: pad_as(problem, row, begin, end, 4); break;
    default: pad_as(problem, row, begin, end, 8);
  }
}

/* The positions of a row's results. Those from `begin` to `end` - 1 are looked up in a loop of
 * their own, so that many cache misses overlap. */
LS_INLINE const int64_t *chosen_of(const ls_selection *b, int64_t i, int64_t begin, int64_t end) {
  static const int64_t only_item = 0;
  const ls_cpu_select_plan *plan = b->plan;
  const int64_t *positions = kept_of(b, i).positions;
  if (b->presorted) return kept_of(b, 0).positions + i * b->problem->count;
  if (!b->sorted)
    return plan->whole ? &only_item : positions + (plan->by_minima ? b->problem->first : 0);
  int64_t *order =
      (int64_t *)(b->scratch + plan->scratch.order) + i * plan->kept + b->problem->first;
  for (int64_t j = begin; j < end && !plan->whole; j++) order[j] = positions[order[j]];
  return order;
}

/* Items `begin` to `end` - 1 of the batch's row `i` of the outputs. */
LS_INLINE void write_row(const ls_selection *b, int64_t i, int64_t begin, int64_t end,
                         size_t width) {
  const ls_select_problem *problem = b->problem;
  const row_keys row = keys_of(b, i);
  const int64_t number = b->first_row + place_of(b, i);
  const int64_t real = least(row.source.length - problem->first, end),
                *chosen = chosen_of(b, i, begin, real);
  const int64_t origin = b->mirrored                 ? row.source.length - 1
                         : problem->relative_indices ? 0
                                                     : row.start;
  const int64_t sign = b->mirrored ? -1 : 1;
  const ls_cpu_row keys = ls_cpu_row_of(&problem->rows, &problem->keys_out, number);
  const ls_cpu_row indices = ls_cpu_row_of(&problem->rows, &problem->indices_out, number);
  const int index_width = problem->indices_out.width;
  if (real - begin >= LEAST_SPLIT_WRITE) {
    const ls_cpu_row none = {0};
    LS_ASSERT(!b->mirrored);
    for (int64_t j = begin; j < real; j++)
      write_item(keys, width, row.source.data + chosen[j] * row.source.stride, none, 0, 0, j);
    for (int64_t j = begin; j < real; j++)
      write_item(none, 0, NULL, indices, index_width, origin + chosen[j], j);
  } else {
    LS_ROLLED for (int64_t j = begin; j < real; j++)
        write_item(keys, width, row.source.data + chosen[j] * row.source.stride, indices,
                   index_width, origin + sign * chosen[j], j);
  }
  if (real < end && !b->padded) pad_as(problem, number, greatest(begin, real), end, width);
}

/* The copies are safe from stores to the outputs, so their fields are read only once. The commonest
 * case has a loop of its own, in which the tests of these fields fall away. */
LS_INLINE void write_rows(ls_selection b, int64_t begin, int64_t end, size_t width) {
  const ls_select_problem problem = *b.problem;
  const ls_cpu_select_plan plan = *b.plan;
  b.problem = &problem;
  b.plan = &plan;
  /* NOLINTNEXTLINE(bugprone-branch-clone) */
  if (problem.rows.rank == 1 && !b.live && !b.staged && !problem.by_offsets &&
      !problem.starts.width && !problem.lengths.width && problem.keys_out.data &&
      problem.indices_out.data && problem.indices_out.width == 8) {
    for (int64_t i = 0; i < b.rows; i++) write_row(&b, i, begin, end, width);
  } else {
    for (int64_t i = 0; i < b.rows; i++) write_row(&b, i, begin, end, width);
  }
}

static void write_slice(void *context, int64_t slice, int worker) {
  (void)worker;
  const ls_selection *b = context;
  const int64_t begin = ls_part_start(b->problem->count, b->team.threads, slice);
  const int64_t end = ls_part_start(b->problem->count, b->team.threads, slice + 1);
  switch (b->problem->keys.width) {
    case 1: write_rows(*b, begin, end, 1); break;
    case 2: write_rows(*b, begin, end, 2); break;
    case 4: write_rows(*b, begin, end, 4); break;
    default: write_rows(*b, begin, end, 8);
  }
}

/* ---- The batch ---- */

/* Rolling windows are short parts of rows that are all the same keys. To copy each of those rows
 * would take quadratic time. */
static int fills_its_rows(const ls_selection *b) {
  if (!b->problem->lengths.width) return 1;
  int64_t keys = 0;
  for (int64_t i = 0; i < b->rows; i++) keys += ls_row_window(b->problem, b->first_row + i).length;
  return STAGED_SHARE * keys >= b->rows * b->problem->rows.length;
}

static void stage_keys(const ls_selection *b) {
  ls_stage_in((ls_staged_rows){b->team, &b->problem->rows, b->first_row, b->rows},
              &b->problem->keys, b->scratch + b->plan->scratch.staged);
}

static int rows_adjoin(const ls_select_problem *problem, const ls_operand *output) {
  return !output->width ||
         (problem->rows.rank == 1 && output->strides[0] == problem->count * output->step);
}

/* Narrows the batch to the rows that have an item to give, and pads the others. Short outputs that
 * lie back to back are all padded, as one row. */
static void list_live_rows(ls_selection *b, uint16_t *live) {
  const ls_select_problem *problem = b->problem;
  const int64_t rows = b->rows, first_row = b->first_row;
  int64_t count = 0;
  LS_ASSERT(rows <= LS_BATCH_ITEMS);
  b->padded = problem->count < LEAST_SPLIT_WRITE && rows_adjoin(problem, &problem->keys_out) &&
              rows_adjoin(problem, &problem->indices_out);
  if (b->padded) pad_row(problem, first_row, 0, rows * problem->count);
  for (int64_t i = 0; i < rows; i++) {
    const int is_live = ls_select_window(problem, first_row + i).length > problem->first;
    live[count] = (uint16_t)i;
    count += is_live;
    if (!b->padded && !is_live) pad_row(problem, first_row + i, 0, problem->count);
  }
  b->rows = count;
  b->live = live;
}

/* Finds the items of the first rows, for as long as each is in order or in reverse, and returns how
 * many rows that is. */
static int64_t pick_presorted(const ls_selection *b) {
  const ls_select_problem *problem = b->problem;
  if (!b->plan->seeks_runs || b->team.threads > 1) return 0;
  const ls_keys keys = {ls_row_start(&problem->rows, &problem->keys, b->first_row),
                        problem->keys.width, &problem->codec};
  return ls_kernels_for(keys.width)
      ->select_from_runs(keys, (ls_shape){b->rows, problem->rows.length}, problem->first,
                         problem->count, kept_of(b, 0).positions);
}

void ls_select_batch(ls_selection b) {
  ls_selection runs = b;
  runs.presorted = 1;
  runs.rows = pick_presorted(&b);
  if (runs.rows) write_slice(&runs, 0, 0);
  b.first_row += runs.rows;
  b.rows -= runs.rows;
  if (!b.rows) return;

  b.staged = b.plan->staged && fills_its_rows(&b);
  if (b.staged) stage_keys(&b);
  uint16_t live[LS_BATCH_ITEMS];
  if (b.problem->lengths.width) list_live_rows(&b, live);
  if (b.plan->by_minima) take_minima(&b);
  const int64_t most = b.plan->by_minima ? 0 : b.plan->whole ? encode_rows(&b) : pick_rows(&b);
  b.sorted = b.plan->sorts && most > 1;
  if (b.sorted) order_rows(&b, most);
  b.team.threads = ls_team_size(b.problem->count, b.team.threads);
  ls_run_tasks(b.team, b.team.threads, write_slice, &b);
}
