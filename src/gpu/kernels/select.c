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
  ls_room room;
  ls_candidates candidates;
  ls_chunk chunk;
  uint32_t wanted;
  int bounded; /* whether [least, greatest] already holds all that are wanted */
  ls_word least, greatest;
} search;

LS_DEVICE int fits(const search *at) { return at->candidates.count <= at->room.chunk; }

/* Candidates that fit are loaded once, before all passes. */
LS_DEVICE void visit(search *at, uint32_t first) {
  if (!fits(at)) at->chunk = ls_load_chunk(&at->candidates, &at->room, first);
}

/* ---- Finding the cut ---- */

LS_DEVICE void find_range(search *at) {
  at->least = LS_LAST_WORD;
  at->greatest = 0;
  LS_UNROLL_4 for (uint32_t i = 0; i < at->chunk.own; i++) {
    at->least = ls_min(at->least, at->room.codes[at->chunk.own_first + i]);
    at->greatest = ls_max(at->greatest, at->room.codes[at->chunk.own_first + i]);
  }
  ls_block_range(&at->least, &at->greatest, (ls_word *)(at->room.mailbox + 32));
}

typedef struct bin {
  uint32_t number, before, count;
} bin;

typedef struct __attribute__((aligned(16))) own_bins {
  uint32_t count[LS_BINS_PER_THREAD];
} own_bins;

LS_DEVICE void clear_bins(const ls_room *room) {
  const own_bins empty = {{0}};
  ((own_bins *)room->bins)[ls_thread()] = empty;
}

/* Finds the bin that holds item `rank`, and clears them all. */
LS_DEVICE bin find_bin(const ls_room *room, uint32_t rank) {
  const own_bins own = ((const own_bins *)room->bins)[ls_thread()];
  bin *found = (bin *)(room->mailbox + 32);
  clear_bins(room);
  uint32_t total = 0;
  LS_UNROLL for (int i = 0; i < LS_BINS_PER_THREAD; i++) total += own.count[i];
  uint32_t before = ls_block_sums(total, room->mailbox).before;
  if (rank - before < total) {
    LS_UNROLL for (int i = 0; i < LS_BINS_PER_THREAD; before += own.count[i++]) {
      const bin each = {ls_thread() * LS_BINS_PER_THREAD + i, before, own.count[i]};
      if (rank - before < own.count[i]) *found = each;
    }
  }
  ls_sync_block();
  return *found;
}

LS_DEVICE ls_cut find_cut(search *at, int takes_under) {
  const int width = at->candidates.width;
  const int digit_bits = 31 - ls_leading_zeros32(ls_threads() * LS_BINS_PER_THREAD);
  ls_cut cut = {at->least, at->greatest, takes_under, 0, 0};
  uint32_t rank = ls_min32(at->wanted, at->candidates.count) - 1;
  int settled = ls_is_settled(rank, at->candidates.count, takes_under);
  while (!settled && cut.least < cut.greatest) {
    const int shift = ls_digit_shift(cut.least, cut.greatest, digit_bits, width);
    LS_ROLLED for (uint32_t first = 0; first < at->candidates.count; first += at->room.chunk) {
      visit(at, first);
      LS_UNROLL_4 for (uint32_t i = 0; i < at->chunk.own; i++) {
        const ls_word code = at->room.codes[at->chunk.own_first + i];
        ls_count_code(at->room.bins, code, cut.least, cut.greatest, shift);
      }
      ls_sync_block();
    }
    const bin found = find_bin(&at->room, rank);
    ls_narrow_to_bin(&cut.least, &cut.greatest, found.number, shift, width);
    rank -= found.before;
    settled = ls_is_settled(rank, found.count, takes_under);
  }
  cut.from = takes_under ? 0 : rank;
  cut.to = rank + 1;
  return cut;
}

/* Many candidates take many loads to select from, but usually few are within the bounds. Keeps just
 * those if the list has room for them, and says whether it had. */
