/* What the radix planner and its kernels agree on.
 *
 * The host never learns what the keys look like, so it launches as many passes as any keys could
 * need. The histogram and the scan leave a summary of the keys, and each pass works out from it
 * what it has to do, which may be nothing. */
#ifndef LS_GPU_RADIX_PARAMS_H
#define LS_GPU_RADIX_PARAMS_H

#include "gpu/common/bins.h"
#include "gpu/common/params.h"
#include "gpu/common/transfer.h"

enum { LS_DIGIT_BITS = 8, LS_BINS = 1 << LS_DIGIT_BITS, LS_MOST_PASSES = 20 };

/* Where an operand can be. It lies in the odd buffer when an odd number of passes is left. */
enum { LS_EVEN_BUFFER, LS_ODD_BUFFER, LS_INPUT, LS_OUTPUT, LS_PLACES };

/* Facts about all rows together. Digit 0 is the lowest byte of a code's word. */
typedef struct ls_key_summary {
  uint32_t segments, tiles; /* The long segments of a ragged sort, and their tiles. */
  uint32_t varying;         /* a bit for each digit that is not constant in some row */
  uint32_t falls, rises;    /* whether some row is not in order, and not in reverse order */
  uint32_t leading;         /* a bit for each digit that some row cannot leave to the local sort */
  uint64_t overflowed;      /* whether the local sort gave up */
  uint32_t tickets[LS_MOST_PASSES];
} ls_key_summary;

typedef struct ls_radix_params {
  const uint32_t *only_if; /* as in ls_radix_job */
  ls_key_summary *summary;
  uint64_t *counts;                    /* by row, digit of the key and bin; then the bins' starts */
  uint64_t *statuses;                  /* The look-back's words, by tile and bin. */
  uint32_t first_row, row_count;       /* The batch of rows that these tables serve. */
  uint32_t tile, tiles_per_row, tiles; /* The keys in a onesweep tile, and the tiles. */
  uint32_t copies_log;                 /* The histogram has 1 << this many copies of a counter. */
  uint32_t pass;                       /* The number of this launch. */
  uint32_t lead_passes;                /* The passes before the local sort; 0 if there is none. */
  uint32_t largest_group;              /* The most keys in a group for which a hybrid is tried. */
  uint32_t most_samples;               /* The most keys sampled in a row: a power of two. */
  int32_t ties, in_place;
  int32_t value_unit; /* values move in parts of this many bytes */
  ls_codec codec;
  uint64_t ignored;

  /* In a ragged sort, its long segments take the place of rows. Else these are NULL. */
  const ls_bin_counts *bin_counts;
  const ls_long_segment *longs;
  uint32_t *owners; /* for each tile, its segment */
  int32_t relative_indices;

  ls_rows rows;
  ls_operand places[LS_PLACES][LS_TRANSFERS]; /* the input's indices have no width */
} ls_radix_params;

/* A onesweep pass's shared memory opens with this. */
typedef struct ls_onesweep_state {
  int64_t offsets[LS_BINS]; /* from a bin's places in the tile to its places in the row */
  uint32_t sums[LS_LANES];
  uint32_t ticket, byte, padding[2];
} ls_onesweep_state;

/* Then come each warp's counters, a word for each item, and with ties a tag. */
#define LS_ONESWEEP_SHARED_BYTES(threads, items, code_bits, ties)             \
  ((uint32_t)sizeof(ls_onesweep_state) + (threads) / LS_LANES * LS_BINS * 4 + \
   (threads) * (items) * ((code_bits) / 8 + ((ties) ? 4 : 0)))

/* The scan's shared memory opens with this. A word for each sample follows. */
typedef struct ls_radix_scan_state {
  float shares[8];
  uint32_t sums[LS_LANES];
} ls_radix_scan_state;

/* The local sort has a key, a 32-bit word and a 16-bit origin for each item, and a little more. */
enum { LS_LOCAL_SORT_EXTRA_BYTES = 2048 };

#define LS_LOCAL_SORT_SHARED_BYTES(items, code_bits) \
  ((items) * ((code_bits) / 8 + 6) + LS_LOCAL_SORT_EXTRA_BYTES)

#endif
