/* keep_top, by a block or a cluster a row. A first pass finds the least code of each group of
 * logits, and so the peak. Rounds of histograms then search for the cut (keep_search.h).
 *
 * As soon as a range's logits fit on chip they are listed, and the row is not read again. If the
 * last select lists, that pass also writes the row, and only listed logits are dropped later.
 *
 * Each block of a cluster has a slice of the row, and its own list. They read each other's
 * histograms, and so all come to the same cut. */
#include <lanesort/detail/simt_cluster.h>

#include "gpu/ranks/keep_row.h"

/* What is known of this block's list. */
enum { HAS_RANGE = 1, STARTS_AT_PEAK = 2, ROW_IS_WRITTEN = 4 };

LS_DEVICE uint32_t group_count(const ls_logits *logits) {
  return ((ls_chunks_of(&logits->keys) - 1) >> logits->params->group_log) + 1;
}

LS_DEVICE int64_t row_of_block(const ls_keep_params *params) {
  return params->first_row + (ls_block() >> ls_log(ls_cluster_blocks()));
}

/* What is wanted only later waits in the mailbox, to spare registers. */
LS_DEVICE void note_row(const ls_keep_params *params) {
  const ls_keep_problem *problem = &params->problem;
  const ls_cutoff cutoff = ls_cutoff_of_row(problem, row_of_block(params));
  ls_mailbox()->out = ls_row_start(&problem->rows, &problem->out, row_of_block(params));
  ls_mailbox()->search.k = (uint32_t)cutoff.k;
  ls_mailbox()->search.p = cutoff.p;
}

LS_DEVICE ls_logits logits_of_block(const ls_keep_params *params) {
  const ls_rows *rows = &params->problem.rows;
  const ls_operand *operand = &params->problem.logits;
  const ls_logits logits = {params,
                            {ls_row_start(rows, operand, row_of_block(params)), operand->step,
                             (uint32_t)rows->length, operand->width},
                            0};
  return logits;
}

/* A slice is whole groups, and at least one. */
LS_DEVICE void note_slice(const ls_logits *logits) {
  ls_keep_mailbox *mailbox = ls_mailbox();
  const uint32_t cluster_log = ls_log(ls_cluster_blocks()), group_log = logits->params->group_log;
  const uint32_t groups = group_count(logits), slice = ls_cluster_block();
  const uint32_t end = groups * (slice + 1) >> cluster_log << group_log;
  mailbox->first_chunk = groups * slice >> cluster_log << group_log;
  mailbox->chunks = ls_min32(end, ls_chunks_of(&logits->keys)) - mailbox->first_chunk;
  mailbox->least = LS_LAST_WORD;
  mailbox->greatest = 0;
}

LS_DEVICE void sync_row(void) {
  if (ls_cluster_blocks() > 1) {
    ls_sync_cluster();
  } else {
    ls_sync_block();
  }
}

/* ---- The list ---- */

/* A group's minimum counts as lying at its end. */
LS_DEVICE void list_minima(const ls_logits *logits) {
  const uint32_t group_log = logits->params->group_log;
  const uint32_t groups = ((ls_mailbox()->chunks - 1) >> group_log) + 1;
  const uint32_t group = (ls_mailbox()->first_chunk >> group_log) + ls_thread();
  if (!ls_thread()) ls_mailbox()->listed = groups;
  if (ls_thread() >= groups) return;
  ls_listed_keys()[ls_thread()] = ls_decode(&logits->params->problem.codec, ls_minima()[group]);
  ls_listed_positions()[ls_thread()] =
      ls_min32((group + 1) * LS_CHUNK << group_log, logits->keys.length) - 1;
}

LS_DEVICE int is_worth_listing(const ls_logits *logits, const ls_search *search) {
  if (search->stage == LS_FIRST_K && search->has_bound && search->is_first_round) return 1;
  return !search->range.first && search->most <= ls_min32(ls_list_room(), logits->keys.length / 2);
}