LS_DEVICE int sift(search *at, uint32_t *list, uint32_t room) {
  ls_cut cut = {at->least, at->greatest, 1, 0, INT64_MAX};
  uint32_t kept = 0;
  LS_ROLLED for (uint32_t first = 0; first < at->candidates.count; first += at->room.chunk) {
    visit(at, first);
    kept += ls_take(&at->candidates, &at->room, &at->chunk, &cut, list + kept, room - kept);
    if (kept > room) return 0;
  }
  ls_keep_groups(&at->candidates, list, kept, 0);
  return 1;
}

/* ---- The result ---- */

/* Writes a short list in sorted order: each item counts those that come before it. */
LS_DEVICE void write_sorted(const ls_select_problem *problem, int64_t row, const ls_line *keys,
                            const uint32_t *list, uint32_t count, ls_word *codes) {
  const int width = ls_key_width(problem);
  const uint32_t own = ls_thread();
  const ls_word key = own < count ? ls_line_entry(keys, list[own], width) : 0;
  const ls_word code = ls_encode(keys->codec, key);
  codes[own] = code;
  ls_sync_block();
  if (own >= count) return;
  uint32_t place = 0;
  LS_UNROLL_4 for (uint32_t other = 0; other < count; other++) {
    place += codes[other] < code || (codes[other] == code && other < own);
  }
  ls_write_item(problem, row, place, ls_right_align(key, width), keys->first_index + list[own]);
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_select_params) {
  const ls_select_params *params = LS_PARAMS;
  const ls_select_problem *problem = &params->problem;
  const ls_place place = {params->first_block + ls_block(), 0};
  const int width = ls_key_width(problem);
  search at;
  at.room = ls_lay_out_room(params);
  clear_bins(&at.room);
  ls_follow_previous_kernel();

  const ls_line keys = ls_key_line(problem, place.row);
  const uint32_t results = (uint32_t)ls_real_items(problem, &keys);
  ls_write_padding(problem, &keys, place, 1);
  if (!results) return;
  at.wanted = (uint32_t)problem->first + results;
  at.bounded = 0;
  at.least = 0;
  at.greatest = LS_LAST_WORD << ls_unused_bits(width);

  uint32_t *list = at.room.lists, *groups = list + params->list_items, listed = 0;
  LS_ROLLED for (int level = params->top_level; level >= 0; level--) {
    const ls_line line = level ? ls_level_line(params, place.row, (uint32_t)keys.end, level)
                               : ls_key_line(problem, place.row);
    at.candidates = ls_whole_line(&line, width);
    if (listed) ls_keep_groups(&at.candidates, groups, listed, params->levels[level + 1].group_log);
    if (at.bounded && !fits(&at) && at.least < at.greatest && sift(&at, list, params->list_items))
      list = groups;
    if (fits(&at)) at.chunk = ls_load_chunk(&at.candidates, &at.room, 0);
    if (fits(&at) && !at.bounded) find_range(&at);

    const int last = level == 0, writes = last && !params->sorts;
    const uint32_t expected = last ? results : ls_min32(at.wanted, at.candidates.count);
    ls_cut cut = find_cut(&at, !last || !problem->first);
    at.bounded = at.candidates.count >= at.wanted;
    at.greatest = at.bounded ? cut.greatest : LS_LAST_WORD << ls_unused_bits(width);

    listed = 0;
    LS_ROLLED for (uint32_t first = 0; listed < expected; first += at.room.chunk) {
      visit(&at, first);
      const uint32_t taken = ls_take(&at.candidates, &at.room, &at.chunk, &cut,
                                     writes ? list : list + listed, UINT32_MAX);
      if (writes) ls_write_listed(problem, place.row, &line, list, taken, listed);
      listed += taken;
    }
    if (last && params->sorts)
      write_sorted(problem, place.row, &line, list, results, at.room.codes);
    groups = list;
    list = list == at.room.lists ? list + params->list_items : at.room.lists;
  }
}
