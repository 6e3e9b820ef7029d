/* What the radix planner and its kernels agree on.
 *
 * The host never learns what the keys look like, so it launches as many steps as any keys could
 * need. The first kernels leave a survey of the keys, and each step works out from it what it has
 * to do, which may be nothing. */
#ifndef LS_KERNELS_RADIX_PARAMS_H
#define LS_KERNELS_RADIX_PARAMS_H

#include "params.h"

enum { LS_DIGIT_BITS = 8, LS_BINS = 1 << LS_DIGIT_BITS, LS_MOST_STEPS = 20 };

/* A block of these kernels has exactly its instance's threads, and as many blocks run at once on a
 * multiprocessor as make up this number. */
enum { LS_RESIDENT_THREADS = 1024 };

/* Where an operand can be. It lies in the odd buffer when an odd number of steps is left. */
enum { LS_EVEN_BUFFER, LS_ODD_BUFFER, LS_INPUT, LS_OUTPUT, LS_PLACES };

/* Facts about all rows together. Digit 0 is the lowest byte of a code's word. */
typedef struct ls_survey {
  uint32_t segments, tiles; /* of a ragged sort */
  uint32_t varying;         /* a bit for each digit that is not constant in some row */
  uint32_t falls, rises;    /* whether some row is not in order, and not in reverse order */
  uint32_t leading;         /* a bit for each digit that some row cannot leave to the finish */
  uint64_t overflowed;      /* whether the finish gave up */
  uint32_t tickets[LS_MOST_STEPS];
} ls_survey;

typedef struct ls_radix_params {
  ls_survey *survey;
  uint64_t *counts;                    /* by row, digit of the key and bin; then the bins' starts */
  uint64_t *statuses;                  /* by tile and bin */
  uint32_t first_row, row_count;       /* of the batch that these tables serve */
  uint32_t tile, tiles_per_row, tiles; /* of a partition */
  uint32_t copies_log;                 /* of each counter, in radix_count */
  uint32_t step;                       /* the number of this launch, */
  uint32_t lead_steps;                 /* and how many come before the finish; 0 if there is none */
  uint32_t largest_group;              /* that the survey should expect of a hybrid */
  uint32_t most_samples;               /* of a row: a power of two */
  int32_t ties, in_place;
  int32_t value_unit; /* values move in parts of this many bytes */
  ls_codec codec;
  uint64_t ignored;

  /* In a ragged sort, its long segments take the place of rows. Else these are NULL. */
  const ls_census *census;
  const ls_long_segment *longs;
  uint32_t *owners; /* for each tile, its segment */
  int32_t relative_indices;

  ls_rows rows;
  ls_operand places[LS_PLACES][LS_TRANSFERS]; /* the input's indices have no width */
} ls_radix_params;

/* A partition's shared memory opens with this. */
typedef struct ls_partition_state {
  int64_t offsets[LS_BINS]; /* from a bin's places in the tile to its places in the row */
  uint32_t sums[32];
  uint32_t ticket, byte, padding[2];
} ls_partition_state;

/* Then come each warp's counters, a word for each item, and with ties a tag. */
LS_INLINE uint32_t ls_partition_shared_bytes(uint32_t threads, uint32_t items, uint32_t code_bits,
                                             int ties) {
  return (uint32_t)sizeof(ls_partition_state) + threads / 32 * LS_BINS * 4 +
         threads * items * (code_bits / 8 + (ties ? 4 : 0));
}

/* The survey's shared memory opens with this. A word for each sample follows. */
typedef struct ls_survey_state {
  float shares[8];
  uint32_t sums[32];
} ls_survey_state;

/* The finish has a key, a 32-bit word and a 16-bit origin for each item, and a little more. */
enum { LS_FINISH_EXTRA_BYTES = 2048 };

LS_INLINE uint32_t ls_finish_shared_bytes(uint32_t items, uint32_t code_bits) {
  return items * (code_bits / 8 + 6) + LS_FINISH_EXTRA_BYTES;
}

/* ---- clear ---- */

typedef struct ls_clear_params {
  uint64_t *words;
  int64_t count;
} ls_clear_params;

/* ---- tally_count and tally_fill ---- */

typedef struct ls_tally_params {
  uint64_t *ends; /* by row and code: how many of the row's codes are no greater */
  int64_t slab_length, slabs_per_row;
  uint32_t part_bins; /* the codes that one block counts */
  ls_codec codec;
  ls_rows rows;
  ls_operand keys; /* the input, then the output */
} ls_tally_params;

/* 32 sums, a counter for each bin, and one for the codes beyond them. */
LS_INLINE uint32_t ls_tally_shared_bytes(uint32_t bins) { return (32 + bins + 1) * 4; }

#endif
