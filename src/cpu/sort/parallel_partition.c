/* Threads partition slices of a range, and then swap the words that are left on the wrong side.
 * Memory is the limit, so a thread takes a slice from each side and trades between them in its
 * cache, which leaves few to swap. */
#include "cpu/sort/parallel_partition.h"

#include <string.h>

enum {
  SWAP_BYTES = 2048,
  CHUNK_BYTES = 1 << 18 /* two stay in the L2 cache */
};

typedef struct slice {
  int64_t begin, middle, end; /* the high words start at `middle` */
  const ls_word_range *owner;
} slice;

typedef struct partitioner {
  const ls_sorter *sorter;
  ls_fused_phase make;
  slice *slices;
} partitioner;

/* Where a range's high words will start. */
static int64_t boundary_of(const partitioner *s, const ls_word_range *r) {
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
static int64_t partition(const partitioner *s, int64_t begin, int64_t end, int64_t pivot) {
  return begin + s->sorter->kernels->partition(ls_words_at(s->sorter, begin), end - begin, pivot);
}

/* Goes up the left slice and down the right by chunks, and trades the left's high words for the
 * right's low ones until a slice runs out. The words from `middle` to `seen` await a trade. */
static void partition_pair(const partitioner *s, slice *left, slice *right) {
  const int64_t chunk = CHUNK_BYTES / s->sorter->kernels->width, pivot = left->owner->pivot;
  int64_t left_seen = left->middle = left->begin, right_seen = right->middle = right->end;
  for (;;) {
    const int64_t count = (int64_t)ls_min64(left_seen - left->middle, right->middle - right_seen);
    right->middle -= count;
    swap_bytes(ls_words_at(s->sorter, left->middle), ls_words_at(s->sorter, right->middle),
               count * s->sorter->kernels->width);
    left->middle += count;
    if (left->middle == left_seen) {
      if (left_seen == left->end) break;
      left_seen = left->end - left_seen < 2 * chunk ? left->end : left_seen + chunk;
      ls_run_fused_phase(s->sorter, s->make, left->middle, left_seen);
      left->middle = partition(s, left->middle, left_seen, pivot);
    } else {
      if (right_seen == right->begin) break;
      right_seen = right_seen - right->begin < 2 * chunk ? right->begin : right_seen - chunk;
      ls_run_fused_phase(s->sorter, s->make, right_seen, right->middle);
      right->middle = partition(s, right_seen, right->middle, pivot);
    }
  }
  ls_run_fused_phase(s->sorter, s->make, left_seen, left->end);
  ls_run_fused_phase(s->sorter, s->make, right->begin, right_seen);
  if (left_seen < left->end) left->middle = partition(s, left->middle, left->end, pivot);
  if (right_seen > right->begin) right->middle = partition(s, right->begin, right->middle, pivot);
}

/* A slice in the first half of its range's brings its partner from the second. */
static void partition_slices(void *context, int64_t index, int worker) {
  (void)worker;
  partitioner *s = context;
  slice *part = &s->slices[index];
  const ls_word_range *r = part->owner;
  if (r->slices == 1) part->middle = partition(s, part->begin, part->end, r->pivot);
  if (index < r->first_slice + r->slices / 2) partition_pair(s, part, part + r->slices / 2);
}

/* A range's n-th stray high word changes places with its n-th stray low one. Each slice moves its
 * own high words. */
static void swap_strays(void *context, int64_t index, int worker) {
  (void)worker;
  const partitioner *s = context;
  const slice *mine = &s->slices[index], *first = &s->slices[mine->owner->first_slice];
  const int64_t boundary = boundary_of(s, mine->owner);
  int64_t skip = 0, at = mine->middle, left = stray_highs(mine, boundary);
  for (const slice *part = first; part < mine; part++) skip += stray_highs(part, boundary);
  for (const slice *part = first; left > 0; part++) {
    const int64_t lows = stray_lows(part, boundary) - skip;
    skip = lows < 0 ? -lows : 0;
    if (lows <= 0) continue;
    const int64_t count = (int64_t)ls_min64(lows, left);
    swap_bytes(ls_words_at(s->sorter, at), ls_words_at(s->sorter, part->middle - lows),
               count * s->sorter->kernels->width);
    at += count;
    left -= count;
  }
}

static slice *cut_evenly(slice *next, const ls_word_range *r, int64_t begin, int64_t end,
                         int parts) {
  for (int i = 0; i < parts; i++) {
    *next++ = (slice){begin + ls_part_start(end - begin, parts, i), 0,
                      begin + ls_part_start(end - begin, parts, i + 1), r};
  }
  return next;
}

void ls_partition_in_team(const ls_sorter *sorter, ls_fused_phase make, ls_word_range *ranges,
                          int count) {
  slice slices[2 * LS_MAX_RANGES], *next = slices;
  for (ls_word_range *r = ranges; r < ranges + count; r++) {
    r->first_slice = (int)(next - slices);
    next = cut_evenly(next, r, r->begin, r->boundary, r->slices / 2);
    next = cut_evenly(next, r, r->boundary, r->end, r->slices - r->slices / 2);
  }
  partitioner s = {sorter, make, slices};
  ls_run_tasks(sorter->team, next - slices, partition_slices, &s);
  ls_run_tasks(sorter->team, next - slices, swap_strays, &s);
  for (ls_word_range *r = ranges; r < ranges + count; r++) r->boundary = boundary_of(&s, r);
}
