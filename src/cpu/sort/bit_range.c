/* Extracting costs one pass, and lets a narrow range be counted, or fit beside its position. */
#include "cpu/sort/bit_range.h"

#include <string.h>

typedef struct extraction {
  uint64_t ignored;
  char *ranges;
  int width;
} extraction;

/* The copies take a number's low bytes, which come first. */
LS_INLINE void extract_loop(ls_keys keys, ls_slice part, extraction e, int key_width, int width) {
  const uint64_t direction = keys.codec->direction, bias = keys.codec->bias;
  LS_UNROLL_4 for (int64_t i = part.begin; i < part.begin + part.count; i++) {
    uint64_t key = 0;
    memcpy(&key, keys.data + i * key_width, (size_t)key_width);
    const uint64_t code = ((key << (64 - 8 * key_width)) * direction + bias) & ~e.ignored;
    const uint64_t range = code >> (64 - 8 * width);
    memcpy(e.ranges + i * width, &range, (size_t)width);
  }
}

LS_INLINE void extract_from(ls_keys keys, ls_slice part, extraction e, int key_width) {
  LS_UNROLL for (int width = 1; width <= key_width; width *= 2) {
    if (width == e.width) extract_loop(keys, part, e, key_width, width);
  }
}

static void extract(const ls_sorter *s, ls_slice part, void *argument) {
  const extraction e = *(extraction *)argument;
  switch (s->keys.width) {
    case 1: extract_from(s->keys, part, e, 1); break;
    case 2: extract_from(s->keys, part, e, 2); break;
    case 4: extract_from(s->keys, part, e, 4); break;
    default: extract_from(s->keys, part, e, 8);
  }
}

ls_keys ls_extract_ranges(const ls_sorter *sorter, uint64_t ignored, char *ranges, int width) {
  static const ls_codec ascending = {.direction = 1, .greatest = UINT64_MAX};
  extraction e = {ignored, ranges, width};
  ls_run_phase(sorter, extract, &e);
  return (ls_keys){ranges, width, &ascending};
}
