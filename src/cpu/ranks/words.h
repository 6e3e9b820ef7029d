/* A row of keys as the words of the selection's kernels, and the way back. */
#ifndef LS_CPU_RANKS_WORDS_H
#define LS_CPU_RANKS_WORDS_H

#include "cpu/select/kernels.h"
#include "cpu/sort/plan.h"

/* The room that the kernels need for the words of so many keys. */
static inline size_t ls_words_bytes(int64_t count, int key_width) {
  return ls_line_aligned_bytes(count + LS_MAX_LANES, key_width == 8 ? 8 : 4);
}

/* Between a word and its code, left-aligned in 64 bits. */
static inline uint64_t ls_code_of_word(const ls_kernels *kernels, int64_t word) {
  return (uint64_t)word << (64 - 8 * kernels->width) ^ (uint64_t)INT64_MIN;
}

static inline int64_t ls_word_of_code(const ls_kernels *kernels, uint64_t code) {
  return (int64_t)(code ^ (uint64_t)INT64_MIN) >> (64 - 8 * kernels->width);
}

/* How many of a source's items are less than `word`, and how many equal it. */
static inline ls_filter_counts ls_count_words(const ls_kernels *kernels, const ls_source *source,
                                              ls_item_range items, int64_t word) {
  const ls_cpu_filter filter = {.word = word, .passes_below = 1, .end_tie = INT64_MAX};
  return kernels->select->filter_items(source, items, &filter, (ls_items){0});
}

/* The position of the item that is number `tie` among those equal to `word`. */
static inline int64_t ls_position_of_tie(const ls_kernels *kernels, const ls_source *source,
                                         int64_t word, int64_t tie) {
  const ls_cpu_filter filter = {.word = word, .first_tie = tie, .end_tie = tie + 1};
  int64_t found, position = 0;
  kernels->select->filter_items(source, (ls_item_range){0, source->length}, &filter,
                                (ls_items){(char *)&found, &position});
  return position;
}

#endif
