/* The top levels of a quicksort, shared by a team.
 *
 * The words are to become a few pieces a thread. In each round, every range that stands for several
 * pieces is split at a sampled quantile: threads partition slices of it, and then swap the words
 * that are left on the wrong side. Memory is the limit, so a thread takes a slice from each side
 * and trades between them in its cache, which leaves few to swap. The pieces are sorted last, the
 * largest first. The number of rounds is capped, so poor samples can cost balance but not the bound
 * on the work. */
#include "cpu/split.h"

#include <string.h>

#include "cpu/plan.h"

enum {
  PIECES_PER_THREAD = 4,
  MAX_PIECES = PIECES_PER_THREAD * LS_MAX_TEAM,
  SPARE_ROUNDS = 4, /* for those that only narrow the bounds around equal words */
  SAMPLES = 512,
  SWAP_BYTES = 2048,
  CHUNK_BYTES = 1 << 18 /* two stay in the L2 cache */
};

typedef struct range {
  int64_t begin, end;
  int64_t least, greatest; /* bounds on its words */
  int64_t pivot;
  int pieces;
  int first_slice, slices; /* in this round; none if it is not being split */
} range;

typedef struct slice {
  int64_t begin, middle, end; /* the high words start at `middle` */
  const range *owner;
} slice;

typedef struct splitter {
  const ls_sorter *sorter;
  const ls_kernels *kernels;
  ls_step make, finish; /* `make` only in the first round */
  int range_count;
  range ranges[MAX_PIECES];
  slice slices[2 * MAX_PIECES];
} splitter;

static char *words_at(const splitter *s, int64_t i) {
  return s->sorter->words + i * s->kernels->width;
}

static void take_step(const splitter *s, ls_step step, int64_t begin, int64_t end) {
  if (step.phase && begin < end)
    step.phase(s->sorter, ls_slice_of(s->sorter, begin, end), step.argument);
}

static int64_t sample_word(const splitter *s, int64_t i) {
  if (!s->make.phase) return ls_word_at(s->sorter->words, s->kernels->width, i);
  union {
    int32_t narrow;
    int64_t wide;
  } made;
  ls_slice one = ls_slice_of(s->sorter, i, i + 1);
  one.words = (char *)&made;
  s->make.phase(s->sorter, one, s->make.argument);
  return s->kernels->width == 4 ? made.narrow : made.wide;
}

/* Samples at multiples of the golden ratio, which no period in the data lines up with. */
static void choose_pivot(void *context, int64_t index, int worker) {
  (void)worker;
  splitter *s = context;
  range *r = &s->ranges[index];
  if (!r->slices) return;
  int64_t sample[SAMPLES];
  for (uint64_t i = 0; i < SAMPLES; i++) {
    const int64_t offset = ls_part_start(r->end - r->begin, 1 << 16, (int64_t)(i * 40503 & 0xFFFF));
    sample[i] = sample_word(s, r->begin + offset);
  }
  ls_kernels_for(8)->sort(sample, (ls_shape){1, SAMPLES});
  const int64_t quantile = sample[SAMPLES * (r->pieces / 2) / r->pieces];
  r->pivot = quantile < r->greatest ? quantile : r->greatest - 1;
}

/* Where a range's high words will start. */
static int64_t boundary_of(const splitter *s, const range *r) {
  int64_t boundary = r->begin;
  for (int i = r->first_slice; i < r->first_slice + r->slices; i++) {
    boundary += s->slices[i].middle - s->slices[i].begin;
  }
  return boundary;
}

/* The high words of a slice that lie before the boundary, which start at its middle. */
static int64_t stray_highs(const slice *part, int64_t boundary) {
  return part->middle < boundary ? (int64_t)ls_min64(part->end, boundary) - part->middle : 0;
}

/* Its low words that lie after the boundary, which end at its middle. */
static int64_t stray_lows(const slice *part, int64_t boundary) {
  return part->middle > boundary ? part->middle - (int64_t)ls_max64(part->begin, boundary) : 0;
}

static void swap_bytes(char *a, char *b, size_t bytes) {
  char held[SWAP_BYTES];
  for (size_t done = 0; done < bytes; done += SWAP_BYTES) {
    const size_t count = ls_min64(SWAP_BYTES, bytes - done);
    memcpy(held, a + done, count);
    memcpy(a + done, b + done, count);
    memcpy(b + done, held, count);
  }
}

/* Gives where the high words start. */
static int64_t partition(const splitter *s, int64_t begin, int64_t end, int64_t pivot) {
  return begin + s->kernels->partition(words_at(s, begin), end - begin, pivot);
}

