/* The first half of the scan over runs: marks each sorted row that differs from the one before, and
 * counts the marks of each slice. */
#include "gpu/tables/entries.h"

/* Gives a bit for each item whose row is unlike the one before. Items with a bit in `known` get one
 * anyway, so they all read one row. */
LS_DEVICE uint32_t find_heads(const ls_runs_params *params, uint32_t first, uint32_t known) {
  const uint32_t all = (1u << LS_ITEMS) - 1;
  if (known == all) return known;
  uint32_t rows[LS_ITEMS], earlier[LS_ITEMS];
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    rows[i] = known >> i & 1 ? 1 : first + i * LS_LANES;
    earlier[i] = rows[i] - 1;
    if (!params->through_order) continue;
    rows[i] = params->order[rows[i]];
    earlier[i] = params->order[earlier[i]];
  }
  LS_ROLLED for (int64_t part = 0; part < params->parts && known != all; part++) {
    const char *keys = params->keys.data + part * params->part_step;
    uint64_t own[LS_ITEMS], before[LS_ITEMS];
    ls_read_entries(own, &params->keys, keys, rows);
    ls_read_entries(before, &params->keys, keys, earlier);
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      known |= (uint32_t)ls_differ(params->equality, own[i], before[i]) << i;
    }
  }
  return known;
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_runs_params) {
  const ls_runs_params *params = LS_PARAMS;
  const uint32_t lane = ls_thread() % LS_LANES;
  const uint32_t slice = (ls_block() * ls_threads() + ls_thread()) / LS_LANES;
  const uint32_t begin = slice * params->slice_length;
  const uint32_t end = ls_min32(begin + params->slice_length, params->rows + 1);
  ls_grid_dependency_wait();
  const int ended = params->extent && params->extent->row_bits <= params->next_bit;

  ls_slice_heads found = {0, 0};
  LS_ROLLED for (uint32_t done = 0; done < params->slice_length; done += LS_ITEMS * LS_LANES) {
    uint32_t known = 0;
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      const uint32_t position = begin + done + i * LS_LANES + lane;
      const int is_known = ended || !position || position >= ls_min32(end, params->rows) ||
                           (params->keeps_heads && params->heads[position / LS_LANES] >> lane & 1);
      known |= (uint32_t)is_known << i;
    }
    known = find_heads(params, begin + done + lane, known);
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      const uint32_t first = begin + done + i * LS_LANES;
      const uint32_t heads = ls_ballot_of_32(first + lane < end && known >> i & 1);
      if (!lane && first < end) params->heads[first / LS_LANES] = heads;
      found.count += ls_count_ones(heads);
      if (heads) found.last = first + ls_log(heads);
    }
  }
  if (!lane) params->slices[slice] = found;
}
