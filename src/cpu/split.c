/* The top levels of a quicksort, shared by a team.
 *
 * The words are to become a few pieces a thread. In each round, every range that stands for several
 * pieces is split at a sampled quantile: threads partition slices of it, and then swap the words
 * that are left on the wrong side. The pieces are sorted last, the largest first. The number of
 * rounds is capped, so poor samples can cost balance but not the bound on the work. */
#include "cpu/split.h"

#include <string.h>

#include "cpu/plan.h"

enum {
  PIECES_PER_THREAD = 4,
  MAX_PIECES = PIECES_PER_THREAD * LS_MAX_TEAM,
  SPARE_ROUNDS = 4, /* for those that only narrow the bounds around equal words */
  SAMPLES = 512,
  SWAP_BYTES = 2048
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
  const ls_kernels *kernels;
  char *words;
  int range_count;
  range ranges[MAX_PIECES];
  slice slices[MAX_PIECES];
} splitter;

static char *words_at(const splitter *s, int64_t i) { return s->words + i * s->kernels->width; }

/* Samples at multiples of the golden ratio, which no period in the data lines up with. */
static void choose_pivot(void *context, int64_t index, int worker) {
  (void)worker;
  splitter *s = context;
  range *r = &s->ranges[index];
  if (!r->slices) return;
  int64_t sample[SAMPLES];
  for (uint64_t i = 0; i < SAMPLES; i++) {
    const int64_t offset = ls_part_start(r->end - r->begin, 1 << 16, (int64_t)(i * 40503 & 0xFFFF));
    sample[i] = ls_word_at(s->words, s->kernels->width, r->begin + offset);
  }
  ls_kernels_for(8)->sort(sample, (ls_shape){1, SAMPLES});
  const int64_t quantile = sample[SAMPLES * (r->pieces / 2) / r->pieces];
  r->pivot = quantile < r->greatest ? quantile : r->greatest - 1;
}

static void partition_slice(void *context, int64_t index, int worker) {
  (void)worker;
  splitter *s = context;
  slice *part = &s->slices[index];
  part->middle = part->begin + s->kernels->partition(words_at(s, part->begin),
                                                     part->end - part->begin, part->owner->pivot);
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

/* Returns the number of slices. A range within one thread's share is one slice, with no strays. */
static int cut_slices(splitter *s) {
  int total = 0;
  for (range *r = s->ranges; r < s->ranges + s->range_count; r++) {
    const int64_t count = r->end - r->begin;
    r->first_slice = total;
    r->slices = r->pieces > PIECES_PER_THREAD ? r->pieces : r->pieces > 1;
    if (r->least == r->greatest || count < (int64_t)r->slices * LS_LEAST_PARTITION) r->slices = 0;
    for (int i = 0; i < r->slices; i++) {
      s->slices[total++] = (slice){r->begin + ls_part_start(count, r->slices, i), 0,
                                   r->begin + ls_part_start(count, r->slices, i + 1), r};
    }
  }
  return total;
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

static void sort_piece(void *context, int64_t index, int worker) {
  (void)worker;
  const splitter *s = context;
  const range *r = &s->ranges[index];
  if (!is_sorted(r)) s->kernels->sort(words_at(s, r->begin), (ls_shape){1, r->end - r->begin});
}

static void sort_in_team(ls_team team, const ls_kernels *kernels, char *words, int64_t count) {
  const int64_t greatest = kernels->width == 4 ? INT32_MAX : INT64_MAX;
  const int pieces = PIECES_PER_THREAD * team.threads;
  splitter s = {kernels, words, 1,
                .ranges = {{0, count, -greatest - 1, greatest, .pieces = pieces}}};
  for (int round = ls_bit_length((uint64_t)pieces) + SPARE_ROUNDS; round > 0; round--) {
    const int slices = cut_slices(&s);
    if (!slices) break;
    ls_run_tasks(team, s.range_count, choose_pivot, &s);
    ls_run_tasks(team, slices, partition_slice, &s);
    ls_run_tasks(team, slices, swap_strays, &s);
    split_ranges(&s);
  }
  put_largest_first(s.ranges, s.range_count);
  ls_run_tasks(team, s.range_count, sort_piece, &s);
}

void ls_sort_words(const ls_sorter *sorter) {
  if (sorter->team.threads > 1) {
    sort_in_team(sorter->team, sorter->kernels, sorter->words, sorter->shape.length);
  } else if (sorter->segments.each) {
    sorter->kernels->sort_segments(sorter->words, sorter->segments);
  } else {
    sorter->kernels->sort(sorter->words, sorter->shape);
  }
}
