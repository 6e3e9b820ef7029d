/* Long rows that lie across memory are transposed, sorted, and transposed back. */
#ifndef LS_GPU_TRANSPOSE_PLAN_H
#define LS_GPU_TRANSPOSE_PLAN_H

#include "gpu/plan.h"

/* Whether any operand lies across memory, and all can be transposed. */
int ls_transposes(const ls_sort_problem *problem);

/* The same sort on operands that lie along memory. It runs in place in each copy, which can then be
 * one of its two buffers, so the whole stays within ls_buffers_bound. */
ls_sort_problem ls_transposed_sort(const ls_sort_problem *problem, ls_arena *arena);

/* The copies before that sort, and after it. */
lanesort_status ls_transpose_inputs(const ls_sort_problem *problem, const ls_sort_problem *along,
                                    const ls_gpu *gpu);
lanesort_status ls_transpose_outputs(const ls_sort_problem *problem, const ls_sort_problem *along,
                                     const ls_gpu *gpu);

#endif