/* Lists the range; and all before it too, if a later stage wants that and it fits. */
LS_DEVICE int try_to_list(ls_logits *logits, const ls_search *search) {
  const int is_last_stage = search->stage == LS_NUCLEUS || search->p == 1;
  const int writes = is_last_stage && search->most <= ls_list_room();
  ls_range range = search->range;
  if (!is_last_stage && search->k + search->most <= ls_list_room()) range.least = search->peak_code;
  if (!ls_thread()) ls_mailbox()->listed = 0;
  ls_sync_block();
  ls_filter_row(logits, range, 1, writes);
  ls_sync_block();
  if (ls_mailbox()->listed > ls_list_room()) return 0;
  return HAS_RANGE | (range.least == search->peak_code ? STARTS_AT_PEAK : 0) |
         (writes ? ROW_IS_WRITTEN : 0);
}

LS_DEVICE void count_list(const ls_logits *logits, const ls_search *search) {
  LS_ROLLED for (uint32_t i = ls_thread(); i < ls_mailbox()->listed; i += ls_threads()) {
    const ls_word key = ls_listed_keys()[i], code = ls_code_of_logit(logits, key);
    const uint32_t position = ls_listed_positions()[i];
    if (!ls_in_range(search->range, code, position)) continue;
    uint32_t *bin = ls_lower_bins() + ls_bin_in_range(search->range, search->shift, code, position);
    if (search->weighs) {
      const uint32_t upper = ls_add_to_lower(bin, ls_mass_of_logit(search->peak, key));
      if (upper) ls_atomic_add(bin + ls_bin_count(), upper);
    } else {
      ls_atomic_add(bin, 1);
    }
  }
}

LS_DEVICE void drop_listed(const ls_logits *logits, ls_range kept) {
  const ls_chunked_row out = ls_output_row(logits);
  LS_ROLLED for (uint32_t i = ls_thread(); i < ls_mailbox()->listed; i += ls_threads()) {
    const uint32_t position = ls_listed_positions()[i];
    if (ls_is_past_range(kept, ls_code_of_logit(logits, ls_listed_keys()[i]), position))
      ls_write_bits(out.data + position * out.step, logits->params->problem.fill, out.width);
  }
}

/* ---- The search ---- */

LS_DEVICE void begin_search(const ls_logits *logits) {
  list_minima(logits);
  sync_row();
  if (ls_thread() < LS_WARP) {
    const ls_keep_mailbox *other = (const ls_keep_mailbox *)ls_shared_of_block(
        ls_mailbox(), ls_thread() & (ls_cluster_blocks() - 1));
    const ls_word least = other->least, greatest = other->greatest;
    const ls_word peak_code = ls_least_word_of_32(least),
                  last_code = ~ls_least_word_of_32(~greatest);
    if (!ls_thread())
      ls_begin_search(&logits->params->problem, &ls_mailbox()->search, group_count(logits),
                      peak_code, last_code);
  }
  ls_sync_block();
}

/* A warp's bins, which are neighbours, are summed in parts of four a lane. */
enum { PART_BINS = 4 * LS_LANES, WARP_PARTS = LS_KEEP_BINS_PER_THREAD / 4 };
static_assert(WARP_PARTS == 2, "end_round tells a first part from a second");

/* Adds this lane's bins of a part to `weights`. `lower_bins` are some block's. */
LS_DEVICE void add_bins(const uint32_t *lower_bins, uint32_t part, uint64_t *weights) {
  const uint32_t *own = lower_bins + part * PART_BINS + ls_thread() % LS_LANES * 4;
  const ls_four_bins lower = *(const ls_four_bins *)own;
  const ls_four_bins upper = *(const ls_four_bins *)(own + ls_bin_count());
  LS_UNROLL for (int i = 0; i < 4; i++) weights[i] += (uint64_t)upper.bin[i] << 32 | lower.bin[i];
}

LS_DEVICE void weigh_parts(void) {
  enum { PIECE_BITS = 22 }; /* The sum of 32 such pieces fits a word. */
  LS_UNROLL for (int i = 0; i < WARP_PARTS; i++) {
    const uint32_t warp = ls_here(ls_thread()) / LS_LANES;
    uint64_t weights[4] = {0}, sum = 0;
    add_bins(ls_lower_bins(), warp * WARP_PARTS + i, weights);
    const uint64_t own = weights[0] + weights[1] + weights[2] + weights[3];
    LS_UNROLL for (int bit = 0; bit < 64; bit += PIECE_BITS) {
      sum += (uint64_t)ls_sum_of_32((uint32_t)(own >> bit) % (1 << PIECE_BITS)) << bit;
    }
    if (ls_here(ls_thread()) % LS_LANES == 0) ls_mailbox()->warp_weights[warp].part[i] = sum;
  }
}

