/* The distinct keys of a row that has few, such as categories, in a hash table. */
#ifndef LS_CPU_SORT_DICTIONARY_H
#define LS_CPU_SORT_DICTIONARY_H

#include "cpu/dispatch.h"

enum { LS_DICTIONARY_ENTRIES = 256, LS_DICTIONARY_SLOT_BITS = 12 };

/* Entries count from 1, in the order in which their keys were first met. */
typedef struct ls_dictionary {
  uint8_t slots[1 << LS_DICTIONARY_SLOT_BITS]; /* each holds an entry, or 0 */
  uint64_t keys[LS_DICTIONARY_ENTRIES];
  uint8_t bins[LS_DICTIONARY_ENTRIES]; /* rise with the keys' codes, and tie where those do */
} ls_dictionary;

/* Lists `count` keys of 4 or 8 bytes, and writes how many fall in each of LS_DICTIONARY_ENTRIES
 * bins. Returns 0, having given up early, if there are too many distinct ones. */
int ls_fill_dictionary(ls_dictionary *dictionary, ls_keys keys, int64_t count, int64_t *counts);

/* Finds the bins of keys that are in the dictionary. */
void ls_look_up(const ls_dictionary *dictionary, ls_keys keys, int64_t count, uint32_t *bins);

#endif
