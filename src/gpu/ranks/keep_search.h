/* Where keep_top's search of a row stands, and how one thread moves it on after each round. There
 * are up to three radix selects, each within the result of the last:
 *
 * 1. among the groups' minima, for a bound that at least k logits come before;
 * 2. by count, for the kth logit;
 * 3. by mass, for the last logit of the nucleus. */
#ifndef LS_GPU_RANKS_KEEP_SEARCH_H
#define LS_GPU_RANKS_KEEP_SEARCH_H

#include "gpu/ranks/params.h"
#include "gpu/ranks/range.h"
#include "ranks/mass.h"

enum { LS_BOUND, LS_FIRST_K, LS_NUCLEUS, LS_FOUND };

typedef struct ls_search {
  ls_range range;   /* In the end, all that is not past it is kept. */
  uint64_t allowed; /* A logit in the range is kept if those before it there weigh at most this. */
  uint32_t most;    /* The range has no more logits than this. */
  int32_t shift;    /* of this round's digit */
  int32_t stage, is_first_round;
  int32_t weighs; /* whether a logit weighs its mass, rather than 1 */
  uint32_t k, has_bound;
  double p;
  ls_word peak_code;
  ls_peak peak;
} ls_search;

/* Under a finite peak. */
LS_DEVICE uint64_t ls_mass_of_logit(ls_peak peak, ls_word logit) {
  const uint64_t key = ls_left_aligned(logit);
  return ls_mass(LS_CODE_BITS == 64              ? ls_gap_of_kind(LS_GAP_OF_DOUBLES, peak, key)
                 : peak.kind == LS_GAP_OF_HALVES ? ls_gap_of_kind(LS_GAP_OF_HALVES, peak, key)
                                                 : ls_gap_of_kind(LS_GAP_OF_FLOATS, peak, key));
}

/* No later code has any mass. */
LS_DEVICE ls_word ls_last_code_with_mass(const ls_keep_problem *problem, const ls_search *search) {
  if (search->peak.kind == LS_GAP_OF_TIES) return search->peak_code;
  const ls_key_format format = problem->format;
  const double peak = ls_key_to_double(format, search->peak.key >> (64 - format.bits));
  return ls_encode(&problem->codec, (ls_word)ls_double_to_key(format, peak - LS_MASSLESS_GAP)
                                        << (LS_CODE_BITS - format.bits));
}

/* Starts a stage, or the next that the row needs, on all that is not past the range. */
LS_DEVICE void ls_begin_stage(const ls_keep_problem *problem, ls_search *search, int stage) {
  const uint32_t length = (uint32_t)problem->rows.length;
  if (stage == LS_BOUND && !search->has_bound) stage++;
  if (stage == LS_FIRST_K && search->k == length) stage++;
  if (stage == LS_NUCLEUS && search->p == 1) stage++;
  search->stage = stage;
  search->is_first_round = 1;
  search->range.least = search->peak_code;
  search->range.first = 0;
  search->allowed = search->k - 1;
  search->most = stage == LS_NUCLEUS ? search->k : length;
  search->weighs = 0;
  if (stage != LS_NUCLEUS) return;
  const ls_word last_code = ls_last_code_with_mass(problem, search);
  if (last_code < search->range.greatest) {
    search->range.greatest = last_code;
    search->range.last = length - 1;
  }
  search->weighs = !ls_has_one_code(search->range);
}

LS_DEVICE void ls_choose_digit(const ls_keep_problem *problem, ls_search *search) {
  search->shift = ls_range_shift(search->range, ls_here(ls_threads()) * LS_KEEP_BINS_PER_THREAD,
                                 problem->logits.width);
}

/* `k` and `p` are set. */
LS_DEVICE void ls_begin_search(const ls_keep_problem *problem, ls_search *search, uint32_t groups,
                               ls_word peak_code, ls_word last_code) {
  search->range.greatest = last_code;
  search->range.last = (uint32_t)problem->rows.length - 1;
  search->has_bound = search->k < problem->rows.length && search->k <= groups;
  search->peak_code = peak_code;
  search->peak = ls_make_peak(problem, ls_left_aligned(ls_decode(&problem->codec, peak_code)));
  ls_begin_stage(problem, search, LS_BOUND);
  ls_choose_digit(problem, search);
}

/* The allowance, given the weight of the whole range. */
LS_DEVICE uint64_t ls_allowance(const ls_search *search, uint64_t total) {
  if (search->stage != LS_NUCLEUS || !search->is_first_round) return search->allowed;
  const int unit = search->weighs ? 0 : LS_MASS_BITS; /* What is counted ties with the peak. */
  return ls_mass_allowed(search->p, total << unit) >> unit;
}

/* Gives whether all of the bin, which is now the range, is kept. A bound may be a little loose. */
LS_DEVICE int ls_weigh_range(const ls_keep_problem *problem, ls_search *search, ls_bin bin) {
  if (!search->weighs) {
    search->most = (uint32_t)bin.weight;
    return bin.weight - 1 - bin.rest <= (search->stage == LS_BOUND ? search->k / 4 : 0);
  }
  uint64_t lightest =
      ls_mass_of_logit(search->peak, ls_decode(&problem->codec, search->range.greatest));
  if (ls_has_one_code(search->range)) {
    search->weighs = 0;
    search->allowed /= lightest;
  } else { /* Rounding may make a greater logit a little lighter. */
    lightest -= ls_min64(lightest, (lightest >> 20) + 1);
  }
  if (!lightest) return 0;
  const float most = ls_rough_divide((float)bin.weight, (float)lightest) * 1.001f;
  if (most < (float)search->most) search->most = (uint32_t)most;
  return bin.weight < 2 * lightest || bin.weight - lightest <= bin.rest;
}

/* Narrows the search to the bin in which the allowance ran out. */
LS_DEVICE void ls_advance(const ls_keep_problem *problem, ls_search *search, ls_bin bin) {
  search->range = ls_range_of_bin(search->range, search->shift, bin.number,
                                  (uint32_t)problem->rows.length, problem->logits.width);
  search->allowed = bin.rest;
  search->is_first_round = 0;
  if (ls_weigh_range(problem, search, bin)) ls_begin_stage(problem, search, search->stage + 1);
  ls_choose_digit(problem, search);
}

#endif
