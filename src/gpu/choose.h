/* Plans and launches the choice of a selection's items. They come out in order of position, or
 * sorted where that is cheap; select.c sorts the rest. */
#ifndef LS_GPU_CHOOSE_H
#define LS_GPU_CHOOSE_H

#include "gpu/kernels/select_params.h"
#include "gpu/plan.h"

typedef enum ls_method {
  LS_BY_WARPS,  /* select_short */
  LS_BY_BLOCKS, /* summarize for each level, if any, then select */
  LS_BY_SLABS   /* slab_count and slab_narrow for each digit, then slab_collect */
} ls_method;

typedef struct ls_choice {
  ls_method method;
  ls_kernel kernel; /* the instance of select, and its block */
  uint32_t threads;
  ls_select_params params;
} ls_choice;

/* Always, but for segments that are many and short, or that give thousands of items. */
int ls_can_choose(const ls_select_problem *problem, const ls_gpu_limits *limits);

/* Takes what scratch memory it needs from the arena. `params.sorts` says whether it sorts.
 * With offsets, `params.census` must be filled in before ls_choose. */
void ls_plan_choice(ls_choice *choice, const ls_select_problem *problem,
                    const ls_gpu_limits *limits, ls_arena *arena);

/* No less than is taken for this problem or a smaller one. */
size_t ls_choice_bound(const ls_select_problem *problem, const ls_gpu_limits *limits);

lanesort_status ls_choose(ls_choice *choice, const ls_gpu *gpu);

#endif
