/* Top-k and kth of one row or segment a block, by radix select, down through the levels of group
 * minima.
 *
 * Groups are runs of neighbours, so an item outside the first k groups, taken by (least code,
 * position), has k items before it. The block therefore chooses k entries of each level, or for a
 * segment a few more, and looks only at their groups in the next, whatever the data and its ties.
 * With no levels it simply selects from the keys. */
#ifndef LS_GPU_SELECT_BLOCK_H
#define LS_GPU_SELECT_BLOCK_H

#include "gpu/select/radix_select.h"

/* What the block works out once, and keeps in shared memory to spare its registers. */
typedef struct row_facts {
  ls_row_view views[LS_MAX_LEVELS];
  ls_outputs outputs;
} row_facts;

static_assert(sizeof(row_facts) <= LS_ROW_FACTS_BYTES, "the planner leaves room for them");

LS_DEVICE row_facts *ls_row_facts(void) { return (row_facts *)ls_shared(); }

/* Writes those wanted of a short list in sorted order: each item counts those before it. */
LS_DEVICE void write_sorted(const ls_select_problem *problem, const ls_outputs *outputs,
                            const ls_select_state *at, const uint32_t *list, uint32_t count) {
  const ls_row_view *keys = at->candidates.view;
  ls_word *codes = (ls_word *)at->bins;
  LS_ASSERT(count * LS_WORD_BYTES <= ls_threads() * sizeof(ls_own_bins));
  LS_ROLLED for (uint32_t i = ls_thread(); i < count; i += ls_threads()) {
    const uint32_t entry = ls_entry_of(&at->candidates, list[i]);
    codes[i] = ls_encode(&keys->codec, ls_view_entry(keys, entry, at->width));
  }
  ls_sync_block();
  LS_ROLLED for (uint32_t i = ls_thread(); i < count; i += ls_threads()) {
    const uint32_t entry = ls_entry_of(&at->candidates, list[i]);
    const ls_word key = ls_view_entry(keys, entry, at->width), code = codes[i];
    uint32_t place = 0;
    LS_UNROLL_4 for (uint32_t other = 0; other < count; other++) {
      place += ls_comes_before(codes[other], other, code, i);
    }
    if (place < at->wanted)
      ls_write_result(problem, outputs, place, ls_right_align(key, at->width),
                      keys->first_index + entry);
  }
}

/* Turns a list of candidates into one of their entries. */
LS_DEVICE void list_entries(const ls_candidates *candidates, uint32_t *list, uint32_t count) {
  LS_ROLLED for (uint32_t i = ls_thread(); i < count; i += ls_threads()) {
    list[i] = ls_entry_of(candidates, list[i]);
  }
  ls_sync_block();
}

/* One pass that lists what is within the bound; it stops once that is more than `room`. */
LS_DEVICE uint32_t filter(ls_select_state *at, uint32_t *list, uint32_t room) {
  uint32_t listed = 0, first = 0;
  LS_ROLLED for (; first < at->candidates.end && listed <= room; first += ls_threads() * LS_ITEMS) {
    ls_load_tile(&at->candidates, first, at->width, &at->tile);
    listed += ls_filter(&at->tile, at->greatest, list + listed, room - listed, at->mailbox);
  }
  return listed;
}

/* Goes over the candidates to narrow the cut, as often as it takes, and once more to list
 * `expected` of them; with `outputs`, each tile's are written as results instead. Candidates that
 * fit in one tile are loaded only once. */
LS_DEVICE void choose(const ls_select_problem *problem, const ls_outputs *outputs,
                      ls_select_state *at, int takes_under, uint32_t expected, uint32_t *list) {
  const uint32_t size = ls_threads() * LS_ITEMS, end = at->candidates.end;
  const uint32_t count = end - at->candidates.begin;
  const int digit_bits = ls_log(ls_threads() * LS_BINS_PER_THREAD);
  ls_cut cut = {at->least, at->greatest, takes_under, 0, 0};
  int settled = ls_aim_cut(&cut, ls_min32(at->wanted, count) - 1, count), loads = 1;

  LS_ROLLED for (uint32_t first = 0, listed = 0; listed < expected;) {
    if (loads) ls_load_tile(&at->candidates, first, at->width, &at->tile);
    if (loads && end <= size && !at->bounded) {
      ls_find_range(at);
      cut.least = at->least;
      cut.greatest = at->greatest;
    }
    loads = end > size;
    first += size;
    if (settled || cut.least == cut.greatest) {
      const uint32_t taken = ls_take(&at->tile, &cut, outputs ? list : list + listed, at->mailbox);
      if (outputs) ls_write_listed(problem, outputs, &at->candidates, list, taken, listed);
      listed += taken;
      continue;
    }
    const int shift = ls_digit_shift(cut.least, cut.greatest, digit_bits, at->width);
    ls_count_tile(at, cut.least, shift);
    if (first < end) continue;
    const ls_bin found = ls_find_bin(at, (uint32_t)cut.to - 1);
    ls_narrow_to_bin(&cut.least, &cut.greatest, found.number, shift, at->width);
    settled = ls_aim_cut(&cut, (uint32_t)cut.to - 1 - found.before, found.count);
    first = 0;
  }
  at->bounded = count >= at->wanted;
  at->greatest = at->bounded ? cut.greatest : LS_LAST_WORD << ls_unused_bits(at->width);
}

