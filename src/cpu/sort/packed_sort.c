/* Packs each key's code, or as much of it as fits, above its position. No two such words are equal,
 * so sorting them in any way is stable. Where codes were cut short, the order is then repaired. */
#include "cpu/sort/packed_sort.h"

#include "cpu/sort/parallel_quicksort.h"
#include "cpu/sort/plan.h"

enum { PACK_KEYS = 2048 }; /* packing passes twice over its words, so it takes few at a time */

/* Words from `begin` to `end`. */
typedef struct word_range {
  int64_t begin, end;
} word_range;

static int64_t sort_packed(const ls_sorter *s, ls_phase *packer, ls_packing packing);

static void find_bounds(const ls_sorter *s, ls_slice part, void *parts) {
  ((ls_code_bounds *)parts)[part.number] =
      ls_kernels_for(s->keys.width)->find_bounds(ls_keys_from(s->keys, part.begin), part.count);
}

static void find_run_bounds(const ls_sorter *s, ls_slice part, void *parts) {
  ((ls_code_bounds *)parts)[part.number] =
      s->kernels->find_run_bounds(s->keys, part.words, part.count, s->position_bits);
}

static ls_code_bounds bounds_by(const ls_sorter *s, ls_phase *finder) {
  ls_code_bounds parts[LS_MAX_TEAM], whole = ls_empty_bounds();
  ls_run_phase(s, finder, parts);
  for (int i = 0; i < s->team.threads; i++) whole = ls_join_bounds(whole, parts[i]);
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
  word_range left = {0, s->shape.length};
  while (left.begin < left.end) {
    const int64_t middle = left.begin + (left.end - left.begin) / 2;
    const int64_t found = ls_cpu_word_at(s->words, s->kernels->width, middle) >> s->position_bits;
    if (found < prefix + greater) {
      left.begin = middle + 1;
    } else {
      left.end = middle;
    }
  }
  return left.begin;
}

static void repair_range(const ls_sorter *s, word_range part) {
  if (part.begin >= part.end) return;
  s->kernels->repair(s->keys, (ls_shape){1, part.end - part.begin}, s->segments, s->position_bits,
                     ls_words_at(s, part.begin));
}

static void repair_between(const ls_sorter *s, ls_slice part, void *border_runs) {
  const word_range *before = (word_range *)border_runs + part.number;
  repair_range(s, (word_range){before->end, before[1].begin});
}

/* NOLINTBEGIN(misc-no-recursion): each level uses up a whole prefix of the codes */

/* A run may be most of the row, so a long one gets a team of its own. */
static void repair_run(const ls_sorter *s, word_range run) {
  ls_sorter again = *s;
  again.words += run.begin * s->kernels->width;
  again.shape.length = run.end - run.begin;
  again.team.threads = ls_team_size(again.shape.length, s->team.threads);
  if (again.team.threads == 1) {
    repair_range(s, run);
    return;
  }
  const ls_code_bounds found = bounds_by(&again, find_run_bounds);
  if (found.least == found.greatest) return;
  ls_packing packing = ls_choose_packing(found, 8 * s->kernels->width, s->position_bits);
  ls_run_phase(&again, repack, &packing);
  sort_packed(&again, NULL, packing);
}

/* Runs of equal prefixes that lie on the slices' borders are left for afterwards. */
static void repair_in_team(const ls_sorter *s) {
  const int slices = s->team.threads;
  const int64_t length = s->shape.length;
  word_range runs[LS_MAX_TEAM + 1] = {{0, 0}};
  for (int i = 1; i < slices; i++) {
    const int64_t word =
        ls_cpu_word_at(s->words, s->kernels->width, ls_part_start(length, slices, i));
    runs[i] = (word_range){search(s, word >> s->position_bits, 0),
                           search(s, word >> s->position_bits, 1)};
  }
  runs[slices] = (word_range){length, length};
  ls_run_phase(s, repair_between, runs);
  for (int i = 1; i < slices; i++) {
    if (runs[i].end != runs[i - 1].end) repair_run(s, runs[i]);
  }
}

static int64_t sort_packed(const ls_sorter *s, ls_phase *packer, ls_packing packing) {
  ls_quicksort(s, (ls_fused_phase){packer, &packing}, (ls_fused_phase){0});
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
    packing = ls_choose_packing(bounds_by(s, find_bounds), word_bits, s->position_bits);
  }
  return sort_packed(s, pack, packing);
}
