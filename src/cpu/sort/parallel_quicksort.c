/* The top levels of a quicksort, shared by a team.
 *
 * The words are to become a few pieces a thread. In each round, every range that stands for several
 * pieces is partitioned at a sampled quantile. The pieces are sorted last, the largest first. The
 * number of rounds is capped, so poor samples can cost balance but not the bound on the work. */
#include "cpu/sort/parallel_quicksort.h"

#include "cpu/sort/parallel_partition.h"

enum {
  SPARE_ROUNDS = 4, /* allows for rounds that only narrow the bounds around equal words */
  SAMPLES = 512
};

typedef struct splitter {
  const ls_sorter *sorter;
  const ls_kernels *kernels;
  ls_fused_phase make, finish; /* `make` only in the first round */
  int range_count;
  ls_word_range ranges[LS_MAX_RANGES];
} splitter;

static int64_t sample_word(const splitter *s, int64_t i) {
  if (!s->make.phase) return ls_cpu_word_at(s->sorter->words, s->kernels->width, i);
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
  ls_word_range *r = &s->ranges[index];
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

/* Gives whether any range is to be split. A range that is within one thread's share gets one
 * slice. A larger one gets two for each piece, half on each side of its expected boundary. */
static int choose_slices(splitter *s) {
  int any = 0;
  for (ls_word_range *r = s->ranges; r < s->ranges + s->range_count; r++) {
    const int64_t count = r->end - r->begin;
    r->slices = r->pieces > LS_PIECES_PER_THREAD ? 2 * r->pieces : r->pieces > 1;
    if (r->least == r->greatest || count < 2 * (int64_t)r->slices * LS_LEAST_PARTITION)
      r->slices = 0;
    r->boundary = r->begin + (r->slices > 1 ? ls_part_start(count, r->pieces, r->pieces / 2) : 0);
    any |= r->slices;
  }
  return any;
}

static int is_sorted(const ls_word_range *r) {
  return r->begin == r->end || r->least == r->greatest;
}

/* The sides of each split range divide its pieces by their sizes, unless one is sorted already. */
static void split_ranges(splitter *s) {
  for (int i = 0, count = s->range_count; i < count; i++) {
    const ls_word_range r = s->ranges[i];
    if (!r.slices) continue;
    const int64_t boundary = r.boundary;
    ls_word_range low = {r.begin, boundary, r.least, r.pivot, .pieces = r.pieces};
    ls_word_range high = {boundary, r.end, r.pivot + 1, r.greatest, .pieces = r.pieces};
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

static void put_largest_first(ls_word_range *ranges, int count) {
  for (int i = 1; i < count; i++) {
    const ls_word_range next = ranges[i];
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
  for (const ls_word_range *r = s->ranges; r < s->ranges + s->range_count; r++) {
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
    ls_word_range next = {.begin = end, .end = end};
    for (const ls_word_range *r = s->ranges; r < s->ranges + s->range_count; r++) {
      if (r->end > at && r->begin < next.begin) next = *r;
    }
    ls_run_fused_phase(s->sorter, s->finish, at, next.begin);
    at = next.end;
  }
}

static void sort_piece(void *context, int64_t index, int worker) {
  (void)worker;
  const splitter *s = context;
  const ls_word_range *r = &s->ranges[index];
  s->kernels->sort(ls_words_at(s->sorter, r->begin), (ls_shape){1, r->end - r->begin});
  ls_run_fused_phase(s->sorter, s->finish, r->begin, r->end);
}

/* The row is long enough to be split in the first round, which so makes every word. */
static void sort_in_team(const ls_sorter *sorter, ls_fused_phase make, ls_fused_phase finish) {
  const ls_cpu_team team = sorter->team;
  const int64_t count = sorter->shape.length,
                greatest = sorter->kernels->width == 4 ? INT32_MAX : INT64_MAX;
  const int pieces = LS_PIECES_PER_THREAD * team.threads;
  splitter s = {sorter, sorter->kernels,
                make,   finish,
                1,      .ranges = {{0, count, -greatest - 1, greatest, .pieces = pieces}}};
  for (int round = ls_bit_length((uint64_t)pieces) + SPARE_ROUNDS; round > 0; round--) {
    if (!choose_slices(&s)) break;
    ls_run_tasks(team, s.range_count, choose_pivot, &s);
    ls_partition_in_team(sorter, s.make, s.ranges, s.range_count);
    s.make.phase = NULL;
    split_ranges(&s);
  }
  if (keep_unsorted(&s) < count && finish.phase) ls_run_phase(sorter, finish_gaps, &s);
  put_largest_first(s.ranges, s.range_count);
  ls_run_tasks(team, s.range_count, sort_piece, &s);
}

void ls_quicksort(const ls_sorter *sorter, ls_fused_phase make, ls_fused_phase finish) {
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
