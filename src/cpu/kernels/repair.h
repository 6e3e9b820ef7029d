/* Finishes a sort of words that held only a prefix of each code.
 *
 * Words with equal prefixes form a run, in order of position. Vector comparisons find the runs, and
 * one is sorted again only if its keys are out of order: a short one by insertion, a long one by
 * packing it anew, with its prefixes spent on the bits that were left out. Each such round uses up
 * a whole prefix of the code's 64 bits, which bounds their number. Where short runs abound, as
 * tight clusters make them, one network sorts many at once. */
#ifndef LS_CPU_KERNELS_REPAIR_H
#define LS_CPU_KERNELS_REPAIR_H

#include "cpu/kernels/convert.h"
#include "cpu/kernels/gather.h"
#include "cpu/kernels/nearly_sorted.h"

enum {
  MAX_INSERTION = 8,
  GATHERED_BITS = 8,
  GATHERED_KEYS = 1 << GATHERED_BITS,
  SCAN_WORDS = 64,
  MANY_TIES = 16,      /* from this many in a scan, equal keys are weeded out all at once */
  MANY_UNEQUAL = 8,    /* from this many ties of unequal keys in a scan, runs are sorted together */
  RECIPROCAL_BITS = 42 /* exact for a batch of several rows, which has under 2^21 words */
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

static ls_code_bounds find_run_bounds(ls_keys keys, const void *words, int64_t count,
                                      int position_bits) {
  const word *run = words;
  uint64_t gathered[GATHERED_KEYS];
  const ls_keys some = {(char *)gathered, keys.width, keys.codec};
  ls_code_bounds whole = ls_empty_bounds();
  for (int64_t done = 0, step; done < count; done += step) {
    step = gather_some(keys, run + done, count - done, position_bits, gathered);
    whole = ls_join_bounds(whole, ls_kernels_for(keys.width)->find_bounds(some, step));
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

/* Sorts up to GATHERED_KEYS words, which are whole runs, by new words: the run's number, then the
 * code's distance from the run's first, then the word's place. Returns the bits that such a
 * distance needs; or 0 if they do not fit, and then it has done nothing. Meanwhile it
 * fetches the keys of as many words after them, up to `limit`. */
static int sort_runs_together(ls_keys keys, word *words, int64_t count, const word *limit,
                              int position_bits) {
  const word mask = (word)position_mask(position_bits);
  const int64_t ahead = (int64_t)ls_min64(count, limit - words - count);
  uint64_t wide[GATHERED_KEYS], first = 0, spread = 0, number = 0;
  uint32_t narrow[GATHERED_KEYS];
  word old[GATHERED_KEYS], before = ~words[0];
  gather_some(keys, words, count, position_bits, wide);
  ls_kernels_for(keys.width)
      ->encode((ls_keys){(char *)wide, keys.width, keys.codec}, count,
               keys.width == 8 ? (void *)wide : narrow);
  for (int64_t i = 0; i < count && keys.width == 4; i++) wide[i] = (uint64_t)(int32_t)narrow[i];
  for (int64_t i = 0; i < count; i++) {
    const uint64_t starts = -(uint64_t)((uword)(words[i] ^ before) > (uword)mask);
    first ^= (first ^ wide[i]) & starts;
    narrow[i] = (uint32_t)(number -= starts);
    wide[i] -= first;
    before = words[i];
    ls_cpu_prefetch(keys.data, (int64_t)(words[i + ahead] & mask) * keys.width);
  }
  for (int64_t i = 0; i < count; i++) spread |= wide[i] ^ ls_sign64(wide[i]);
  const int spread_bits = ls_bit_length(spread) + 1;
  const int bits = ls_bit_length(number) + spread_bits + GATHERED_BITS + 1; /* and a sign */
  if (bits > 64) return 0;
  for (int64_t i = 0; i < count; i++) {
    wide[i] = (((uint64_t)narrow[i] << spread_bits) + wide[i]) << GATHERED_BITS | (uint64_t)i;
    narrow[i] = (uint32_t)wide[i];
  }
  ls_kernels_for(bits > 32 ? 8 : 4)->sort(bits > 32 ? (void *)wide : narrow, (ls_shape){1, count});
  for (int64_t i = 0; i < count && bits > 32; i++) narrow[i] = (uint32_t)wide[i];
  memcpy(old, words, (size_t)count * sizeof(word));
  LS_UNROLL_4 for (int64_t i = 0; i < count; i++) words[i] = old[narrow[i] % GATHERED_KEYS];
  return spread_bits;
}

/* Where the words that were sorted again end, and the bits in which their codes differed. */
typedef struct resorted {
  word *end;
  int spread_bits;
} resorted;

/* NOLINTBEGIN(misc-no-recursion): one level a round */

/* Sorts the run that holds `pair` and the next word, within `first` and `limit`; and if `crowded`,
 * the runs after it too. */
static resorted sort_run(ls_keys keys, const word *first, word *pair, word *limit,
                         int position_bits, int crowded) {
  const word mask = (word)position_mask(position_bits), prefix = *pair | mask;
  word *run = pair, *end = pair + 2;
  while (run > first && (run[-1] | mask) == prefix) run--;
  if (crowded && limit - run > MAX_INSERTION) {
    word *last = limit - run > GATHERED_KEYS ? run + GATHERED_KEYS : limit;
    if (last < limit && (*last | mask) == prefix) last = run;
    while (last > run && last < limit && (last[-1] | mask) == (*last | mask)) last--;
    const int spread_bits =
        last > run ? sort_runs_together(keys, run, last - run, limit, position_bits) : 0;
    if (spread_bits) return (resorted){last, spread_bits};
  }
  while (end < limit && (*end | mask) == prefix) end++;
  const int64_t count = end - run;
  if (count <= MAX_INSERTION) {
    insertion_sort(keys, run, count, mask);
    return (resorted){end, 64};
  }
  const ls_code_bounds found = find_run_bounds(keys, run, count, position_bits);
  const ls_packing packing = ls_choose_packing(found, WORD_BITS, position_bits);
  repack(keys, count, packing, run);
  sort_words(run, count);
  if (!packing.exact) repair(keys, (ls_shape){1, count}, (ls_segment_list){0}, position_bits, run);
  return (resorted){end, 64 - packing.shift};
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

/* Words in rows of one length, and their keys. */
typedef struct packed_rows {
  word *words, mask;
  const char *keys;
  int64_t length;
  uint64_t reciprocal; /* of the length, if there are several rows */
} packed_rows;

/* Where the row of word `i` starts. Rows may be a few words long, so this takes no branch. */
LS_INLINE int64_t row_of(const packed_rows *rows, int64_t i) {
  return (int64_t)((uint64_t)i * rows->reciprocal >> RECIPROCAL_BITS) * rows->length;
}

/* Whether key `i` differs from the next. */
LS_INLINE uword key_change(const char *keys, int width, int i) {
  if (width == 4) return narrow_key(keys, 4, i) != narrow_key(keys, 4, i + 1);
  return wide_key(keys, i) != wide_key(keys, i + 1);
}

/* Drops the ties between equal keys from those of `pairs` words. Usually that leaves none, which
 * vectors can tell once the keys are gathered. */
LS_INLINE uint64_t weed_ties(uint64_t ties, const packed_rows *rows, int64_t begin, int pairs,
                             int width) {
  const word *scan = rows->words + begin, mask = rows->mask;
  uint64_t gathered[SCAN_WORDS + 1];
  char *const keys = (char *)gathered;
  for (int64_t done = 0, row = row_of(rows, begin); done < pairs; row += rows->length) {
    const int64_t end = (int64_t)ls_min64(row + rows->length - begin, pairs);
    gather_loop((const uword *)scan + done, (ls_shape){1, end - done}, (uword)mask,
                rows->keys + row * width, keys + done * width, (size_t)width);
    done = end;
  }
  ls_copy(keys + pairs * width,
          rows->keys + (row_of(rows, begin + pairs) + (scan[pairs] & mask)) * width, (size_t)width);
  uword any = 0;
  for (int i = 0; i < pairs; i++)
    any |= key_change(keys, width, i) & ((scan[i] | mask) == (scan[i + 1] | mask));
  if (!any) return 0;
  uint64_t changes = 0;
  for (int i = 0; i < pairs; i++) changes |= (uint64_t)key_change(keys, width, i) << i;
  return ties & changes;
}

/* Drops the segments that end before word `i`, but for the last, and gives the next. */
LS_INLINE ls_short_segment segment_from(ls_segment_list *list, int64_t i) {
  for (; list->count > 1 && list->each->start + list->each->length <= i; list->count--)
    list->each++;
  return *list->each;
}

LS_INLINE int64_t repair_rows(ls_keys keys, int width, ls_shape shape, ls_segment_list list,
                              int position_bits, word *words) {
  const word mask = (word)position_mask(position_bits);
  const uint64_t reciprocal =
      shape.rows > 1 ? ((uint64_t)1 << RECIPROCAL_BITS) / shape.length + 1 : 0;
  const packed_rows rows = {words, mask, keys.data, shape.length, reciprocal};
  const int64_t count = shape.rows * shape.length;
  int64_t redone = 0, done = 0;
  LS_ASSERT(shape.rows == 1 || count < 1 << RECIPROCAL_BITS / 2);
  for (int64_t scan = 0; scan < count; scan = (int64_t)ls_max64(scan + SCAN_WORDS, done)) {
    uint64_t ties = find_ties(words + scan, count - scan, mask);
    if (__builtin_popcountll(ties) >= MANY_TIES) {
      ties = weed_ties(ties, &rows, scan, (int)ls_min64(SCAN_WORDS, count - scan - 1), width);
      /* In such rows, wide words would cost less than this, and leave no ties. */
      if (width == 4 && shape.length <= 2 * LANES) redone += SCAN_WORDS / 4;
    }
    const int crowded = __builtin_popcountll(ties) >= MANY_UNEQUAL && shape.length > LS_LANE_LENGTH;
    for (; ties; ties &= ties - 1) {
      const int64_t i = scan + __builtin_ctzll(ties), row = row_of(&rows, i);
      const char *row_keys = keys.data + row * width;
      const uint64_t key = key_of(row_keys, width, words[i], mask),
                     next = key_of(row_keys, width, words[i + 1], mask);
      if (key == next || i < done || ls_encode64(keys.codec, key) <= ls_encode64(keys.codec, next))
        continue;
      int64_t first = row, end = row + shape.length;
      if (list.each) {
        const ls_short_segment segment = segment_from(&list, i);
        first = segment.start;
        end = first + segment.length;
      }
      if (i < first || i + 1 >= end) continue;
      const resorted again =
          sort_run((ls_keys){row_keys, width, keys.codec}, words + ls_max64(first, done), words + i,
                   words + end, position_bits, crowded);
      done = again.end - words;
      /* Even a wide word has no room for the last bits of a wide key. */
      if (width == 4 || again.spread_bits > position_bits) redone += done - i;
      if (done >= scan + SCAN_WORDS) break;
    }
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
