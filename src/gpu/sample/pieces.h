/* Finds where a block's items lie, when they are the pieces of a bucket. The block marks the first
 * position of each piece in a bitmap, and an item finds its piece by counting the marks up to its
 * own position. So every lane has work, however long or short the pieces are. */
#ifndef LS_GPU_SAMPLE_PIECES_H
#define LS_GPU_SAMPLE_PIECES_H

#include "gpu/common/tickets.h"
#include "gpu/distribution/io.h"
#include "gpu/sample/params.h"

typedef struct ls_piece_span {
  uint32_t offset, count; /* within its tile */
} ls_piece_span;

/* Where the bucket starts in tile number `tile` of its segment. */
LS_DEVICE const uint16_t *ls_offsets_in(const ls_sample_level *level, const ls_bucket *bucket,
                                        uint32_t tile) {
  return ls_offset_of(level, bucket->first_tile + tile, bucket->first);
}

LS_DEVICE ls_piece_span ls_piece_in(const ls_sample_level *level, const ls_bucket *bucket,
                                    uint32_t tile) {
  const uint16_t *offsets = ls_offsets_in(level, bucket, tile);
  const ls_piece_span piece = {offsets[0],
                               (uint32_t)offsets[bucket->count * LS_TILE_GROUP] - offsets[0]};
  return piece;
}

/* Asks the cache for the offsets that a later block will want of this thread's tile. Blocks that
 * sort go along the buckets, and blocks that partition along the tiles. */
LS_DEVICE void ls_prefetch_offsets(const ls_sample_params *params, const ls_bucket *bucket,
                                   ls_pieces pieces, uint32_t tile) {
  const uint32_t buckets = params->prefetch_tiles * (bucket->count > 1 ? bucket->count : 0);
  if (!buckets) tile += params->prefetch_tiles * (pieces.end - pieces.first);
  if (tile < bucket->tiles && bucket->first + buckets <= params->source.most_buckets)
    ls_prefetch(ls_offsets_in(&params->source, bucket, tile) + buckets * LS_TILE_GROUP);
}

typedef struct ls_piece_sums {
  uint32_t count;  /* of the pieces' items, which may be more than the block holds */
  uint32_t before; /* the items of their tiles that are in earlier buckets */
  uint32_t marks;  /* the pieces that are not empty */
} ls_piece_sums;

/* It follows the job in shared memory. */
typedef struct ls_piece_state {
  uint32_t counts[LS_LANES], marks[LS_LANES], offsets[LS_LANES]; /* sums, by warp */
  ls_piece_sums sums;
  ls_pieces rest; /* what did not fit the block */
  uint32_t tie_count;
  uint32_t following_job; /* of this block */
} ls_piece_state;

typedef char
    ls_piece_state_fits[sizeof(ls_collectives) + sizeof(ls_io_job) + sizeof(ls_piece_state) <=
                                LS_COLLECTIVE_BYTES
                            ? 1
                            : -1];

LS_DEVICE ls_piece_state *ls_shared_piece_state(void) {
  return (ls_piece_state *)(ls_shared_job() + 1);
}

typedef struct ls_piece_map {
  uint32_t *marks;  /* a bit for each position */
  uint32_t *shifts; /* for each mark, from a position to its offset in the segment */
} ls_piece_map;

/* Marks this thread's piece, which follows the `earlier` ones. */
LS_DEVICE void ls_mark_piece(ls_piece_span piece, ls_pieces from_here, uint32_t tile_keys,
                             ls_piece_sums earlier, ls_piece_map map) {
  const int position = (int)earlier.count, capacity = (int)ls_capacity();
  if (piece.count && position < capacity) {
    const uint32_t marked = position < 0 ? 0 : position;
    LS_ASSERT(position + (int)piece.count > 0);
    ls_atomic_or(&map.marks[marked / LS_LANES], 1u << marked % LS_LANES);
    map.shifts[earlier.marks] = from_here.first * tile_keys + piece.offset - position;
  }
  from_here.skip = (uint32_t)(capacity - position);
  if (position <= capacity && from_here.skip < piece.count)
    ls_shared_piece_state()->rest = from_here;
}

