/* Ranks and quantiles on the CPU. A segment is encoded once. Quickselect finds the middle one of
 * the wanted ranks, which parts the words for those on either side (Hoare, 1961). A key's position
 * is looked up afterwards, and only if it matters. With many items, the segment is sorted instead.
 */
#include "cpu/cpu.h"
#include "cpu/extents.h"
#include "cpu/ranks/cpu.h"
#include "cpu/ranks/float_mode.h"
#include "cpu/ranks/words.h"
#include "cpu/select/floyd_rivest.h"
#include "cpu/threads/segments.h"
#include "ranks/item.h"

enum {
  MAX_SELECTED = 16, /* Segments with more items than this are sorted. */
  SORTED_KEYS = 32,  /* Words are sorted once there are no more than so many for each target. */
  ITEM_KEYS = 64,    /* An item costs about as much as so many keys. */
  CACHED_KEYS = 8 * 1024,  /* NaNs are counted after so many keys, while their words are in L1. */
  SHORTEST_ALONE = 1 << 18 /* A segment between offsets that is shorter fits a worker's memory. */
};

typedef struct call {
  const ls_ranks_problem *problem;
  const lanesort_options *options;
  const ls_kernels *kernels;
  char *workspace;
  size_t worker_bytes;
} call;

typedef struct segment {
  const call *call;
  int64_t number, first_index;
  ls_source keys;
  char *scratch;
  ls_cpu_team team;
  int64_t *slice_nans; /* a count for each thread of the team */
} segment;

static ls_item_ranks ranks_of(const segment *s, int64_t item, int64_t nans) {
  const ls_ranks_problem *problem = s->call->problem;
  const char *listed = problem->list ? (const char *)problem->list + 8 * item : NULL;
  return ls_ranks_of_item(problem, s->number, item, listed, s->keys.length, nans);
}

static ls_found_key key_at(const segment *s, int64_t position) {
  return (ls_found_key){ls_read_element(s->keys.data + position * s->keys.stride, s->keys.width),
                        s->first_index + position};
}

/* ---- A few items ---- */

typedef struct target {
  int64_t rank;
  ls_threshold threshold;
  ls_found_key key;
} target;

static void encode_slice(void *context, int64_t slice, int worker) {
  (void)worker;
  const segment *s = context;
  const ls_ranks_problem *problem = s->call->problem;
  const ls_kernels *kernels = s->call->kernels;
  const int64_t length = s->keys.length, parts = (length + CACHED_KEYS - 1) / CACHED_KEYS;
  const int shared = s->team.threads > 1;
  const int64_t end = shared ? ls_part_start(parts, s->team.threads, slice + 1) : parts;
  const ls_source words = {s->scratch, length, kernels->width, kernels->width, NULL, NULL};
  const int64_t nan = ls_word_of_code(kernels, problem->codec.greatest);
  int64_t nans = 0;
  for (int64_t part = shared ? ls_part_start(parts, s->team.threads, slice) : 0; part < end;
       part++) {
    const ls_item_range items = {part * CACHED_KEYS, least((part + 1) * CACHED_KEYS, length)};
    kernels->select->group_minima(&s->keys, items, 0, s->scratch);
    if (ls_counts_nans(problem)) nans += ls_count_words(kernels, &words, items, nan).ties;
  }
  s->slice_nans[slice] = nans;
}

/* Fills the scratch memory with the segment's words, and counts its NaNs if they matter. */
static int64_t encode(segment *s) {
  int64_t nans = 0;
  ls_run_tasks(s->team, s->team.threads, encode_slice, s);
  for (int i = 0; i < s->team.threads; i++) nans += s->slice_nans[i];
  return nans;
}

/* As select_among. */
static void sort_among(const segment *s, int64_t begin, int64_t end, ls_threshold before,
                       target *targets, int count) {
  const ls_kernels *kernels = s->call->kernels;
  kernels->sort(s->scratch + begin * kernels->width, (ls_shape){1, end - begin});
  for (int i = 0; i < count; i++) {
    ls_threshold found = {ls_cpu_word_at(s->scratch, kernels->width, targets[i].rank),
                          targets[i].rank};
    if (begin && found.word == before.word) found = before;
    while (found.below > begin &&
           ls_cpu_word_at(s->scratch, kernels->width, found.below - 1) == found.word)
      found.below--;
    targets[i].threshold = before = found;
    begin = targets[i].rank + 1;
  }
}

