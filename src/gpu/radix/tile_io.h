/* How a pass's blocks go through the tiles, and bring a tile's operands on chip. A pass has only as
 * many blocks as run at once, so one with nothing to do costs next to nothing. */
#ifndef LS_GPU_RADIX_TILE_IO_H
#define LS_GPU_RADIX_TILE_IO_H

#include "gpu/radix/schedule.h"

enum { LS_TILE = LS_THREADS * LS_ITEMS, LS_CACHE_LINE = 128 };

typedef struct ls_radix_tile {
  uint32_t number, row, count;
  int64_t first; /* position */
} ls_radix_tile;

LS_DEVICE ls_onesweep_state *ls_state(void) { return (ls_onesweep_state *)ls_shared(); }

LS_DEVICE ls_long_segment ls_segment_around(const ls_radix_params *params, uint32_t tile) {
  return ls_radix_segment(params, ls_segment_of_tile(params, tile));
}

LS_DEVICE ls_radix_tile ls_radix_tile_at(const ls_radix_params *params, uint32_t number) {
  const ls_long_segment segment = ls_segment_around(params, number);
  const int64_t done = (int64_t)(number - segment.first_tile) * LS_TILE;
  const ls_radix_tile tile = {number, segment.row,
                              (uint32_t)ls_min64(segment.length - done, LS_TILE),
                              segment.start + done};
  return tile;
}

/* Whether the tile is the first of its segment. */
LS_DEVICE int ls_opens(const ls_radix_params *params, const ls_radix_tile *tile) {
  return params->longs ? ls_segment_around(params, tile->number).first_tile == tile->number
                       : !tile->first;
}

/* The index of the tile's first item. */
LS_DEVICE int64_t ls_first_index(const ls_radix_params *params, const ls_radix_tile *tile) {
  return tile->first -
         (params->relative_indices ? ls_segment_around(params, tile->number).start : 0);
}

/* The code at the position before that of item i > 0. */
LS_DEVICE ls_word ls_previous_code(const ls_word *codes, int i) {
  const uint32_t lane = ls_thread() % LS_LANES;
  return ls_shuffle_word_in_32(lane == 31 ? codes[i - 1] : codes[i], (lane + 31) % LS_LANES);
}

/* The number of the block's next tile is in its state after a barrier. Draw it only when ready to
 * start: later tiles wait for its counts, and drawing it one phase ahead made a pass half as slow
 * again. */
LS_DEVICE void ls_draw_ticket(const ls_radix_params *params) {
  if (!ls_thread()) ls_state()->ticket = ls_atomic_add(&params->summary->tickets[params->pass], 1);
}

/* Asks the cache for a tile of a contiguous operand. */
LS_DEVICE void ls_prefetch_tile(const ls_radix_params *params, int place, int operand,
                                const ls_radix_tile *tile) {
  const ls_operand *from = &params->places[place][operand];
  if (!from->width || from->step != from->width) return;
  const char *start = ls_element(params, place, operand, tile->row, tile->first);
  uint32_t at = ls_here(ls_thread()) * LS_CACHE_LINE;
  LS_ROLLED for (; at < tile->count * from->width; at += LS_THREADS * LS_CACHE_LINE) {
    ls_prefetch(start + at);
  }
}

/* Starts to copy `count` elements to shared memory, end to end. */
LS_DEVICE void ls_start_staging(const char *from, int64_t stride, int width, uint32_t count,
                                char *to) {
  const uint32_t thread = ls_here(ls_thread());
  uint32_t done = 0;
  if (stride == width && (uintptr_t)from % 16 == 0) {
    const uint32_t bytes = ls_min32(count * width / 16 * 16, LS_TILE * LS_WORD_BYTES);
    LS_UNROLL for (uint32_t at = 0; at < LS_TILE * LS_WORD_BYTES; at += 16 * LS_THREADS) {
      ls_copy_async_if(at + 16 * thread < bytes, to + 16 * thread + at, from + 16 * thread + at,
                       16);
    }
    done = bytes >> ls_lowest_bit((uint32_t)width);
  }
  LS_UNROLL for (int each = 1; each <= LS_WORD_BYTES; each *= 2) {
    if (!ls_has_width(width, each) || done == count) continue;
    LS_UNROLL_4 for (uint32_t item = done + thread; item < count; item += LS_THREADS) {
      if (each < 4) ls_write_bits(to + item * each, ls_read_bits(from + item * stride, each), each);
      if (each >= 4) ls_copy_async(to + item * each, from + item * stride, each);
    }
  }
}

LS_DEVICE void ls_stage_tile(const char *from, int64_t stride, int width, uint32_t count,
                             char *to) {
  ls_start_staging(from, stride, width, count, to);
  ls_copy_wait();
  ls_sync_block();
}

/* Moves one part of an operand's tile to the same positions, or to their mirror images. */
LS_DEVICE void ls_copy_part(const ls_radix_params *params, const ls_pass *pass,
                            const ls_radix_tile *tile, int operand, int offset) {
  const int read = ls_read_unit(params, pass->from, operand), reverses = pass->kind == LS_REVERSE;
  const int written = ls_read_unit(params, pass->to, operand);
  char *staged = (char *)(ls_state() + 1);
  if (read) {
    ls_stage_tile(ls_element(params, pass->from, operand, tile->row, tile->first) + offset,
                  params->places[pass->from][operand].step, read, tile->count, staged);
  }
  const ls_long_segment segment = ls_segment_around(params, tile->number);
  const int64_t first =
      reverses ? 2 * segment.start + segment.length - 1 - tile->first : tile->first;
  const uint64_t index = (uint64_t)ls_first_index(params, tile);
  const int64_t stride = params->places[pass->to][operand].step * (reverses ? -1 : 1);
  char *to = ls_element(params, pass->to, operand, tile->row, first) + offset;
  LS_UNROLL_4 for (uint32_t item = ls_thread(); item < tile->count; item += LS_THREADS) {
    const uint64_t bits = read ? ls_read_bits(staged + item * read, read) : index + item;
    ls_write_bits(to + item * stride, bits, written);
  }
  ls_sync_block();
}

/* A pass that copies or reverses. */
LS_DEVICE void ls_copy_rows(const ls_radix_params *params, const ls_pass *pass) {
  LS_ROLLED for (uint32_t number = ls_block(); number < ls_radix_tiles(params);
                 number += ls_blocks()) {
    const ls_radix_tile tile = ls_radix_tile_at(params, number);
    LS_ROLLED for (int operand = LS_KEYS; operand < LS_TRANSFERS; operand++) {
      const int width = params->places[pass->to][operand].width;
      LS_ROLLED for (int offset = 0; offset < width;
                     offset += ls_read_unit(params, pass->to, operand)) {
        ls_copy_part(params, pass, &tile, operand, offset);
      }
    }
  }
}

#endif