/* One warp finds the bin in which the allowance runs out: first its part, and then its lane. */
LS_DEVICE void end_round(const ls_keep_problem *problem, ls_search *search) {
  const uint32_t lane = ls_thread() % LS_LANES;
  uint64_t own = 0, first_part = 0, weights[4] = {0};
  LS_UNROLL_4 for (uint32_t block = 0; block < ls_cluster_blocks(); block++) {
    const ls_warp_weights other = *(const ls_warp_weights *)ls_shared_of_block(
        &ls_mailbox()->warp_weights[ls_min32(lane, ls_warps() - 1)], block);
    first_part += other.part[0];
    own += other.part[0] + other.part[1];
  }
  if (lane >= ls_warps()) own = 0;
  const uint64_t sum = ls_inclusive_scan64_of_32(own);
  uint64_t rest = ls_allowance(search, ls_shuffle64_in_32(sum, LS_LANES - 1));
  const uint32_t warp = ls_count_ones(ls_ballot_of_32(sum <= rest));
  LS_ASSERT(warp < ls_warps());
  rest -= sum - own;
  const uint32_t is_second = rest >= first_part;
  const uint32_t part = ls_shuffle_in_32(lane * WARP_PARTS + is_second, warp);
  rest = ls_shuffle64_in_32(is_second ? rest - first_part : rest, warp);

  LS_UNROLL_4 for (uint32_t block = 0; block < ls_cluster_blocks(); block++) {
    add_bins((const uint32_t *)ls_shared_of_block(ls_lower_bins(), block), part, weights);
  }
  own = weights[0] + weights[1] + weights[2] + weights[3];
  rest -= ls_inclusive_scan64_of_32(own) - own;
  if (rest >= own || ls_thread() >= LS_LANES) return;
  ls_bin bin = {part * PART_BINS + lane * 4, weights[0], rest};
  LS_UNROLL for (int i = 1; i < 4; i++) {
    const ls_bin next = {bin.number + 1, weights[i], bin.rest - bin.weight};
    if (bin.rest >= bin.weight) bin = next;
  }
  ls_advance(problem, search, bin);
}

/* Gives whether it wrote the row. */
LS_DEVICE int find_cut(ls_logits *logits, ls_search *search) {
  int list = 0;
  LS_ROLLED for (;;) {
    if (search->is_first_round && !(list & STARTS_AT_PEAK))
      list = search->stage == LS_BOUND ? HAS_RANGE : 0;
    if (!list && is_worth_listing(logits, search)) list = try_to_list(logits, search);
    if (list) {
      count_list(logits, search);
    } else if (search->weighs) {
      ls_weigh_row(logits, search->range, search->shift, search->peak);
    } else {
      ls_count_row(logits, search->range, search->shift);
    }
    ls_sync_block();
    weigh_parts();
    sync_row();
    if (ls_here(ls_thread()) < LS_WARP) end_round(&logits->params->problem, search);
    sync_row();
    if (search->stage == LS_FOUND) break;
    ls_clear_bins(ls_lower_bins(), 2 * LS_KEEP_BINS_PER_THREAD);
    ls_sync_block();
  }
  return list & ROW_IS_WRITTEN;
}

LS_KERNEL(LS_NAME, LS_UNCROWDED_THREADS(LS_ARCHITECTURE, LS_THREADS), ls_keep_params) {
  ls_logits logits = logits_of_block(LS_PARAMS);
  ls_search *search = &ls_mailbox()->search;
  ls_range kept = ls_whole_range(logits.keys.length, logits.keys.width);
  ls_clear_bins(ls_lower_bins(), 2 * LS_KEEP_BINS_PER_THREAD);
  ls_minima()[ls_thread()] = LS_LAST_WORD;
  if (!ls_thread()) note_slice(&logits);
  ls_sync_block();
  ls_grid_dependency_wait();
  if (ls_thread() == ls_threads() - 1) note_row(LS_PARAMS);
  ls_find_minima(&logits);
  ls_sync_block();
  int is_written = 0;
  if (search->k < logits.keys.length || search->p < 1) {
    begin_search(&logits);
    is_written = find_cut(&logits, search);
    kept = search->range;
  }
  if (is_written) {
    drop_listed(&logits, kept);
  } else {
    ls_filter_row(&logits, kept, 0, 1);
  }
}
