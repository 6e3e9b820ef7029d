/* One pass of the merge sort, or a merge of two inputs, by merge path (Green, Odeh and Birk, arXiv
 * 1406.2628).
 *
 * Where a diagonal of the merge grid crosses the path says how many of the first so many outputs
 * come from each run. An outer search of global memory cuts out the block's share, and an inner one
 * in shared memory each thread's. Every block has the same work, whatever the data or the row
 * count. LS_ITEMS is odd, which spreads the threads over the banks. */
#include "gpu/merge/merge_path.h"

/* A block's share of a pair of runs. The first run wins ties. */
typedef struct share {
  int64_t row, first, second, output; /* positions in the operands of each */
  uint32_t first_count, count;
} share;

enum { PROBES = 16 };
static_assert(LS_THREADS * LS_ITEMS <= UINT16_MAX, "a source is a 16-bit slot");

/* Two groups of PROBES lanes each search one diagonal, and leave its crossing in `crossings`. */
LS_DEVICE void search_runs(const ls_merge_params *params, const ls_runs *runs, int64_t begin,
                           int64_t end, int64_t *crossings) {
  const uint32_t group = ls_thread() / PROBES, probe = ls_thread() % PROBES;
  const int64_t diagonal = group ? end : begin;
  int64_t low = ls_lowest_crossing(runs, diagonal);
  int64_t high = group > 1 ? low : ls_highest_crossing(runs, diagonal);
  while (ls_ballot(low < high)) {
    const int64_t gap = (high - low) / PROBES + 1, at = low + (probe + 1) * gap - 1;
    const int taken = at < high && ls_is_before_diagonal(params, runs, at, diagonal);
    low += gap * ls_count_ones(ls_ballot(taken) >> group * PROBES & ((1u << PROBES) - 1));
    high = (int64_t)ls_min64(high, low + gap - 1);
  }
  if (group < 2 && !probe) crossings[group] = low;
}

LS_DEVICE share find_share(const ls_merge_params *params, int64_t *crossings) {
  const int64_t block = params->first_block + ls_block();
  const int64_t divisor = params->rows_first ? params->rows.count : params->blocks_per_row;
  const int64_t slow = block < divisor ? 0 : block / divisor, fast = block - slow * divisor;
  const int64_t row = params->rows_first ? fast : slow, along = params->rows_first ? slow : fast;
  const int64_t pair = along < params->blocks_per_pair ? 0 : along / params->blocks_per_pair;
  const int64_t start = pair * params->pair_length, tile = ls_threads() * LS_ITEMS;
  const ls_runs runs = ls_runs_at(params, row, start);
  const int64_t begin = (along - pair * params->blocks_per_pair) * tile;
  const int64_t end = (int64_t)ls_min64(begin + tile, runs.first_length + runs.second_length);

  if (params->partitions) {
    crossings = params->partitions + row * (params->blocks_per_row + 1) + along;
  } else {
    if (ls_thread() < LS_WARP) search_runs(params, &runs, begin, end, crossings);
    ls_sync_block();
  }
  /* Only runs that are not sorted need the clamp. */
  const int64_t low = crossings[0];
  const int64_t high = (int64_t)ls_min64(ls_max64(crossings[1], low), low + end - begin);
  const share found = {row,
                       start + low,
                       start + begin - low,
                       start + begin,
                       (uint32_t)(high - low),
                       (uint32_t)(end - begin)};
  return found;
}

LS_DEVICE void load_items(const char *first, int64_t stride, int in_first, const char *second,
                          int64_t second_stride, int valid, int width, ls_word *slots) {
  ls_word words[LS_ITEMS];
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const char *at = ls_global_here(LS_LANES * i < in_first ? first : second);
    first += LS_LANES * stride;
    second += LS_LANES * second_stride;
    if (width < LS_WORD_BYTES) {
      words[i] = LS_LANES * i < valid ? (ls_word)ls_read_bits(at, width) : 0;
    } else {
      ls_copy_async_if(LS_LANES * i < valid, &slots[LS_LANES * i], at, width);
    }
  }
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    if (width < LS_WORD_BYTES) slots[LS_LANES * i] = words[i] << (LS_CODE_BITS - 8 * width);
  }
  ls_copy_wait();
}

/* Loads one part, at `offset`, of the share's elements of the first run and then of the second. */
LS_DEVICE void load_share(const ls_merge_params *params, const share *own,
                          const ls_transfer *transfer, int offset, ls_word *slots) {
  const uint32_t item = ls_first_striped();
  const int in_first = (int)(own->first_count - item), valid = (int)(own->count - item);
  if (valid <= 0) return;
  const int64_t stride = transfer->from.step, second_stride = transfer->second.step;
  const char *first = ls_row_start(&params->rows, &transfer->from, own->row) + offset +
                      (own->first + item) * stride;
  const char *second = ls_row_start(&params->rows, &transfer->second, own->row) + offset +
                       (own->second - in_first) * second_stride;
  LS_UNROLL for (int each = 1; each <= LS_WORD_BYTES; each *= 2) {
    if (!ls_has_width(transfer->unit, each)) continue;
    if (stride == transfer->unit && second_stride == stride && valid > LS_LANES * (LS_ITEMS - 1)) {
      load_items(first, each, in_first, second, each, LS_LANES * LS_ITEMS, each, slots + item);
    } else {
      load_items(first, ls_here64(stride), in_first, second, ls_here64(second_stride), valid, each,
                 slots + item);
    }
  }
}

