/* Finds a block's tiles in the bins of a ragged sort, and moves them between operands and shared
 * memory. A class sets the size of its teams, so one launch serves every class that fits a
 * block. */
#ifndef LS_GPU_SEGMENTED_SEGMENT_IO_H
#define LS_GPU_SEGMENTED_SEGMENT_IO_H

enum { LS_BINNED = 1 };
#include "gpu/tile/element_io.h"

typedef struct ls_tile_job {
  uint32_t size, number; /* a class, and which blockful of it */
} ls_tile_job;

LS_DEVICE uint32_t ls_team_log(ls_tile_job job) { return job.size - ls_log(LS_ITEMS); }

LS_DEVICE ls_tile ls_locate_tile(const ls_tile_params *params, ls_tile_job job) {
  const uint32_t team_log = ls_team_log(job);
  const uint64_t at = ((uint64_t)ls_here(job.number) * ls_threads() + ls_thread()) >> team_log;
  ls_binned_segment own = {0, 0};
  if (at < params->bins.bin_counts->counts[job.size]) own = params->bins.of_class[job.size][at];
  ls_tile tile;
  tile.first_row = (int64_t)(own.row_and_length >> LS_CLASSES);
  tile.first_position = own.start;
  tile.rows = 1;
  tile.length = own.row_and_length % (1 << LS_CLASSES);
  tile.team = 1u << team_log;
  tile.position_bits = job.size;
  tile.valid = (int)tile.length - (int)ls_own_position(&tile);
  return tile;
}

/* 32 lanes go along the `count` elements from `at`, whose items start at `item`. */
LS_DEVICE void ls_move_piece(const ls_move *move, char *at, int64_t stride, int width,
                             uint32_t item, int count) {
  enum { BATCH = 4 };
  const uint32_t lane = ls_here(ls_thread()) % LS_LANES;
  ls_element_at element = {ls_global(at + lane * stride), NULL, ls_slot(item + lane, LS_ITEMS)};
  int left = count - (int)lane;
  LS_ROLLED for (; left > LS_LANES * (BATCH - 1); left -= LS_LANES * BATCH) {
    LS_UNROLL for (int i = 0; i < BATCH;
                   i++, element.at += LS_LANES * stride, element.slot += LS_PADDED_LANES) {
      ls_move_element(move, element, width);
    }
  }
  LS_ROLLED for (; left > 0; left -= LS_LANES, element.at += LS_LANES * stride,
                             element.slot += LS_PADDED_LANES) {
    ls_move_element(move, element, width);
  }
}

/* Moves `width` bytes at `offset` of each element. A barrier must follow a load. Each 32 lanes take
 * their teams' segments, or their piece of one, in turn. */
LS_DEVICE void ls_move_tile(const ls_tile_params *params, const ls_tile *tile,
                            const ls_operand *operand, ls_access access, int offset, int width,
                            ls_move move) {
  (void)access;
  const int positions = move.action == LS_STORE_POSITION,
            widest = positions || move.in_parts ? 8 : LS_WORD_BYTES;
  const char *own = ls_row_start(&params->problem.rows, operand, tile->first_row) + offset +
                    (tile->first_position + ls_own_position(tile)) * operand->step;
  const uint64_t first_index = params->bins.relative_indices ? 0 : move.first_position;
  LS_UNROLL for (int each = positions ? 4 : 1; each <= widest; each *= 2) {
    if (each != width) continue;
    LS_ROLLED for (uint32_t lane = 0; lane < LS_LANES; lane += tile->team) {
      const int valid = (int)ls_shuffle_in_32((uint32_t)tile->valid, lane);
      if (positions) move.first_position = ls_shuffle64_in_32(first_index, lane);
      ls_move_piece(&move, (char *)(uintptr_t)ls_shuffle64_in_32((uintptr_t)own, lane),
                    operand->step, each, (ls_thread() / LS_LANES * LS_LANES + lane) * LS_ITEMS,
                    valid < LS_LANES * LS_ITEMS ? valid : LS_LANES * LS_ITEMS);
    }
  }
  if (move.action == LS_LOAD) ls_copy_wait();
}

LS_DEVICE void ls_sort_job(const ls_tile_params *params, ls_tile_job job);

/* Blocks take turns at the launch's classes, from the longest segments down. */
LS_DEVICE void ls_sort_bins(const ls_tile_params *params) {
  const ls_bin_counts *bin_counts = params->bins.bin_counts;
  ls_grid_dependency_wait();
  if (bin_counts->bad) return;
  ls_tile_job job = {params->position_bits, ls_block()};
  while (job.size >= params->least_class) {
    const uint64_t threads = bin_counts->counts[job.size] << ls_team_log(job);
    const uint32_t jobs = (uint32_t)((threads + ls_threads() - 1) >> ls_log(ls_threads()));
    if (job.number < jobs) {
      ls_sort_job(params, job);
      ls_sync_block();
      job.number += ls_blocks();
    } else {
      job.number -= jobs;
      job.size--;
    }
  }
}

#endif
