/* Finishes a sort of words that held only a prefix of each code.
 *
 * Words with equal prefixes form a run, in order of position. Vector comparisons find the runs, and
 * one is sorted again only if its keys are out of order: a short one by insertion, a long one by
 * packing it anew, with its prefixes spent on the bits that were left out. Each such round uses up
 * a whole prefix of the code's 64 bits, which bounds their number. */
#ifndef LS_CPU_REPAIR_H
#define LS_CPU_REPAIR_H

#include "cpu/kernels/convert.h"
#include "cpu/kernels/quicksort.h"

enum { MAX_INSERTION = 16, SCAN_WORDS = 64 };

static void repair(ls_keys keys, ls_shape shape, int position_bits, void *sorted);

/* The left-aligned key at a word's position. */
LS_INLINE uint64_t key_of(ls_keys keys, word w, word mask) {
  if (keys.width == 8) return wide_key(keys.data, w & mask);
  return (uint64_t)narrow_key(keys.data, keys.width, w & mask) << 32;
}

LS_INLINE uint64_t code_of(ls_keys keys, word w, word mask) {
  return ls_encode64(keys.codec, key_of(keys, w, mask));
}

LS_INLINE void insertion_sort(ls_keys keys, word *run, int64_t count, word mask) {
  uint64_t codes[MAX_INSERTION];
  for (int64_t i = 0; i < count; i++) {
    const word next = run[i];
    const uint64_t code = code_of(keys, next, mask);
    int64_t j = i;
    for (; j > 0 && codes[j - 1] > code; j--) {
      codes[j] = codes[j - 1];
      run[j] = run[j - 1];
    }
    codes[j] = code;
    run[j] = next;
  }
}

static void repack_and_sort(ls_keys keys, word *run, int64_t count, int position_bits) {
  const word mask = (word)position_mask(position_bits);
  ls_survey found = ls_empty_survey();
  for (int64_t i = 0; i < count; i++) {
    const uint64_t code = code_of(keys, run[i], mask);
    found = ls_join_surveys(found, (ls_survey){code, code, code, code});
  }
  const ls_packing packing = ls_choose_packing(found, WORD_BITS, position_bits);
  for (int64_t i = 0; i < count; i++) {
    run[i] = pack_code(code_of(keys, run[i], mask), packing, (uword)(run[i] & mask));
  }
  sort_words(run, count);
  if (!packing.exact) repair(keys, (ls_shape){1, count}, position_bits, run);
}

/* Sorts the run that holds words `i` and `i + 1` of a row, and returns where it ends. Its words
 * keep their prefix, so that the runs beside it stay distinct. */
LS_INLINE int64_t sort_run(ls_keys keys, word *row, int64_t length, int64_t i, int position_bits) {
  const word mask = (word)position_mask(position_bits), prefix = row[i] & ~mask;
  int64_t begin = i, end = i + 2;
  while (begin > 0 && (row[begin - 1] & ~mask) == prefix) begin--;
  while (end < length && (row[end] & ~mask) == prefix) end++;
  if (end - begin <= MAX_INSERTION) {
    insertion_sort(keys, row + begin, end - begin, mask);
  } else {
    repack_and_sort(keys, row + begin, end - begin, position_bits);
    for (int64_t j = begin; j < end; j++) row[j] = prefix | (row[j] & mask);
  }
  return end;
}

/* One bit for each of up to SCAN_WORDS words that has the same prefix as the next. */
LS_INLINE uint64_t find_ties(const word *words, int64_t count, word mask) {
  uint64_t ties = 0;
  if (count <= SCAN_WORDS) {
    for (int i = 0; i + 1 < count; i++)
      ties |= (uint64_t) !((words[i] ^ words[i + 1]) & ~mask) << i;
    return ties;
  }
  const vec low = vec_fill(mask);
  LS_UNROLL for (int i = 0; i < SCAN_WORDS; i += LANES) {
    ties |= (uint64_t)vec_equal(vec_load(words + i) | low, vec_load(words + i + 1) | low) << i;
  }
  return ties;
}

static void repair(ls_keys keys, ls_shape shape, int position_bits, void *sorted) {
  word *const words = sorted;
  const word mask = (word)position_mask(position_bits);
  const int64_t count = shape.rows * shape.length;
  int64_t row_start = 0, done = 0;
  for (int64_t scan = 0; scan < count; scan += SCAN_WORDS) {
    for (uint64_t ties = find_ties(words + scan, count - scan, mask); ties; ties &= ties - 1) {
      const int64_t i = scan + __builtin_ctzll(ties);
      for (; i >= row_start + shape.length; row_start += shape.length) {
        keys.data += shape.length * keys.width;
      }
      const uint64_t key = key_of(keys, words[i], mask), next = key_of(keys, words[i + 1], mask);
      if (key == next || i < done || i + 1 == row_start + shape.length) continue;
      if (ls_encode64(keys.codec, key) <= ls_encode64(keys.codec, next)) continue;
      done =
          row_start + sort_run(keys, words + row_start, shape.length, i - row_start, position_bits);
    }
  }
}

#endif
