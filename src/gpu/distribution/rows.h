/* The kernel that sorts rows, or binned segments, a block each. */
#ifndef LS_GPU_DISTRIBUTION_ROWS_H
#define LS_GPU_DISTRIBUTION_ROWS_H

#include "gpu/common/tickets.h"
#include "gpu/distribution/block_sort.h"
#include "gpu/distribution/io.h"

LS_DEVICE uint32_t ls_row_jobs(const ls_distribution_params *params) {
  if (!params->bin_counts) return params->rows;
  return params->bin_counts->bad ? 0 : (uint32_t)params->bin_counts->counts[params->size_class];
}

/* Or 0 if there is none. Rows have no workspace for tickets, and seldom more than a grid holds. For
 * the last thread, which stored `jobs`. */
LS_DEVICE uint32_t ls_row_after(const ls_distribution_params *params, uint32_t number) {
  const uint32_t jobs = ls_shared_job()->jobs;
  const uint32_t next = params->bin_counts
                            ? ls_next_job(&params->bin_counts->tickets[params->size_class], jobs)
                            : number + ls_blocks();
  return next < jobs ? next : 0;
}

LS_DEVICE void ls_sort_row(const ls_distribution_params *params, uint32_t number) {
  const ls_pass *pass = &params->pass;
  ls_binned_segment segment = {0, (uint64_t)number << LS_CLASSES | params->length};
  if (params->bin_counts) segment = params->segments[number];
  const ls_io_place place = {(uint32_t)(segment.row_and_length >> LS_CLASSES), segment.start,
                             segment.start, params->relative_indices ? 0 : segment.start};
  ls_block_items block = ls_sorting_block(pass);
  ls_set_count(&block, segment.row_and_length % (1 << LS_CLASSES));
  ls_word items[LS_ITEMS];
  if (ls_has_items(&block)) {
    uint32_t shifts[LS_ITEMS] = {0};
    ls_load_items(&block, place, shifts, items);
  } else {
    LS_UNSET(items);
  }
  ls_locate_operands(pass, place);
  if (ls_thread_here() == ls_threads_here() - 1)
    ls_shared_job()->next = ls_row_after(params, number);
  if (params->prefetch_rows && number + params->prefetch_rows < params->rows)
    ls_prefetch_items(pass, number + params->prefetch_rows, 0, params->length);
  ls_encode_items(&block, items);
  ls_sort_items(&block, items, 1);
  ls_store_keys(&block);
  ls_store_payloads(&block);
}

LS_KERNEL(LS_NAME, LS_MOST_THREADS, ls_distribution_params) {
  const ls_distribution_params *params = LS_PARAMS;
  ls_grid_dependency_wait();
  uint32_t number = ls_block();
  const uint32_t jobs = ls_row_jobs(params);
  if (ls_any_in_warp(number >= jobs)) return;
  if (ls_thread_here() == ls_threads_here() - 1) ls_shared_job()->jobs = jobs;
  LS_ROLLED for (;; ls_sync_block()) {
    ls_sort_row(params, number);
    number = ls_uniform(ls_shared_job()->next);
    if (ls_any_in_warp(!number)) return;
  }
}

#endif
