/* Sorts listed segments of keys alone, of up to 32 bits. */
#include "listed.h"

#include "sort_keys.h"

LS_KERNEL(LS_NAME, LS_THREADS, ls_tile_params) { ls_sort_lists(LS_PARAMS); }
