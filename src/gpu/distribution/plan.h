/* Plans and launches the on-chip distribution sort of rows, or of binned segments. */
#ifndef LS_GPU_DISTRIBUTION_PLAN_H
#define LS_GPU_DISTRIBUTION_PLAN_H

#include "gpu/distribution/params.h"
#include "gpu/plan.h"

/* Whether every operand of the problem has a compact form. */
int ls_is_compact(const ls_sort_problem *problem);

/* A pass of the problem between two sets of operands, each in the order of LS_KEYS and the rest. */
ls_pass ls_make_pass(const ls_sort_problem *problem, const ls_operand *const *from,
                     const ls_operand *const *to);

/* The threads of an instance that hold `keys`, in whole warps. */
uint32_t ls_threads_for(ls_kernel kernel, int64_t keys);

/* The most that its registers allow on this card. */
uint32_t ls_most_sorting_threads(ls_kernel kernel, const ls_gpu_limits *limits);

/* Whether it can sort rows or segments of up to `length` keys, and faster than a network would. */
int ls_distribution_suits(const ls_sort_problem *problem, int64_t length,
                          const ls_gpu_limits *limits);
int ls_distribution_suits_class(const ls_sort_problem *problem, uint32_t size_class,
                                const ls_gpu_limits *limits);

lanesort_status ls_distribute_rows(const ls_sort_problem *problem, const ls_gpu *gpu);

/* Sorts the segments of one class, of which there are at most `most`. */
lanesort_status ls_distribute_segments(const ls_sort_problem *problem, const ls_bins *bins,
                                       uint32_t size_class, int64_t most, const ls_gpu *gpu);

#endif
