/* ISA dispatch: the kernels are compiled for each instruction set. They work on dense arrays of
 * words: signed 32- or 64-bit integers that hold a key's code, or its leading bits above its
 * position. All that knows of strides or threads is compiled once, and reaches the kernels through
 * these tables.
 */
#ifndef LS_CPU_DISPATCH_H
#define LS_CPU_DISPATCH_H

#include <lanesort/detail/code.h>
#include <stddef.h>

#include "assertion.h"

enum { LS_CACHE_LINE_BYTES = 64 };

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "narrow keys are a number's first bytes");

/* `rows` rows of `length` elements each, back to back. */
typedef struct ls_shape {
  int64_t rows, length;
} ls_shape;

/* A segment of a batch, by its first word and its number of words. */
typedef struct ls_short_segment {
  int32_t start, length;
} ls_short_segment;

/* The segments to sort, in order. None is empty, or in two rows. With no array, each row is one. */
typedef struct ls_segment_list {
  const ls_short_segment *each;
  int64_t count;
} ls_segment_list;

/* Dense keys, with what turns them into codes. */
typedef struct ls_keys {
  const char *data;
  int width;
  const ls_codec *codec;
} ls_keys;

static inline ls_keys ls_keys_from(ls_keys keys, int64_t first) {
  return (ls_keys){keys.data + first * keys.width, keys.width, keys.codec};
}

/* What is known of some left-aligned codes, as signed words: their bounds, and the bits set in any
 * and in all. */
typedef struct ls_code_bounds {
  int64_t least, greatest;
  uint64_t any, all;
} ls_code_bounds;

/* How a code shares a word with a position: its prefix is the top of (code - least) << shift. */
typedef struct ls_packing {
  int64_t least;
  int shift, position_bits;
  int exact; /* whether equal prefixes mean equal codes */
} ls_packing;

/* How many keys, from the first on, never fall; and how many never rise. */
typedef struct ls_run_lengths {
  int64_t rising, falling;
  int all_fall; /* whether every key is less than the one before it */
} ls_run_lengths;

/* Keys that are in order, or in reverse. The items of their sort are those keys or their positions.
 */
typedef struct ls_run {
  ls_keys keys;
  int64_t length;
  int falling, may_tie, of_positions, item_width;
} ls_run;

typedef struct ls_kernels {
  int width; /* of a word, in bytes */
  int lanes; /* words in a vector */
  void (*prepare)(void);

  /* These take 64-bit keys where words have 64 bits, and all narrower keys where they have
   * 32. `encode` and `decode` may work in place when keys are as wide as words. */
  void (*encode)(ls_keys keys, int64_t count, void *words);
  void (*decode)(const ls_codec *codec, const void *words, int64_t count, void *keys, int width);
  ls_code_bounds (*find_bounds)(ls_keys keys, int64_t count);
  /* The bounds of the codes that lie strictly within `outer`. If none does, the least is above the
   * greatest. */
  ls_code_bounds (*find_inner_bounds)(ls_keys keys, int64_t count, ls_code_bounds outer);
  ls_run_lengths (*find_run)(ls_keys keys, int64_t count); /* of more keys than `lanes` */
  /* Writes `count` items of the run's stable sort, from number `begin` on. */
  void (*write_run)(const ls_run *run, int64_t begin, int64_t count, char *to);
  /* Writes the positions of `count` items of each row's stable sort, from number `first` on, for as
   * long as the rows are runs. Returns how many were. Each has more keys than `lanes`. */
  int64_t (*select_from_runs)(ls_keys keys, ls_shape shape, int64_t first, int64_t count,
                              int64_t *positions);
  /* Fills `out` with the merge of the run and of `rest` sorted items, which lie at the end of `out`
   * and come after the run in the row. Items have 4 or 8 bytes. */
  void (*merge_run)(const ls_run *run, int64_t rest, char *out);

  /* Takes keys of any width. Each row's positions count from `first`. */
  void (*pack)(ls_keys keys, ls_shape shape, int64_t first, ls_packing packing, void *words);

  /* From here on, keys and elements start at position 0 and are found by the words' positions. */
  ls_code_bounds (*find_run_bounds)(ls_keys keys, const void *words, int64_t count,
                                    int position_bits);
  void (*repack)(ls_keys keys, int64_t count, ls_packing packing, void *words);
  /* Finishes sorted words whose packing was not exact. Returns what wider words would have saved,
   * as a number of words sorted again. */
  int64_t (*repair)(ls_keys keys, ls_shape shape, ls_segment_list list, int position_bits,
                    void *words);
  /* Writes the words' positions plus `origin`, maybe in place. */
  void (*unpack)(const void *words, int64_t count, int position_bits, int64_t origin, void *indices,
                 int width);
  /* Copies the elements at the words' positions. */
  void (*gather)(const void *words, ls_shape shape, int position_bits, const char *from, char *to,
                 int width);

  void (*sort)(void *words, ls_shape shape);
  void (*sort_segments)(void *words, ls_segment_list list);
  /* Moves the words up to `pivot` to the front, and counts them. Takes LS_LEAST_PARTITION or more.
   */
  int64_t (*partition)(void *words, int64_t count, int64_t pivot);

  const struct ls_select_kernels *select; /* for top-k and kth */
} ls_kernels;

