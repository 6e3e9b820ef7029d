/* Top-k and kth of one row a block, by radix select, down through the levels of group minima.
 *
 * Groups are runs of neighbours, so an item outside the first k groups, taken by (least code,
 * position), has k items before it. The block therefore chooses exactly k entries of each level,
 * and looks only at their groups in the next, whatever the data and its ties. With no levels it
 * simply selects from the keys. */
#include "chunk.h"
#include "digit.h"

/* The search for the last of `wanted` items. */
typedef struct search {
  uint32_t *bins, *mailbox;
  int width;
  ls_candidates candidates;
  ls_chunk chunk;
  uint32_t wanted;
  int bounded; /* whether [least, greatest] already holds all that are wanted */
  ls_word least, greatest;
} search;

/* ---- Narrowing the cut ---- */

LS_DEVICE void find_range(search *at) {
  at->least = LS_LAST_WORD;
  at->greatest = 0;
  if (at->chunk.real) {
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      at->least = ls_min(at->least, at->chunk.codes[i]);
      at->greatest = ls_max(at->greatest, at->chunk.codes[i]);
    }
  }
  ls_block_range(&at->least, &at->greatest, (ls_word *)(at->mailbox + 32));
}

typedef struct __attribute__((aligned(16))) own_bins {
  uint32_t count[LS_BINS_PER_THREAD];
} own_bins;

LS_DEVICE void clear_bins(uint32_t *bins) {
  const own_bins empty = {{0}};
  ((own_bins *)bins)[ls_thread()] = empty;
}

LS_DEVICE void count_chunk(search *at, ls_word least, int shift) {
  const uint32_t bins = ls_threads() * LS_BINS_PER_THREAD, real = at->chunk.real;
  if (!real) return;
  if (real != ls_low_bits(LS_ITEMS)) { /* the last code can only swell the last bin */
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      at->chunk.codes[i] = real >> i & 1 ? at->chunk.codes[i] : LS_LAST_WORD;
    }
  }
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    ls_count_code(at->bins, bins, at->chunk.codes[i], least, shift);
  }
}

typedef struct bin {
  uint32_t number, before, count;
} bin;

/* Finds the bin that holds item `rank`, and clears them all. */
LS_DEVICE bin find_bin(const search *at, uint32_t rank) {
  ls_sync_block();
  const own_bins own = ((const own_bins *)at->bins)[ls_thread()];
  bin *found = (bin *)(at->mailbox + 32);
  clear_bins(at->bins);
  uint32_t total = 0;
  LS_UNROLL for (int i = 0; i < LS_BINS_PER_THREAD; i++) total += own.count[i];
  uint32_t before = ls_block_sums(total, at->mailbox).before;
  if (rank - before < total) {
    LS_UNROLL for (int i = 0; i < LS_BINS_PER_THREAD; before += own.count[i++]) {
      const bin each = {ls_thread() * LS_BINS_PER_THREAD + i, before, own.count[i]};
      if (rank - before < own.count[i]) *found = each;
    }
  }
  ls_sync_block();
  return *found;
}

/* ---- The result ---- */

/* Writes a short list in sorted order: each item counts those that come before it. */
LS_DEVICE void write_sorted(const ls_select_problem *problem, int64_t row, const search *at,
                            const uint32_t *list, uint32_t count) {
  const ls_line *keys = &at->candidates.line;
  const uint32_t own = ls_thread(),
                 entry = ls_entry_of(&at->candidates, list[own < count ? own : 0]);
  const ls_word key = ls_line_entry(keys, entry, at->width), code = ls_encode(keys->codec, key);
  ls_word *codes = (ls_word *)at->bins;
  codes[own] = code;
  ls_sync_block();
  if (own >= count) return;
  uint32_t place = 0;
  LS_UNROLL_4 for (uint32_t other = 0; other < count; other++) {
    const ls_word its = codes[other];
    place += ls_comes_before(its, other, code, own);
  }
  const ls_outputs outputs = ls_row_outputs(problem, row);
  ls_write_item(&outputs, place, ls_right_align(key, at->width), keys->first_index + entry);
}

/* Sweeps the candidates to narrow the cut, as often as it takes, and once more to list `expected`
 * of them; `flushes` writes each chunk's as results instead. Candidates that fit in one chunk are
 * loaded only once. */