/* Fills the map, whose memory must be free, a thread a piece. The sums are whole only from the
 * start of a bucket: elsewhere it stops once the block is full, or a bucket of many runs would take
 * quadratic time. Ends with a barrier. */
LS_DEVICE ls_piece_sums ls_map_pieces(const ls_sample_params *params, const ls_bucket *bucket,
                                      ls_pieces pieces, ls_piece_map map) {
  ls_piece_state *state = ls_shared_piece_state();
  const uint32_t lane = ls_thread_here() % LS_LANES, warp = ls_thread_here() / LS_LANES;
  ls_piece_sums sums = {0 - pieces.skip, 0, 0};
  if (ls_thread_here() < ls_capacity() / LS_LANES) map.marks[ls_thread_here()] = 0;
  LS_ROLLED for (uint32_t first = pieces.first; ls_any_in_warp(first < pieces.end);
                 first += ls_threads_here()) {
    const ls_pieces from_here = {first + ls_thread_here(), pieces.end, 0};
    const int takes_part = ls_any_in_warp(from_here.first < pieces.end);
    ls_piece_span piece = {0, 0};
    ls_piece_sums own = {0, 0, 0};
    if (takes_part) {
      if (from_here.first < pieces.end) {
        piece = ls_piece_in(&params->source, bucket, from_here.first);
        ls_prefetch_offsets(params, bucket, pieces, from_here.first);
      }
      own.count = ls_inclusive_scan_of_32(piece.count);
      own.marks = ls_count_ones(ls_ballot_of_32(piece.count != 0) << (LS_LANES - 1 - lane));
      own.before = ls_sum_of_32(piece.offset);
      if (lane == LS_LANES - 1) {
        state->counts[warp] = own.count;
        state->marks[warp] = own.marks;
        state->offsets[warp] = own.before;
      }
    }
    ls_sync_block();
    if (takes_part) {
      own.count += sums.count + ls_sum_of_32(lane < warp ? state->counts[lane] : 0);
      own.marks += sums.marks + ls_sum_of_32(lane < warp ? state->marks[lane] : 0);
      own.before += sums.before + ls_sum_of_32(lane < warp ? state->offsets[lane] : 0);
      if (from_here.first + 1 == ls_min32(pieces.end, first + ls_threads_here())) state->sums = own;
      own.count -= piece.count;
      own.marks -= 1;
      ls_mark_piece(piece, from_here, params->tile_keys, own, map);
    }
    ls_sync_block();
    sums = state->sums;
    if ((pieces.first || pieces.skip) && (int)sums.count > (int)ls_capacity()) break;
  }
  return sums;
}

/* For warps that have items. */
LS_DEVICE void ls_mapped_shifts(ls_piece_map map, uint32_t *shifts) {
  const uint32_t lane = ls_thread_here() % LS_LANES,
                 first_word = ls_thread_here() / LS_LANES * LS_ITEMS;
  const uint32_t up_to_lane = UINT32_MAX >> (LS_LANES - 1 - lane);
  const ls_counter_quad *marks = (const ls_counter_quad *)map.marks;
  uint32_t earlier = 0;
  LS_ROLLED for (uint32_t quad = lane; quad < first_word / 4; quad += LS_LANES) {
    const ls_counter_quad four = marks[quad];
    LS_UNROLL for (int i = 0; i < 4; i++) earlier += ls_count_ones(four.counter[i]);
  }
  uint32_t at = 4 * ls_sum_of_32(earlier) - 4; /* in bytes */
  LS_UNROLL for (int quad = 0; quad < LS_ITEMS / 4; quad++) {
    const ls_counter_quad four = marks[first_word / 4 + quad];
    LS_UNROLL for (int i = 0; i < 4; i++) {
      const uint32_t own = ls_here(at + 4 * ls_count_ones(four.counter[i] & up_to_lane));
      shifts[4 * quad + i] = *(const uint32_t *)((const char *)map.shifts + own);
      at = ls_here(at + 4 * ls_count_ones(four.counter[i]));
    }
  }
}

#endif
