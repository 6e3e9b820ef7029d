/* Sorts rows that start with a long run, rising or falling, in about the time to copy them. */
#ifndef LS_CPU_SORT_PRESORTED_H
#define LS_CPU_SORT_PRESORTED_H

#include "cpu/sort/phase.h"

/* Where a sorter's result goes, and how the keys that are in no run get there. */
typedef struct ls_run_output {
  char *items; /* the sorted keys, maybe in place; or the words, which get bare positions */
  int of_positions;
  /* Sorts `count` of the sorter's keys from `first` on as one row, whose positions count from 0.
   * It is NULL where that is as quick as a merge. */
  void (*sort_rest)(const ls_sorter *sorter, int64_t first, int64_t count, const void *context);
  const void *context;
} ls_run_output;

/* Sorts the rows up to the first that has no such run, and returns how many those are. */
int64_t ls_sort_presorted(const ls_sorter *sorter, ls_run_output output);

#endif
