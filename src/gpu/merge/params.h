/* What the planner and the kernels of merge path agree on. */
#ifndef LS_GPU_MERGE_PARAMS_H
#define LS_GPU_MERGE_PARAMS_H

#include "gpu/common/transfer.h"

/* Merges each pair of neighbouring sorted runs. A row's last pair may be short. */
typedef struct ls_merge_params {
  int64_t first_block;
  int64_t run_length, pair_length; /* The length of the first run, and of both. */
  int64_t blocks_per_pair, blocks_per_row;
  int32_t rows_first; /* whether blocks go through the rows first, else along each row */
  uint32_t team_log;  /* In short.c, 1 << this many threads share a row. */

  /* If not NULL, partition.c has left here how much of the first run comes before each block's
   * share of `share` items. There is then one pair a row. */
  uint32_t share;
  int64_t *partitions;

  ls_codec codec;
  uint64_t ignored;
  ls_rows rows;
  ls_transfer transfers[LS_TRANSFERS];
} ls_merge_params;

/* A word and a 16-bit source for each item, then the two ends of the block's share. */
LS_INLINE uint32_t ls_merge_shared_bytes(uint32_t threads, uint32_t items, uint32_t code_bits) {
  return threads * items * (code_bits / 8 + 2) + 16;
}

#endif
