/* Plans a selection, and bounds its workspace. */
#include "cpu/select/plan.h"

#include "cpu/extents.h"
#include "cpu/select/group_minima.h"
#include "cpu/sort/plan.h"

enum {
  /* Rows that fit a chunk take the repeated minimum for up to this many items. Whole rows of up to
     TINY_LENGTH keys take it for half as many. */
  REPEATED_MINIMUM_ITEMS = 4,
  TINY_LENGTH = 16,

  /* It also takes up to 1/8 of a row's items, if that reads at most so many vectors. */
  REPEATED_MINIMUM_RATIO = 8,
  REPEATED_MINIMUM_VECTORS = 160,

  /* Other rows that are sorted whole: the shortest; those that fit a network, unless few of their
   * items are wanted; and those that are mostly wanted, in order. */
  NETWORK_LENGTH = 128,
  NETWORK_RATIO = 12,

  /* With so many keys for each wanted item, a selection costs no more than a search for a run. */
  ONE_PASS_RATIO = 512,

  BATCH_KEYS = 1 << 15, /* a batch of several rows reads at most so many keys */

  /* Rows that interleave in memory are copied together, so as to use whole cache lines. */
  INTERLEAVED_ROWS = 16,
  INTERLEAVED_KEYS = 1 << 18,

  /* Estimates of work, in units of the time that group minima take for one key. */
  ROW_WORK = 256,
  ITEM_WORK = 32,
  WORKER_WORK = 1 << 18, /* the least that is worth waking a thread for */
};

ls_sort_problem ls_sort_of_words(int word_width, int64_t rows, int64_t length, int64_t stride) {
  const ls_key_format format = {8 * word_width, 1, 0};
  return (ls_sort_problem){.rows = {rows, length, 1, {rows}},
                           .keys = {NULL, word_width, word_width, {stride * word_width}},
                           .indices_out = {NULL, 8, 8, {stride * 8}},
                           .format = format,
                           .codec = ls_make_codec(format, 0, LS_NAN_LARGEST, 1)};
}

/* What a worker's arrays must hold, in items; the sort's workspace is in bytes. */
typedef struct capacities {
  int64_t staged, kept, sorted;
  ls_pick_room room;
  size_t sort;
} capacities;

/* Enough for one thread to sort `rows` rows of what is kept, or for the team to sort one. */
static size_t sort_bytes(int word_width, int64_t rows, int64_t kept, int team) {
  const ls_sort_problem batch = ls_sort_of_words(word_width, rows, kept, kept);
  const size_t alone = ls_cpu_sort_bound(&batch, 1);
  if (team == 1) return alone;
  const ls_sort_problem row = ls_sort_of_words(word_width, 1, kept, kept);
  return ls_max64(alone, ls_cpu_sort_bound(&row, team));
}

static size_t reserve(size_t *bytes, int64_t count, int64_t width) {
  const size_t start = *bytes;
  *bytes += ls_line_aligned_bytes(count, width);
  return start;
}

static ls_select_scratch lay_out(capacities c, int key_width, int word_width) {
  ls_select_scratch scratch = {0};
  size_t *bytes = &scratch.bytes;
  scratch.staged = reserve(bytes, c.staged, key_width);
  scratch.encoded = reserve(bytes, c.room.encoded, word_width);
  scratch.words = reserve(bytes, c.room.words, word_width);
  scratch.candidate_words = reserve(bytes, c.room.candidates, word_width);
  scratch.candidate_positions = reserve(bytes, c.room.candidates, sizeof(int64_t));
  scratch.kept_words = reserve(bytes, c.kept, word_width);
  scratch.kept_positions = reserve(bytes, c.kept, sizeof(int64_t));
  scratch.order = reserve(bytes, c.sorted, sizeof(int64_t));
  scratch.sort = reserve(bytes, (int64_t)c.sort, 1);
  return scratch;
}

static int word_width_of(const ls_select_problem *problem) {
  return problem->keys.width == 8 ? 8 : 4;
}

static int64_t need_of(const ls_select_problem *problem, int64_t length) {
  return least(problem->first + problem->count, length);
}

/* The longest row that is sorted whole. */
static int64_t sorted_length(const ls_select_problem *problem, int64_t length) {
  const int64_t need = need_of(problem, length);
  const int64_t network = greatest(LS_LANE_LENGTH, least(NETWORK_LENGTH, NETWORK_RATIO * need));
  return greatest(network, problem->sorted && !problem->first ? need + need / 2 : 0);
}