/* Goes up the left slice and down the right by chunks, and trades the left's high words for the
 * right's low ones until a slice runs out. The words from `middle` to `seen` await a trade. */
static void partition_pair(const splitter *s, slice *left, slice *right) {
  const int64_t chunk = CHUNK_BYTES / s->kernels->width, pivot = left->owner->pivot;
  int64_t left_seen = left->middle = left->begin, right_seen = right->middle = right->end;
  for (;;) {
    const int64_t count = (int64_t)ls_min64(left_seen - left->middle, right->middle - right_seen);
    right->middle -= count;
    swap_bytes(words_at(s, left->middle), words_at(s, right->middle), count * s->kernels->width);
    left->middle += count;
    if (left->middle == left_seen) {
      if (left_seen == left->end) break;
      left_seen = left->end - left_seen < 2 * chunk ? left->end : left_seen + chunk;
      take_step(s, s->make, left->middle, left_seen);
      left->middle = partition(s, left->middle, left_seen, pivot);
    } else {
      if (right_seen == right->begin) break;
      right_seen = right_seen - right->begin < 2 * chunk ? right->begin : right_seen - chunk;
      take_step(s, s->make, right_seen, right->middle);
      right->middle = partition(s, right_seen, right->middle, pivot);
    }
  }
  take_step(s, s->make, left_seen, left->end);
  take_step(s, s->make, right->begin, right_seen);
  if (left_seen < left->end) left->middle = partition(s, left->middle, left->end, pivot);
  if (right_seen > right->begin) right->middle = partition(s, right->begin, right->middle, pivot);
}

/* A slice in the first half of its range's brings its partner from the second. */
static void partition_slices(void *context, int64_t index, int worker) {
  (void)worker;
  splitter *s = context;
  slice *part = &s->slices[index];
  const range *r = part->owner;
  if (r->slices == 1) part->middle = partition(s, part->begin, part->end, r->pivot);
  if (index < r->first_slice + r->slices / 2) partition_pair(s, part, part + r->slices / 2);
}

/* A range's n-th stray high word changes places with its n-th stray low one. Each slice moves its
 * own high words. */
static void swap_strays(void *context, int64_t index, int worker) {
  (void)worker;
  const splitter *s = context;
  const slice *mine = &s->slices[index], *first = &s->slices[mine->owner->first_slice];
  const int64_t boundary = boundary_of(s, mine->owner);
  int64_t skip = 0, at = mine->middle, left = stray_highs(mine, boundary);
  for (const slice *part = first; part < mine; part++) skip += stray_highs(part, boundary);
  for (const slice *part = first; left > 0; part++) {
    const int64_t lows = stray_lows(part, boundary) - skip;
    skip = lows < 0 ? -lows : 0;
    if (lows <= 0) continue;
    const int64_t count = (int64_t)ls_min64(lows, left);
    swap_bytes(words_at(s, at), words_at(s, part->middle - lows), count * s->kernels->width);
    at += count;
    left -= count;
  }
}

static slice *cut_evenly(slice *next, const range *r, int64_t begin, int64_t end, int parts) {
  for (int i = 0; i < parts; i++) {
    *next++ = (slice){begin + ls_part_start(end - begin, parts, i), 0,
                      begin + ls_part_start(end - begin, parts, i + 1), r};
  }
  return next;
}

/* Returns the number of slices. A range within one thread's share is one slice, with no strays.
 * Another has as many on each side of where it should split, which is at least 2/5 of it. */
static int cut_slices(splitter *s) {
  slice *next = s->slices;
  for (range *r = s->ranges; r < s->ranges + s->range_count; r++) {
    const int64_t count = r->end - r->begin;
    r->first_slice = (int)(next - s->slices);
    r->slices = r->pieces > PIECES_PER_THREAD ? 2 * r->pieces : r->pieces > 1;
    if (r->least == r->greatest || count < 2 * (int64_t)r->slices * LS_LEAST_PARTITION)
      r->slices = 0;
    const int64_t middle =
        r->begin + (r->slices > 1 ? ls_part_start(count, r->pieces, r->pieces / 2) : 0);
    next = cut_evenly(next, r, r->begin, middle, r->slices / 2);
    next = cut_evenly(next, r, middle, r->end, r->slices - r->slices / 2);
  }
  return (int)(next - s->slices);
}

static int is_sorted(const range *r) { return r->begin == r->end || r->least == r->greatest; }

