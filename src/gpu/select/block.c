/* Top-k and kth of one row a block. */
#include "gpu/select/block.h"

LS_KERNEL(LS_NAME, LS_THREADS, ls_select_params) {
  const ls_select_params *params = LS_PARAMS;
  const int64_t row = params->first_block + ls_block();
  const int level = (int)ls_thread();
  /* The caller's operands were ready before the call's first kernel began. */
  if (level <= params->top_level) {
    const ls_row_view keys = ls_key_view(&params->problem, row);
    ls_row_facts()->views[level] = level ? ls_level_view(params, row, &keys, level) : keys;
  }
  ls_block_select(params, params->top_level, 0);
}
