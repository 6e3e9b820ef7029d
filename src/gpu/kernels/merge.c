/* One pass of the merge sort, by merge path (Green, Odeh and Birk, arXiv 1406.2628).
 *
 * Where a diagonal of the merge grid crosses the path says how many of the first so many outputs
 * come from each run. An outer search of global memory cuts out the block's share, and an inner one
 * in shared memory each thread's. Every block has the same work, whatever the data or the row
 * count. LS_ITEMS is odd, which spreads the threads over the banks. */
#include "params.h"
#include "word.h"

/* A block's share of a pair of runs, in positions along the row. The first run wins ties. */
typedef struct share {
  int64_t row, first, second, output;
  uint32_t first_count, count;
} share;

enum { PROBES = 16 };

/* Two groups of PROBES lanes each search one diagonal, and leave its crossing in `crossings`. */
LS_DEVICE void search_runs(const ls_merge_params *params, const char *first, int64_t first_length,
                           int64_t second_length, int64_t begin, int64_t end, int64_t *crossings) {
  const ls_operand *keys = &params->transfers[LS_KEYS].from;
  const uint32_t group = ls_thread() / PROBES, probe = ls_thread() % PROBES;
  const int64_t diagonal = group ? end : begin;
  int64_t low = diagonal > second_length ? diagonal - second_length : 0;
  int64_t high = group > 1 ? low : (int64_t)ls_min64(diagonal, first_length);
  while (ls_ballot(low < high)) {
    const int64_t gap = (high - low) / PROBES + 1, at = low + (probe + 1) * gap - 1;
    int taken = 0;
    if (at < high) {
      const int64_t facing = first_length + diagonal - 1 - at;
      const ls_word a = ls_read_word(first + at * keys->step, keys->width);
      const ls_word b = ls_read_word(first + facing * keys->step, keys->width);
      taken = ls_encode(&params->codec, a) <= ls_encode(&params->codec, b);
    }
    low += gap * ls_count_ones(ls_ballot(taken) >> group * PROBES & ((1u << PROBES) - 1));
    high = (int64_t)ls_min64(high, low + gap - 1);
  }
  if (group < 2 && !probe) crossings[group] = low;
}

LS_DEVICE share find_share(const ls_merge_params *params, int64_t *crossings) {
  const int64_t block = params->first_block + ls_block(), run = params->run_length;
  const int64_t divisor = params->rows_first ? params->rows.count : params->blocks_per_row;
  const int64_t slow = block / divisor, fast = block - slow * divisor;
  const int64_t row = params->rows_first ? fast : slow, along = params->rows_first ? slow : fast;
  const int64_t pair = along / params->blocks_per_pair, start = pair * 2 * run;
  const int64_t length = (int64_t)ls_min64(2 * run, params->rows.length - start);
  const int64_t first_length = (int64_t)ls_min64(run, length), tile = ls_threads() * LS_ITEMS;
  const int64_t begin = (along - pair * params->blocks_per_pair) * tile;
  const int64_t end = (int64_t)ls_min64(begin + tile, length);

  if (ls_thread() < LS_WARP) {
    const ls_operand *keys = &params->transfers[LS_KEYS].from;
    search_runs(params, ls_row_start(&params->rows, keys, row) + start * keys->step, first_length,
                length - first_length, begin, end, crossings);
  }
  ls_sync_block();
  const share found = {row,
                       start + crossings[0],
                       start + first_length + begin - crossings[0],
                       start + begin,
                       (uint32_t)(crossings[1] - crossings[0]),
                       (uint32_t)(end - begin)};
  return found;
}

