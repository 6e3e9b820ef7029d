/* Sorts segments of mixed lengths. Those that fit a column wait until there are LANES of one size,
 * a power of two, and are then padded to it and sorted a segment a lane. */
#ifndef LS_CPU_KERNELS_SEGMENTS_H
#define LS_CPU_KERNELS_SEGMENTS_H

#include "cpu/kernels/lanes.h"
#include "cpu/kernels/quicksort.h"

enum { COLUMN_DEPTHS = 6 }; /* sizes from 1 to MAX_COLUMN */

typedef struct waiting {
  int count;
  ls_short_segment segments[LANES];
} waiting;

/* A segment is more than half its size, so two copies of that half cover it with no branch. */
LS_INLINE void copy_segment(word *to, const word *from, int64_t length, int64_t half) {
  ls_copy(to, from, (size_t)half * sizeof(word));
  ls_copy(to + length - half, from + length - half, (size_t)half * sizeof(word));
}

LS_INLINE void sort_padded(word *words, const waiting *group, word *padded, int64_t size) {
  for (int64_t i = 0; i < size; i++) vec_store(padded + i * LANES, vec_fill(WORD_MAX));
  for (int i = 0; i < group->count; i++) {
    const ls_short_segment segment = group->segments[i];
    copy_segment(padded + i * size, words + segment.start, segment.length, size / 2);
  }
  sort_group(padded, size);
  for (int i = 0; i < group->count; i++) {
    const ls_short_segment segment = group->segments[i];
    copy_segment(words + segment.start, padded + i * size, segment.length, size / 2);
  }
}

static void sort_waiting(word *words, waiting *group, int depth, word *padded) {
  LS_UNROLL for (int known = 1; known < COLUMN_DEPTHS; known++) {
    if (depth == known) sort_padded(words, group, padded, 1 << known);
  }
  group->count = 0;
}

static void sort_segments(void *words, ls_segment_list list) {
  _Alignas(vec) word padded[(MAX_COLUMN + 1) * LANES] = {0};
  waiting groups[COLUMN_DEPTHS] = {{0}};
  for (int64_t i = 0; i < list.count; i++) {
    const ls_short_segment segment = list.each[i];
    if (segment.length > MAX_COLUMN) {
      sort_words((word *)words + segment.start, segment.length);
      continue;
    }
    const int depth = ls_bit_length(2 * (uint64_t)segment.length - 1) - 1;
    waiting *group = &groups[depth];
    group->segments[group->count++] = segment;
    if (group->count == LANES) sort_waiting(words, group, depth, padded);
  }
  for (int depth = 1; depth < COLUMN_DEPTHS; depth++) {
    if (groups[depth].count) sort_waiting(words, &groups[depth], depth, padded);
  }
}

#endif
