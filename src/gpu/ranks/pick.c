/* Takes ranks or quantiles from sorted segments, an item a thread. */
#include "gpu/common/word.h"
#include "gpu/ranks/params.h"
#include "ranks/item.h"

LS_DEVICE ls_found_key sorted_key(const ls_ranks_pick_params *params, int64_t at) {
  const int width = params->problem.keys.width, index_width = params->index_width;
  const ls_found_key key = {
      ls_read_bits(params->keys + at * width, width),
      index_width ? ls_read_integer(params->indices + at * index_width, index_width) : 0};
  return key;
}

/* They come last, and most segments have none. */
LS_DEVICE int64_t count_nans(const ls_ranks_pick_params *params, int64_t first, int64_t length) {
  int64_t numbers = 0, most = length;
  LS_ROLLED for (int64_t probe = length - 1; numbers < most; probe = (numbers + most) / 2) {
    if (ls_is_nan(params->problem.format, sorted_key(params, first + probe).bits)) {
      most = probe;
    } else {
      numbers = probe + 1;
    }
  }
  return length - numbers;
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_ranks_pick_params) {
  const ls_ranks_pick_params *params = LS_PARAMS;
  const ls_ranks_problem *problem = &params->problem;
  ls_grid_dependency_wait();
  const int bad = params->bin_counts && params->bin_counts->bad;
  const int64_t threads = (int64_t)ls_blocks() * ls_threads();
  int64_t job = (int64_t)ls_block() * ls_threads() + ls_thread();
  LS_ROLLED for (; job < problem->rows.count * params->items; job += threads) {
    const int64_t number = job / params->items, listed = job % params->items;
    const int64_t item = params->first_item + listed;
    ls_segment segment = {0, 0, 0};
    if (!bad) segment = ls_segment_at(&problem->rows, &problem->segments, number);
    const int64_t first = segment.row * problem->rows.length + segment.start;
    const int64_t nans = ls_counts_nans(problem) ? count_nans(params, first, segment.length) : 0;
    const ls_item_ranks ranks = ls_ranks_of_item(
        problem, number, item, (const char *)&params->list[listed % LS_PICKED_LIST_ITEMS],
        segment.length, nans);
    ls_found_key lower = {0, 0}, upper = {0, 0};
    if (ranks.lower >= 0) {
      lower = sorted_key(params, first + ranks.lower);
      upper = sorted_key(params, first + ranks.upper);
    }
    ls_write_item(problem, number, item, ranks, lower, upper);
  }
}
