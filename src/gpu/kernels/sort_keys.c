/* Sorts the tiles of rows of keys alone, of up to 32 bits. */
#include "walk.h"

#include "sort_keys.h"

LS_KERNEL(LS_NAME, LS_THREADS, ls_tile_params) {
  ls_let_next_kernel_start();
  ls_sort_job(LS_PARAMS, ls_block());
}
