/* Plans and launches the on-chip sort of tiles: whole rows, the pieces of long ones, or binned
 * segments. */
#ifndef LS_GPU_TILE_PLAN_H
#define LS_GPU_TILE_PLAN_H

#include "gpu/common/bins.h"
#include "gpu/plan.h"

/* The longest tile that fits on chip. It depends on the keys' width and on whether they are alone,
 * and is a power of two. */
uint32_t ls_longest_tile(const ls_sort_problem *problem, const ls_gpu_limits *limits);

/* The longest tile with which a strided axis is still read coalesced; also a power of two. */
uint32_t ls_longest_coalesced_tile(const ls_sort_problem *problem, const ls_gpu_limits *limits);

/* `tile_length` is the rows' length, or a smaller power of two. Indices count from the row's start.
 */
lanesort_status ls_sort_tiles(const ls_sort_problem *problem, uint32_t tile_length,
                              const ls_gpu *gpu);

/* Sorts whole rows, with ties and no values, and writes only items [first, first + count) of each.
 * Either `first` is 0 or `count` is 1. */
lanesort_status ls_sort_and_trim(const ls_sort_problem *problem, uint32_t first, uint32_t count,
                                 const ls_gpu *gpu);

/* The longest segment of a ragged sort that fits on chip; a power of two. */
uint32_t ls_longest_binned(const ls_sort_problem *problem, const ls_gpu_limits *limits);

/* The `run_class` of ls_bins. */
uint32_t ls_run_class(const ls_ragged_problem *problem, const ls_gpu_limits *limits);

/* Sorts the segments of every class, with a launch for each size of block. */
lanesort_status ls_sort_binned(const ls_ragged_problem *problem, const ls_bins *bins,
                               const ls_gpu *gpu);

#endif
