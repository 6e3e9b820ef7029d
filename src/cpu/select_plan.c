/* Plans a selection, and bounds its workspace. */
#include "cpu/select_plan.h"

#include <stdlib.h>

#include "cpu/pick.h"
#include "cpu/plan.h"
#include "cpu/select.h"

enum {
  /* Rows that are sorted whole: the shortest; those that fit a network, unless few of their items
   * are wanted; and those that are mostly wanted, in order. */
  LANE_LENGTH = 32,
  NETWORK_LENGTH = 128,
  NETWORK_RATIO = 12,

  BATCH_ITEMS = 2048,   /* the most that a batch of several rows keeps */
  BATCH_KEYS = 1 << 15, /* and the most that it reads */

  /* Rows that interleave in memory are copied together, so as to use whole cache lines. */
  INTERLEAVED_ROWS = 16,
  INTERLEAVED_KEYS = 1 << 18,

  /* In units of the time to fold one key. */
  ROW_WORK = 256,
  ITEM_WORK = 32,
  WORKER_WORK = 1 << 18, /* the least that is worth waking a thread for */

  LINE_BYTES = 64
};

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
static int64_t greatest(int64_t a, int64_t b) { return a < b ? b : a; }
static int64_t clamp(int64_t x, int64_t limit) { return greatest(1, least(x, limit)); }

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
  const size_t alone = ls_cpu_plan_size(&batch, 1).bound;
  if (team == 1) return alone;
  const ls_sort_problem row = ls_sort_of_words(word_width, 1, kept, kept);
  return ls_max64(alone, ls_cpu_plan_size(&row, team).bound);
}

static size_t reserve(size_t *bytes, int64_t count, int64_t width) {
  const size_t start = *bytes;
  *bytes += ((size_t)count * (size_t)width + LINE_BYTES - 1) / LINE_BYTES * LINE_BYTES;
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

static int64_t need_of(const ls_select_problem *problem) {
  return least(problem->first + problem->count, problem->rows.length);
}

/* The longest row that is sorted whole. */
static int64_t sorted_length(const ls_select_problem *problem) {
  const int64_t need = need_of(problem);
  const int64_t network = greatest(LANE_LENGTH, least(NETWORK_LENGTH, NETWORK_RATIO * need));
  return greatest(network, problem->sorted && !problem->first ? need + need / 4 : 0);
}

static int workers_worth_waking(const ls_rows *rows, int64_t kept, int threads) {
  const int64_t row_work = ROW_WORK + rows->length + ITEM_WORK * kept;
  const int64_t worth =
      row_work >= WORKER_WORK ? rows->count : rows->count / (WORKER_WORK / row_work);
  return (int)clamp(worth, threads);
}

static void cut_batches(ls_cpu_select_plan *plan, const ls_select_problem *problem, int threads) {
  const ls_rows *rows = &problem->rows;
  const int64_t length = greatest(rows->length, 1);
  const int interleaved = llabs(problem->keys.strides[0]) < llabs(problem->keys.step);
  int64_t batch_rows = BATCH_KEYS / length;
  if (interleaved)
    batch_rows = greatest(batch_rows, least(INTERLEAVED_ROWS, INTERLEAVED_KEYS / length));
  plan->workers = workers_worth_waking(rows, plan->kept, threads);
  plan->batch_rows =
      clamp(least(batch_rows, BATCH_ITEMS / plan->kept), rows->count / plan->workers);
  plan->staged = interleaved && plan->batch_rows > 1 && problem->keys.step != problem->keys.width;

  const int packed = rows->rank == 1 && problem->keys.strides[0] == length * problem->keys.step;
  plan->dense = !problem->lengths.width && (plan->staged || packed);

  /* The rows left for a last round would idle some threads, which a larger team puts to work. */
  const int64_t last_round = rows->count % threads;
  plan->team = plan->batch_rows == 1 ? ls_team_size(length, threads) : 1;
  if (plan->team >= 2 * last_round) plan->shared_rows = plan->team > 1 ? last_round : 0;
  plan->workers = (int)clamp(rows->count - plan->shared_rows, plan->workers);
}

ls_cpu_select_plan ls_cpu_plan_select(const ls_select_problem *problem, int threads) {
  const int64_t length = problem->rows.length;
  const int whole = length <= sorted_length(problem);
  ls_cpu_select_plan plan = {.whole = whole,
                             .need = need_of(problem),
                             .last_alone = !whole && problem->first,
                             .word_width = problem->keys.width == 8 ? 8 : 4};
  plan.kept = plan.last_alone ? 1 : greatest(whole ? length : plan.need, 1);
  plan.sorts = plan.kept > 1 && (whole || problem->sorted);
  cut_batches(&plan, problem, threads);

  capacities c = {.staged = plan.staged ? plan.batch_rows * length : 0,
                  .kept = plan.batch_rows * plan.kept};
  if (!whole) c.room = ls_room_to_pick(length, plan.need);
  if (!ls_has_candidates(length, plan.need)) c.room.candidates = 0;
  if (plan.sorts) {
    c.sorted = c.kept;
    c.sort = sort_bytes(plan.word_width, plan.batch_rows, plan.kept, plan.team);
  }
  plan.scratch = lay_out(c, problem->keys.width, plan.word_width);
  return plan;
}

/* Takes every array to be in use. Each factor only grows with the extents and with k. */
static size_t workspace_bound(const ls_select_problem *problem, int word_width, int threads) {
  const ls_rows *rows = &problem->rows;
  const int64_t most = greatest(sorted_length(problem), problem->count);
  const int64_t kept = clamp(most, rows->length), batch_rows = least(rows->count, BATCH_ITEMS);
  capacities c = {.staged = least(rows->count * rows->length, INTERLEAVED_KEYS),
                  .kept = greatest(kept, least(rows->count * kept, BATCH_ITEMS)),
                  .room = ls_room_to_pick(rows->length, need_of(problem))};
  c.sorted = c.kept;
  c.sort = sort_bytes(word_width, batch_rows, kept, ls_team_size(rows->length, threads));
  return workers_worth_waking(rows, kept, threads) *
         lay_out(c, problem->keys.width, word_width).bytes;
}

lanesort_workspace_size ls_cpu_select_size(const void *problem, const lanesort_options *options) {
  const int threads = ls_thread_limit(options);
  const ls_cpu_select_plan plan = ls_cpu_plan_select(problem, threads);
  return (lanesort_workspace_size){plan.workers * plan.scratch.bytes,
                                   workspace_bound(problem, plan.word_width, threads)};
}
