/* Collects the keys inside a bracket into a list in shared memory, in order of position. If the
 * list fills, its first items in the stable order are kept, and the bracket closes in on them. */
#ifndef LS_GPU_BRACKET_CANDIDATES_H
#define LS_GPU_BRACKET_CANDIDATES_H

#include "gpu/bracket/rank.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is declared */
#define LS_EACH_CANDIDATE(i) LS_UNROLL for (int i = 0; i < LS_OWN_CANDIDATES; i++)

LS_DEVICE uint32_t ls_list_room(void) { return ls_threads() * LS_OWN_CANDIDATES; }
LS_DEVICE ls_word *ls_listed_keys(void) {
  return (ls_word *)((char *)ls_shared() + ls_candidate_keys_offset(ls_threads()));
}
LS_DEVICE uint32_t *ls_listed_positions(const ls_bracket_params *params) {
  return (uint32_t *)((char *)ls_shared() + params->positions_offset);
}

/* Lists a candidate if `flag`. One running offset, of 4 bytes a place, serves both arrays. */
LS_DEVICE void ls_list_if(const ls_bracket_params *params, uint32_t flag, uint32_t *offset,
                          ls_word key, uint32_t position) {
  if (flag) {
    *(ls_word *)((char *)ls_listed_keys() + (size_t)(*offset * (LS_WORD_BYTES / 4))) = key;
    *(uint32_t *)((char *)ls_listed_positions(params) + *offset) = position;
    *offset += 4;
  }
  *offset = ls_here(*offset);
}

LS_DEVICE uint32_t ls_first_candidate(void) { return ls_here(ls_thread()) * LS_OWN_CANDIDATES; }

/* The mask of this thread's candidates at places under `end`. */
LS_DEVICE uint32_t ls_candidates_under(uint32_t end) {
  const uint32_t first = ls_first_candidate();
  return (1u << ls_min32(ls_max32(end, first) - first, LS_OWN_CANDIDATES)) - 1;
}

LS_DEVICE void ls_read_own_keys(ls_word *keys) {
  enum { WORDS = LS_VECTOR_BYTES / LS_WORD_BYTES };
  const ls_vector *own = (const ls_vector *)(ls_listed_keys() + ls_first_candidate());
  LS_UNROLL for (int i = 0; i < LS_OWN_CANDIDATES; i += WORDS) {
    const ls_vector some = own[i / WORDS];
    LS_UNROLL for (int j = 0; j < WORDS; j++) keys[i + j] = some.word[j];
  }
}

/* ls_bound_after_rank in a list of `count`. It leaves this thread's codes. */
LS_DEVICE ls_bound ls_rank_candidates(const ls_bracket_params *params, uint32_t count,
                                      uint32_t rank, int32_t spare, ls_word *codes) {
  const uint32_t real = ls_candidates_under(count);
  LS_ASSERT(rank < count && count <= ls_list_room());
  LS_EACH_CANDIDATE(i) codes[i] = 0;
  if (real) {
    ls_read_own_keys(codes);
    LS_EACH_CANDIDATE(i) {
      codes[i] = !i || real >> i & 1 ? ls_encode(&params->pass.codec, codes[i]) : codes[0];
    }
  }
  return ls_bound_after_rank(codes, LS_OWN_CANDIDATES, real, rank, spare, ls_width_of_keys(params));
}

/* Cuts the list down to the first `wanted` in the stable order and at most `spare` more, and
 * returns the bound that they come before. A barrier must come before, and one ends it. */
