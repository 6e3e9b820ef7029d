/* A few ranks or quantiles of each row, by one radix select for them all. Each wanted key has a
 * range, and the distinct ranges share the bins of a round. A range of a few keys is listed there
 * instead, which ends it. The first round also counts the NaNs, on which the ranks depend.
 *
 * A block with a row to itself runs every round, from its registers if the row fits. Blocks that
 * share a row run one round a launch, and the last to finish narrows the ranges. */
#include "gpu/ranks/chunk.h"
#include "gpu/ranks/params.h"
#include "gpu/ranks/range.h"
#include "ranks/item.h"

/* A list has its length in the first entry's place. */
typedef struct __attribute__((aligned(LS_VECTOR_BYTES))) entry {
  uint64_t code;
  uint32_t position;
} entry;

typedef ls_ranks_select_params select_params;

LS_DEVICE ls_select_row *on_chip(void) { return (ls_select_row *)ls_shared(); }
LS_DEVICE uint32_t *bins_of(ls_select_row *row) { return (uint32_t *)(row + 1); }
LS_DEVICE uint32_t bin_count(void) { return ls_threads() * LS_SELECT_BINS_PER_THREAD; }
LS_DEVICE int shares_row(const select_params *params) { return params->blocks_per_row > 1; }

LS_DEVICE ls_select_row *in_memory(const select_params *params) {
  return (ls_select_row *)(params->shared_rows +
                           on_chip()->number * ls_select_row_bytes(ls_threads()));
}

LS_DEVICE ls_range range_of(const ls_target *target) {
  const ls_range range = {(ls_word)target->least, (ls_word)target->greatest, target->first,
                          target->last};
  return range;
}

LS_DEVICE uint32_t target_count(const ls_ranks_problem *problem) {
  return (uint32_t)problem->count * ls_targets_per_item(problem);
}

LS_DEVICE ls_item_ranks ranks_of(const select_params *params, uint32_t item) {
  return ls_ranks_of_item(&params->problem, on_chip()->number, item,
                          (const char *)&params->list[item], on_chip()->length,
                          (uint32_t)on_chip()->state.summary.nans);
}

/* ---- Reading the keys ---- */

LS_DEVICE ls_chunked_row keys_of(const select_params *params) {
  const ls_operand *keys = &params->problem.keys;
  const ls_chunked_row row = {on_chip()->keys, keys->step, on_chip()->length, keys->width};
  return row;
}

/* A warp's turns at the chunks start from this, plus its number, and lie turn_stride apart. */
LS_DEVICE uint32_t first_turn(const select_params *params) {
  const uint32_t block = (uint32_t)params->first_block + ls_block();
  return (block - (uint32_t)on_chip()->number * params->blocks_per_row) * (ls_threads() / LS_LANES);
}

LS_DEVICE uint32_t turn_stride(const select_params *params) {
  return ls_threads() / LS_LANES * params->blocks_per_row;
}

LS_DEVICE void load_codes(const select_params *params, const ls_chunked_row *keys, uint32_t chunk,
                          ls_word *codes) {
  ls_load_chunk(keys, chunk, 1, codes);
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    codes[i] = ls_encode(&params->problem.codec, codes[i]);
  }
}

LS_DEVICE void summarize(ls_word least, ls_word greatest, uint32_t nans) {
  ls_key_summary *summary = &on_chip()->state.summary;
  least = ls_least_word_of_32(least);
  greatest = ~ls_least_word_of_32(~greatest);
  nans = ls_sum_of_32(nans);
  if (ls_thread() % LS_LANES) return;
  /* A narrower word is the low half of its field. */
  ls_atomic_max_word((ls_word *)&summary->inverted_least, ~least);
  ls_atomic_max_word((ls_word *)&summary->greatest, greatest);
  if (nans) ls_atomic_add((uint32_t *)&summary->nans, nans);
}

