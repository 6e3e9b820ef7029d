/* Sorts the tiles of rows of keys alone, of up to 32 bits. */
#include "gpu/tile/row_io.h"

#include "gpu/tile/keys.h"

LS_KERNEL(LS_NAME, LS_THREADS, ls_tile_params) {
  ls_launch_dependents();
  ls_sort_job(LS_PARAMS, ls_block());
}
