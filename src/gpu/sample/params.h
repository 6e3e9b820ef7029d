/* What the planner and the kernels of the sample sort agree on.
 *
 * A row lies in sorted runs, each with 32 evenly spaced samples. In the order of code and then
 * position, every `bucket_samples`-th sample opens a bucket. This is regular sampling (Shi and
 * Schaeffer, 1992): whatever the keys, a bucket has under (bucket_samples + runs) x spacing. */
#ifndef LS_GPU_SAMPLE_PARAMS_H
#define LS_GPU_SAMPLE_PARAMS_H

#include "gpu/common/transfer.h"
#include "gpu/tile/params.h"

enum { LS_SAMPLES_LOG = 5, LS_MOST_RUNS = 128 };

typedef struct ls_sample_params {
  int64_t first_block;
  uint32_t runs, run_log, buckets, bucket_samples;
  uint32_t *cuts; /* by row, bucket and run: where the bucket starts; unset for the first */
  int32_t value_unit;
  ls_sort_problem problem; /* whose inputs are the runs */
  ls_operand indices;      /* of the runs, in 32 bits */
} ls_sample_params;

LS_INLINE uint32_t ls_run_length(const ls_sample_params *params, uint32_t run) {
  return ls_min32((uint32_t)params->problem.rows.length - (run << params->run_log),
                  1u << params->run_log);
}

/* Runs are sampled out of step, or those of like keys would all be cut at about the same few. */
LS_INLINE uint32_t ls_sample_position(const ls_sample_params *params, uint32_t run,
                                      uint32_t sample) {
  const uint32_t spacing_log = params->run_log - LS_SAMPLES_LOG;
  return (sample << spacing_log) + (run * 0x9e37 % 0x10000 << spacing_log >> 16);
}

LS_INLINE uint32_t ls_samples_of(const ls_sample_params *params, uint32_t run) {
  const uint32_t spacing = 1u << (params->run_log - LS_SAMPLES_LOG);
  return (ls_run_length(params, run) + spacing - 1 - ls_sample_position(params, run, 0)) >>
         (params->run_log - LS_SAMPLES_LOG);
}

LS_INLINE uint32_t *ls_cuts_of(const ls_sample_params *params, int64_t row, uint32_t bucket) {
  return params->cuts + (row * params->buckets + bucket) * params->runs;
}

/* The shared memory of splitters.c, whose block has the samples of one run. */
typedef struct ls_splitter_state {
  uint64_t codes[LS_LANES];
  uint32_t ranks[LS_LANES];
  uint8_t openers[LS_LANES];              /* the samples that open a bucket */
  uint8_t before[LS_MOST_RUNS][LS_LANES]; /* how many samples of each run come before each */
} ls_splitter_state;

/* That of buckets.c opens with this. Two words a slot follow, as in pairs.h. */
typedef struct ls_bucket_state {
  uint32_t firsts[LS_MOST_RUNS];  /* the item at which each run's piece starts, */
  uint32_t sources[LS_MOST_RUNS]; /* and its position in the row */
  uint32_t sums[2][LS_LANES];
  uint32_t row, first, count, padding; /* `first` is the bucket's position in the result */
} ls_bucket_state;

#endif