/* The targets ascend, and lie among the words from `begin` to `end` - 1, which no word before them
 * exceeds. The greatest of those before is `before`, unless `begin` is 0. */
static void select_among(const segment *s, int64_t begin, int64_t end, ls_threshold before,
                         target *targets, int count) {
  const ls_kernels *kernels = s->call->kernels;
  while (count) {
    if (count > 1 && end - begin <= SORTED_KEYS * count) {
      sort_among(s, begin, end, before, targets, count);
      return;
    }
    const int middle = (count - 1) / 2;
    const int64_t rank = targets[middle].rank;
    ls_threshold found = kernels->select->quickselect(s->scratch + begin * kernels->width,
                                                      end - begin, rank - begin);
    found.below = begin && found.word == before.word ? before.below : begin + found.below;
    targets[middle].threshold = found;
    select_among(s, begin, rank, before, targets, middle);
    if (rank > begin) { /* Quickselect finds a least word without moving it. */
      begin = rank + 1;
      before = found;
    }
    targets += middle + 1;
    count -= middle + 1;
  }
}

/* A team's selection spoils the words, so it pays only with more threads than targets. */
static void select_targets(segment *s, target *targets, int count) {
  if (s->team.threads <= count) {
    select_among(s, 0, s->keys.length, (ls_threshold){0}, targets, count);
    return;
  }
  for (int i = 0; i < count; i++) {
    if (i) encode(s);
    targets[i].threshold =
        ls_find_threshold(s->team, s->call->kernels, s->scratch, s->keys.length, targets[i].rank);
  }
}

static ls_found_key key_of(const segment *s, const target *t) {
  const ls_kernels *kernels = s->call->kernels;
  const uint64_t code = ls_code_of_word(kernels, t->threshold.word);
  const ls_ranks_problem *problem = s->call->problem;
  if (!ls_needs_position(problem, code))
    return (ls_found_key){ls_key_of_code(problem->format, &problem->codec, code), 0};
  return key_at(
      s, ls_position_of_tie(kernels, &s->keys, t->threshold.word, t->rank - t->threshold.below));
}

/* Keeps the targets distinct and ascending. */
static int add_target(target *targets, int count, int64_t rank) {
  int at = count;
  while (at && targets[at - 1].rank > rank) at--;
  if (rank < 0 || (at && targets[at - 1].rank == rank)) return count;
  for (int i = count; i > at; i--) targets[i].rank = targets[i - 1].rank;
  targets[at].rank = rank;
  return count + 1;
}

static ls_found_key key_of_rank(const target *targets, int count, int64_t rank) {
  if (rank < 0) return (ls_found_key){0};
  for (; count > 1; count -= count / 2)
    if (targets[count / 2].rank <= rank) targets += count / 2;
  return targets->key;
}

static void select_items(segment *s) {
  const ls_ranks_problem *problem = s->call->problem;
  const int64_t nans = encode(s), items = problem->count;
  ls_item_ranks ranks[MAX_SELECTED];
  target targets[2 * MAX_SELECTED];
  int count = 0;
  for (int64_t item = 0; item < items; item++) {
    ranks[item] = ranks_of(s, item, nans);
    count = add_target(targets, add_target(targets, count, ranks[item].lower), ranks[item].upper);
  }
  select_targets(s, targets, count);
  for (int i = 0; i < count; i++) targets[i].key = key_of(s, &targets[i]);
  for (int64_t item = 0; item < items; item++)
    ls_write_item(problem, s->number, item, ranks[item],
                  key_of_rank(targets, count, ranks[item].lower),
                  key_of_rank(targets, count, ranks[item].upper));
}

/* ---- Many items ---- */

/* The argsort of one segment, with no data yet. */
static ls_sort_problem argsort_of(const ls_ranks_problem *problem, int64_t length) {
  return (ls_sort_problem){.rows = {1, length, 1, {1}},
                           .keys = {NULL, problem->keys.width, problem->keys.step, {0}},
                           .indices_out = {NULL, 8, 8, {0}},
                           .format = problem->format,
                           .codec = problem->codec,
                           .ties = 1};
}