/* Loads the share's part of the first run, then of the second. Runs are contiguous. */
LS_DEVICE void load_share(const share *own, const char *row, int stride, int width,
                          ls_word *slots) {
  const char *first = row + own->first * stride;
  const char *second = row + (own->second - own->first_count) * stride;
  const uint32_t thread = ls_here(ls_thread()), threads = ls_here(ls_threads());
  ls_word words[LS_ITEMS];
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const uint32_t item = thread + i * threads;
    const char *at = (item < own->first_count ? first : second) + item * stride;
    if (width < LS_WORD_BYTES) {
      words[i] = item < own->count ? ls_read_word(at, width) : 0;
    } else {
      ls_copy_async_if(item < own->count, &slots[item], at, width);
    }
  }
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    if (width < LS_WORD_BYTES) slots[thread + i * threads] = words[i];
  }
  ls_copy_wait();
}

/* Finds the slot that each of this thread's outputs comes from. */
LS_DEVICE void merge_share(const ls_codec *codec, const share *own, const ls_word *keys,
                           uint16_t *sources) {
  const uint32_t split = own->first_count, count = own->count, last = count - 1;
  const uint32_t first = ls_here(ls_thread()) * LS_ITEMS, diagonal = ls_min32(first, count);
  uint32_t a = diagonal > count - split ? diagonal - (count - split) : 0;
  for (uint32_t high = ls_min32(diagonal, split); a < high;) {
    const uint32_t middle = (a + high) / 2, facing = split + diagonal - 1 - middle;
    if (ls_encode(codec, keys[middle]) <= ls_encode(codec, keys[facing])) {
      a = middle + 1;
    } else {
      high = middle;
    }
  }
  uint32_t b = split + diagonal - a;
  ls_word code_a = ls_encode(codec, keys[ls_min32(a, last)]);
  ls_word code_b = ls_encode(codec, keys[ls_min32(b, last)]);
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const int take_a = b >= count || (a < split && code_a <= code_b);
    const uint32_t source = take_a ? a++ : b++;
    const ls_word next = ls_encode(codec, keys[ls_min32(source + 1, last)]);
    sources[first + i] = (uint16_t)source;
    code_a = take_a ? next : code_a;
    code_b = take_a ? code_b : next;
  }
}

LS_DEVICE void store_share(const share *own, char *row, int64_t step, int width, int stored_width,
                           const ls_word *slots, const uint16_t *sources) {
  const uint32_t thread = ls_here(ls_thread()), threads = ls_here(ls_threads());
  char *at = row + (own->output + thread) * step;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++, at += threads * step) {
    const uint32_t item = thread + i * threads;
    if (item < own->count)
      ls_write_bits(at, ls_right_align(slots[sources[item]], width), stored_width);
  }
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_merge_params) {
  const ls_merge_params *params = LS_PARAMS;
  ls_follow_previous_kernel();
  const uint32_t tile = ls_threads() * LS_ITEMS;
  ls_word *slots = (ls_word *)ls_shared();
  uint16_t *sources = (uint16_t *)(slots + tile);
  const share own = find_share(params, (int64_t *)(sources + tile));

  /* The keys come first and fix the order, which every part of every operand then follows. */
  LS_ROLLED for (int number = LS_KEYS; number < LS_TRANSFERS; number++) {
    const ls_transfer *transfer = &params->transfers[number];
    const int width = transfer->from.width, unit = transfer->unit;
    LS_ROLLED for (int offset = 0; offset < width; offset += unit) {
      const char *from = ls_row_start(&params->rows, &transfer->from, own.row) + offset;
      if (number != LS_KEYS) ls_sync_block();
      LS_UNROLL for (int each = 1; each <= LS_WORD_BYTES; each *= 2) {
        if (each == unit) load_share(&own, from, width, each, slots);
      }
      ls_sync_block();
      if (number == LS_KEYS) {
        merge_share(&params->codec, &own, slots, sources);
        ls_sync_block();
      }
      if (!transfer->to.width) continue;
      char *to = ls_row_start(&params->rows, &transfer->to, own.row) + offset;
      const int widens = transfer->to.width > width;
      if (widens) store_share(&own, to, transfer->to.step, 4, 8, slots, sources);
      LS_UNROLL for (int each = 1; each <= LS_WORD_BYTES; each *= 2) {
        if (each == unit && !widens)
          store_share(&own, to, transfer->to.step, each, each, slots, sources);
      }
    }
  }
}
