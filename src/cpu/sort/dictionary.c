/* Open addressing with linear probing, in a table so sparse that a key is nearly always in its
 * first slot. Keys are hashed by their bits, so only the distinct ones are ever encoded. */
#include "cpu/sort/dictionary.h"

#include <string.h>

enum {
  SLOTS = 1 << LS_DICTIONARY_SLOT_BITS,
  MAX_PROBES = 8,   /* bounds the time on keys that collide */
  FREE_ENTRIES = 32 /* after so many, at most every other key may be new */
};

LS_INLINE uint64_t key_at(const char *keys, int width, int64_t i) {
  return width == 4 ? ((const uint32_t *)keys)[i] : ((const uint64_t *)keys)[i];
}

/* Fibonacci hashing. */
LS_INLINE uint64_t first_slot(uint64_t key) {
  return (key ^ key >> 32) * 0x9e3779b97f4a7c15U >> (64 - LS_DICTIONARY_SLOT_BITS);
}

/* The slot that holds a key, or else the free one that would. */
LS_INLINE uint64_t find_slot(const ls_dictionary *d, uint64_t key) {
  uint64_t slot = first_slot(key);
  while (d->keys[d->slots[slot]] != key && d->slots[slot]) slot = (slot + 1) % SLOTS;
  return slot;
}

/* Returns the number of the last entry, or 0 if it gave up. */
LS_INLINE int count_entries(ls_dictionary *d, const char *keys, int width, int64_t count,
                            int64_t *counts) {
  int last = 0;
  for (int64_t i = 0; i < count; i++) {
    const uint64_t key = key_at(keys, width, i), slot = find_slot(d, key);
    if (!d->slots[slot]) {
      if (++last == LS_DICTIONARY_ENTRIES || last > FREE_ENTRIES + i / 2 ||
          (slot - first_slot(key)) % SLOTS >= MAX_PROBES)
        return 0;
      d->slots[slot] = (uint8_t)last;
      d->keys[last] = key;
      counts[last] = 0;
    }
    counts[d->slots[slot]]++;
  }
  return last;
}

int ls_fill_dictionary(ls_dictionary *dictionary, ls_keys keys, int64_t count, int64_t *counts) {
  int64_t of_entries[LS_DICTIONARY_ENTRIES];
  uint64_t codes[LS_DICTIONARY_ENTRIES];
  memset(dictionary->slots, 0, sizeof dictionary->slots);
  dictionary->keys[0] = 0;
  const int last = keys.width == 4 ? count_entries(dictionary, keys.data, 4, count, of_entries)
                                   : count_entries(dictionary, keys.data, 8, count, of_entries);
  if (!last) return 0;
  for (int i = 1; i <= last; i++) {
    const uint64_t key = dictionary->keys[i];
    codes[i] =
        keys.width == 4 ? ls_encode32(keys.codec, (uint32_t)key) : ls_encode64(keys.codec, key);
  }
  memset(counts, 0, LS_DICTIONARY_ENTRIES * sizeof *counts);
  for (int i = 1; i <= last; i++) {
    int bin = 0;
    for (int j = 1; j <= last; j++) bin += codes[j] < codes[i];
    dictionary->bins[i] = (uint8_t)bin;
    counts[bin] += of_entries[i];
  }
  return 1;
}

LS_INLINE void look_up(const ls_dictionary *d, const char *keys, int width, int64_t count,
                       uint32_t *bins) {
  for (int64_t i = 0; i < count; i++)
    bins[i] = d->bins[d->slots[find_slot(d, key_at(keys, width, i))]];
}

void ls_look_up(const ls_dictionary *dictionary, ls_keys keys, int64_t count, uint32_t *bins) {
  if (keys.width == 4) {
    look_up(dictionary, keys.data, 4, count, bins);
  } else {
    look_up(dictionary, keys.data, 8, count, bins);
  }
}
