/* Writes the padding of a ragged top-k after its sort, in which a key that sorts last stood in. */
#include "gpu/select/row_view.h"

LS_KERNEL(LS_NAME, LS_THREADS, ls_select_params) {
  const ls_select_params *params = LS_PARAMS;
  const ls_place place = ls_locate_block(params);
  const ls_window window = params->bin_counts ? ls_segment_window(params, place.row)
                                              : ls_row_window(&params->problem, place.row);
  const ls_row_view keys = ls_window_view(&params->problem, place.row, window);
  ls_write_padding(&params->problem, &keys, place, params->blocks_per_row);
}
