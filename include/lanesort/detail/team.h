/* The network of bitonic.h for any entries, and for a team of any size: a missing thread counts as
 * padding. Where only the first few entries are wanted, runs stop growing at that length, and each
 * further merge keeps its lower half (Shanbhag, Pirk and Madden's bitonic top-k). */
#ifndef LANESORT_DETAIL_TEAM_H
#define LANESORT_DETAIL_TEAM_H

#include "bitonic.h"
#include "entry.h"

typedef struct ls_team {
  uint32_t thread, size;
  uint32_t lanes; /* threads this close exchange by shuffles */
  int is_block;   /* else a logical warp, which has no scratch and is no wider than its lanes */
  /* A block's has room for a word an item, and for two entries a thread. It may be in use before a
   * call, and until a later barrier. */
  uint32_t *scratch;
} ls_team;

/* Whether two entries of which neither precedes the other can be told apart. */
LS_DEVICE int ls_ties_differ(const ls_entries *entries) {
  return !entries->by_position && (!entries->spec.type || entries->width > entries->spec.key_words);
}

/* On a tie both sides may take the other's entry, or either may, unless the two differ. */
LS_DEVICE void ls_keep_entry(const ls_entries *entries, int i, const uint32_t *other, int larger) {
  uint32_t *own = ls_entry(entries, i);
  const int before = ls_precedes(entries, other, own);
  const int take =
      ls_ties_differ(entries) && larger ? ls_precedes(entries, own, other) : before != larger;
  ls_take_entry(entries, take, own, other);
}

/* A stage with lane ^ mask; the lane for which `larger` holds keeps the larger entries. */
LS_DEVICE void ls_shuffle_stage(const ls_entries *entries, uint32_t mask, int larger, int mirror) {
  LS_UNROLL for (int i = 0; i < (entries->items + 1) / 2; i++) {
    const int j = entries->items - 1 - i;
    uint32_t for_i[LS_MOST_WIDTH], for_j[LS_MOST_WIDTH];
    LS_UNROLL for (int w = 0; w < entries->width; w++) {
      for_i[w] = ls_shuffle_xor(ls_entry(entries, mirror ? j : i)[w], mask);
      if (i < j) for_j[w] = ls_shuffle_xor(ls_entry(entries, mirror ? i : j)[w], mask);
    }
    ls_keep_entry(entries, i, for_i, larger);
    if (i < j) ls_keep_entry(entries, j, for_j, larger);
  }
}

/* A thread's n-th entry in the scratch, laid out so that a warp's words are neighbours. */
LS_DEVICE uint32_t *ls_posted(const ls_entries *entries, const ls_team *team, uint32_t thread,
                              int n, int w) {
  return team->scratch + thread + (uint32_t)(n * entries->width + w) * team->size;
}

LS_DEVICE void ls_post_entry(const ls_entries *entries, const ls_team *team, uint32_t thread, int n,
                             const uint32_t *entry) {
  LS_UNROLL for (int w = 0; w < entries->width; w++) {
    *ls_posted(entries, team, thread, n, w) = entry[w];
  }
}

LS_DEVICE void ls_fetch_entry(const ls_entries *entries, const ls_team *team, uint32_t thread,
                              int n, uint32_t *entry) {
  LS_UNROLL for (int w = 0; w < entries->width; w++) {
    entry[w] = *ls_posted(entries, team, thread, n, w);
  }
}

/* The same stage through the scratch, in batches that fit. Steps 2i and 2i + 1 are item i and its
 * mirror image, so that a batch holds both. */
LS_DEVICE void ls_scratch_stage(const ls_entries *entries, const ls_team *team, uint32_t mask,
                                int larger, int mirror) {
  const int items = entries->items, room = items / entries->width;
  const int batch = room == items ? items : room < 2 ? 2 : room / 2 * 2;
  const uint32_t partner = team->thread ^ mask;
  const int paired = !(team->size & (team->size - 1)) || partner < team->size;
  LS_UNROLL for (int first = 0; first < items; first += batch) {
    ls_sync_block();
    LS_UNROLL for (int n = 0; n < batch; n++) {
      const int step = first + n, i = step % 2 != mirror ? items - 1 - step / 2 : step / 2;
      if (step < items) ls_post_entry(entries, team, team->thread, n, ls_entry(entries, i));
    }
    ls_sync_block();
    if (!paired) continue;
    LS_UNROLL for (int n = 0; n < batch; n++) {
      const int step = first + n;
      uint32_t other[LS_MOST_WIDTH];
      if (step >= items) continue;
      ls_fetch_entry(entries, team, partner, n, other);
      ls_keep_entry(entries, step % 2 ? items - 1 - step / 2 : step / 2, other, larger);
    }
  }
}

