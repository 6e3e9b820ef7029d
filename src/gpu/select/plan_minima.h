/* Plans and makes the levels of group minima, through which a block finds a row's first items. */
#ifndef LS_GPU_SELECT_PLAN_MINIMA_H
#define LS_GPU_SELECT_PLAN_MINIMA_H

#include "gpu/plan.h"
#include "gpu/select/params.h"

/* The entries of the longest view of keys, which starts up to a sector before its window. */
static inline int64_t ls_key_entries(const ls_select_problem *problem) {
  return problem->rows.length + LS_SECTOR_BYTES / problem->keys.width - 1;
}

/* The most entries that a block chooses at a level. */
static inline int64_t ls_wanted_entries(const ls_select_problem *problem, int level) {
  const uint64_t items = ls_min64(problem->first + problem->count, problem->rows.length);
  return (int64_t)ls_max64(items, 1) + ls_spare_entries(problem, level);
}

/* Whether the problem can have levels at all. */
int ls_levels_serve(const ls_select_problem *problem, const ls_gpu_limits *limits);

/* Sets the top level and the groups' sizes. Gives the most candidates that a block then has, for a
 * row or for a typical segment. */
int64_t ls_plan_levels(ls_select_params *params, const ls_gpu_limits *limits);

void ls_take_levels(ls_select_params *params, ls_arena *arena);

/* No less than is taken for this problem or a smaller one. */
size_t ls_levels_bound(const ls_select_problem *problem, const ls_gpu_limits *limits);

lanesort_status ls_make_levels(const ls_select_params *planned, const ls_gpu *gpu);

#endif