static void sort_and_pick(const segment *s) {
  const ls_ranks_problem *problem = s->call->problem;
  const int64_t length = s->keys.length, *order = (const int64_t *)s->scratch;
  ls_sort_problem sort = argsort_of(problem, length);
  lanesort_options options = *s->team.options;
  options.threads = s->team.threads;
  sort.keys.data = (char *)s->keys.data;
  sort.indices_out.data = s->scratch;
  if (length) ls_cpu_sort(&sort, &options, s->scratch + ls_line_aligned_bytes(length, 8));

  int64_t nans = 0;
  while (ls_counts_nans(problem) && nans < length &&
         ls_is_nan(problem->format, key_at(s, order[length - 1 - nans]).bits))
    nans++;
  for (int64_t item = 0; item < problem->count; item++) {
    const ls_item_ranks ranks = ranks_of(s, item, nans);
    const ls_found_key none = {0};
    ls_write_item(problem, s->number, item, ranks,
                  ranks.lower < 0 ? none : key_at(s, order[ranks.lower]),
                  ranks.lower < 0 ? none : key_at(s, order[ranks.upper]));
  }
}

/* ---- Sharing the segments ---- */

static void run_piece(void *context, int64_t begin, int64_t end, int worker, int threads) {
  const call *c = context;
  const ls_ranks_problem *problem = c->problem;
  const ls_operand *keys = &problem->keys;
  const uint64_t mode = ls_swap_float_mode(LS_DEFAULT_FLOAT_MODE);
  int64_t slice_nans[LS_MAX_TEAM];
  for (int64_t number = begin; number < end; number++) {
    const ls_segment part = ls_segment_at(&problem->rows, &problem->segments, number);
    const char *data =
        part.length ? ls_row_start(&problem->rows, keys, part.row) + part.start * keys->step : NULL;
    segment s = {c,
                 number,
                 problem->segments.relative_indices ? 0 : part.start,
                 {data, part.length, keys->step, keys->width, &problem->codec, NULL},
                 c->workspace + worker * c->worker_bytes,
                 {threads > 1 ? ls_team_size(part.length, threads) : 1, c->options},
                 slice_nans};
    if (problem->count > MAX_SELECTED) {
      sort_and_pick(&s);
    } else {
      select_items(&s);
    }
  }
  ls_swap_float_mode(mode);
}

/* Enough for a team of `threads` and a segment of up to `length` keys. */
static size_t segment_bytes(const ls_ranks_problem *problem, int64_t length, int threads) {
  if (problem->count <= MAX_SELECTED) return ls_words_bytes(length, problem->keys.width);
  const ls_sort_problem sort = argsort_of(problem, greatest(length, 1));
  return ls_words_bytes(length, 8) +
         ls_line_aligned_bytes((int64_t)ls_cpu_sort_bound(&sort, threads), 1);
}

static int workers_of(const ls_ranks_problem *problem, int threads) {
  const ls_rows *rows = &problem->rows;
  const int64_t keys = rows->length * (problem->segments.offsets.width ? 1 : rows->count);
  const int64_t items = least(rows->count * problem->count, INT32_MAX);
  return (int)least(ls_worth_waking(keys + ITEM_KEYS * items, threads), rows->count);
}

/* The longest segment that fits the memory of one of so many workers. */
static int64_t longest_of(const ls_ranks_problem *problem, int workers) {
  const int64_t length = problem->rows.length;
  if (!problem->segments.offsets.width) return length;
  return least(length, greatest(length / workers, SHORTEST_ALONE));
}

/* With offsets, fewer workers have more memory each, so the bound tries every number of them. */
lanesort_workspace_size ls_cpu_ranks_size(const void *ranks, const lanesort_options *options) {
  const ls_ranks_problem *problem = ranks;
  const int threads = ls_thread_limit(options), workers = workers_of(problem, threads);
  const size_t alone = segment_bytes(problem, problem->rows.length, threads);
  lanesort_workspace_size size = {alone, alone};
  for (int some = options->query ? 1 : workers; some <= workers; some++) {
    size.bytes = ls_max64(alone, some * segment_bytes(problem, longest_of(problem, some), 1));
    size.bound = ls_max64(size.bound, size.bytes);
  }
  return size;
}

void ls_cpu_ranks(const void *ranks, const lanesort_options *options, void *workspace) {
  const ls_ranks_problem *problem = ranks;
  const int threads = ls_thread_limit(options), workers = workers_of(problem, threads);
  const int64_t longest = longest_of(problem, workers);
  call c = {problem, options, ls_kernels_for(problem->keys.width), workspace,
            segment_bytes(problem, longest, 1)};
  const ls_segment_work work = {&problem->rows, &problem->segments,
                                ITEM_KEYS * least(problem->count, MAX_SELECTED), workers, longest};
  const int team = (int)greatest(workers, ls_team_size(problem->rows.length, threads));
  ls_run_pieces((ls_cpu_team){team, options}, work, run_piece, &c);
}
