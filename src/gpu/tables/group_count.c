/* Groups ids by a stable counting sort, where a block can hold counters for every group. A block
 * places one slice of the ids, for which it must know how many of each group lie in the earlier
 * slices and in all. With few ids it counts those itself, so one launch does everything. With more,
 * a first launch counts each slice into a table. */
#include "gpu/common/scan.h"
#include "gpu/tables/entries.h"

/* Each has an entry a group, and they lie end to end. */
typedef struct counters {
  uint32_t *earlier; /* the ids before the slice; then the place of the slice's next */
  uint32_t *later;   /* the other ids */
  uint32_t *of_warps;
} counters;

/* The groups at `first` and on, `stride` apart. Positions from `end` repeat the one before. */
LS_DEVICE void read_groups(uint32_t *groups, const ls_group_problem *problem, uint32_t first,
                           uint32_t stride, uint32_t end) {
  uint64_t ids[LS_ITEMS];
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) groups[i] = ls_min32(first + i * stride, end - 1);
  ls_read_entries(ids, &problem->ids, problem->ids.data, groups);
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) groups[i] = ls_group_of(problem, ids[i]);
}

/* To spare a branch, positions past the end add to a warp's counter, which is cleared later. */
LS_DEVICE void count_ids(const ls_group_count_params *params, counters own, uint32_t begin,
                         uint32_t end) {
  const uint32_t border = ls_block() * params->slice_length, threads = ls_threads();
  const uint32_t later = params->problem.count + 1;
  LS_ROLLED for (uint32_t first = begin + ls_thread(); first < end; first += LS_ITEMS * threads) {
    uint32_t groups[LS_ITEMS];
    read_groups(groups, &params->problem, first, threads, end);
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      const uint32_t position = first + i * threads;
      const uint32_t counter = groups[i] + (position < border ? 0 : later);
      ls_atomic_add(&own.earlier[position < end ? counter : 2 * later], 1);
    }
  }
}

/* Several threads share a column of the table, if there are enough. */
LS_DEVICE void add_table(const ls_group_count_params *params, counters own) {
  const uint32_t groups = params->problem.count + 1, sharers = ls_max32(ls_threads() / groups, 1);
  LS_ROLLED for (uint32_t job = ls_thread(); job < sharers * groups; job += ls_threads()) {
    const uint32_t group = job % groups;
    uint32_t earlier = 0, all = 0;
    LS_ROLLED for (uint32_t first = job / groups; first < ls_blocks(); first += 16 * sharers) {
      LS_UNROLL for (int i = 0; i < 16; i++) {
        const uint32_t block = first + i * sharers;
        const uint32_t count = block < ls_blocks() ? params->table[block * groups + group] : 0;
        earlier += block < ls_block() ? count : 0;
        all += count;
      }
    }
    ls_atomic_add(&own.earlier[group], earlier);
    ls_atomic_add(&own.later[group], all - earlier);
  }
}

LS_DEVICE void scan_groups(const ls_group_problem *problem, counters own, uint32_t *words) {
  LS_ROLLED for (uint32_t first = 0, sum = 0; first <= problem->count; first += ls_threads()) {
    const uint32_t group = first + ls_thread();
    const int exists = group <= problem->count;
    const ls_scan sums = ls_block_scan(exists ? own.earlier[group] + own.later[group] : 0, words);
    if (exists) own.earlier[group] += sum + sums.before;
    if (exists && !ls_block()) ls_put_count(&problem->offsets_out, group, sum + sums.before);
    sum += sums.total;
    ls_sync_block();
  }
}

/* Counts an id of each lane, and gives how many of its group came before it in this warp. */
LS_DEVICE uint32_t rank_in_warp(uint32_t group, uint32_t greatest, uint32_t *counts) {
  uint32_t peers = UINT32_MAX;
  for (uint32_t bit = 1; bit <= greatest; bit *= 2)
    peers &= ls_ballot_of_32((group & bit) != 0) ^ (group & bit ? 0 : UINT32_MAX);
  const uint32_t below = peers & ((1u << ls_thread() % LS_LANES) - 1), before = counts[group];
  ls_sync_warp();
  if (!below) counts[group] = before + ls_count_ones(peers);
  ls_sync_warp();
  return before + ls_count_ones(below);
}