static int suits_repeated_minimum(const ls_select_problem *problem, int64_t length) {
  const int64_t need = need_of(problem, length);
  const int tiny = length <= TINY_LENGTH && !problem->lengths.width;
  if (length > LS_CHUNK_KEYS) return 0;
  if (need <= REPEATED_MINIMUM_ITEMS >> tiny) return 1;
  return REPEATED_MINIMUM_RATIO * need <= length &&
         need * length <=
             (int64_t)REPEATED_MINIMUM_VECTORS * ls_kernels_for(problem->keys.width)->lanes;
}

/* What to keep of rows of up to `length` keys. */
static ls_cpu_select_plan choose_method(const ls_select_problem *problem, int64_t length) {
  const int64_t need = need_of(problem, length);
  const int by_minima = suits_repeated_minimum(problem, length);
  const int whole = !by_minima && length <= sorted_length(problem, length);
  ls_cpu_select_plan plan = {.whole = whole,
                             .by_minima = by_minima,
                             .need = need,
                             .last_alone = !whole && !by_minima && problem->first,
                             .word_width = word_width_of(problem)};
  plan.kept = plan.last_alone ? 1 : greatest(whole ? length : plan.need, 1);
  plan.sorts = plan.kept > 1 && !by_minima && (whole || problem->sorted);
  return plan;
}

static int64_t room_for_minima(int64_t keys) {
  return least(keys, LS_CHUNK_KEYS) + LS_MINIMUM_OVERRUN;
}

static void make_room(ls_cpu_select_plan *plan, int key_width, int64_t length) {
  capacities c = {.staged = plan->staged ? plan->batch_rows * length : 0,
                  .kept = plan->batch_rows * plan->kept};
  if (plan->by_minima) c.room.encoded = room_for_minima(plan->batch_rows * length);
  if (!plan->whole && !plan->by_minima) c.room = ls_room_to_pick(length, plan->need);
  if (!ls_has_candidates(length, plan->need)) c.room.candidates = 0;
  if (plan->sorts) {
    c.sorted = c.kept;
    c.sort = sort_bytes(plan->word_width, plan->batch_rows, plan->kept, plan->team);
  }
  plan->scratch = lay_out(c, key_width, plan->word_width);
}

static int64_t most_kept(const ls_select_problem *problem, int64_t length) {
  return clamp(greatest(sorted_length(problem, length), problem->count), length);
}

/* A worker's memory, with every array in use. Each factor only grows with the extents and with k.
 */
static size_t most_bytes(const ls_select_problem *problem, int64_t length, int threads) {
  const int64_t rows = problem->rows.count, kept = most_kept(problem, length);
  const int word_width = word_width_of(problem);
  capacities c = {.staged = problem->by_offsets ? 0 : least(rows * length, INTERLEAVED_KEYS),
                  .kept = greatest(kept, least(least(rows, LS_BATCH_ITEMS) * kept, LS_BATCH_ITEMS)),
                  .room = ls_room_to_pick(length, need_of(problem, length))};
  c.room.encoded = greatest(
      c.room.encoded, room_for_minima(least(rows, LS_BATCH_ITEMS) * least(length, LS_CHUNK_KEYS)));
  c.sorted = c.kept;
  c.sort = sort_bytes(word_width, least(rows, LS_BATCH_ITEMS), kept, ls_team_size(length, threads));
  return lay_out(c, problem->keys.width, word_width).bytes;
}

/* ---- Rows ---- */

static int workers_worth_waking(const ls_rows *rows, int64_t kept, int threads) {
  const int64_t row_work = ROW_WORK + rows->length + ITEM_WORK * kept;
  const int64_t worth =
      row_work >= WORKER_WORK ? rows->count : rows->count / (WORKER_WORK / row_work);
  return (int)clamp(worth, threads);
}

