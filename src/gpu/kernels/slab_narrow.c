/* Between the passes of a radix select over many blocks, a block a row narrows the row's cut to the
 * bin that holds the last item wanted. Pass 0 only opens the cut. Once a cut is settled, the row's
 * later passes return at once. */
#include "collective.h"
#include "digit.h"
#include "line.h"

/* Finds the bin whose running counts enclose `rank`. */
LS_DEVICE uint32_t find_bin(const uint64_t *counts, uint64_t rank, uint32_t *found) {
  LS_UNROLL_4 for (uint32_t i = ls_thread(); i < LS_SLAB_BINS; i += ls_threads()) {
    const uint64_t before = i ? counts[i - 1] : 0;
    if (rank - before < counts[i] - before) *found = i;
  }
  ls_sync_block();
  return *found;
}

/* Adds this pass to the tallies of this thread's slabs, and gives their sum. */
LS_DEVICE ls_tally add_pass(const uint32_t *counts, uint32_t bin, int pass, ls_tally *tallies,
                            int64_t first, int64_t end) {
  ls_tally sum = {0, 0};
  for (int64_t slab = first; slab < end; slab++) {
    ls_tally tally = {0, 1};
    if (pass > 1) tally = tallies[slab];
    if (tally.inside) {
      const uint32_t *at = counts + slab * LS_SLAB_BINS + bin, before = bin ? at[-1] : 0;
      tally.under += before;
      tally.inside = *at - before;
      tallies[slab] = tally;
    }
    sum.under += tally.under;
    sum.inside += tally.inside;
  }
  return sum;
}

/* The sum of x over the earlier threads, in two parts whose sums fit 32 bits. */
LS_DEVICE uint64_t sum_before(uint64_t x, uint32_t *words) {
  const uint64_t high = ls_block_sums((uint32_t)(x >> 22), words).before;
  return (high << 22) + ls_block_sums((uint32_t)x % (1 << 22), words + 32).before;
}

/* Replaces each tally, up to the one at the end, by the sum of those before it. */
LS_DEVICE void sum_tallies(ls_tally own, uint32_t *mailbox, ls_tally *tallies, int64_t first,
                           int64_t end, int64_t slabs) {
  ls_tally sum;
  sum.under = sum_before(own.under, mailbox);
  sum.inside = sum_before(own.inside, mailbox + 64);
  if (first >= end) return;
  for (int64_t slab = first; slab < end; slab++) {
    const ls_tally tally = tallies[slab];
    tallies[slab] = sum;
    sum.under += tally.under;
    sum.inside += tally.inside;
  }
  if (end == slabs) tallies[slabs] = sum;
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_select_params) {
  const ls_select_params *params = LS_PARAMS;
  const ls_select_problem *problem = &params->problem;
  const ls_slabs *slabs = &params->slabs;
  ls_follow_previous_kernel();
  const int64_t row = params->first_block + ls_block();
  const int width = ls_key_width(problem);
  const ls_line keys = ls_key_line(problem, row);
  const int64_t results = ls_real_items(problem, &keys);
  uint64_t *counts = slabs->row_counts + row * LS_SLAB_BINS;
  ls_row_cut cut = {0, LS_LAST_WORD << ls_unused_bits(width), problem->first + results - 1,
                    !results};

  if (slabs->pass) {
    cut = slabs->cuts[row];
    if (cut.settled) return;
    uint32_t *mailbox = (uint32_t *)ls_shared();
    const uint32_t bin = find_bin(counts, (uint64_t)cut.rank, mailbox + 128);
    const uint64_t before = bin ? counts[bin - 1] : 0;
    ls_word least = (ls_word)cut.least, greatest = (ls_word)cut.greatest;
    ls_narrow_to_bin(&least, &greatest, bin,
                     ls_digit_shift(least, greatest, LS_SLAB_DIGIT_BITS, width), width);
    cut.least = least;
    cut.greatest = greatest;
    cut.rank -= (int64_t)before;
    cut.settled = least == greatest ||
                  ls_is_settled((uint64_t)cut.rank, counts[bin] - before, !problem->first);

    const int64_t length = ls_slab_length(keys.end, params->blocks_per_row, slabs->least_log);
    const int64_t used = (keys.end - 1) / length + 1, share = (used - 1) / ls_threads() + 1;
    const int64_t first = ls_thread() * share, end = (int64_t)ls_min64(first + share, used);
    ls_tally *tallies = slabs->tallies + row * (params->blocks_per_row + 1);
    const ls_tally own = add_pass(slabs->slab_counts + row * params->blocks_per_row * LS_SLAB_BINS,
                                  bin, slabs->pass, tallies, first, end);
    ls_sync_block();
    if (cut.settled) sum_tallies(own, mailbox, tallies, first, end, used);
  }
  for (uint32_t i = ls_thread(); i < LS_SLAB_BINS; i += ls_threads()) counts[i] = 0;
  if (!ls_thread()) slabs->cuts[row] = cut;
}
