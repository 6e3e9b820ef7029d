/* Plans and launches the sample sort of long rows, or of the long segments of a ragged sort. */
#ifndef LS_GPU_SAMPLE_PLAN_H
#define LS_GPU_SAMPLE_PLAN_H

#include "gpu/plan.h"
#include "gpu/sample/params.h"

typedef struct ls_level_plan {
  ls_sample_level level;
  ls_launch splitters, partition;
  int64_t segments, tiles, buckets; /* the most that there can be */
} ls_level_plan;

typedef struct ls_sample_plan {
  const ls_sort_problem *problem;
  const ls_bins *bins; /* NULL for rows */
  int levels;
  ls_level_plan of_level[LS_SAMPLE_LEVELS];
  ls_launch buckets;
  ls_sample_state *state;
  ls_overflow *overflows;
  uint32_t *declined; /* The caller may set this, for one row; see ls_sample_params. */
  ls_operand buffers[LS_TRANSFERS][2];
} ls_sample_plan;

/* Returns whether it serves the problem: its rows, or with `bins` up to `most_longs` segments. If
 * so, it takes its buffers and tables from the arena. The tables take at most `table_bytes`. */
int ls_plan_sample_sort(ls_sample_plan *made, const ls_sort_problem *problem, const ls_bins *bins,
                        int64_t most_longs, size_t table_bytes, const ls_gpu_limits *limits,
                        ls_arena *arena);

/* The output of indices may serve as a buffer, and be overwritten outside the long segments. */
lanesort_status ls_gpu_sample_sort(const ls_sample_plan *made, const ls_gpu *gpu);

#endif