/* The first round counts all the keys by their leading digit, and summarizes them. */
LS_DEVICE void count_all(const select_params *params, ls_word *codes) {
  const ls_chunked_row keys = keys_of(params);
  const ls_word nan = (ls_word)(params->problem.codec.greatest >> (64 - LS_CODE_BITS));
  const int shift = ls_range_shift(ls_whole_range(1, keys.width), bin_count(), keys.width);
  ls_word least = LS_LAST_WORD, greatest = 0;
  uint32_t nans = 0, chunk = first_turn(params) + ls_thread() / LS_LANES;
  LS_ROLLED for (; chunk < ls_chunks_of(&keys); chunk += turn_stride(params)) {
    load_codes(params, &keys, chunk, codes);
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      least = ls_min(least, codes[i]);
      greatest = ls_max(greatest, codes[i]);
    }
    ls_pad_chunk(&keys, chunk, codes);
    if (greatest == nan && ls_counts_nans(&params->problem)) {
      LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) nans += codes[i] == nan;
    }
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      ls_atomic_add(bins_of(on_chip()) + (uint32_t)(codes[i] >> shift), 1);
    }
  }
  summarize(least, greatest, nans);
}

/* For ranges of several codes that have keys in most chunks. */
LS_DEVICE void count_dense(uint32_t ranges, const ls_word *codes) {
  int32_t bins[LS_ITEMS];
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    bins[i] = (int32_t)(&on_chip()->spare_bin - bins_of(on_chip()));
  }
  LS_ROLLED for (; ranges; ranges &= ranges - 1) {
    const ls_target *target = &on_chip()->state.targets[ls_lowest_bit(ranges)];
    const ls_range range = range_of(target);
    const uint32_t first_bin = target->first_bin;
    const int shift = target->shift;
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      const ls_word offset = codes[i] - range.least;
      if (offset <= range.greatest - range.least)
        bins[i] = (int32_t)(first_bin + (uint32_t)(offset >> shift));
    }
  }
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) ls_atomic_add(bins_of(on_chip()) + bins[i], 1);
}

/* Lists or counts the keys in any other range. Most lanes have none. */
LS_DEVICE void visit_sparse(const select_params *params, const ls_target *target, uint32_t chunk,
                            const ls_word *codes) {
  const ls_range range = range_of(target);
  ls_word nearest = LS_LAST_WORD;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) nearest = ls_min(nearest, codes[i] - range.least);
  if (nearest > range.greatest - range.least) return;
  uint32_t inside = 0;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    if (codes[i] - range.least <= range.greatest - range.least) inside |= 1u << i;
  }
  LS_ROLLED for (; inside; inside &= inside - 1) {
    const int item = ls_lowest_bit(inside);
    const uint32_t position = ls_chunk_position(chunk) + item * LS_LANES;
    if (position - range.first > range.last - range.first) continue;
    ls_word code = range.least;
    if (!ls_has_one_code(range)) {
      LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) code = i == item ? codes[i] : code;
    }
    if (target->shift >= 0) {
      const uint32_t bin = ls_bin_in_range(range, target->shift, code, position);
      ls_atomic_add(bins_of(on_chip()) + target->first_bin + bin, 1);
      continue;
    }
    ls_select_row *row = shares_row(params) ? in_memory(params) : on_chip();
    entry *list = (entry *)(bins_of(row) + target->first_bin);
    entry *added = list + 1 + ls_atomic_add(&list->position, 1);
    added->code = code;
    added->position = position;
  }
}

/* Later rounds read in turn backwards and forwards, to start with what the cache still has. */
LS_DEVICE void count_ranges(const select_params *params, uint32_t round, ls_word *codes) {
  const ls_select_state *state = &on_chip()->state;
  const ls_target *of_lane = &state->targets[ls_thread() % LS_LANES];
  const ls_chunked_row keys = keys_of(params);
  const uint32_t chunks = ls_chunks_of(&keys), stride = turn_stride(params);
  const int resident = !shares_row(params) && chunks <= stride, backwards = round % 2 && !resident;
  LS_ROLLED for (uint32_t base = first_turn(params); base < chunks; base += stride) {
    const uint32_t turn = base + ls_thread() / LS_LANES;
    const uint32_t chunk = backwards ? chunks - 1 - turn : turn;
    uint32_t ranges = state->leaders & ls_ballot_of_32(of_lane->first / LS_CHUNK <= chunk &&
                                                       chunk <= of_lane->last / LS_CHUNK);
    if (turn >= chunks || !ranges) continue;
    if (!resident) {
      load_codes(params, &keys, chunk, codes);
      ls_pad_chunk(&keys, chunk, codes);
    }
    if (state->dense) count_dense(state->dense, codes);
    LS_ROLLED for (ranges &= ~state->dense; ranges; ranges &= ranges - 1) {
      visit_sparse(params, &state->targets[ls_lowest_bit(ranges)], chunk, codes);
    }
  }
}

