/* Finishes a sort of words that held only a prefix of each code.
 *
 * Words with equal prefixes form a run, in order of position. Vector comparisons find the runs, and
 * one is sorted again only if its keys are out of order: a short one by insertion, a long one by
 * packing it anew, with its prefixes spent on the bits that were left out. Each such round uses up
 * a whole prefix of the code's 64 bits, which bounds their number. */
#ifndef LS_CPU_REPAIR_H
#define LS_CPU_REPAIR_H

#include "cpu/kernels/convert.h"
#include "cpu/kernels/gather.h"
#include "cpu/kernels/quicksort.h"

enum {
  MAX_INSERTION = 8,
  GATHERED_KEYS = 256,
  SCAN_WORDS = 64,
  MANY_TIES = 12 /* from this many in a scan, equal keys are weeded out without branches */
};

static int64_t repair(ls_keys keys, ls_shape shape, ls_segment_list list, int position_bits,
                      void *sorted);

/* Copies the keys of a run's next words, and returns how many. */
static int64_t gather_some(ls_keys keys, const word *run, int64_t count, int position_bits,
                           uint64_t *gathered) {
  const ls_shape shape = {1, count < GATHERED_KEYS ? count : GATHERED_KEYS};
  gather(run, shape, position_bits, keys.data, (char *)gathered, keys.width);
  return shape.length;
}

static ls_survey resurvey(ls_keys keys, const void *words, int64_t count, int position_bits) {
  const word *run = words;
  uint64_t gathered[GATHERED_KEYS];
  const ls_keys some = {(char *)gathered, keys.width, keys.codec};
  ls_survey whole = ls_empty_survey();
  for (int64_t done = 0, step; done < count; done += step) {
    step = gather_some(keys, run + done, count - done, position_bits, gathered);
    whole = ls_join_surveys(whole, ls_kernels_for(keys.width)->survey(some, step));
  }
  return whole;
}

static void repack(ls_keys keys, int64_t count, ls_packing packing, void *words) {
  word *run = words;
  uint64_t gathered[GATHERED_KEYS];
  const ls_keys some = {(char *)gathered, keys.width, keys.codec};
  for (int64_t done = 0, step; done < count; done += step) {
    step = gather_some(keys, run + done, count - done, packing.position_bits, gathered);
    set_prefixes(some, step, packing, run + done);
  }
}

/* The left-aligned key at a word's position. */
LS_INLINE uint64_t key_of(const char *keys, int width, word w, word mask) {
  const int64_t position = (int64_t)(uword)(w & mask);
  return width == 8 ? wide_key(keys, position) : (uint64_t)narrow_key(keys, width, position) << 32;
}

LS_INLINE void insertion_sort(ls_keys keys, word *run, int64_t count, word mask) {
  uint64_t codes[MAX_INSERTION];
  for (int64_t i = 0; i < count; i++) {
    const word next = run[i];
    const uint64_t code = ls_encode64(keys.codec, key_of(keys.data, keys.width, next, mask));
    int64_t j = i;
    for (; j > 0 && codes[j - 1] > code; j--) {
      codes[j] = codes[j - 1];
      run[j] = run[j - 1];
    }
    codes[j] = code;
    run[j] = next;
  }
}

/* NOLINTBEGIN(misc-no-recursion): one level a round */

/* Sorts the run that holds `pair` and the next word, within `first` and `limit`. Returns its end.
 */
static word *sort_run(ls_keys keys, const word *first, word *pair, const word *limit,
                      int position_bits) {
  const word mask = (word)position_mask(position_bits), prefix = *pair | mask;
  word *run = pair, *end = pair + 2;
  while (run > first && (run[-1] | mask) == prefix) run--;
  while (end < limit && (*end | mask) == prefix) end++;
  const int64_t count = end - run;
  if (count <= MAX_INSERTION) {
    insertion_sort(keys, run, count, mask);
    return end;
  }
  const ls_survey found = resurvey(keys, run, count, position_bits);
  const ls_packing packing = ls_choose_packing(found, WORD_BITS, position_bits);
  repack(keys, count, packing, run);
  sort_words(run, count);
  if (!packing.exact) repair(keys, (ls_shape){1, count}, (ls_segment_list){0}, position_bits, run);
  return end;
}

/* One bit for each of the first SCAN_WORDS words that has the same prefix as the next. */
LS_INLINE uint64_t find_ties(const word *words, int64_t count, word mask) {
  const vec low = vec_fill(mask);
  uint64_t ties = 0;
  int i = 0;
  LS_UNROLL for (; i < SCAN_WORDS; i += LANES) {
    if (i + LANES >= count) break;
    ties |= (uint64_t)vec_equal(vec_load(words + i) | low, vec_load(words + i + 1) | low) << i;
  }
  for (; i < SCAN_WORDS && i + 1 < count; i++) {
    ties |= (uint64_t)((words[i] | mask) == (words[i + 1] | mask)) << i;
  }
  return ties;
}

