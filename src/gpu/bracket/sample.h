/* Guesses from a sample where an item of a window's stable order lies (Floyd and Rivest, 1975).
 * Samples tie by position as keys do, so equal keys mislead no more than distinct ones. They lie at
 * a pseudo-random place in each stratum, so neither do trends and periods. */
#ifndef LS_GPU_BRACKET_SAMPLE_H
#define LS_GPU_BRACKET_SAMPLE_H

#include "gpu/bracket/candidates.h"

LS_DEVICE uint32_t ls_sample_position(const ls_bracket_params *params, const ls_key_window *window,
                                      uint32_t sample) {
  const uint32_t run = sample >> params->run_log;
  uint32_t hash = (run + 1) * 0x9e3779b1u;
  hash = (hash ^ hash >> 15) * 0x85ebca6bu;
  const uint32_t fraction = run * params->stratum + ls_multiply_high(hash, params->stratum);
  const uint32_t runs = (window->end - window->begin) >> params->run_log;
  return window->begin + sample + ((ls_multiply_high(fraction, runs) - run) << params->run_log);
}

/* Gives this thread's samples, unless the whole window fits the list. Once they are on
 * their way, it asks the cache for the start of `tile`. */
LS_DEVICE void ls_draw_sample(const ls_bracket_params *params, const ls_key_window *window,
                              uint32_t tile, ls_word *codes) {
  uint32_t positions[LS_OWN_SAMPLES];
  LS_UNROLL for (int i = 0; i < LS_OWN_SAMPLES; i++) {
    positions[i] = ls_sample_position(params, window, ls_here(ls_thread()) * LS_OWN_SAMPLES + i);
    codes[i] = 0;
  }
  if (window->end - window->begin > ls_list_room())
    ls_gather_keys(params, window, positions, LS_OWN_SAMPLES, codes);
  ls_prefetch_span(params, window, ls_first_span(tile));
  LS_UNROLL for (int i = 0; i < LS_OWN_SAMPLES; i++) codes[i] =
      ls_encode(&params->pass.codec, codes[i]);
}

/* A bound that item number `item` very likely comes before, if `side` is 1, or does not, if it is
 * -1. Each attempt has a wider margin, and in the end all keys lie on the item's side. So they do
 * at once in a window that fits the list. */
LS_DEVICE ls_bound ls_sampled_bound(const ls_bracket_params *params, const ls_key_window *window,
                                    const ls_word *codes, uint32_t item, int side,
                                    uint32_t attempt) {
  const uint32_t length = window->end - window->begin;
  const float samples = (float)(ls_threads() * LS_OWN_SAMPLES);
  const float share = ls_rough_divide((float)(ls_here(item) + 1), (float)length);
  const float margin =
      (ls_sample_margin(share, samples, params->sigmas) + 1) * (float)(1u << ls_min32(attempt, 16));
  const float spare = margin / 4,
              rank = share * samples + (side > 0 ? margin : -margin - spare) - 1;
  ls_bound bound = {side > 0 ? LS_LAST_WORD : 0, side > 0 ? UINT32_MAX : 0};
  if (length <= ls_list_room() || rank < 0 || rank >= samples) return bound;
  bound = ls_bound_after_rank(codes, LS_OWN_SAMPLES, (1 << LS_OWN_SAMPLES) - 1, (uint32_t)rank,
                              (int32_t)spare, ls_width_of_keys(params));
  if (bound.position != UINT32_MAX)
    bound.position = ls_sample_position(params, window, bound.position - 1) + 1;
  return bound;
}

#endif
