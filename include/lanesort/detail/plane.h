/* A plane is shared memory with one word for each position of a block's tile. Keys and values of
 * any size pass through it a word at a time, so the storage does not grow with them.
 *
 * An even count of items would put a warp's blocked words in few banks; a gap after every 32 words
 * spreads them. */
#ifndef LANESORT_DETAIL_PLANE_H
#define LANESORT_DETAIL_PLANE_H

#include "teamwork.h"

#define LS_PLANE_WORDS(items, threads) ((threads) / 32 * (items) * ((items) % 2 ? 32 : 33))

/* An arrangement beside the public two: each 32 threads hold their own positions striped. */
#define LS_WARP_STRIPED 1

/* Block code takes 32 threads for a warp on any GPU, so a block may be any multiple of that. */
LS_DEVICE ls_team ls_block_team(const ls_spec *spec, uint32_t *storage) {
  const ls_team team = {ls_flat_thread(), (uint32_t)spec->threads, 32, 1, storage};
  return team;
}

LS_DEVICE uint32_t ls_position(const ls_spec *spec, uint32_t thread, int i, int arrangement) {
  const uint32_t items = (uint32_t)spec->items, item = (uint32_t)i;
  if (arrangement == LS_WARP_STRIPED) return thread / 32 * 32 * items + thread % 32 + 32 * item;
  return arrangement == LANESORT_STRIPED ? thread + item * (uint32_t)spec->threads
                                         : thread * items + item;
}

/* The position of this thread's item in its warp's or block's tile, or -1 past the valid ones. */
LS_DEVICE int ls_valid_position(const ls_spec *spec, int i, int valid, int arrangement) {
  const uint32_t thread = ls_flat_thread() % (uint32_t)spec->threads;
  const int position = (int)ls_position(spec, thread, i, arrangement & LANESORT_STRIPED);
  return valid >= spec->items * spec->threads || position < valid ? position : -1;
}

LS_DEVICE uint32_t ls_plane_slot(const ls_spec *spec, uint32_t position) {
  return spec->items % 2 ? position : position + position / 32;
}

/* The slot of a thread's item, where possible as a constant offset from that of its first. */
LS_DEVICE uint32_t ls_item_slot(const ls_spec *spec, uint32_t thread, int i, int arrangement) {
  if (arrangement == LANESORT_BLOCKED && spec->items & (spec->items - 1))
    return ls_plane_slot(spec, ls_position(spec, thread, i, arrangement));
  return ls_plane_slot(spec, ls_position(spec, thread, 0, arrangement)) +
         ls_plane_slot(spec, ls_position(spec, 0, i, arrangement));
}

/* Fills the plane from every `stride`-th word, between two barriers. */
LS_DEVICE void ls_fill_plane(const ls_spec *spec, const ls_team *team, const uint32_t *words,
                             int stride, int arrangement) {
  ls_sync_block();
  LS_UNROLL for (int i = 0; i < spec->items; i++, words += stride) {
    team->scratch[ls_item_slot(spec, team->thread, i, arrangement)] = *words;
  }
  ls_sync_block();
}

LS_DEVICE void ls_read_plane(const ls_spec *spec, const ls_team *team, uint32_t *words, int stride,
                             int arrangement) {
  LS_UNROLL for (int i = 0; i < spec->items; i++, words += stride) {
    *words = team->scratch[ls_item_slot(spec, team->thread, i, arrangement)];
  }
}

LS_DEVICE void ls_pick_words(const ls_spec *spec, const ls_team *team, uint32_t *words, int stride,
                             const uint32_t *sources) {
  LS_UNROLL for (int i = 0; i < spec->items; i++, words += stride) {
    *words = team->scratch[ls_plane_slot(spec, sources[i])];
  }
}

/* A logical warp has no plane: a lane reads all the words of the source's lane, and keeps one. */
LS_DEVICE uint32_t ls_fetch_word(const ls_spec *spec, const ls_team *team, const uint32_t *own,
                                 uint32_t source) {
  const uint32_t lane = source / (uint32_t)spec->items, item = source % (uint32_t)spec->items;
  uint32_t got[LS_MOST_ITEMS];
  LS_UNROLL for (int i = 0; i < spec->items; i++) got[i] = ls_from_lane(team, own[i], lane);
  LS_UNROLL for (int bit = 0; bit < 6; bit++) {
    const int step = 1 << bit, upper = (item >> bit & 1) != 0;
    LS_UNROLL for (int i = 0; i + step < spec->items; i += 2 * step) {
      got[i] = bit ? ls_either(upper, got[i + step], got[i]) /* half of the work on each pipe */
                   : ls_side_select(upper, got[i + step], got[i]);
    }
  }
  return got[0];
}

/* Replaces every `stride`-th word, in blocked order, by the one from the position in `sources`. */
LS_DEVICE void ls_gather_words(const ls_spec *spec, const ls_team *team, uint32_t *words,
                               int stride, const uint32_t *sources) {
  if (team->is_block) {
    ls_fill_plane(spec, team, words, stride, LANESORT_BLOCKED);
    ls_pick_words(spec, team, words, stride, sources);
    return;
  }
  uint32_t own[LS_MOST_ITEMS];
  LS_UNROLL for (int i = 0; i < spec->items; i++) own[i] = words[(ptrdiff_t)i * stride];
  LS_UNROLL for (int i = 0; i < spec->items; i++, words += stride) {
    *words = ls_fetch_word(spec, team, own, sources[i]);
  }
}

LS_DEVICE void ls_gather_items(const ls_spec *spec, const ls_team *team, void *array, int bytes,
                               const uint32_t *sources) {
  const int width = LS_WORDS_IN(bytes);
  uint32_t words[LS_MOST_ITEMS * LS_MOST_WORDS];
  LS_UNROLL for (int i = 0; i < spec->items; i++) ls_read_item(&words[i * width], array, i, bytes);
  LS_UNROLL for (int w = 0; w < width; w++) ls_gather_words(spec, team, words + w, width, sources);
  LS_UNROLL for (int i = 0; i < spec->items; i++) ls_write_item(array, i, bytes, &words[i * width]);
}

/* Turns blocked items into striped ones, or with LANESORT_BLOCKED the other way. */
LS_DEVICE void ls_exchange_items(const ls_spec *spec, const ls_team *team, void *array, int bytes,
                                 int to) {
  const int width = LS_WORDS_IN(bytes);
  uint32_t words[LS_MOST_ITEMS * LS_MOST_WORDS];
  LS_UNROLL for (int i = 0; i < spec->items; i++) ls_read_item(&words[i * width], array, i, bytes);
  LS_UNROLL for (int w = 0; w < width; w++) {
    ls_fill_plane(spec, team, words + w, width, to ^ LANESORT_STRIPED);
    ls_read_plane(spec, team, words + w, width, to);
  }
  LS_UNROLL for (int i = 0; i < spec->items; i++) ls_write_item(array, i, bytes, &words[i * width]);
}

#endif
