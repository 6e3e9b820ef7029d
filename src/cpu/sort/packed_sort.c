/* Packs each key's code, or as much of it as fits, above its position. No two such words are equal,
 * so sorting them in any way is stable. Where codes were cut short, the order is then repaired. */
#include "cpu/sort/packed_sort.h"

#include "cpu/row_view.h"
#include "cpu/sort/counting.h"
#include "cpu/sort/parallel_quicksort.h"
#include "cpu/sort/plan.h"

enum {
  PACK_KEYS = 2048, /* packing passes twice over its words, so it takes few at a time */
  SAMPLE = 8,       /* so many keys tell whether the extremes lie far from the others */
  LEAST_SAMPLED = 64,
  FAR_BITS = 5,         /* they do if the sample spans 1/32 of the range or less */
  LEAST_COUNTED = 1024, /* a row this long is counted if 8 bits tell its codes apart */
  LEAST_HASHED = 8192   /* and one this long, if it has few distinct keys */
};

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

/* Each slice finds the outer bounds in its own place. */
static void find_inner_bounds(const ls_sorter *s, ls_slice part, void *parts) {
  ls_code_bounds *own = (ls_code_bounds *)parts + part.number;
  *own = ls_kernels_for(s->keys.width)
             ->find_inner_bounds(ls_keys_from(s->keys, part.begin), part.count, *own);
}

static ls_code_bounds bounds_by(const ls_sorter *s, ls_phase *finder, ls_code_bounds outer) {
  ls_code_bounds parts[LS_MAX_TEAM], whole = ls_empty_bounds();
  for (int i = 0; i < s->team.threads; i++) parts[i] = outer;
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
  const ls_code_bounds found = bounds_by(&again, find_run_bounds, ls_empty_bounds());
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

/* ---- Padding, -inf or a zero for "unknown" would take up the prefix, and leave the rest tied ----
 */

static ls_code_bounds only_code(uint64_t code) {
  return (ls_code_bounds){(int64_t)code, (int64_t)code, code, code};
}

/* Samples at multiples of the golden ratio, which no period in the data lines up with. */
static int has_far_extremes(const ls_sorter *s, ls_code_bounds all) {
  const int64_t count = s->shape.rows * s->shape.length;
  const int width = s->keys.width;
  uint64_t low = UINT64_MAX, high = 0;
  if (count < LEAST_SAMPLED) return 0;
  const uint64_t range = (uint64_t)all.greatest - (uint64_t)all.least;
  for (int i = 1; i <= SAMPLE; i++) {
    const char *key = ls_keys_from(s->keys, (count >> 8) * (i * 157 & 255) + i).data;
    const uint64_t code = ls_code_at(s->keys.codec, key, width, 1) >> (64 - 8 * width)
                                                                          << (64 - 8 * width);
    const uint64_t offset = (code ^ (uint64_t)INT64_MIN) - (uint64_t)all.least;
    if (offset && offset < range) low = ls_min64(low, offset), high = ls_max64(high, offset);
  }
  return low > high || high - low <= range >> FAR_BITS;
}

/* Makes the codec clamp the least and the greatest code to just outside the others, which changes
 * no comparison, and returns the bounds of the codes that it then gives. */
static ls_code_bounds draw_in_extremes(const ls_sorter *s, ls_code_bounds all, ls_codec *codec) {
  ls_code_bounds inner = bounds_by(s, find_inner_bounds, all);
  if (inner.least > inner.greatest) inner = only_code((uint64_t)all.least);
  const uint64_t varying = inner.any ^ inner.all;
  const uint64_t unit = varying ? varying & -varying : (uint64_t)1 << (64 - 8 * s->keys.width);
  const uint64_t low =
      (uint64_t)inner.least - ls_min64(unit, (uint64_t)inner.least - (uint64_t)all.least);
  const uint64_t high =
      (uint64_t)inner.greatest + ls_min64(unit, (uint64_t)all.greatest - (uint64_t)inner.greatest);
  codec->least = low ^ (uint64_t)INT64_MIN;
  codec->greatest = high ^ (uint64_t)INT64_MIN;
  return ls_join_bounds(inner, ls_join_bounds(only_code(low), only_code(high)));
}

static int suits_dictionary(const ls_sorter *s) {
  return s->shape.length >= LEAST_HASHED && s->shape.rows == 1 && s->team.threads == 1 &&
         s->keys.width >= 4;
}

int64_t ls_sort_positions(const ls_sorter *sorter) {
  const int word_bits = 8 * sorter->kernels->width, position_bits = sorter->position_bits;
  const int may_count = sorter->shape.length >= LEAST_COUNTED && !sorter->segments.each;
  if (8 * sorter->keys.width + position_bits <= word_bits && !may_count)
    return sort_packed(sorter, pack, (ls_packing){INT64_MIN, 0, position_bits, 1});
  ls_sorter s = *sorter;
  ls_codec codec = *s.keys.codec;
  s.keys.codec = &codec;
  ls_code_bounds bounds = bounds_by(&s, find_bounds, ls_empty_bounds());
  if (!ls_choose_packing(bounds, word_bits, position_bits).exact && has_far_extremes(&s, bounds))
    bounds = draw_in_extremes(&s, bounds, &codec);
  const ls_packing byte = ls_choose_packing(bounds, 8, 0);
  if (may_count && byte.exact) {
    ls_count_prefixes(&s, byte);
    return 0;
  }
  if (may_count && suits_dictionary(&s) && ls_count_few_distinct(&s)) return 0;
  return sort_packed(&s, pack, ls_choose_packing(bounds, word_bits, position_bits));
}
