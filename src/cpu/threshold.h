/* Finds the word of a given rank in an array, with a team. */
#ifndef LS_CPU_THRESHOLD_H
#define LS_CPU_THRESHOLD_H

#include "cpu/sieve.h"
#include "cpu/threads.h"

/* Spoils the words. */
ls_threshold ls_find_threshold(ls_team team, const ls_kernels *kernels, char *words, int64_t count,
                               int64_t rank);

#endif