enum {
  LS_LEAST_PARTITION = 256,
  LS_LANE_LENGTH = 32 /* rows up to this are sorted a row a lane */
};

/* The kernels whose words hold a key of `width` bytes. Their instruction set is the one that
 * LANESORT_ISA names if this CPU can run it, else the best that it can. */
const ls_kernels *ls_kernels_for(int width);

/* How much input the caches give a core so fast that prefetching it only costs time. */
int64_t ls_fast_cache_bytes(void);

/* Fills the shuffle controls that move a vector's lanes with a clear mask bit in front of the
 * others: for each mask, `units` source indices a lane. */
void ls_fill_split_table(uint8_t *table, int lanes, int units);

/* Copies a constant number of bytes. A fortified C library would make memcpy a call for each. */
LS_INLINE void ls_copy(void *to, const void *from, size_t bytes) {
  __builtin_memcpy(to, from, bytes);
}

/* Asks for memory that is wanted soon. The address need not be valid. */
LS_INLINE void ls_cpu_prefetch(const void *data, int64_t offset) {
  __builtin_prefetch((const void *)((uintptr_t)data + (uintptr_t)offset), 0, 2);
}

/* The bits needed to write `x`. */
static inline int ls_bit_length(uint64_t x) { return x ? 64 - __builtin_clzll(x) : 0; }

static inline ls_code_bounds ls_empty_bounds(void) {
  return (ls_code_bounds){INT64_MAX, INT64_MIN, 0, UINT64_MAX};
}

static inline ls_code_bounds ls_join_bounds(ls_code_bounds a, ls_code_bounds b) {
  return (ls_code_bounds){a.least < b.least ? a.least : b.least,
                          a.greatest > b.greatest ? a.greatest : b.greatest, a.any | b.any,
                          a.all & b.all};
}

/* Spends the prefix on the bits in which the codes differ. */
static inline ls_packing ls_choose_packing(ls_code_bounds bounds, int word_bits,
                                           int position_bits) {
  LS_ASSERT(bounds.least <= bounds.greatest && position_bits < word_bits);
  const uint64_t varying = bounds.any ^ bounds.all;
  if (!varying) return (ls_packing){bounds.least, 0, position_bits, 1};
  const int top = ls_bit_length((uint64_t)bounds.greatest - (uint64_t)bounds.least);
  const int exact = top - __builtin_ctzll(varying) + position_bits <= word_bits;
  return (ls_packing){bounds.least, 64 - top, position_bits, exact};
}

/* Element `i` of an array of words that are `width` bytes wide. */
static inline int64_t ls_cpu_word_at(const void *words, int width, int64_t i) {
  return width == 4 ? ((const int32_t *)words)[i] : ((const int64_t *)words)[i];
}

#endif
