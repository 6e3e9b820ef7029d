/* Plans the inverse of a long order, by invert.c. */
#ifndef LS_GPU_TABLES_PLAN_INVERT_H
#define LS_GPU_TABLES_PLAN_INVERT_H

#include "gpu/plan.h"
#include "gpu/tables/params.h"

/* The workspace, or 0 for an order so short that a plain scatter is faster, or for no `out`. */
size_t ls_invert_bytes(int64_t rows, const ls_series *out, const ls_gpu_limits *limits);

/* Whether it takes the job from a plain scatter. */
int ls_invert_serves(int64_t rows, const ls_series *out, const ls_gpu_limits *limits);

/* The caller sets the first fields of `params`, as far as `heads_before`. */
lanesort_status ls_invert(ls_invert_params params, const ls_gpu *gpu, void *workspace);

#endif
