/* Counting sorts of keys of 8 or 16 bits. `counts` has room for a table for each thread. */
#ifndef LS_CPU_SORT_COUNTING_H
#define LS_CPU_SORT_COUNTING_H

#include "cpu/sort/phase.h"

/* Writes the sorted keys, maybe in place. */
void ls_count_keys(const ls_sorter *sorter, int64_t *counts, char *sorted);

/* Makes the words the positions of the sorted keys. */
void ls_count_positions(const ls_sorter *sorter, int64_t *counts);

/* The same for wider keys, whose codes the first 8 bits of this packing's prefix tell apart. */
void ls_count_prefixes(const ls_sorter *sorter, ls_packing packing);

/* The same for one row of wider keys on one thread, if few are distinct. Returns whether they are.
 */
int ls_count_few_distinct(const ls_sorter *sorter);

#endif
