/* A round finds the minimum of each group of items, takes the `need`th least of those as a
 * threshold, and filters the items by it. At least `need` items reach that threshold, and fewer
 * than `need` groups hold one below it, so the candidates have a bound whatever the data. A last
 * round with groups of one is exact. Ties go to the first by position, so no round compares
 * positions. */
#include "cpu/select/group_minima.h"

#include <string.h>

#include "cpu/select/floyd_rivest.h"
#include "cpu/sort/plan.h"

enum {
  CHECKED_GROUP_BITS = 3,   /* from this size, the filter looks at the minima before the keys */
  LEAST_GROUPED_RATIO = 16, /* a row of fewer keys for each wanted item is not grouped */
  MINIMA_SPEED = 4          /* group minima are so many times quicker than a sort */
};

int ls_has_candidates(int64_t length, int64_t need) { return length >= LEAST_GROUPED_RATIO * need; }

/* Groups of sqrt(length / need), rounded down, balance the minima against what is read again. */
static int choose_group_bits(int64_t length, int64_t need) {
  if (!ls_has_candidates(length, need)) return 0;
  if (need == 1) return LS_MAX_GROUP_BITS; /* no group is below the threshold */
  int bits = 2;
  while (bits < LS_MAX_GROUP_BITS && length >> 2 * (bits + 1) >= need) bits++;
  return bits;
}

/* More than the square root of `x`, by at most 1. */
static int64_t root_above(int64_t x) {
  int64_t root = 0;
  for (int64_t bit = (int64_t)1 << ls_bit_length((uint64_t)x) / 2; bit; bit /= 2) {
    if ((root + bit) * (root + bit) <= x) root += bit;
  }
  return root + 1;
}

/* `words` holds the minima twice, or every item of a round without groups. */
ls_pick_room ls_room_to_pick(int64_t length, int64_t need) {
  const int64_t mean = root_above(length) * root_above(need), spare = 4 * (int64_t)LS_MAX_LANES;
  const int64_t words = (int64_t)ls_max64(4 * mean, 2 * (length >> LS_MAX_GROUP_BITS));
  return (ls_pick_room){.encoded = (int64_t)ls_min64(length, LS_CHUNK_KEYS) + spare,
                        .words = (int64_t)ls_min64(length, words) + spare,
                        .candidates = (int64_t)ls_min64(length / 4, mean) + spare};
}

typedef struct pick_round {
  const ls_picker *picker;
  const ls_source *source;
  ls_cpu_team team;
  ls_cpu_filter filter;
  ls_items out;
  ls_filter_counts *counts; /* of each slice; then of all the slices before each */
} pick_round;

static ls_item_range slice_of(const pick_round *r, int64_t slice) {
  const int64_t length = r->source->length, slices = r->team.threads;
  const int64_t chunks = (length + LS_CHUNK_KEYS - 1) / LS_CHUNK_KEYS;
  const int64_t end = ls_part_start(chunks, slices, slice + 1) * LS_CHUNK_KEYS;
  return (ls_item_range){ls_part_start(chunks, slices, slice) * LS_CHUNK_KEYS,
                         end < length ? end : length};
}

static void minima_of_slice(void *context, int64_t slice, int worker) {
  (void)worker;
  const pick_round *r = context;
  r->picker->kernels->select->group_minima(r->source, slice_of(r, slice), r->filter.group_bits,
                                           r->picker->words);
}

static void count_slice(void *context, int64_t slice, int worker) {
  (void)worker;
  const pick_round *r = context;
  ls_cpu_filter filter = r->filter;
  filter.first_tie = 0;
  r->counts[slice] = r->picker->kernels->select->filter_items(r->source, slice_of(r, slice),
                                                              &filter, (ls_items){0});
}

/* The items that pass, of those counted from the start of the source. */
static int64_t passed(const ls_cpu_filter *filter, ls_filter_counts counted) {
  const int64_t ties = (int64_t)ls_min64(counted.ties, filter->end_tie) - filter->first_tie;
  return counted.below + (ties > 0 ? ties : 0);
}