static void cut_batches(ls_cpu_select_plan *plan, const ls_select_problem *problem, int threads) {
  const ls_rows *rows = &problem->rows;
  const int64_t length = greatest(rows->length, 1);
  const int interleaved = ls_interleaves(&problem->keys);
  int64_t batch_rows = BATCH_KEYS / length;
  if (interleaved)
    batch_rows = greatest(batch_rows, least(INTERLEAVED_ROWS, INTERLEAVED_KEYS / length));
  plan->workers = workers_worth_waking(rows, plan->kept, threads);
  plan->batch_rows =
      clamp(least(batch_rows, LS_BATCH_ITEMS / plan->kept), rows->count / plan->workers);
  plan->staged = interleaved && plan->batch_rows > 1 && problem->keys.step != problem->keys.width;

  const int packed = rows->rank == 1 && problem->keys.strides[0] == length * problem->keys.step;
  plan->dense = !problem->lengths.width && (plan->staged || packed);

  /* The rows left for a last round would idle some threads, which a larger team puts to work. */
  const int64_t last_round = rows->count % threads;
  plan->team = plan->batch_rows == 1 ? ls_team_size(length, threads) : 1;
  if (plan->team >= 2 * last_round) plan->shared_rows = plan->team > 1 ? last_round : 0;
  plan->workers = (int)clamp(rows->count - plan->shared_rows, plan->workers);
}

static int seeks_runs(const ls_select_problem *problem, const ls_cpu_select_plan *plan) {
  const int64_t length = problem->rows.length;
  return (plan->dense || (plan->batch_rows == 1 && !problem->lengths.width)) &&
         problem->keys.step == problem->keys.width &&
         length > ls_kernels_for(problem->keys.width)->lanes &&
         length / ONE_PASS_RATIO < plan->need;
}

ls_cpu_select_plan ls_cpu_plan_select(const ls_select_problem *problem, int threads) {
  ls_cpu_select_plan plan = choose_method(problem, problem->rows.length);
  cut_batches(&plan, problem, threads);
  plan.seeks_runs = seeks_runs(problem, &plan);
  make_room(&plan, problem->keys.width, problem->rows.length);
  return plan;
}

size_t ls_cpu_rows_select_bound(const ls_select_problem *problem, int threads) {
  const ls_rows *rows = &problem->rows;
  const int most_workers = workers_worth_waking(rows, most_kept(problem, rows->length), threads);
  return most_workers * most_bytes(problem, rows->length, threads);
}

/* ---- Segments ---- */

ls_cpu_select_plan ls_cpu_plan_segment_batch(const ls_select_problem *problem, int64_t begin,
                                             int64_t end, int threads) {
  int64_t rows = 0, longest = -1, kept = 0;
  for (; begin + rows < end; rows++) {
    const int64_t length = ls_select_window(problem, begin + rows).length;
    const int64_t grown =
        length > longest ? greatest(choose_method(problem, length).kept, kept) : kept;
    if (rows && (rows + 1) * grown > LS_BATCH_ITEMS) break;
    longest = greatest(longest, length);
    kept = grown;
  }
  ls_cpu_select_plan plan = choose_method(problem, longest);
  plan.batch_rows = rows;
  plan.team = ls_team_size(longest, threads);
  make_room(&plan, problem->keys.width, longest);
  return plan;
}

static ls_segment_select_plan share_segments(const ls_select_problem *problem, int workers,
                                             int threads) {
  const int64_t keys = problem->rows.length;
  const int64_t longest = least(keys, greatest(keys / workers, 2 * (int64_t)WORKER_WORK));
  return (ls_segment_select_plan){workers, (int)greatest(workers, ls_team_size(keys, threads)),
                                  ROW_WORK + least(problem->count, WORKER_WORK), longest,
                                  most_bytes(problem, longest, 1)};
}

ls_segment_select_plan ls_cpu_plan_segment_select(const ls_select_problem *problem, int threads) {
  const ls_rows *rows = &problem->rows;
  const ls_rows apart = {.count = rows->count};
  const int64_t worth = rows->length / WORKER_WORK +
                        workers_worth_waking(&apart, least(problem->count, WORKER_WORK), threads);
  return share_segments(problem, (int)clamp(least(worth, rows->count), threads), threads);
}

/* With fewer workers each has more memory, so the bound tries every number of them. */
lanesort_workspace_size ls_cpu_segment_select_size(const ls_select_problem *problem, int threads) {
  const ls_segment_select_plan plan = ls_cpu_plan_segment_select(problem, threads);
  const size_t alone = most_bytes(problem, problem->rows.length, threads);
  lanesort_workspace_size size = {ls_max64(alone, plan.workers * plan.worker_bytes), alone};
  for (int workers = 2; workers <= plan.workers; workers++) {
    size.bound =
        ls_max64(size.bound, workers * share_segments(problem, workers, threads).worker_bytes);
  }
  return size;
}
