/* Top-k and kth of one segment a block. It stands apart from block.c because a small call there is
 * bound by fetching its code. */
#include "gpu/select/block.h"

/* A segment goes up only as many levels as its own length calls for. */
LS_DEVICE int segment_top_level(const ls_select_params *params, uint32_t entries) {
  const uint32_t wanted = (uint32_t)(params->problem.first + params->problem.count);
  int level = 0;
  LS_ROLLED while (level < params->top_level && entries > ls_threads() * LS_ITEMS &&
                   entries / 2 > wanted << params->levels[level + 1].group_log) {
    entries >>= params->levels[++level].group_log;
  }
  return level;
}

/* A segment's part of the whole array's view. All its views start from one aligned entry of its top
 * level, so that groups keep their numbers. */
LS_DEVICE ls_row_view segment_view(const ls_select_params *params, ls_window window, int level,
                                   int top) {
  const ls_select_problem *problem = &params->problem;
  const ls_window all = {0, problem->rows.length};
  ls_row_view view = ls_window_view(problem, 0, all);
  view.begin += window.start;
  view.end = view.begin + window.length;
  if (problem->relative_indices) view.first_index = -view.begin;
  const uint32_t unit_log =
      ls_level_log(params, top) + ls_log(LS_SECTOR_BYTES) - ls_log((uint32_t)problem->keys.width);
  const int64_t first = view.begin >> unit_log << unit_log >> ls_level_log(params, level);
  if (level) view = ls_level_view(params, 0, &view, level);
  view.base += first * view.step;
  view.first_index += first;
  view.begin -= first;
  view.end -= first;
  return view;
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_select_params) {
  const ls_select_params *params = LS_PARAMS;
  ls_grid_dependency_wait();
  const ls_window window = ls_segment_window(params, params->first_block + ls_block());
  const int level = (int)ls_thread(), top = segment_top_level(params, (uint32_t)window.length);
  if (level <= top) ls_row_facts()->views[level] = segment_view(params, window, level, top);
  ls_block_select(params, params->first_block + ls_block(), top,
                  (uint32_t)ls_spare_entries(&params->problem, 1));
}
