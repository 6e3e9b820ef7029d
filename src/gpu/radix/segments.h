/* What the radix sort sorts: whole rows, or the long segments that a ragged sort has binned. Both
 * are segments here, numbered from zero. Positions are always along the row, in the buffers too. */
#ifndef LS_GPU_RADIX_SEGMENTS_H
#define LS_GPU_RADIX_SEGMENTS_H

#include "gpu/common/word.h"
#include "gpu/radix/params.h"

LS_DEVICE uint32_t ls_radix_segments(const ls_radix_params *params) {
  return params->longs ? params->summary->segments : params->row_count;
}

LS_DEVICE uint32_t ls_radix_tiles(const ls_radix_params *params) {
  return params->longs ? params->summary->tiles : params->tiles;
}

LS_DEVICE ls_long_segment ls_radix_segment(const ls_radix_params *params, uint32_t number) {
  if (params->longs) return params->longs[number];
  const ls_long_segment row = {0, params->rows.length, params->first_row + number,
                               number * params->tiles_per_row};
  return row;
}

LS_DEVICE uint32_t ls_segment_of_tile(const ls_radix_params *params, uint32_t tile) {
  if (params->longs) return params->owners[tile];
  return params->row_count > 1 ? tile / params->tiles_per_row : 0;
}

/* ---- Equal shares of all keys ---- */

/* What is left of a block's share starts `done` keys into a segment. Binned ones count as padded to
 * whole tiles, since that is how they are found. */
typedef struct ls_share {
  uint32_t segment;
  int64_t done, left;
} ls_share;

/* Moves on by `count` keys, and to the next segment if that ends one of `length`. */
LS_DEVICE void ls_advance(const ls_radix_params *params, ls_share *share, int64_t count,
                          int64_t length) {
  share->done += count;
  share->left -= count;
  if (share->done < length) return;
  if (params->longs)
    share->left -= params->tile - 1 - (length - 1) % params->tile - (share->done - length);
  share->segment++;
  share->done = 0;
}

/* Shares start at multiples of `unit`. */
LS_DEVICE ls_share ls_block_share(const ls_radix_params *params, uint32_t unit) {
  const int64_t length = params->rows.length;
  const int64_t keys =
      params->longs ? (int64_t)params->summary->tiles * params->tile : params->row_count * length;
  const int64_t units = (keys + unit - 1) / unit, first = units * ls_block() / ls_blocks() * unit;
  const int64_t end = (int64_t)ls_min64(units * (ls_block() + 1) / ls_blocks() * unit, keys);
  ls_share share = {0, 0, end - first};
  if (share.left <= 0) return share;
  if (!params->longs) {
    share.segment = (uint32_t)(first / length);
    share.done = first - share.segment * length;
    return share;
  }
  share.segment = params->owners[first / params->tile];
  const ls_long_segment *own = &params->longs[share.segment];
  share.done = first - (int64_t)own->first_tile * params->tile;
  ls_advance(params, &share, 0, own->length);
  return share;
}

#endif