static void filter_slice(void *context, int64_t slice, int worker) {
  (void)worker;
  const pick_round *r = context;
  const ls_kernels *kernels = r->picker->kernels;
  const int64_t before = passed(&r->filter, r->counts[slice]);
  if (passed(&r->filter, r->counts[slice + 1]) == before) return;
  ls_cpu_filter filter = r->filter;
  filter.first_tie -= r->counts[slice].ties;
  filter.end_tie -= r->counts[slice].ties;
  const ls_items out = {r->out.words + before * kernels->width, r->out.positions + before};
  kernels->select->filter_items(r->source, slice_of(r, slice), &filter, out);
}

/* Counts first, so that each slice knows where its items go and which of the ties are its own. */
static int64_t filter_in_team(pick_round r) {
  ls_filter_counts counts[LS_MAX_TEAM + 1] = {{0, 0}};
  r.counts = counts + 1;
  ls_run_tasks(r.team, r.team.threads, count_slice, &r);
  for (int i = 1; i <= r.team.threads; i++) {
    counts[i].below += counts[i - 1].below;
    counts[i].ties += counts[i - 1].ties;
  }
  r.counts = counts;
  ls_run_tasks(r.team, r.team.threads, filter_slice, &r);
  return passed(&r.filter, counts[r.team.threads]);
}

static int64_t count_groups(int64_t length, int lanes, int group_bits) {
  if (!group_bits) return length;
  const int64_t tile = (int64_t)lanes << group_bits;
  return (((length & -lanes) + tile - 1) & -tile) >> group_bits;
}

/* Gives the number of items that it writes to `out`. */
LS_INLINE int64_t run_round(const ls_picker *picker, const ls_source *source, int64_t need,
                            int group_bits, int last_alone, ls_items out) {
  const ls_kernels *kernels = picker->kernels;
  const ls_item_range all = {0, source->length};
  ls_cpu_team team = picker->team;
  if (team.threads > 1)
    team.threads = ls_team_size(all.end / (group_bits ? MINIMA_SPEED : 1), team.threads);
  if (team.threads > 1) {
    pick_round r = {picker, source, team, {.group_bits = group_bits}, out, NULL};
    ls_run_tasks(team, team.threads, minima_of_slice, &r);
  } else {
    kernels->select->group_minima(source, all, group_bits, picker->words);
  }

  /* Quickselect spoils the minima, so it gets a copy where they save the filter some work. */
  const int64_t groups = count_groups(all.end, kernels->lanes, group_bits);
  const size_t bytes = (size_t)(groups * kernels->width);
  const int checked = group_bits >= CHECKED_GROUP_BITS && groups > kernels->lanes;
  char *ranked = checked ? memcpy(picker->words + bytes, picker->words, bytes) : picker->words;
  const ls_threshold threshold = ls_find_threshold(team, kernels, ranked, groups, need - 1);

  const int64_t ties = need - threshold.below;
  const ls_cpu_filter filter = {threshold.word, !last_alone, last_alone ? ties - 1 : 0,
                                ties,           group_bits,  checked ? picker->words : NULL};
  if (team.threads > 1)
    return filter_in_team((pick_round){picker, source, team, filter, out, NULL});
  const ls_filter_counts counted = kernels->select->filter_items(source, all, &filter, out);
  return counted.below + counted.ties;
}

LS_INLINE void copy_items(ls_items to, ls_items from, int64_t count, size_t width) {
  for (int64_t i = 0; i < count; i++) {
    memcpy(to.words + i * width, from.words + i * width, width);
    to.positions[i] = from.positions[i];
  }
}

void ls_pick(const ls_picker *picker, const ls_source *row, int64_t need, int last_alone,
             ls_items out) {
  const int width = picker->kernels->width, group_bits = choose_group_bits(row->length, need);
  const ls_items candidates = picker->candidates;
  ls_source words = {picker->encoded, row->length, width, width, NULL, NULL};
  if (row->length <= LS_CHUNK_KEYS) {
    picker->kernels->select->group_minima(row, (ls_item_range){0, row->length}, 0, picker->encoded);
    row = &words;
  }
  if (group_bits) {
    words.length = run_round(picker, row, need, group_bits, 0, candidates);
    words.data = candidates.words;
    words.positions = candidates.positions;
    row = &words;
  }
  if (!group_bits || row->length > (last_alone ? 1 : need)) {
    run_round(picker, row, need, 0, last_alone, out);
  } else if (width == 4) {
    copy_items(out, candidates, need, 4);
  } else {
    copy_items(out, candidates, need, 8);
  }
}
