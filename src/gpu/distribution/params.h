/* What the planner of the on-chip distribution sort and its kernels agree on. The sample sort's
 * kernels move and sort their tiles by the same code, so they share most of it. */
#ifndef LS_GPU_DISTRIBUTION_PARAMS_H
#define LS_GPU_DISTRIBUTION_PARAMS_H

#include "gpu/common/bins.h"
#include "gpu/common/compact.h"
#include "gpu/common/transfer.h"

/* What one trip through memory reads and writes. Indices that are written but not read are made. */
typedef struct ls_pass {
  ls_codec codec;
  uint64_t ignored;
  uint32_t inner_rows;
  int32_t value_unit;    /* Values move in parts of this many bytes. */
  int32_t early_payload; /* LS_VALUES or LS_INDICES if all that is read beside the keys is those, 4
                            contiguous bytes each. They then load while the keys are ordered. Else
                            LS_KEYS. */
  int32_t vector_values; /* Whether values move whole, as aligned vectors, and not in place. */
  int32_t integers;      /* Whether the keys are. */
  ls_compact_operand from[LS_TRANSFERS], to[LS_TRANSFERS];
} ls_pass;

LS_INLINE int ls_reads_payload(const ls_pass *pass) {
  return pass->from[LS_VALUES].width || pass->from[LS_INDICES].width;
}

/* A block sorts a row, or each in turn of its share of a list of segments. */
typedef struct ls_distribution_params {
  uint32_t rows, length;
  uint32_t prefetch_rows; /* A block asks the cache for the row so many on, unless this is 0. */
  int32_t relative_indices;
  ls_bin_counts *bin_counts; /* NULL for rows */
  const ls_binned_segment *segments;
  uint32_t size_class;
  ls_pass pass;
} ls_distribution_params;

/* The most threads in a block of an instance. */
#define LS_SORTING_THREADS(architecture, items, threads) \
  ((items) > 4 ? LS_UNCROWDED_THREADS(architecture, threads) : (threads))

/* Shared memory opens with this many bytes, for reductions, scans and the block's job. */
enum { LS_COLLECTIVE_BYTES = 1792 };

/* A bin of more keys than this is heavy. Lighter ones are cheaper to sort than to split. */
enum { LS_LIGHT_BIN_KEYS = 16 };

/* Next is a side area that holds in turn 4 cells a thread, a record of up to 32 bytes for each
 * heavy bin, and a 16-bit origin for each item. */
LS_INLINE uint32_t ls_side_bytes(uint32_t threads, uint32_t items) {
  return threads * ls_max32(2 * items, 16) + 32;
}

/* Then come a word for each item, which first holds its counter, and 4 bytes of payload. */
LS_INLINE uint32_t ls_distribution_shared_bytes(uint32_t threads, uint32_t items,
                                                uint32_t code_bits, int payload) {
  return LS_COLLECTIVE_BYTES + ls_side_bytes(threads, items) +
         threads * items * (code_bits / 8 + (payload ? 4 : 0));
}

#endif
