/* Between the passes of a radix select over many blocks, a block a row narrows the row's cut to the
 * bin that holds the last item wanted. Pass 0 only opens the cut. Once a cut is settled, the row's
 * later passes return at once. */
#include "gpu/common/scan.h"
#include "gpu/select/digit.h"
#include "gpu/select/row_view.h"

typedef struct found_bin {
  uint64_t number, before, count;
} found_bin;

/* Finds the bin that holds item `rank`. */
LS_DEVICE found_bin find_bin(const uint64_t *counts, uint64_t rank, uint32_t *mailbox) {
  LS_ASSERT(LS_GRID_BINS % ls_threads() == 0);
  const uint32_t share = LS_GRID_BINS / ls_threads(), first = ls_thread() * share;
  found_bin *found = (found_bin *)(mailbox + 4 * LS_LANES);
  uint64_t total = 0;
  LS_UNROLL_4 for (uint32_t i = 0; i < share; i++) total += counts[first + i];
  found_bin own = {first, ls_block_scan64(total, mailbox), counts[first]};
  if (rank - own.before < total) {
    LS_ROLLED for (; rank - own.before >= own.count; own.count = counts[++own.number]) own.before +=
        own.count;
    *found = own;
  }
  ls_sync_block();
  return *found;
}

/* Adds this pass to the cut counts of this thread's slices, and gives their sum. */
LS_DEVICE ls_cut_counts add_pass(const uint32_t *counts, uint32_t bin, int pass,
                                 ls_cut_counts *slice_cuts, int64_t first, int64_t end) {
  ls_cut_counts sum = {0, 0};
  for (int64_t slice = first; slice < end; slice++) {
    ls_cut_counts cut_counts = {0, 1};
    if (pass > 1) cut_counts = slice_cuts[slice];
    if (cut_counts.inside) {
      const uint32_t *at = counts + slice * LS_GRID_BINS + bin, before = bin ? at[-1] : 0;
      cut_counts.under += before;
      cut_counts.inside = *at - before;
      slice_cuts[slice] = cut_counts;
    }
    sum.under += cut_counts.under;
    sum.inside += cut_counts.inside;
  }
  return sum;
}

/* Replaces the cut counts by their exclusive scan, with the total after the last slice. */
LS_DEVICE void scan_cut_counts(ls_cut_counts own, uint32_t *mailbox, ls_cut_counts *slice_cuts,
                               int64_t first, int64_t end, int64_t slices) {
  ls_cut_counts sum;
  sum.under = ls_block_scan64(own.under, mailbox);
  sum.inside = ls_block_scan64(own.inside, mailbox + 64);
  if (first >= end) return;
  LS_ROLLED for (int64_t slice = first; slice < end; slice++) {
    const ls_cut_counts cut_counts = slice_cuts[slice];
    slice_cuts[slice] = sum;
    sum.under += cut_counts.under;
    sum.inside += cut_counts.inside;
  }
  if (end == slices) slice_cuts[slices] = sum;
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_select_params) {
  const ls_select_params *params = LS_PARAMS;
  const ls_select_problem *problem = &params->problem;
  const ls_grid_select *grid = &params->grid;
  ls_grid_dependency_wait();
  const int64_t row = params->first_block + ls_block();
  const int width = ls_key_width(problem);
  const ls_row_view keys = ls_key_view(problem, row);
  const int64_t results = ls_real_items(problem, &keys);
  uint64_t *counts = grid->row_counts + row * LS_GRID_BINS;
  const ls_word last = LS_LAST_WORD << ls_unused_bits(width);
  ls_row_cut cut = {0, last, problem->first + results - 1, !results, 0, 0, 0};

  if (grid->pass) {
    cut = grid->cuts[row];
    if (cut.settled) return;
    uint32_t *mailbox = (uint32_t *)ls_shared();
    const found_bin found = find_bin(counts, (uint64_t)cut.rank, mailbox);
    const uint32_t bin = (uint32_t)found.number;
    ls_word least = (ls_word)cut.least, greatest = (ls_word)cut.greatest;
    ls_narrow_to_bin(&least, &greatest, bin,
                     ls_digit_shift(least, greatest, LS_GRID_DIGIT_BITS, width), width);
    if (cut.least_rest == cut.greatest_rest) greatest = least += (ls_word)cut.least_rest;
    cut.crowded =
        found.count > (uint64_t)(keys.end - keys.begin) / 2 && greatest - least >= LS_GRID_BINS;
    cut.least = least;
    cut.greatest = greatest;
    cut.rank -= (int64_t)found.before;
    cut.settled =
        least == greatest || ls_is_settled((uint64_t)cut.rank, found.count, !problem->first);

    const int64_t length = ls_slice_length(keys.end, params->blocks_per_row, grid->least_log);
    const int64_t used = (keys.end - 1) / length + 1, share = (used - 1) / ls_threads() + 1;
    const int64_t first = ls_thread() * share, end = (int64_t)ls_min64(first + share, used);
    ls_cut_counts *slice_cuts = grid->slice_cuts + row * (params->blocks_per_row + 1);
    const ls_cut_counts own =
        add_pass(grid->slice_counts + row * params->blocks_per_row * LS_GRID_BINS, bin, grid->pass,
                 slice_cuts, first, end);
    ls_sync_block();
    if (cut.settled) scan_cut_counts(own, mailbox, slice_cuts, first, end, used);
  }
  for (uint32_t i = ls_thread(); i < LS_GRID_BINS; i += ls_threads()) counts[i] = 0;
  cut.least_rest = UINT64_MAX;
  cut.greatest_rest = 0;
  if (!ls_thread()) grid->cuts[row] = cut;
}
