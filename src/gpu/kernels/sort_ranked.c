/* Sorts the tiles of rows with indices or values, or of 64-bit keys. */
#include "walk.h"

#include "sort_ranked.h"

LS_KERNEL(LS_NAME, LS_THREADS, ls_tile_params) {
  ls_let_next_kernel_start();
  ls_sort_job(LS_PARAMS, ls_block());
}