/* ---- Between blocks ---- */

LS_DEVICE void copy_state(ls_select_state *to, const ls_select_state *from) {
  LS_ROLLED for (uint32_t i = ls_thread(); i < sizeof *to / 8; i += ls_threads()) {
    ((uint64_t *)to)[i] = ((const uint64_t *)from)[i];
  }
}

/* Adds this block's counts to the row's. Gives whether it is the last, and then has their sums. */
LS_DEVICE int pool_counts(const select_params *params, uint32_t round) {
  ls_select_row *row = in_memory(params);
  ls_key_summary *summary = &on_chip()->state.summary;
  uint64_t *pooled = (uint64_t *)bins_of(row), *pairs = (uint64_t *)bins_of(on_chip());
  LS_UNROLL for (int i = 0; i < LS_SELECT_BINS_PER_THREAD / 2; i++) {
    const uint32_t at = i * ls_threads() + ls_thread();
    if (pairs[at]) ls_atomic_add64(pooled + at, pairs[at]);
  }
  if (!round && !ls_thread()) {
    ls_atomic_max64(&row->state.summary.inverted_least, summary->inverted_least);
    ls_atomic_max64(&row->state.summary.greatest, summary->greatest);
    ls_atomic_add64(&row->state.summary.nans, summary->nans);
  }
  ls_sync_block();
  int is_last = 0;
  if (!ls_thread()) {
    ls_fence();
    is_last = ls_atomic_add(&row->arrivals, 1) + 1 == params->blocks_per_row * (round + 1);
    ls_fence();
  }
  if (!ls_sync_block_any(is_last)) return 0;
  LS_UNROLL for (int i = 0; i < LS_SELECT_BINS_PER_THREAD / 2; i++) {
    const uint32_t at = i * ls_threads() + ls_thread();
    pairs[at] = ls_load_relaxed64(pooled + at);
  }
  if (ls_thread() < sizeof *summary / 8)
    ((uint64_t *)summary)[ls_thread()] =
        ls_load_relaxed64((const uint64_t *)&row->state.summary + ls_thread());
  ls_sync_block();
  ls_clear_bins(bins_of(row), LS_SELECT_BINS_PER_THREAD);
  return 1;
}

/* ---- Narrowing: a warp a target ---- */

/* As it was before the first round. */
LS_DEVICE ls_target first_target(const select_params *params, uint32_t number) {
  const int is_pair = ls_targets_per_item(&params->problem) == 2;
  const ls_item_ranks ranks = ranks_of(params, number >> is_pair);
  const uint32_t is_upper = number & is_pair;
  const ls_range all = ls_whole_range(on_chip()->length, params->problem.keys.width);
  const ls_target target = {all.least,
                            all.greatest,
                            all.first,
                            all.last,
                            (uint32_t)ranks.lower + is_upper,
                            is_upper ? ranks.upper > ranks.lower : ranks.lower >= 0,
                            0,
                            ls_range_shift(all, bin_count(), params->problem.keys.width)};
  return target;
}

/* The sum of this lane's part of a power of two of bins. Lanes start at different banks. */
LS_DEVICE uint32_t sum_own_bins(const uint32_t *bins, uint32_t count) {
  const uint32_t lane = ls_thread() % LS_LANES, own = count / LS_LANES;
  if (own <= 1) return lane < count ? bins[lane] : 0;
  if (own == 2) return bins[2 * lane] + bins[2 * lane + 1];
  const ls_four_bins *fours = (const ls_four_bins *)(bins + lane * own);
  uint32_t sum = 0;
  LS_UNROLL_4 for (uint32_t i = 0; i < own / 4; i++) {
    const ls_four_bins four = fours[(i + lane) & (own / 4 - 1)];
    LS_UNROLL for (int j = 0; j < 4; j++) sum += four.bin[j];
  }
  return sum;
}