/* Finds the slot that each of this thread's outputs comes from. */
LS_DEVICE void merge_share(const ls_merge_params *params, const share *own, const ls_word *keys,
                           uint16_t *sources) {
  const uint32_t split = own->first_count, count = own->count, last = count - 1;
  const uint32_t diagonal = ls_here(ls_thread()) * LS_ITEMS;
  if (diagonal >= count) return;
  uint32_t a = diagonal > count - split ? diagonal - (count - split) : 0;
  for (uint32_t high = ls_min32(diagonal, split); a < high;) {
    const uint32_t middle = (a + high) / 2, facing = split + diagonal - 1 - middle;
    if (ls_merge_code(params, keys[middle]) <= ls_merge_code(params, keys[facing])) {
      a = middle + 1;
    } else {
      high = middle;
    }
  }
  uint32_t b = split + diagonal - a;
  ls_word code_a = ls_merge_code(params, keys[ls_min32(a, last)]);
  ls_word code_b = ls_merge_code(params, keys[ls_min32(b, last)]);
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const int take_a = b >= count || (a < split && code_a <= code_b);
    const uint32_t source = take_a ? a++ : b++;
    const ls_word next = ls_merge_code(params, keys[ls_min32(source + 1, last)]);
    sources[diagonal + i] = (uint16_t)source;
    code_a = take_a ? next : code_a;
    code_b = take_a ? code_b : next;
  }
}

LS_DEVICE void store_items(char *at, int64_t stride, int valid, int width, int stored_width,
                           const ls_word *slots, const uint16_t *sources) {
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++, at += LS_LANES * stride) {
    if (LS_LANES * i < valid)
      ls_write_bits(at, ls_right_align(slots[sources[LS_LANES * i]], width), stored_width);
  }
}

/* Stores that part. Indices may widen on the way. */
LS_DEVICE void store_share(const ls_merge_params *params, const share *own,
                           const ls_transfer *transfer, int offset, const ls_word *slots,
                           const uint16_t *sources) {
  const uint32_t item = ls_first_striped();
  const int valid = (int)(own->count - item);
  if (valid <= 0 || !transfer->to.width) return;
  const int64_t stride = ls_here64(transfer->to.step);
  char *at =
      ls_row_start(&params->rows, &transfer->to, own->row) + offset + (own->output + item) * stride;
  if (transfer->to.width > transfer->from.width) {
    store_items(at, stride, valid, 4, 8, slots, sources + item);
    return;
  }
  LS_UNROLL for (int each = 1; each <= LS_WORD_BYTES; each *= 2) {
    if (!ls_has_width(transfer->unit, each)) continue;
    if (stride == transfer->unit && valid > LS_LANES * (LS_ITEMS - 1)) {
      store_items(at, each, LS_LANES * LS_ITEMS, each, each, slots, sources + item);
    } else {
      store_items(at, stride, valid, each, each, slots, sources + item);
    }
  }
}

/* Stores where each item came from, the second run's positions following the first's. */
LS_DEVICE void store_positions(const ls_merge_params *params, const share *own,
                               const uint16_t *sources) {
  const ls_operand *to = &params->transfers[LS_INDICES].to;
  char *row = ls_row_start(&params->rows, to, own->row) + own->output * to->step;
  const int64_t second = params->run_length + own->second - own->first_count;
  const uint32_t first = ls_first_striped(),
                 end = ls_min32(first + LS_LANES * LS_ITEMS, own->count);
  LS_UNROLL_4 for (uint32_t item = first; item < end; item += LS_LANES) {
    const uint32_t source = sources[item];
    ls_write_bits(row + item * to->step, (source < own->first_count ? own->first : second) + source,
                  to->width);
  }
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_merge_params) {
  const ls_merge_params *params = LS_PARAMS;
  ls_grid_dependency_wait();
  const uint32_t tile = ls_threads() * LS_ITEMS;
  ls_word *slots = (ls_word *)ls_shared();
  uint16_t *sources = (uint16_t *)(slots + tile);
  LS_ASSERT((uintptr_t)(sources + tile) % sizeof(int64_t) == 0);
  const share own = find_share(params, (int64_t *)(sources + tile));

  /* The keys come first and fix the order, which every part of every operand then follows. */
  LS_ROLLED for (int number = LS_KEYS; number < LS_TRANSFERS; number++) {
    const ls_transfer *transfer = &params->transfers[number];
    LS_ROLLED for (int offset = 0; offset < transfer->from.width; offset += transfer->unit) {
      if (number != LS_KEYS) ls_sync_block();
      load_share(params, &own, transfer, offset, slots);
      ls_sync_block();
      if (number == LS_KEYS) {
        merge_share(params, &own, slots, sources);
        ls_sync_warp();
      }
      store_share(params, &own, transfer, offset, slots, sources);
    }
  }
  const ls_transfer *indices = &params->transfers[LS_INDICES];
  if (indices->to.width && !indices->from.width) store_positions(params, &own, sources);
}
