/* Partitions several ranges of a row's words at once, in place, with a team. */
#ifndef LS_CPU_SORT_PARALLEL_PARTITION_H
#define LS_CPU_SORT_PARALLEL_PARTITION_H

#include "cpu/sort/phase.h"
#include "cpu/sort/plan.h"

enum { LS_PIECES_PER_THREAD = 4, LS_MAX_RANGES = LS_PIECES_PER_THREAD * LS_MAX_TEAM };

typedef struct ls_word_range {
  int64_t begin, end;
  int64_t least, greatest; /* bounds on its words */
  int64_t pivot;           /* words above it are high */
  int64_t boundary;        /* where the high words should start, and afterwards where they do */
  int pieces;              /* that it is to become */
  int slices; /* 0 to leave it alone, 1 for one thread, else an even number up to twice `pieces` */
  int first_slice; /* is set by the partition */
} ls_word_range;

/* Half of a range's slices lie on each side of its boundary, and each needs LS_LEAST_PARTITION
 * words. `make`, if any, writes the words first; it needs every range to have several slices. */
void ls_partition_in_team(const ls_sorter *sorter, ls_fused_phase make, ls_word_range *ranges,
                          int count);

#endif
