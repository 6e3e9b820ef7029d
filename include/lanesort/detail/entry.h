/* Entries are what comparison sorts move: a code, then perhaps a position, then perhaps a value,
 * side by side in registers. This file compares them, and sorts those of one thread.
 *
 * A comparator sends the lesser entry to the lower wire and leaves equal ones alone. So padding,
 * which starts on the highest wires, stays there even where it ties with a key. */
#ifndef LANESORT_DETAIL_ENTRY_H
#define LANESORT_DETAIL_ENTRY_H

#include "key.h"
#include "network.h"

#if LS_ON_GPU || defined(__CUDACC__) /* whose host pass must see the same globals */
#include "bitonic.h"
#endif

#define LS_MOST_WIDTH (2 * LS_MOST_WORDS + 1)

typedef struct ls_entries {
  ls_spec spec; /* a copy, since compilers see through a pointer in a struct too late to unroll */
  uint32_t *words;
  int items, width;
  int by_position; /* whether the word after the code breaks ties */
  int descending;  /* for a user's comparator; codes have the direction built in */
  uint32_t valid;  /* positions from here on are padding, which a user's comparator never sees */
} ls_entries;

LS_INLINE uint32_t *ls_entry(const ls_entries *entries, int i) {
  return entries->words + (size_t)i * (size_t)entries->width;
}

LS_INLINE int ls_has_padding(const ls_entries *entries) {
  return entries->valid < (uint32_t)(entries->spec.items * entries->spec.threads);
}

/* Whether an entry is just a 32-bit code. */
LS_INLINE int ls_is_word(const ls_entries *entries) {
  return entries->spec.type && entries->width == 1;
}

LS_INLINE int ls_precedes(const ls_entries *entries, const uint32_t *a, const uint32_t *b) {
  const ls_spec *spec = &entries->spec;
  const int count = spec->key_words, earlier = entries->by_position && a[count] < b[count];
  if (!spec->type) {
    if (ls_has_padding(entries) && ls_max32(a[count], b[count]) >= entries->valid)
      return a[count] < b[count];
    uint32_t left[LS_MOST_WORDS], right[LS_MOST_WORDS];
    const int turned = earlier != entries->descending;
    LS_UNROLL for (int w = 0; w < count; w++) {
      left[w] = turned ? b[w] : a[w];
      right[w] = turned ? a[w] : b[w];
    }
    return spec->less(left, right) != earlier;
  }
  if (count == 1 && entries->by_position)
    return ((uint64_t)a[0] << 32 | a[1]) < ((uint64_t)b[0] << 32 | b[1]);
  const uint64_t x = ls_get_number(a, count), y = ls_get_number(b, count);
  return (x < y) | ((x == y) & earlier);
}

/* to = flag ? from : to */
LS_INLINE void ls_take_entry(const ls_entries *entries, int flag, uint32_t *to,
                             const uint32_t *from) {
  LS_UNROLL for (int w = 0; w < entries->width; w++) {
#if LS_ON_GPU
    to[w] = ls_side_select(flag, from[w], to[w]);
#else
    to[w] = (uint32_t)ls_choose(flag, from[w], to[w]);
#endif
  }
}

/* One comparator; `turn` counts them. */
LS_INLINE void ls_order_entries(const ls_entries *entries, int low, int high, int turn) {
  uint32_t *a = ls_entry(entries, low), *b = ls_entry(entries, high), old[LS_MOST_WIDTH];
  ls_copy_words(old, a, entries->width);
  if (ls_is_word(entries)) {
#if LS_ON_GPU
    ls_order_words(a, b, turn);
#else
    (void)turn;
    *a = ls_min32(*old, *b);
    *b = ls_max32(*old, *b);
#endif
    return;
  }
  const int swap = ls_precedes(entries, b, a);
#if LS_ON_GPU /* half of the work on each pipe */
  LS_UNROLL for (int w = 0; w < entries->width; w++) a[w] = ls_either(swap, b[w], a[w]);
#else
  ls_take_entry(entries, swap, a, b);
#endif
  ls_take_entry(entries, swap, b, old);
}

/* Runs a network on the entries from `first` on. */
LS_INLINE void ls_run_network(const ls_entries *entries, ls_network network, int first) {
  LS_UNROLL for (int turn = 0; turn < network.size; turn++) {
    ls_order_entries(entries, first + ls_low_wire(network, turn),
                     first + ls_high_wire(network, turn), turn);
  }
}

#endif
