/* Counting sorts of a batch of dense 8- or 16-bit keys. */
#ifndef LS_CPU_COUNT_H
#define LS_CPU_COUNT_H

#include "cpu/batch.h"
#include "cpu/path.h"

/* Writes the sorted keys, maybe in place. */
void ls_count_keys(const ls_batch *batch, ls_keys keys, char *sorted);

/* Writes the positions of the sorted keys, as words of the plan's width. */
void ls_count_positions(const ls_batch *batch, ls_keys keys, char *words);

#endif
