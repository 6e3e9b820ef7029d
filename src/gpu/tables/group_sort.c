/* What comes before and after the sort that groups ids, where the groups are too many to count on
 * chip. First each id becomes its group. Then the order is inverted, and each offset searched for.
 */
#include "gpu/tables/entries.h"

LS_DEVICE uint32_t first_of_group(const ls_group_sort_params *params, uint32_t group) {
  uint32_t low = 0;
  for (uint32_t high = (uint32_t)params->problem.length; low < high;) {
    const uint32_t middle = (low + high) / 2;
    if (ls_entry(&params->groups, middle) < group) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_group_sort_params) {
  const ls_group_sort_params *params = LS_PARAMS;
  const ls_group_problem *problem = &params->problem;
  const ls_series *source = params->is_sorted ? &problem->order_out : &problem->ids;
  const uint32_t length =
      params->is_sorted && !problem->inverse_out.width ? 0 : (uint32_t)problem->length;
  ls_grid_dependency_wait();
  LS_ROLLED for (uint32_t first = ls_first_of_tiles(); first < length; first += ls_tile_stride()) {
    uint32_t positions[LS_ITEMS];
    uint64_t entries[LS_ITEMS];
    ls_tile_positions(positions, first, length);
    ls_read_entries(entries, source, source->data, positions);
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      if (first + i * ls_threads() >= length) break;
      if (params->is_sorted) {
        ls_put_count(&problem->inverse_out, (int64_t)entries[i], positions[i]);
      } else {
        ls_put_bits(params->groups.data + positions[i] * params->groups.step, params->groups.width,
                    ls_group_of(problem, entries[i]));
      }
    }
  }
  if (!params->is_sorted || !problem->offsets_out.width) return;
  LS_ROLLED for (uint32_t group = ls_block() * ls_threads() + ls_thread(); group <= problem->count;
                 group += ls_blocks() * ls_threads()) {
    ls_put_count(&problem->offsets_out, group, first_of_group(params, group));
  }
}