/* Searches 32 ways at a step. */
LS_DEVICE ls_bin bin_of_rank(const uint32_t *bins, uint32_t count, uint32_t rank) {
  uint32_t first = 0;
  LS_ROLLED for (;;) {
    const uint32_t own = sum_own_bins(bins + first, count), sum = ls_inclusive_scan_of_32(own);
    const uint32_t lane = ls_count_ones(ls_ballot_of_32(sum <= rank));
    LS_ASSERT(lane < LS_LANES);
    rank -= ls_shuffle_in_32(sum - own, lane);
    count = ls_max32(count / LS_LANES, 1);
    first += lane * count;
    if (count > 1) continue;
    const ls_bin found = {first, ls_shuffle_in_32(own, lane), rank};
    return found;
  }
}

LS_DEVICE ls_range listed_key(const entry *list, uint32_t rank) {
  const uint32_t count = list->position, lane = ls_thread() % LS_LANES;
  const entry mine = list[1 + ls_min32(lane, count - 1)];
  uint32_t before = 0;
  LS_UNROLL_4 for (uint32_t i = 1; i <= count; i++) {
    const entry other = list[i];
    before +=
        ls_comes_before((ls_word)other.code, other.position, (ls_word)mine.code, mine.position);
  }
  const entry found = list[1 + ls_lowest_bit(ls_ballot_of_32(before == rank))];
  const ls_range range = {(ls_word)found.code, (ls_word)found.code, found.position, found.position};
  return range;
}

LS_DEVICE void narrow(const select_params *params, ls_target *target, uint32_t range_bins) {
  const ls_key_summary *summary = &on_chip()->state.summary;
  const uint32_t *bins = bins_of(on_chip()) + target->first_bin;
  ls_range range;
  if (target->shift < 0) {
    range = listed_key((const entry *)bins, target->rank);
  } else {
    const ls_bin bin = bin_of_rank(bins, range_bins, target->rank);
    range = ls_range_of_bin(range_of(target), target->shift, bin.number, on_chip()->length,
                            params->problem.keys.width);
    range.least = ls_max(range.least, ~(ls_word)summary->inverted_least);
    range.greatest = ls_min(range.greatest, (ls_word)summary->greatest);
    target->rank = (uint32_t)bin.rest;
    target->most = (uint32_t)bin.weight;
  }
  target->least = range.least;
  target->greatest = range.greatest;
  target->first = range.first;
  target->last = range.last;
  if (ls_has_one_code(range) &&
      (range.first == range.last ||
       !ls_needs_position(&params->problem, ls_left_aligned(range.least))))
    target->most = 0;
}

LS_DEVICE void narrow_targets(const select_params *params, uint32_t round) {
  ls_select_state *state = &on_chip()->state;
  const uint32_t count = target_count(&params->problem), warps = ls_threads() / LS_WARP;
  LS_ROLLED for (uint32_t i = ls_thread() / LS_WARP; i < count; i += warps) {
    ls_target target = round ? state->targets[i] : first_target(params, i);
    if (target.most) narrow(params, &target, round ? state->range_bins : bin_count());
    ls_sync_warp();
    if (ls_thread() % LS_WARP == 0) state->targets[i] = target;
  }
}

