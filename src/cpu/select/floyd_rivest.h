/* Finds the word of a given rank in an array, with a team. */
#ifndef LS_CPU_SELECT_FLOYD_RIVEST_H
#define LS_CPU_SELECT_FLOYD_RIVEST_H

#include "cpu/select/kernels.h"
#include "cpu/threads/tasks.h"

/* Spoils the words. */
ls_threshold ls_find_threshold(ls_cpu_team team, const ls_kernels *kernels, char *words,
                               int64_t count, int64_t rank);

#endif
