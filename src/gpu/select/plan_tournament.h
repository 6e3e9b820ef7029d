/* Plans and launches the tournaments, which select from short rows in one launch, in sorted order
 * and with no workspace. They take windows, but not offsets. */
#ifndef LS_GPU_SELECT_PLAN_TOURNAMENT_H
#define LS_GPU_SELECT_PLAN_TOURNAMENT_H

#include "gpu/plan.h"

/* The lanes that lanes.c gives a row, or 0 if it does not serve. */
uint32_t ls_lanes_a_row(const ls_select_problem *problem, const ls_gpu_limits *limits);
lanesort_status ls_select_by_lanes(const ls_select_problem *problem, const ls_gpu *gpu);

int ls_warps_serve(const ls_select_problem *problem);
lanesort_status ls_select_by_warps(const ls_select_problem *problem, const ls_gpu *gpu);

#endif
