/* Neighbouring segments are joined into pieces of a small share of the work; a longer segment is a
 * piece by itself. The largest of those get a team each, in turn, as far as that ends sooner.
 * Threads then claim the other pieces, the largest first. */
#include "cpu/threads/segments.h"

#include "cpu/dispatch.h"
#include "cpu/sort/plan.h"

enum {
  SHARES_PER_WORKER = 8,
  MAX_SHARES = 256,

  /* A piece ends with a share of the segments, or when it and the next have a share of the keys. */
  MAX_PIECES = 3 * MAX_SHARES + 1,
  NUMBER_BITS = 10,

  TEAM_PERCENT = 60 /* what each further thread of a team adds to its speed */
};

typedef struct pieces {
  ls_piece_task *task;
  void *context;
  int count, next;
  int64_t order[MAX_PIECES]; /* each one's work above its number, negated */
  int64_t begins[MAX_PIECES + 1];
} pieces;

typedef struct piece {
  int64_t end, keys;
} piece;

/* The most segments from `begin` to `limit` that have at most `share` keys, but at least one. */
static piece cut_piece(const ls_segment_work *work, int64_t begin, int64_t limit, int64_t share) {
  const ls_operand *offsets = &work->segments->offsets;
  piece p = {begin + 1, ls_segment_at(work->rows, work->segments, begin).length};
  while (p.end < limit) {
    const int64_t end = offsets->width ? limit - (limit - p.end) / 2 : p.end + 1;
    const int64_t more = offsets->width ? ls_offset(offsets, end) - ls_offset(offsets, p.end)
                                        : ls_segment_at(work->rows, work->segments, p.end).length;
    if (p.keys + more <= share) {
      p = (piece){end, p.keys + more};
    } else {
      limit = end - 1;
    }
  }
  return p;
}

static int64_t work_at(const pieces *all, int place) { return -all->order[place] >> NUMBER_BITS; }

static const int64_t *bounds_at(const pieces *all, int64_t place) {
  return all->begins + (-all->order[place] & ((1 << NUMBER_BITS) - 1));
}

static void cut_pieces(pieces *all, const ls_segment_work *work, int threads) {
  const int64_t count = work->segments->count;
  const int64_t shares = (int64_t)ls_min64(SHARES_PER_WORKER * work->workers, MAX_SHARES);
  const int64_t key_share = cut_piece(work, 0, count, INT64_MAX).keys / shares;
  const int64_t segment_share = (count + shares - 1) / shares;
  for (int64_t begin = 0, number = 0; begin < count; number++) {
    const piece p =
        cut_piece(work, begin, (int64_t)ls_min64(begin + segment_share, count), key_share);
    if (p.keys > work->longest_beside_others) {
      all->task(all->context, begin, p.end, 0, ls_team_size(p.keys, threads));
    } else {
      const int64_t cost = p.keys + (p.end - begin) * work->overhead;
      LS_ASSERT(number < MAX_PIECES && cost <= INT64_MAX >> NUMBER_BITS);
      all->order[all->count++] = -(cost << NUMBER_BITS | number);
    }
    begin = all->begins[number + 1] = p.end;
  }
  if (all->count) ls_kernels_for(8)->sort(all->order, (ls_shape){1, all->count});
}

/* How many of the largest pieces to give to teams. */
static int count_shared(const pieces *all, int workers, int threads) {
  int64_t rest = 0, in_teams = 0, soonest = INT64_MAX;
  int best = 0;
  for (int i = 0; i < all->count; i++) rest += work_at(all, i);
  for (int i = 0;; i++) {
    const int64_t next = i < all->count ? work_at(all, i) : 0;
    const int64_t end = in_teams + (int64_t)ls_max64(next, rest / workers);
    if (end < soonest) best = i, soonest = end;
    const int team = ls_team_size(next, threads);
    if (team == 1 || bounds_at(all, i)[1] - bounds_at(all, i)[0] > 1) return best;
    in_teams += next * 100 / (100 + TEAM_PERCENT * (team - 1));
    rest -= next;
  }
}

static void run_piece(void *context, int64_t index, int worker) {
  const pieces *all = context;
  const int64_t *bounds = bounds_at(all, all->next + index);
  all->task(all->context, bounds[0], bounds[1], worker, 1);
}

void ls_run_pieces(ls_cpu_team team, ls_segment_work work, ls_piece_task *task, void *context) {
  if (!work.segments->count) return;
  if (team.threads == 1) {
    task(context, 0, work.segments->count, 0, 1);
    return;
  }
  pieces all = {.task = task, .context = context};
  cut_pieces(&all, &work, team.threads);
  for (const int shared = count_shared(&all, work.workers, team.threads); all.next < shared;
       all.next++) {
    const int64_t *bounds = bounds_at(&all, all.next);
    task(context, bounds[0], bounds[1], 0, ls_team_size(work_at(&all, all.next), team.threads));
  }
  ls_run_tasks((ls_cpu_team){work.workers, team.options}, all.count - all.next, run_piece, &all);
}