/* The sides of each split range divide its pieces by their sizes, or one that is unsorted takes
 * all.
 */
static void split_ranges(splitter *s) {
  for (int i = 0, count = s->range_count; i < count; i++) {
    const range r = s->ranges[i];
    if (!r.slices) continue;
    const int64_t boundary = boundary_of(s, &r);
    range low = {r.begin, boundary, r.least, r.pivot, .pieces = r.pieces};
    range high = {boundary, r.end, r.pivot + 1, r.greatest, .pieces = r.pieces};
    if (is_sorted(&low) || is_sorted(&high)) {
      s->ranges[i] = is_sorted(&low) ? high : low;
      continue;
    }
    const int64_t piece = (r.end - r.begin) / r.pieces;
    low.pieces = (int)ls_min64(ls_max64((boundary - r.begin + piece / 2) / piece, 1), r.pieces - 1);
    high.pieces -= low.pieces;
    s->ranges[i] = low;
    s->ranges[s->range_count++] = high;
  }
}

static void put_largest_first(range *ranges, int count) {
  for (int i = 1; i < count; i++) {
    const range next = ranges[i];
    int j = i;
    for (; j > 0 && ranges[j - 1].end - ranges[j - 1].begin < next.end - next.begin; j--) {
      ranges[j] = ranges[j - 1];
    }
    ranges[j] = next;
  }
}

/* Drops the ranges that need no sorting, and gives the words in the others. */
static int64_t keep_unsorted(splitter *s) {
  int64_t words = 0;
  int kept = 0;
  for (const range *r = s->ranges; r < s->ranges + s->range_count; r++) {
    if (is_sorted(r)) continue;
    words += r->end - r->begin;
    s->ranges[kept++] = *r;
  }
  s->range_count = kept;
  return words;
}

/* Finishes what a slice has outside the ranges. */
static void finish_gaps(const ls_sorter *sorter, ls_slice part, void *context) {
  (void)sorter;
  const splitter *s = context;
  const int64_t end = part.begin + part.count;
  for (int64_t at = part.begin; at < end;) {
    range next = {.begin = end, .end = end};
    for (const range *r = s->ranges; r < s->ranges + s->range_count; r++) {
      if (r->end > at && r->begin < next.begin) next = *r;
    }
    take_step(s, s->finish, at, next.begin);
    at = next.end;
  }
}

static void sort_piece(void *context, int64_t index, int worker) {
  (void)worker;
  const splitter *s = context;
  const range *r = &s->ranges[index];
  s->kernels->sort(words_at(s, r->begin), (ls_shape){1, r->end - r->begin});
  take_step(s, s->finish, r->begin, r->end);
}

/* The row is long enough to be split in the first round, which so makes every word. */
static void sort_in_team(const ls_sorter *sorter, ls_step make, ls_step finish) {
  const ls_team team = sorter->team;
  const int64_t count = sorter->shape.length,
                greatest = sorter->kernels->width == 4 ? INT32_MAX : INT64_MAX;
  const int pieces = PIECES_PER_THREAD * team.threads;
  splitter s = {sorter, sorter->kernels,
                make,   finish,
                1,      .ranges = {{0, count, -greatest - 1, greatest, .pieces = pieces}}};
  for (int round = ls_bit_length((uint64_t)pieces) + SPARE_ROUNDS; round > 0; round--) {
    const int slices = cut_slices(&s);
    if (!slices) break;
    ls_run_tasks(team, s.range_count, choose_pivot, &s);
    ls_run_tasks(team, slices, partition_slices, &s);
    s.make.phase = NULL;
    ls_run_tasks(team, slices, swap_strays, &s);
    split_ranges(&s);
  }
  if (keep_unsorted(&s) < count && finish.phase) ls_run_phase(sorter, finish_gaps, &s);
  put_largest_first(s.ranges, s.range_count);
  ls_run_tasks(team, s.range_count, sort_piece, &s);
}

void ls_sort_words(const ls_sorter *sorter, ls_step make, ls_step finish) {
  if (sorter->team.threads > 1) {
    sort_in_team(sorter, make, finish);
    return;
  }
  const ls_slice all = ls_slice_of(sorter, 0, sorter->shape.length);
  if (make.phase) make.phase(sorter, all, make.argument);
  if (sorter->segments.each) {
    sorter->kernels->sort_segments(sorter->words, sorter->segments);
  } else {
    sorter->kernels->sort(sorter->words, sorter->shape);
  }
  if (finish.phase) finish.phase(sorter, all, finish.argument);
}
