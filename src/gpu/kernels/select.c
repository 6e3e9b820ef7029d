/* Top-k and kth of one row a block. */
#include "descent.h"

LS_KERNEL(LS_NAME, LS_THREADS, ls_select_params) {
  const ls_select_params *params = LS_PARAMS;
  const int64_t row = params->first_block + ls_block();
  const int level = (int)ls_thread();
  /* The caller's operands were ready before the call's first kernel began. */
  if (level <= params->top_level) {
    const ls_line keys = ls_key_line(&params->problem, row);
    ls_row_facts()->lines[level] = level ? ls_level_line(params, row, &keys, level) : keys;
  }
  ls_descend(params, params->top_level, 0);
}