/* Shares out the next round's bins, with a lane a target. Two ranges are the same, or apart. */
LS_DEVICE void plan_round(const select_params *params) {
  ls_select_state *state = &on_chip()->state;
  const uint32_t lane = ls_thread() % LS_LANES;
  ls_target *target = &state->targets[lane];
  const int is_open = lane < target_count(&params->problem) && target->most;
  uint32_t leader = lane;
  LS_ROLLED for (uint32_t other = is_open ? lane : 0; other--;) {
    const ls_target *earlier = &state->targets[other];
    if (earlier->most && earlier->least == target->least && earlier->first == target->first)
      leader = other;
  }
  const uint32_t leaders = ls_ballot_of_32(is_open && leader == lane);
  const uint32_t ranges = ls_max32(ls_count_ones(leaders), 1);
  const uint32_t bins = bin_count() >> (32 - ls_leading_zeros32(ranges - 1));
  const int lists = is_open && target->most <= LS_LANES && target->most < bins * 4 / sizeof(entry);
  const uint32_t dense = ls_ballot_of_32(is_open && !lists && target->least != target->greatest &&
                                         target->most > on_chip()->length / (4 * LS_CHUNK));
  if (!ls_thread()) {
    state->leaders = leaders;
    state->dense = leaders & dense;
    state->range_bins = bins;
  }
  if (!is_open) return;
  target->first_bin = ls_count_ones(leaders & ((1u << leader) - 1)) * bins;
  target->shift = lists ? -1 : ls_range_shift(range_of(target), bins, params->problem.keys.width);
}

/* ---- The results ---- */

LS_DEVICE ls_found_key key_of(const select_params *params, const ls_target *target) {
  const ls_ranks_problem *problem = &params->problem;
  const uint64_t code = ls_left_aligned((ls_word)target->least);
  ls_found_key key = {ls_key_of_code(problem->format, &problem->codec, code),
                      (problem->segments.relative_indices ? 0 : on_chip()->start) + target->first};
  if (ls_is_shared_code(problem, code))
    key.bits = ls_read_bits(on_chip()->keys + target->first * problem->keys.step,
                            params->problem.keys.width);
  return key;
}

LS_DEVICE void write_item(const select_params *params, uint32_t item) {
  const ls_ranks_problem *problem = &params->problem;
  const ls_target *targets = on_chip()->state.targets + item * ls_targets_per_item(problem);
  const ls_item_ranks ranks = ranks_of(params, item);
  ls_found_key lower = {0, 0};
  if (ranks.lower >= 0) lower = key_of(params, targets);
  const ls_found_key upper = ranks.upper > ranks.lower ? key_of(params, targets + 1) : lower;
  ls_write_item(problem, on_chip()->number, item, ranks, lower, upper);
}

LS_DEVICE void find_row(const select_params *params) {
  const ls_ranks_problem *problem = &params->problem;
  const ls_key_summary empty = {0, 0, 0};
  int64_t number = params->first_block + ls_block();
  if (shares_row(params)) number = (uint32_t)number / params->blocks_per_row;
  const ls_window window = ls_clamped_window(&problem->rows, &problem->segments.starts,
                                             &problem->segments.lengths, number);
  ls_select_row *row = on_chip();
  row->keys =
      ls_row_start(&problem->rows, &problem->keys, number) + window.start * problem->keys.step;
  row->number = number;
  row->start = (uint32_t)window.start;
  row->length = (uint32_t)window.length;
  row->state.summary = empty;
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_ranks_select_params) {
  const select_params *params = LS_PARAMS;
  ls_select_state *state = &on_chip()->state;
  ls_word codes[LS_ITEMS] = {0};
  ls_clear_bins(bins_of(on_chip()), LS_SELECT_BINS_PER_THREAD);
  ls_grid_dependency_wait();
  if (!ls_thread()) find_row(params);
  ls_sync_block();
  if (params->round) {
    copy_state(state, &in_memory(params)->state);
    ls_sync_block();
    if (!state->leaders) return;
  } else {
    count_all(params, codes);
  }
  LS_ROLLED for (uint32_t round = params->round;; round++) {
    if (round) count_ranges(params, round, codes);
    ls_sync_block();
    if (shares_row(params) && !pool_counts(params, round)) return;
    narrow_targets(params, round);
    ls_sync_block();
    if (ls_thread() < LS_WARP) plan_round(params);
    ls_clear_bins(bins_of(on_chip()), LS_SELECT_BINS_PER_THREAD);
    ls_sync_block();
    if (!state->leaders || shares_row(params)) break;
  }
  if (shares_row(params)) copy_state(&in_memory(params)->state, state);
  if (!state->leaders && ls_thread() < params->problem.count) write_item(params, ls_thread());
}