/* Two lists take turns: one is filled while the other holds the candidates' groups. */
LS_DEVICE uint32_t *list_at(const ls_select_params *params, const ls_select_state *at, int turn) {
  return at->bins + ls_threads() * LS_BINS_PER_THREAD + 1 + (turn ? params->list_items : 0);
}

/* Lists the chosen of one level, or writes them if it is the keys and they are not to be sorted.
 *
 * Few candidates are usually within the bound. So if they are to be sorted anyway, those are all
 * taken, and if the candidates take several tiles, only those are kept. */
LS_DEVICE uint32_t search_level(const ls_select_params *params, const row_facts *facts, int level,
                                ls_select_state *at, int *turn) {
  const ls_select_problem *problem = &params->problem;
  const int sorts = !level && params->sorts, large = at->candidates.end > ls_threads() * LS_ITEMS;
  if (at->bounded && at->least < at->greatest && (sorts || large)) {
    const uint32_t filtered = filter(at, list_at(params, at, *turn), params->list_items);
    if (filtered <= params->list_items) {
      if (sorts) return filtered;
      uint32_t *kept = list_at(params, at, *turn);
      list_entries(&at->candidates, kept, filtered);
      at->candidates = ls_whole_view(&facts->views[level]);
      ls_keep_groups(&at->candidates, kept, filtered, 0);
      *turn = !*turn;
    }
  }
  const uint32_t expected = level ? ls_min32(at->wanted, at->candidates.end - at->candidates.begin)
                                  : at->wanted - (uint32_t)problem->first;
  choose(problem, level || sorts ? NULL : &facts->outputs, at, level || !problem->first, expected,
         list_at(params, at, *turn));
  return expected;
}

/* The block's threads have just set its `views`, up to that of `top_level`. `spare` entries more
 * are chosen at each level than at the one below. */
LS_DEVICE void ls_block_select(const ls_select_params *params, int64_t row, int top_level,
                               uint32_t spare) {
  const ls_select_problem *problem = &params->problem;
  row_facts *facts = ls_row_facts();
  const ls_place place = {row, 0};
  if (!ls_thread()) facts->outputs = ls_row_outputs(problem, place.row);
  ls_select_state at;
  at.mailbox = (uint32_t *)ls_shared() + LS_ROW_FACTS_BYTES / 4;
  at.bins = at.mailbox + LS_MAILBOX_WORDS;
  at.width = ls_key_width(problem);

  ls_clear_bins(at.bins);
  ls_sync_block();
  ls_write_padding(problem, facts->views, place, 1);
  const uint32_t results = (uint32_t)ls_real_items(problem, facts->views);
  ls_grid_dependency_wait();
  if (ls_ballot(!results)) return; /* All lanes agree, but knowing it spares registers. */

  at.wanted = (uint32_t)problem->first + results + spare * top_level;
  at.bounded = 0;
  at.least = 0;
  at.greatest = LS_LAST_WORD << ls_unused_bits(at.width);
  uint32_t listed = 0;
  int turn = 0;
  LS_ROLLED for (int level = top_level;; level--) {
    at.candidates = ls_whole_view(&facts->views[level]);
    if (listed)
      ls_keep_groups(&at.candidates, list_at(params, &at, !turn), listed,
                     params->levels[level + 1].group_log);
    listed = search_level(params, facts, level, &at, &turn);
    if (!level) break;
    if (at.candidates.groups) list_entries(&at.candidates, list_at(params, &at, turn), listed);
    turn = !turn;
    at.wanted -= spare;
  }
  if (params->sorts)
    write_sorted(problem, &facts->outputs, &at, list_at(params, &at, turn), listed);
}

#endif
