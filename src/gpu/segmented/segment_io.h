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

LS_DEVICE char *ls_own_elements(const ls_tile_params *params, const ls_tile *tile,
                                const ls_operand *operand) {
  return ls_row_start(&params->problem.rows, operand, tile->first_row) +
         (tile->first_position + ls_own_position(tile)) * operand->step;
}

/* Each 32 lanes go through their own 32 x LS_ITEMS items together. Where another segment may start,
 * they ask its first thread where it lies. `own` is the address of this thread's first item. */
LS_DEVICE void ls_move_items(ls_move move, const ls_tile *tile, const char *own, int64_t step,
                             int width) {
  enum { BATCH = 8, LEAST_STEPS = 2 * LS_SHORT / LS_LANES };
  const uint32_t thread = ls_here(ls_thread()), lane = thread % LS_LANES;
  const uint64_t first_index = move.first_position;
  const int fills_batch = tile->team * LS_ITEMS >= BATCH * LS_LANES;
  int slot = (int)ls_slot((thread - lane) * LS_ITEMS + lane, LS_ITEMS);
  LS_ROLLED for (int done = 0; done < LS_ITEMS; done += BATCH, slot += BATCH * LS_PADDED_LANES) {
    const uint32_t opener = (uint32_t)done * (LS_LANES / LS_ITEMS);
    const int first_valid = (int)ls_shuffle_in_32((uint32_t)tile->valid, opener);
    if (fills_batch && !ls_ballot(first_valid > 0)) continue;
    char *at[BATCH], *next = NULL;
    uint64_t bits[BATCH];
    int real[BATCH], left = 0;
    LS_UNROLL for (int i = 0; i < BATCH; i++, next += LS_LANES * step, left -= LS_LANES) {
      const int own_slot = slot + i * LS_PADDED_LANES;
      if (!i || (i % LEAST_STEPS == 0 && !fills_batch)) {
        const uint32_t owner = opener + i * (LS_LANES / LS_ITEMS);
        left = (i ? (int)ls_shuffle_in_32((uint32_t)tile->valid, owner) : first_valid) - (int)lane;
        next = (char *)(uintptr_t)(ls_shuffle64_in_32((uintptr_t)own, owner) + lane * step);
        if (move.action == LS_STORE_POSITION)
          move.first_position = ls_shuffle64_in_32(first_index, owner);
      }
      real[i] = left > 0;
      at[i] = ls_global_here(next);
      if (move.action != LS_LOAD) {
        bits[i] = ls_stored_bits(&move, own_slot, width);
        bits[i] = width == 8 ? (uint64_t)ls_here64((int64_t)bits[i]) : ls_here((uint32_t)bits[i]);
      } else if (width >= LS_WORD_BYTES) {
        ls_copy_async_if(real[i], ls_wide_slot(&move, own_slot, width), at[i], width);
      } else {
        bits[i] = real[i] ? ls_read_word(at[i], width) : 0;
      }
    }
    LS_UNROLL for (int i = 0; i < BATCH; i++) {
      if (move.action != LS_LOAD && real[i]) ls_write_bits(at[i], bits[i], width);
      if (move.action == LS_LOAD && width < LS_WORD_BYTES)
        move.slots[slot + i * LS_PADDED_LANES] = (ls_word)bits[i];
    }
  }
}

/* Moves `width` bytes at `offset` of each element. A barrier must follow a load. Loading the keys
 * also asks the cache for the values. */
LS_DEVICE void ls_move_tile(const ls_tile_params *params, const ls_tile *tile,
                            const ls_operand *operand, ls_access access, int offset, int width,
                            ls_move move) {
  (void)access;
  const int positions = move.action == LS_STORE_POSITION,
            widest = positions || move.in_parts ? 8 : LS_WORD_BYTES;
  const char *own = ls_own_elements(params, tile, operand) + offset;
  if (params->bins.relative_indices) move.first_position = 0;
  LS_UNROLL for (int each = positions ? 4 : 1; each <= widest; each *= 2) {
    if (ls_has_width(width, each)) ls_move_items(move, tile, own, operand->step, each);
  }
  if (move.action != LS_LOAD) return;
  const ls_operand *values = &params->problem.values;
  if (!move.in_parts && values->width && tile->valid > 0) {
    const char *first = ls_own_elements(params, tile, values);
    ls_prefetch(first);
    ls_prefetch(first + (ls_min32((uint32_t)tile->valid, LS_ITEMS) - 1) * values->step);
  }
  ls_copy_wait();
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
