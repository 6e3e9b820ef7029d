/* Plans and launches a top-k or kth in one read of each row, against bounds from a sample. */
#ifndef LS_GPU_BRACKET_PLAN_H
#define LS_GPU_BRACKET_PLAN_H

#include "gpu/plan.h"

/* Whether it can do the problem, and faster than a radix select would. */
int ls_bracket_suits(const ls_select_problem *problem, const ls_gpu_limits *limits);

/* These two are for a problem that it suits. */
size_t ls_bracket_bytes(const ls_select_problem *problem, const ls_gpu_limits *limits);
lanesort_status ls_select_by_bracket(const ls_select_problem *problem, const ls_gpu *gpu,
                                     void *workspace);

#endif
