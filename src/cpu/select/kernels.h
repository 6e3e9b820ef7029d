/* The kernels of a selection, which each instruction set has for both widths of word. They read a
 * row as words, find a threshold among some of them, and filter out the items that reach it. */
#ifndef LS_CPU_SELECT_KERNELS_H
#define LS_CPU_SELECT_KERNELS_H

#include "cpu/dispatch.h"

enum {
  LS_MAX_LANES = 16,       /* arrays of words need room for this many more, which are read */
  LS_MAX_GROUP_BITS = 6,   /* a group has up to 2^6 keys */
  LS_MINIMUM_OVERRUN = 64, /* words that repeated_minimum may read past a row */
  LS_CHUNK_KEYS = LS_MAX_LANES << LS_MAX_GROUP_BITS /* so many keys are encoded at a time */
};

/* Items in order of position: keys at any stride, or dense words. */
typedef struct ls_source {
  const char *data;
  int64_t length, stride; /* the second in bytes */
  int width;
  const ls_codec *codec;    /* NULL for words */
  const int64_t *positions; /* NULL if they count from 0 */
} ls_source;

/* Items `begin` to `end` - 1 of a source. `begin` is a multiple of LS_CHUNK_KEYS. */
typedef struct ls_item_range {
  int64_t begin, end;
} ls_item_range;

typedef struct ls_items {
  char *words;
  int64_t *positions;
} ls_items;

/* A word, and how many of those it was chosen from are less. */
typedef struct ls_threshold {
  int64_t word, below;
} ls_threshold;

/* Lets through the items below `word`, and some of those equal to it, counted by position. */
typedef struct ls_cpu_filter {
  int64_t word;
  int passes_below;
  int64_t first_tie, end_tie;
  int group_bits;
  const void *minima; /* of the source's groups; NULL to look at every item */
} ls_cpu_filter;

typedef struct ls_filter_counts {
  int64_t below, ties; /* the items that passed, less than the threshold and equal to it */
} ls_filter_counts;

typedef struct ls_select_kernels {
  /* Writes the least word of each group of `items` to its place among those of the whole source.
   * A group is one lane of 2^group_bits consecutive vectors, so items past the last whole vector
   * are in none. With `group_bits` zero, every item is a group. */
  void (*group_minima)(const ls_source *source, ls_item_range items, int group_bits, void *minima);

  /* The word that sorting would put at `rank`. Leaves the words in another order. */
  ls_threshold (*quickselect)(void *words, int64_t count, int64_t rank);

  /* Writes the items that pass, in order of position; or only counts them, if `out` has no arrays.
   */
  ls_filter_counts (*filter_items)(const ls_source *source, ls_item_range items,
                                   const ls_cpu_filter *filter, ls_items out);

  /* Writes the positions of the first `need` items of each row's sort, `need` apart; that is under
   * 64. Spoils the words. */
  void (*repeated_minimum)(void *words, ls_segment_list rows, int64_t need, int64_t *positions);
} ls_select_kernels;

#endif
