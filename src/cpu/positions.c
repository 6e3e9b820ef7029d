/* Packs each key's code, or as much of it as fits, above its position. No two such words are equal,
 * so sorting them in any way is stable. Where codes were cut short, the order is then repaired. */
#include "cpu/positions.h"

#include "cpu/plan.h"
#include "cpu/split.h"

enum { PACK_KEYS = 2048 }; /* packing passes twice over its words, so it takes few at a time */

/* Words from `begin` to `end`. */
typedef struct span {
  int64_t begin, end;
} span;

static int64_t sort_packed(const ls_sorter *s, ls_phase *packer, ls_packing packing);

static void survey(const ls_sorter *s, ls_slice part, void *surveys) {
  ((ls_survey *)surveys)[part.number] =
      ls_kernels_for(s->keys.width)->survey(ls_keys_from(s->keys, part.begin), part.count);
}

static void resurvey(const ls_sorter *s, ls_slice part, void *surveys) {
  ((ls_survey *)surveys)[part.number] =
      s->kernels->resurvey(s->keys, part.words, part.count, s->position_bits);
}

static ls_survey survey_with(const ls_sorter *s, ls_phase *surveyor) {
  ls_survey surveys[LS_MAX_TEAM], whole = ls_empty_survey();
  ls_run_phase(s, surveyor, surveys);
  for (int i = 0; i < s->team.threads; i++) whole = ls_join_surveys(whole, surveys[i]);
  return whole;
}

static void pack(const ls_sorter *s, ls_slice part, void *packing) {
  const int64_t length = part.shape.length, step = part.shape.rows > 1 ? length : PACK_KEYS;
  for (int64_t i = 0; i < length; i += step) {
    const ls_shape shape = {part.shape.rows, (int64_t)ls_min64(step, length - i)};
    s->kernels->pack(ls_keys_from(s->keys, part.begin + i), shape, part.begin + i,
                     *(ls_packing *)packing, part.words + i * s->kernels->width);
  }
}

static void repack(const ls_sorter *s, ls_slice part, void *packing) {
  s->kernels->repack(s->keys, part.count, *(ls_packing *)packing, part.words);
}

/* The first of a row's sorted words whose prefix is greater than `prefix`, or not less. */
static int64_t search(const ls_sorter *s, int64_t prefix, int greater) {
  span left = {0, s->shape.length};
  while (left.begin < left.end) {
    const int64_t middle = left.begin + (left.end - left.begin) / 2;
    const int64_t found = ls_word_at(s->words, s->kernels->width, middle) >> s->position_bits;
    if (found < prefix + greater) {
      left.begin = middle + 1;
    } else {
      left.end = middle;
    }
  }
  return left.begin;
}

static void repair_span(const ls_sorter *s, span part) {
  if (part.begin >= part.end) return;
  s->kernels->repair(s->keys, (ls_shape){1, part.end - part.begin}, s->segments, s->position_bits,
                     ls_words_at(s, part.begin));
}

static void repair_between(const ls_sorter *s, ls_slice part, void *border_runs) {
  const span *before = (span *)border_runs + part.number;
  repair_span(s, (span){before->end, before[1].begin});
}

/* NOLINTBEGIN(misc-no-recursion): each level uses up a whole prefix of the codes */

/* A run may be most of the row, so a long one gets a team of its own. */
static void repair_run(const ls_sorter *s, span run) {
  ls_sorter again = *s;
  again.words += run.begin * s->kernels->width;
  again.shape.length = run.end - run.begin;
  again.team.threads = ls_team_size(again.shape.length, s->team.threads);
  if (again.team.threads == 1) {
    repair_span(s, run);
    return;
  }
  const ls_survey found = survey_with(&again, resurvey);
  if (found.least == found.greatest) return;
  ls_packing packing = ls_choose_packing(found, 8 * s->kernels->width, s->position_bits);
  ls_run_phase(&again, repack, &packing);
  sort_packed(&again, NULL, packing);
}

/* Runs of equal prefixes that lie on the slices' borders are left for afterwards. */
static void repair_in_team(const ls_sorter *s) {
  const int slices = s->team.threads;
  const int64_t length = s->shape.length;
  span runs[LS_MAX_TEAM + 1] = {{0, 0}};
  for (int i = 1; i < slices; i++) {
    const int64_t word = ls_word_at(s->words, s->kernels->width, ls_part_start(length, slices, i));
    runs[i] =
        (span){search(s, word >> s->position_bits, 0), search(s, word >> s->position_bits, 1)};
  }
  runs[slices] = (span){length, length};
  ls_run_phase(s, repair_between, runs);
  for (int i = 1; i < slices; i++) {
    if (runs[i].end != runs[i - 1].end) repair_run(s, runs[i]);
  }
}

static int64_t sort_packed(const ls_sorter *s, ls_phase *packer, ls_packing packing) {
  ls_sort_words(s, (ls_step){packer, &packing}, (ls_step){0});
  if (packing.exact) return 0;
  if (s->team.threads == 1)
    return s->kernels->repair(s->keys, s->shape, s->segments, s->position_bits, s->words);
  repair_in_team(s);
  return 0;
}

/* NOLINTEND(misc-no-recursion) */

int64_t ls_sort_positions(const ls_sorter *s) {
  const int word_bits = 8 * s->kernels->width;
  ls_packing packing = {INT64_MIN, 0, s->position_bits, 1};
  if (8 * s->keys.width + s->position_bits > word_bits) {
    packing = ls_choose_packing(survey_with(s, survey), word_bits, s->position_bits);
  }
  return sort_packed(s, pack, packing);
}
