/* Sorts the tiles of rows with indices or values, or of 64-bit keys. */
#include "gpu/tile/row_io.h"

#include "gpu/tile/pairs.h"

LS_KERNEL(LS_NAME, LS_THREADS, ls_tile_params) {
  ls_launch_dependents();
  ls_sort_job(LS_PARAMS, ls_block());
}
