/* A round folds the items into groups, takes the `need`th least of the groups' minima as a
 * threshold, and sifts. At least `need` items reach that threshold, and fewer than `need` groups
 * hold one below it, so the candidates have a bound whatever the data. A last round with groups of
 * one is exact. Ties go to the first by position, so no round compares positions. */
#include "cpu/pick.h"

#include <string.h>

#include "cpu/plan.h"
#include "cpu/threshold.h"

enum {
  CHECKED_GROUP_BITS = 3,   /* from this size, sifting looks at the minima before the keys */
  LEAST_GROUPED_RATIO = 16, /* of the length to `need` */
  FOLD_SPEED = 4 /* folding is so much quicker than sorting that a thread takes this many shares */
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
  ls_team team;
  ls_sieve sieve;
  ls_items out;
  ls_tally *tallies; /* of each slice; then of all the slices before each */
} pick_round;

static ls_span slice_of(const pick_round *r, int64_t slice) {
  const int64_t length = r->source->length, slices = r->team.threads;
  const int64_t chunks = (length + LS_CHUNK_KEYS - 1) / LS_CHUNK_KEYS;
  const int64_t end = ls_part_start(chunks, slices, slice + 1) * LS_CHUNK_KEYS;
  return (ls_span){ls_part_start(chunks, slices, slice) * LS_CHUNK_KEYS,
                   end < length ? end : length};
}

static void fold_slice(void *context, int64_t slice, int worker) {
  (void)worker;
  const pick_round *r = context;
  r->picker->kernels->sieve->fold(r->source, slice_of(r, slice), r->sieve.group_bits,
                                  r->picker->words);
}

static void count_slice(void *context, int64_t slice, int worker) {
  (void)worker;
  const pick_round *r = context;
  ls_sieve sieve = r->sieve;
  sieve.first_tie = 0;
  r->tallies[slice] =
      r->picker->kernels->sieve->sift(r->source, slice_of(r, slice), &sieve, (ls_items){0});
}

/* The items that pass, of those tallied from the start of the source. */
static int64_t passed(const ls_sieve *sieve, ls_tally tally) {
  const int64_t ties = (int64_t)ls_min64(tally.ties, sieve->end_tie) - sieve->first_tie;
  return tally.below + (ties > 0 ? ties : 0);
}

static void sift_slice(void *context, int64_t slice, int worker) {
  (void)worker;
  const pick_round *r = context;
  const ls_kernels *kernels = r->picker->kernels;
  const int64_t before = passed(&r->sieve, r->tallies[slice]);
  if (passed(&r->sieve, r->tallies[slice + 1]) == before) return;
  ls_sieve sieve = r->sieve;
  sieve.first_tie -= r->tallies[slice].ties;
  sieve.end_tie -= r->tallies[slice].ties;
  const ls_items out = {r->out.words + before * kernels->width, r->out.positions + before};
  kernels->sieve->sift(r->source, slice_of(r, slice), &sieve, out);
}

/* Counts first, so that each slice knows where its items go and which of the ties are its own. */
static int64_t sift_in_team(pick_round r) {
  ls_tally tallies[LS_MAX_TEAM + 1] = {{0, 0}};
  r.tallies = tallies + 1;
  ls_run_tasks(r.team, r.team.threads, count_slice, &r);
  for (int i = 1; i <= r.team.threads; i++) {
    tallies[i].below += tallies[i - 1].below;
    tallies[i].ties += tallies[i - 1].ties;
  }
  r.tallies = tallies;
  ls_run_tasks(r.team, r.team.threads, sift_slice, &r);
  return passed(&r.sieve, tallies[r.team.threads]);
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
  const ls_span all = {0, source->length};
  ls_team team = picker->team;
  if (team.threads > 1)
    team.threads = ls_team_size(all.end / (group_bits ? FOLD_SPEED : 1), team.threads);
  if (team.threads > 1) {
    pick_round r = {picker, source, team, {.group_bits = group_bits}, out, NULL};
    ls_run_tasks(team, team.threads, fold_slice, &r);
  } else {
    kernels->sieve->fold(source, all, group_bits, picker->words);
  }

  /* Ranking spoils the minima, so it gets a copy where they save sifting some work. */
  const int64_t groups = count_groups(all.end, kernels->lanes, group_bits);
  const size_t bytes = (size_t)(groups * kernels->width);
  const int checked = group_bits >= CHECKED_GROUP_BITS && groups > kernels->lanes;
  char *ranked = checked ? memcpy(picker->words + bytes, picker->words, bytes) : picker->words;
  const ls_threshold threshold = ls_find_threshold(team, kernels, ranked, groups, need - 1);

  const int64_t ties = need - threshold.below;
  const ls_sieve sieve = {threshold.word, !last_alone, last_alone ? ties - 1 : 0,
                          ties,           group_bits,  checked ? picker->words : NULL};
  if (team.threads > 1) return sift_in_team((pick_round){picker, source, team, sieve, out, NULL});
  const ls_tally tally = kernels->sieve->sift(source, all, &sieve, out);
  return tally.below + tally.ties;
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
    picker->kernels->sieve->fold(row, (ls_span){0, row->length}, 0, picker->encoded);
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