LS_DEVICE void choose(const ls_select_problem *problem, int64_t row, search *at, int takes_under,
                      uint32_t expected, uint32_t *list, int flushes) {
  const uint32_t size = ls_threads() * LS_ITEMS, end = at->candidates.end;
  const uint32_t count = end - at->candidates.begin;
  const int digit_bits = ls_log(ls_threads() * LS_BINS_PER_THREAD);
  uint32_t rank = ls_min32(at->wanted, count) - 1, first = 0, listed = 0;
  int settled = ls_is_settled(rank, count, takes_under), loads = 1,
      ranges = !at->bounded && end <= size;
  ls_cut cut = {at->least, at->greatest, takes_under, takes_under ? 0 : (int32_t)rank,
                (int32_t)rank + 1};

  LS_ROLLED while (listed < expected) {
    if (loads) ls_load_chunk(&at->candidates, first, at->width, &at->chunk);
    loads = end > size;
    if (ranges) {
      find_range(at);
      cut.least = at->least;
      cut.greatest = at->greatest;
      ranges = 0;
    }
    first += size;
    if (settled || cut.least == cut.greatest) {
      const uint32_t taken = ls_take(&at->chunk, &cut, flushes ? list : list + listed, at->mailbox);
      if (flushes) ls_write_listed(problem, row, &at->candidates, list, taken, listed);
      listed += taken;
      continue;
    }
    const int shift = ls_digit_shift(cut.least, cut.greatest, digit_bits, at->width);
    count_chunk(at, cut.least, shift);
    if (first < end) continue;
    const bin found = find_bin(at, rank);
    ls_narrow_to_bin(&cut.least, &cut.greatest, found.number, shift, at->width);
    rank -= found.before;
    settled = ls_is_settled(rank, found.count, takes_under);
    cut.from = takes_under ? 0 : (int32_t)rank;
    cut.to = (int32_t)rank + 1;
    first = 0;
  }
  at->bounded = count >= at->wanted;
  at->greatest = at->bounded ? cut.greatest : LS_LAST_WORD << ls_unused_bits(at->width);
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_select_params) {
  const ls_select_params *params = LS_PARAMS;
  const ls_select_problem *problem = &params->problem;
  const ls_place place = {params->first_block + ls_block(), 0};
  search at;
  at.mailbox = (uint32_t *)ls_shared();
  at.bins = at.mailbox + LS_MAILBOX_WORDS;
  at.width = ls_key_width(problem);
  uint32_t *lists = at.bins + ls_threads() * LS_BINS_PER_THREAD + 1;
  clear_bins(at.bins);
  ls_sync_block();

  /* The caller's operands were ready before the first kernel of the call began. */
  const ls_line keys = ls_key_line(problem, place.row);
  const uint32_t results = (uint32_t)ls_real_items(problem, &keys);
  ls_write_padding(problem, &keys, place, 1);
  ls_follow_previous_kernel();
  if (!results) return;
  at.wanted = (uint32_t)problem->first + results;
  at.bounded = 0;
  at.least = 0;
  at.greatest = LS_LAST_WORD << ls_unused_bits(at.width);

  uint32_t listed = 0;
  LS_ROLLED for (int level = params->top_level;; level--) {
    uint32_t *list = lists + level % 2 * params->list_items;
    const ls_line line = level ? ls_level_line(params, place.row, (uint32_t)keys.end, level)
                               : ls_key_line(problem, place.row);
    at.candidates = ls_whole_line(&line, level > 0);
    if (listed) {
      const uint32_t *groups = lists + (level + 1) % 2 * params->list_items;
      ls_keep_groups(&at.candidates, groups, listed, params->levels[level + 1].group_log);
    }
    listed = level ? ls_min32(at.wanted, at.candidates.end) : results;
    choose(problem, place.row, &at, level || !problem->first, listed, list,
           !level && !params->sorts);
    if (!level) break;
    if (at.candidates.groups) {
      for (uint32_t i = ls_thread(); i < listed; i += ls_threads())
        list[i] = ls_entry_of(&at.candidates, list[i]);
      ls_sync_block();
    }
  }
  if (params->sorts) write_sorted(problem, place.row, &at, lists, results);
}
