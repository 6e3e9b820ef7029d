/* Writes the padding of a ragged top-k after its sort, in which a key that sorts last stood in. */
#include "line.h"

LS_KERNEL(LS_NAME, LS_THREADS, ls_select_params) {
  const ls_select_params *params = LS_PARAMS;
  const ls_place place = ls_locate_block(params);
  const ls_line keys = ls_key_line(&params->problem, place.row);
  ls_write_padding(&params->problem, &keys, place, params->blocks_per_row);
}
