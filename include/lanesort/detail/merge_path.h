/* A block's merge sort. Runs double in length; to merge two, each thread finds where its share
 * starts by a binary search along a diagonal (Odeh, Green, Mwassi, Shmueli and Birk's merge path)
 * and takes its entries one by one. It makes the fewest comparisons of the block methods, and needs
 * a plane for each word of an entry. The default method merges bare words in a leaner way. */
#ifndef LANESORT_DETAIL_MERGE_PATH_H
#define LANESORT_DETAIL_MERGE_PATH_H

#include "plane.h"

LS_DEVICE uint32_t *ls_plane_of_word(const ls_spec *spec, const ls_team *team, int w) {
  return team->scratch + (uint32_t)(w * LS_PLANE_WORDS(spec->items, spec->threads));
}

/* Past the tile's end it reads the last entry. */
LS_DEVICE void ls_entry_at(const ls_entries *entries, const ls_team *team, uint32_t position,
                           uint32_t *entry) {
  const ls_spec *spec = &entries->spec;
  const uint32_t last = (uint32_t)(spec->items * spec->threads - 1);
  LS_UNROLL for (int w = 0; w < entries->width; w++) {
    entry[w] = ls_plane_of_word(spec, team, w)[ls_plane_slot(spec, ls_min32(position, last))];
  }
}

/* Takes this thread's share of the merge of [begin, middle) and [middle, end). */
LS_DEVICE void ls_merge_runs(const ls_entries *entries, const ls_team *team, uint32_t begin,
                             uint32_t middle, uint32_t end) {
  const uint32_t taken = team->thread * (uint32_t)entries->items - begin;
  uint32_t a[LS_MOST_WIDTH], b[LS_MOST_WIDTH];
  uint32_t low = taken - ls_min32(taken, end - middle), high = ls_min32(taken, middle - begin);
  while (low < high) {
    const uint32_t from_a = (low + high) / 2;
    ls_entry_at(entries, team, begin + from_a, a);
    ls_entry_at(entries, team, middle + taken - 1 - from_a, b);
    if (ls_precedes(entries, b, a)) {
      high = from_a;
    } else {
      low = from_a + 1;
    }
  }

  uint32_t at_a = begin + low, at_b = middle + taken - low;
  ls_entry_at(entries, team, at_a, a);
  ls_entry_at(entries, team, at_b, b);
  LS_UNROLL for (int i = 0; i < entries->items; i++) {
    const int from_b = (at_b < end) & ((at_a >= middle) | ls_precedes(entries, b, a));
    uint32_t next[LS_MOST_WIDTH];
    LS_UNROLL for (int w = 0; w < entries->width; w++) {
      ls_entry(entries, i)[w] = ls_either(from_b, b[w], a[w]);
    }
    at_a += (uint32_t)!from_b;
    at_b += (uint32_t)from_b;
    ls_entry_at(entries, team, from_b ? at_b : at_a, next);
    ls_take_entry(entries, !from_b, a, next);
    ls_take_entry(entries, from_b, b, next);
  }
}

LS_DEVICE void ls_merge_sort(const ls_entries *entries, const ls_team *team) {
  const ls_spec *spec = &entries->spec;
  const uint32_t items = (uint32_t)spec->items;
  ls_entries merging = *entries; /* merges are stable without the help of positions */
  merging.by_position = 0;
  ls_run_network(entries, ls_smallest_network(spec->items), 0);
  LS_ROLLED for (uint32_t run = 1; run < team->size; run *= 2) {
    ls_sync_block();
    LS_UNROLL for (int i = 0; i < spec->items; i++) {
      const uint32_t slot = ls_item_slot(spec, team->thread, i, LANESORT_BLOCKED);
      LS_UNROLL for (int w = 0; w < entries->width; w++) {
        ls_plane_of_word(spec, team, w)[slot] = ls_entry(entries, i)[w];
      }
    }
    ls_sync_block();
    const uint32_t first = team->thread & ~(2 * run - 1);
    ls_merge_runs(&merging, team, first * items, ls_min32(first + run, team->size) * items,
                  ls_min32(first + 2 * run, team->size) * items);
  }
}

/* ---- Bare words ----
 *
 * With the second run stored backwards the two rise and then fall, so the least word left is always
 * at one end or the other, and no step needs to check a bound. */

LS_DEVICE uint32_t ls_word_at(const ls_spec *spec, const ls_team *team, uint32_t position) {
  return team->scratch[ls_plane_slot(spec, position)];
}

/* Merges each two runs of `run` threads. */
LS_DEVICE void ls_merge_words(const ls_spec *spec, const ls_team *team, uint32_t *words,
                              uint32_t run) {
  const uint32_t items = (uint32_t)spec->items, thread = team->thread;
  const uint32_t begin = thread & ~(2 * run - 1), middle = ls_min32(begin + run, team->size);
  const uint32_t end = ls_min32(begin + 2 * run, team->size);
  ls_sync_block();
  if (thread < middle) {
    LS_UNROLL for (int i = 0; i < spec->items; i++) {
      team->scratch[ls_item_slot(spec, thread, i, LANESORT_BLOCKED)] = words[i];
    }
  } else {
    LS_UNROLL for (int i = 0; i < spec->items; i++) {
      team->scratch[ls_item_slot(spec, middle + end - 1 - thread, i, LANESORT_BLOCKED)] =
          words[spec->items - 1 - i];
    }
  }
  ls_sync_block();

  /* Once the earlier threads have had their shares, `left` words remain, from `at` on. */
  const uint32_t left = (end - thread) * items;
  uint32_t at = ls_max32(begin * items, middle * items - ls_min32(left, middle * items));
  for (uint32_t high = ls_min32(thread, middle) * items; at < high;) {
    const uint32_t probe = (at + high) / 2;
    if (ls_word_at(spec, team, probe) <= ls_word_at(spec, team, probe + left)) {
      at = probe + 1;
    } else {
      high = probe;
    }
  }

  /* The far end's position is negated, so that both ends step by one, and their sum is known. */
  const int sum = 1 - (int)left;
  int side = (int)at; /* of the word that was read last */
  uint32_t read = ls_word_at(spec, team, at), held = ls_word_at(spec, team, at + left - 1);
  LS_UNROLL for (int i = 0; i + 1 < spec->items; i++) {
    side = (int)ls_here((uint32_t)(read > held ? sum + i + 1 - side : side + 1));
    ls_order_words(&read, &held, 1);
    words[i] = read;
    read = ls_word_at(spec, team, (uint32_t)LS_ABS(side));
  }
  words[items - 1] = ls_min32(read, held);
}

/* The fastest way to sort a team's words. Within a warp that is the network; across warps, merges
 * take fewer steps, given enough items to pay for their searches. */
LS_DEVICE void ls_sort_block_words(const ls_entries *words, const ls_team *team) {
  if (words->items < 16 || team->size == team->lanes) {
    ls_sort_team(words, team, UINT32_MAX);
    return;
  }
  const ls_team warp = {team->thread % 32, 32, 32, 0, NULL};
  ls_sort_team(words, &warp, UINT32_MAX);
  LS_ROLLED for (uint32_t run = warp.size; run < team->size; run *= 2) {
    ls_merge_words(&words->spec, team, words->words, run);
  }
}

#endif
