/* Plans and launches the choice of a selection's items. They come out in order of position, or
 * sorted where that is cheap; plan.c sorts the rest. */
#ifndef LS_GPU_SELECT_PLAN_CHOICE_H
#define LS_GPU_SELECT_PLAN_CHOICE_H

#include "gpu/plan.h"
#include "gpu/select/params.h"

typedef enum ls_method {
  LS_BY_BLOCKS, /* group_minima.c for each level, if any, then block.c */
  LS_BY_GRID    /* grid_histogram.c and grid_narrow.c for each digit, then grid_collect.c */
} ls_method;

typedef struct ls_choice {
  ls_method method;
  ls_kernel kernel; /* The instance of the block select. */
  uint32_t threads;
  ls_select_params params;
} ls_choice;

/* Always, but for segments that are many and short, or that give thousands of items. */
int ls_can_choose(const ls_select_problem *problem, const ls_gpu_limits *limits);

/* Takes what scratch memory it needs from the arena. `params.sorts` says whether it sorts. With
 * offsets, `params.bin_counts` must be filled in before ls_run_choice. */
void ls_plan_choice(ls_choice *choice, const ls_select_problem *problem,
                    const ls_gpu_limits *limits, ls_arena *arena);

/* No less than is taken for this problem or a smaller one. */
size_t ls_choice_bound(const ls_select_problem *problem, const ls_gpu_limits *limits);

lanesort_status ls_run_choice(ls_choice *choice, const ls_gpu *gpu);

#endif