/* A row's keys, and where its words end. */
typedef struct row_cursor {
  const char *keys;
  word *end;
} row_cursor;

LS_INLINE void move_to(row_cursor *row, const word *w, int64_t length, int width) {
  for (; w >= row->end; row->end += length) row->keys += length * width;
}

/* Whether key `i` differs from the next. */
LS_INLINE uword key_change(const char *keys, int width, int i) {
  if (width == 4) return narrow_key(keys, 4, i) != narrow_key(keys, 4, i + 1);
  return wide_key(keys, i) != wide_key(keys, i + 1);
}

/* Drops the ties between equal keys from those of `pairs` words. Usually that leaves none, which
 * vectors can tell once the keys are gathered. */
LS_INLINE uint64_t weed_ties(uint64_t ties, row_cursor row, const word *scan, int pairs,
                             int64_t length, int width, word mask) {
  uint64_t gathered[SCAN_WORDS + 1];
  char *const keys = (char *)gathered;
  for (int64_t done = 0, step; done < pairs; done += step) {
    move_to(&row, scan + done, length, width);
    step = (int64_t)ls_min64(row.end - (scan + done), pairs - done);
    gather_loop((const uword *)scan + done, (ls_shape){1, step}, (uword)mask, row.keys,
                keys + done * width, (size_t)width);
  }
  move_to(&row, scan + pairs, length, width);
  memcpy(keys + pairs * width, row.keys + (int64_t)(scan[pairs] & mask) * width, (size_t)width);
  uword any = 0;
  for (int i = 0; i < pairs; i++)
    any |= key_change(keys, width, i) & ((scan[i] | mask) == (scan[i + 1] | mask));
  if (!any) return 0;
  uint64_t changes = 0;
  for (int i = 0; i < pairs; i++) changes |= (uint64_t)key_change(keys, width, i) << i;
  return ties & changes;
}

typedef struct bounds {
  const word *first, *end;
} bounds;

/* Drops the segments that end before `w`, but for the last, and gives the next. */
LS_INLINE bounds segment_from(ls_segment_list *list, const word *words, const word *w) {
  for (; list->count > 1 && words + list->each->start + list->each->length <= w; list->count--) {
    list->each++;
  }
  return (bounds){words + list->each->start, words + list->each->start + list->each->length};
}

LS_INLINE int64_t repair_rows(ls_keys keys, int width, ls_shape shape, ls_segment_list list,
                              int position_bits, word *scan) {
  const word mask = (word)position_mask(position_bits), *done = scan;
  word *const words = scan, *const end = scan + shape.rows * shape.length;
  row_cursor row = {keys.data, scan + shape.length};
  int64_t redone = 0;
  while (scan < end) {
    word *next = end - scan > SCAN_WORDS ? scan + SCAN_WORDS : end;
    uint64_t ties = find_ties(scan, end - scan, mask);
    if (__builtin_popcountll(ties) >= MANY_TIES) {
      move_to(&row, scan, shape.length, width);
      ties =
          weed_ties(ties, row, scan, (int)(next - scan) - (next == end), shape.length, width, mask);
    }
    for (; ties; ties &= ties - 1) {
      word *pair = scan + __builtin_ctzll(ties);
      move_to(&row, pair, shape.length, width);
      const bounds segment =
          list.each ? segment_from(&list, words, pair) : (bounds){row.end - shape.length, row.end};
      if (pair < done || pair < segment.first || pair + 1 >= segment.end) continue;
      const uint64_t code = ls_encode64(keys.codec, key_of(row.keys, width, pair[0], mask));
      if (code <= ls_encode64(keys.codec, key_of(row.keys, width, pair[1], mask))) continue;
      const word *first = done > segment.first ? done : segment.first;
      word *run_end =
          sort_run((ls_keys){row.keys, width, keys.codec}, first, pair, segment.end, position_bits);
      redone += run_end - pair;
      done = run_end;
      if (run_end > next) next = run_end;
    }
    scan = next;
  }
  return redone;
}

/* Keys of one or two bytes never come here: they fit whole, or are counted. */
static int64_t repair(ls_keys keys, ls_shape shape, ls_segment_list list, int position_bits,
                      void *sorted) {
  if (keys.width == 8) return repair_rows(keys, 8, shape, list, position_bits, sorted);
  return repair_rows(keys, 4, shape, list, position_bits, sorted);
}

/* NOLINTEND(misc-no-recursion) */

#endif
