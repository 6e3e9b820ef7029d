/* The two buffers between which each operand of a long sort goes back and forth. */
#ifndef LS_GPU_BUFFERS_H
#define LS_GPU_BUFFERS_H

#include "gpu/plan.h"

/* The width of an operand between passes. Indices travel in 32 bits where they fit. */
int32_t ls_carried_width(const ls_sort_problem *problem, int operand);

/* The last pass reads buffer 1, so buffer 0 can lie in an output whose rows are contiguous, and a
 * sort of `one_pass` needs none. Operands that the problem lacks are left alone. */
void ls_take_buffers(ls_operand buffers[LS_TRANSFERS][2], const ls_sort_problem *problem,
                     int one_pass, ls_arena *arena);

/* The most that they take, at any strides. */
size_t ls_buffers_bound(const ls_sort_problem *problem);

#endif
