/* The tuning of the cards that make small inputs take the paths for huge or rare ones. */
#ifndef BACKENDS_RETUNE_H
#define BACKENDS_RETUNE_H

#include "gpu/tuning.h"
#include "harness/backend.h"

static inline void tune_for_small_buckets(ls_tuning *tuning) {
  tuning->sample_light_keys_per_sm = 0;
  tuning->partition_blocks_per_sm = 7;
  tuning->bucket_blocks_per_sm = 9;
  tuning->one_level_max_buckets = 3;
  tuning->presorted_min_keys_per_sm = 0;
  tuning->row_comparisons_per_round = 1;
  tuning->invert_min_rows_per_sm = 1;
  tuning->invert_block_threads = 64;
  tuning->invert_buckets = 4;
  tuning->group_one_launch_max_ids = 0;
  tuning->bracket_min_length = UINT32_MAX; /* so that the radix select keeps its share of tests */
}

static inline void tune_for_overflows(ls_tuning *tuning) {
  tuning->sample_light_keys_per_sm = 0;
  tuning->partition_blocks_per_sm = 4;
  tuning->bucket_blocks_per_sm = 14;
  tuning->one_level_max_buckets = 10;
  tuning->sample_fill_percent = 400;
  tuning->sample_bucket_samples = 8;
  tuning->invert_block_threads = 64;
  tuning->bracket_sigma_tenths = 0;
  tuning->bracket_fill_percent = 300;
  tuning->bracket_threads_per_sm = tuning->bracket_shared_threads = 0;
  tuning->bracket_shared_rows_percent = 300;
  tuning->bracket_shared_min_length = 0;
  tuning->bracket_cluster_sm_percent = 800;
  tuning->bracket_cluster_max_slice_bytes = 1 << 15;
}

static inline void tune_for_radix_segments(ls_tuning *tuning) {
  tuning->sample_min_key_bits = UINT32_MAX;
}

typedef void (*retuner)(ls_tuning *tuning);

/* NULL for a card with no tuning of its own. */
static inline retuner retuner_of(test_card card) {
  if (card == RADIX_SEGMENTS_CARD) return tune_for_radix_segments;
  if (card == SMALL_BUCKETS_CARD) return tune_for_small_buckets;
  return card == OVERFLOW_CARD ? tune_for_overflows : NULL;
}

#endif