LS_DEVICE ls_bound ls_keep_first(const ls_bracket_params *params, uint32_t *count, uint32_t wanted,
                                 uint32_t spare) {
  uint32_t *listed = ls_listed_positions(params), positions[LS_OWN_CANDIDATES], kept = 0;
  ls_word words[LS_OWN_CANDIDATES];
  ls_bound bound = ls_rank_candidates(params, *count, wanted - 1, (int32_t)spare, words);
  const uint32_t first = ls_first_candidate();
  LS_EACH_CANDIDATE(i) kept |= (uint32_t)(words[i] <= bound.code) << i;
  kept &= ls_candidates_under(*count);
  if (bound.position != UINT32_MAX) {
    uint32_t ties = 0;
    LS_EACH_CANDIDATE(i) ties |= (uint32_t)(words[i] == bound.code) << i;
    kept &= ~ties | ls_candidates_under(bound.position);
    bound.position = listed[bound.position - 1] + 1;
  }

  ls_read_own_keys(words);
  LS_UNROLL for (int i = 0; i < LS_OWN_CANDIDATES; i += 4) {
    const ls_quad32 four = ((const ls_quad32 *)(listed + first))[i / 4];
    LS_UNROLL for (int j = 0; j < 4; j++) positions[i + j] = four.word[j];
  }
  const ls_scan sums = ls_block_scan(ls_count_ones(kept), ls_shared_mailbox()->scan);
  uint32_t offset = 4 * sums.before;
  if (kept) {
    LS_EACH_CANDIDATE(i) ls_list_if(params, kept >> i & 1, &offset, words[i], positions[i]);
  }
  *count = sums.total;
  ls_sync_block();
  return bound;
}

/* Lists the keys that `marks` names, from `position` on, at `place` and after as far as they fit.
 * They were just read, so they come from the cache. `width` is theirs, as a constant. */
LS_DEVICE void ls_list_marked(const ls_bracket_params *params, const ls_key_window *window,
                              int width, uint32_t marks, uint32_t position, uint32_t place) {
  uint32_t *positions = ls_listed_positions(params);
  LS_ROLLED for (; marks && place < ls_list_room(); marks &= marks - 1, place++) {
    const uint32_t own = position + ls_lowest_bit(marks);
    const char *key = ls_key_address(params, window, own);
    positions[(int)place] = own;
    if (width == LS_WORD_BYTES) ls_copy_async(ls_listed_keys() + (int)place, key, LS_WORD_BYTES);
    if (width < LS_WORD_BYTES) ls_listed_keys()[(int)place] = ls_read_word(key, width);
  }
}

/* Adds a tile's marked keys to a list of `count`, as far as they fit, and returns the count with
 * all of them. */
LS_DEVICE uint32_t ls_append_tile(const ls_bracket_params *params, const ls_key_window *window,
                                  uint32_t marks, uint32_t position, uint32_t count,
                                  uint32_t *words) {
  const ls_scan sums = ls_block_scan(ls_count_ones(marks), words);
  LS_UNROLL for (int width = LS_WORD_BYTES; width >= (LS_CODE_BITS == 64 ? 8 : 1); width /= 2) {
    if (ls_has_width(ls_width_of_keys(params), width))
      ls_list_marked(params, window, width, marks, position, count + sums.before);
  }
  return count + sums.total;
}

/* Lists the keys inside the bracket, and returns their number. If they are too many it lowers
 * `high`, but leaves at least `wanted`. Unless `under` is NULL, it counts there this thread's keys
 * before `low`. Ends with a barrier. */
LS_DEVICE uint32_t ls_collect(const ls_bracket_params *params, const ls_key_window *window,
                              ls_bracket *bracket, uint32_t wanted, uint32_t *under) {
  uint32_t count = 0, resume = 0;
  LS_ROLLED for (uint32_t tile = ls_first_tile(window), turn = 0; tile < window->end; turn ^= 1) {
    const uint32_t next = tile + ls_tile_keys(), position = tile + ls_thread() * LS_MARKED_KEYS;
    uint32_t low = 0,
             marks = ls_mark_tile(params, window, tile, next, bracket, under ? &low : NULL);
    if (resume > position)
      marks &= resume - position < LS_MARKED_KEYS ? UINT32_MAX << (resume - position) : 0;
    count = ls_append_tile(params, window, marks, position, count,
                           ls_shared_mailbox()->tile_scans[turn]);
    if (count <= ls_list_room()) {
      if (under) *under += low;
      tile = next;
      continue;
    }
    LS_ASSERT(wanted < ls_list_room());
    ls_copy_wait();
    ls_sync_block();
    count = ls_list_room();
    resume = ls_listed_positions(params)[count - 1] + 1;
    bracket->high = ls_keep_first(params, &count, wanted, (count - wanted) / 8);
  }
  ls_copy_wait();
  ls_sync_block();
  return count;
}

#endif