LS_DEVICE void ls_team_stage(const ls_entries *entries, const ls_team *team, uint32_t mask,
                             uint32_t bit, int mirror) {
  if (team->size <= team->lanes || bit < team->lanes) {
    ls_shuffle_stage(entries, mask, (team->thread & bit) != 0, mirror);
  } else {
    ls_scratch_stage(entries, team, mask, (team->thread & bit) != 0, mirror);
  }
}

/* Sorts a thread's bitonic entries: halves them while their count is even, then sorts the pieces.
 */
LS_DEVICE void ls_merge_own_entries(const ls_entries *entries) {
  const int items = entries->items, piece = items / (items & -items);
  int turn = 0;
  LS_UNROLL for (int halvings = 1; halvings <= 6; halvings++) {
    const int half = items >> halvings;
    if (half < piece) continue;
    LS_UNROLL for (int i = 0; i < items; i++) {
      if (i / half % 2 == 0) ls_order_entries(entries, i, i + half, turn++);
    }
  }
  LS_UNROLL for (int i = 0; i < items; i += piece) {
    ls_run_network(entries, ls_smallest_network(piece), i);
  }
}

/* ls_sort_lanes for any entries. It moves padding about, so that must not tie with anything else.
 */
LS_DEVICE void ls_sort_entries_of_lanes(const ls_entries *entries, uint32_t thread,
                                        uint32_t lanes) {
  const int items = entries->items, width = entries->width;
  if (ls_is_word(entries)) {
    ls_sort_lanes(entries->words, items, thread, lanes);
    return;
  }
  ls_run_network(entries, ls_smallest_network(items), 0);
  LS_ROLLED for (uint32_t newest = lanes / 2; newest; newest /= 2) {
    LS_UNROLL for (int w = items / 2 * width; w < items * width; w++) {
      entries->words[w] = ls_shuffle_xor(entries->words[w], lanes - newest);
    }
    LS_ROLLED for (uint32_t bit = lanes / 2;; bit /= 2) {
      LS_UNROLL for (int i = 0; i < items / 2; i++) {
        uint32_t *a = ls_entry(entries, i), *b = ls_entry(entries, items - 1 - i);
        const int swap = ls_precedes(entries, b, a) != ((thread & bit) != 0);
        LS_UNROLL for (int w = 0; w < width; w++) {
          const uint32_t passed = ls_either(swap, a[w], b[w]);
          a[w] = ls_side_select(swap, b[w], a[w]);
          b[w] = ls_shuffle_xor(passed, bit);
        }
      }
      if (bit == newest) break;
    }
    ls_merge_own_entries(entries);
  }
}

/* Puts the team's first `wanted` entries in order, or more. */
LS_DEVICE void ls_sort_team(const ls_entries *entries, const ls_team *team, uint32_t wanted) {
  const uint32_t items = (uint32_t)entries->items;
  const int whole = wanted >= items * team->size;
  const int regular = !(team->size & (team->size - 1)) && items % 4 == 0 && team->lanes == 32;
  if (ls_is_word(entries) && whole && regular) {
    ls_sort_words(entries->words, entries->items, team->thread, team->size, team->scratch);
    return;
  }
  uint32_t kept = 1; /* threads at the start of each run that hold its least entries in order */
  /* By ballot, since the teams of one warp must take the same way whatever their valid counts. */
  if (whole && items % 2 == 0 && !(ls_ties_differ(entries) && ls_ballot(ls_has_padding(entries)))) {
    kept = team->lanes;
    ls_sort_entries_of_lanes(entries, team->thread, kept);
  } else {
    ls_run_network(entries, ls_smallest_network(entries->items), 0);
  }
  LS_ROLLED for (uint32_t run = kept; run < team->size; run *= 2) {
    ls_team_stage(entries, team, run | (kept - 1), run, 1);
    LS_ROLLED for (uint32_t distance = kept / 2; distance; distance /= 2) {
      ls_team_stage(entries, team, distance, distance, 0);
    }
    ls_merge_own_entries(entries);
    if (whole || kept * items < wanted) kept *= 2;
  }
}

/* A caller's count, clamped to [0, most]. */
LS_DEVICE uint32_t ls_clamp_count(int count, int most) {
  return (uint32_t)(count < 0 ? 0 : count < most ? count : most);
}

#endif
