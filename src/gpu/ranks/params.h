/* What the planners of the calls on ranks and their kernels agree on. */
#ifndef LS_GPU_RANKS_PARAMS_H
#define LS_GPU_RANKS_PARAMS_H

#include "gpu/common/bins.h"
#include "ranks/problems.h"

enum { LS_PICKED_LIST_ITEMS = 128 };

/* Takes items [first_item, first_item + items) from segments that were sorted. */
typedef struct ls_ranks_pick_params {
  const ls_bin_counts *bin_counts; /* of a ragged sort; else NULL */
  const char *keys, *indices;      /* in rows that lie end to end */
  int32_t index_width;
  int64_t first_item, items;
  ls_ranks_problem problem;
  uint64_t list[LS_PICKED_LIST_ITEMS]; /* those items, if the problem lists them */
} ls_ranks_pick_params;

#endif
