/* Zeroes a table, since the workspace comes dirty. Unlike a driver's fill, it can overlap the
 * launches on either side of it. */
#include "gpu/common/params.h"
#include "gpu/common/word.h"

LS_KERNEL(LS_NAME, LS_THREADS, ls_clear_params) {
  const ls_clear_params *params = LS_PARAMS;
  ls_grid_dependency_wait();
  const int64_t threads = (int64_t)ls_blocks() * ls_threads();
  int64_t at = (int64_t)ls_block() * ls_threads() + ls_thread();
  for (; at < params->count; at += threads) params->words[at] = 0;
}
