/* Sorts listed segments with indices or values, or of 64-bit keys. */
#include "listed.h"

#include "sort_ranked.h"

LS_KERNEL(LS_NAME, LS_THREADS, ls_tile_params) { ls_sort_lists(LS_PARAMS); }