/* Turns each warp's count of a group into the place of its first. */
LS_DEVICE void scan_warps(counters own, uint32_t groups, uint32_t warps) {
  LS_ROLLED for (uint32_t group = ls_thread(); group < groups; group += ls_threads()) {
    uint32_t place = own.earlier[group];
    LS_ROLLED for (uint32_t first = 0; first < warps; first += LS_ITEMS) {
      uint32_t *column = own.of_warps + first * groups + group, counts[LS_ITEMS];
      LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
        counts[i] = first + i < warps ? column[i * groups] : 0;
      }
      LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
        if (first + i < warps) column[i * groups] = place;
        place += counts[i];
      }
    }
    own.earlier[group] = place;
  }
}

/* Items past the end are ranked too, which moves none of the others. */
LS_DEVICE void place_tile(const ls_group_count_params *params, counters own, uint32_t tile,
                          uint32_t end) {
  const ls_group_problem *problem = &params->problem;
  const uint32_t lane = ls_thread() % LS_LANES, warp = ls_thread() / LS_LANES;
  const uint32_t first = tile + warp * LS_LANES * params->items + lane;
  uint32_t *counts = own.of_warps + warp * (problem->count + 1);
  uint32_t groups[LS_ITEMS] = {0}, ranks[LS_ITEMS] = {0};
  if (warp < params->warps) {
    read_groups(groups, problem, first, LS_LANES, end);
    ls_sync_warp();
    for (uint32_t group = lane; group <= problem->count; group += LS_LANES) counts[group] = 0;
    ls_sync_warp();
    LS_UNROLL for (uint32_t i = 0; i < LS_ITEMS; i++) {
      if (i == params->items) break;
      ranks[i] = rank_in_warp(groups[i], problem->count, counts);
    }
  }
  ls_sync_block();
  scan_warps(own, problem->count + 1, params->warps);
  ls_sync_block();
  if (warp >= params->warps) return;
  LS_UNROLL for (uint32_t i = 0; i < LS_ITEMS; i++) {
    const uint32_t position = first + i * LS_LANES;
    if (i >= params->items || position >= end) break;
    const uint32_t place = counts[groups[i]] + ranks[i];
    ls_put_count(&problem->order_out, place, position);
    ls_put_count(&problem->inverse_out, position, place);
  }
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_group_count_params) {
  const ls_group_count_params *params = LS_PARAMS;
  const ls_group_problem *problem = &params->problem;
  const uint32_t groups = problem->count + 1, length = (uint32_t)problem->length;
  const uint32_t begin = ls_block() * params->slice_length;
  const uint32_t end = ls_min32(begin + params->slice_length, length);
  uint32_t *words = (uint32_t *)ls_shared(), *first = words + LS_LANES;
  const counters own = {first, first + groups, first + 2 * groups};
  for (uint32_t i = ls_thread(); i < 2 * groups; i += ls_threads()) first[i] = 0;
  ls_sync_block();
  ls_grid_dependency_wait();

  if (params->table && !params->fills_table) {
    add_table(params, own);
  } else {
    count_ids(params, own, params->table ? begin : 0, params->table ? end : length);
  }
  ls_sync_block();
  if (params->fills_table) {
    for (uint32_t group = ls_thread(); group < groups; group += ls_threads())
      params->table[ls_block() * groups + group] = own.later[group];
    return;
  }
  scan_groups(problem, own, words);
  if (!problem->order_out.width && !problem->inverse_out.width) return;
  LS_ROLLED for (uint32_t tile = begin; tile < end;
                 tile += params->warps * LS_LANES * params->items) {
    place_tile(params, own, tile, end);
  }
}
