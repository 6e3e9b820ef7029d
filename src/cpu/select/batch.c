/* A batch picks each row's items, puts them in order with one call of the CPU sort, and copies
 * their keys from the input. */
#include "cpu/select/batch.h"

#include "cpu/select/group_minima.h"
#include "cpu/sort/plan.h"
#include "cpu/sort/sort.h"
#include "cpu/stage.h"

enum {
  MINIMUM_ROWS = 256, /* the repeated minimum takes so many rows at a time */
  STAGED_SHARE = 8    /* copying whole rows pays if their windows hold 1/8 of the keys */
};

/* The window of one of a batch's rows. */
typedef struct row_keys {
  ls_source source;
  int64_t start;
} row_keys;

LS_INLINE row_keys keys_of(const ls_selection *b, int64_t i) {
  const ls_select_problem *problem = b->problem;
  const int64_t row = b->first_row + i, width = problem->keys.width;
  const ls_window window = ls_select_window(problem, row);
  ls_source source = {b->scratch, window.length,   problem->keys.step,
                      (int)width, &problem->codec, NULL};
  if (!window.length) return (row_keys){source, 0}; /* the keys may have no memory */
  if (b->staged) {
    source.data = b->scratch + b->plan->scratch.staged + i * problem->rows.length * width;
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
    const int64_t length = row.source.length;
    const int64_t need = length > b->problem->first ? (int64_t)ls_min64(plan->need, length) : 0;
    if (need) ls_pick(&picker, &row.source, need, plan->last_alone, kept_of(b, i));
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
    if (!row.length || (run.length && row.data == run.data + run.length * run.stride)) {
      run.length += row.length;
      continue;
    }
    kernels->group_minima(&run, (ls_item_range){0, run.length}, 0, words);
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

/* Items `begin` to `end` - 1 of row `i` of the outputs. */
LS_INLINE void write_row(const ls_selection *b, int64_t i, int64_t begin, int64_t end,
                         size_t width) {
  const ls_select_problem *problem = b->problem;
  const ls_operand *keys_out = &problem->keys_out, *indices_out = &problem->indices_out;
  const row_keys row = keys_of(b, i);
  const int64_t *positions = b->plan->whole ? NULL : kept_of(b, i).positions, *order = NULL;
  if (b->plan->by_minima) positions += problem->first;
  if (b->sorted) {
    order = (int64_t *)(b->scratch + b->plan->scratch.order) + i * b->plan->kept + problem->first;
  }
  const int64_t real = row.source.length - problem->first, index_width = indices_out->width;
  const int64_t origin = problem->relative_indices ? 0 : row.start;
  const int64_t key_stride = keys_out->step, index_stride = indices_out->step;
  char *keys = keys_out->width ? ls_row_start(&problem->rows, keys_out, b->first_row + i) : NULL;
  char *indices = index_width ? ls_row_start(&problem->rows, indices_out, b->first_row + i) : NULL;
  for (int64_t j = begin; j < end; j++) {
    const void *key = &problem->padding; /* its low bytes come first */
    int64_t index = -1;
    if (j < real) {
      const int64_t item = order ? order[j] : j, position = positions ? positions[item] : item;
      key = row.source.data + position * row.source.stride;
      index = origin + position;
    }
    if (keys) ls_copy(keys + j * key_stride, key, width);
    if (index_width == 8) *(int64_t *)(indices + j * index_stride) = index;
    if (index_width == 4) *(int32_t *)(indices + j * index_stride) = (int32_t)index;
  }
}

/* The copies are safe from stores to the outputs, so their fields are read only once. */
LS_INLINE void write_rows(ls_selection b, int64_t begin, int64_t end, size_t width) {
  const ls_select_problem problem = *b.problem;
  const ls_cpu_select_plan plan = *b.plan;
  b.problem = &problem;
  b.plan = &plan;
  for (int64_t i = 0; i < b.rows; i++) write_row(&b, i, begin, end, width);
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

void ls_select_batch(ls_selection b) {
  b.staged = b.plan->staged && fills_its_rows(&b);
  if (b.staged) stage_keys(&b);
  if (b.plan->by_minima) take_minima(&b);
  const int64_t most = b.plan->by_minima ? 0 : b.plan->whole ? encode_rows(&b) : pick_rows(&b);
  b.sorted = b.plan->sorts && most > 1;
  if (b.sorted) order_rows(&b, most);
  b.team.threads = ls_team_size(b.problem->count, b.team.threads);
  ls_run_tasks(b.team, b.team.threads, write_slice, &b);
}
