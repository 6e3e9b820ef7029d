/* Finds a block's tiles in the bins of a ragged sort, and moves them between operands and shared
 * memory. A class sets the size of its teams, so one launch serves every class that fits a
 * block. */
#ifndef LS_GPU_SEGMENTED_SEGMENT_IO_H
#define LS_GPU_SEGMENTED_SEGMENT_IO_H

enum { LS_BINNED = 1 };
#include "gpu/common/tickets.h"
#include "gpu/tile/element_io.h"

typedef struct ls_tile_job {
  uint32_t size, number; /* a class, and which blockful of it */
} ls_tile_job;

LS_DEVICE const ls_binned_params *ls_binned(const ls_tile_params *params) {
  return (const ls_binned_params *)params;
}

LS_DEVICE ls_binned_state *ls_state_of(const ls_tile_params *params) {
  return (ls_binned_state *)((char *)ls_shared() + ls_binned(params)->state_offset);
}

LS_DEVICE int ls_holds_runs(const ls_tile_params *params, const ls_tile *tile) {
  return tile->position_bits <= ls_binned(params)->bins.run_class;
}

LS_DEVICE int ls_counts_from_starts(const ls_tile_params *params) {
  return ls_binned(params)->bins.relative_indices && ls_binned(params)->bins.run_class;
}

LS_DEVICE uint32_t ls_team_log(ls_tile_job job) { return job.size - ls_log(LS_ITEMS); }

LS_DEVICE ls_tile ls_locate_tile(const ls_tile_params *params, ls_tile_job job) {
  job.size = ls_here(job.size);
  const uint32_t team_log = ls_team_log(job);
  const uint64_t at = ((uint64_t)ls_here(job.number) * ls_threads() + ls_thread()) >> team_log;
  ls_binned_segment own = {0, 0};
  if (at < ls_binned(params)->bins.bin_counts->counts[job.size])
    own = ls_binned(params)->bins.of_class[job.size][at];
  ls_tile tile;
  tile.first_row = (int64_t)(own.row_and_length >> LS_CLASSES);
  tile.first_position = own.start;
  tile.rows = 1;
  tile.length = own.row_and_length % (1 << LS_CLASSES);
  tile.team = 1u << team_log;
  tile.position_bits = job.size;
  tile.valid = (int)tile.length - (int)ls_own_position(&tile);
  tile.starts = (uint32_t *)(ls_state_of(params) + 1);
  return tile;
}

LS_DEVICE char *ls_own_elements(const ls_tile_params *params, const ls_tile *tile,
                                const ls_operand *operand) {
  const char *row = ls_binned(params)->offsets.width
                        ? operand->data
                        : ls_row_start(&params->problem.rows, operand, tile->first_row);
  return (char *)row + (tile->first_position + ls_own_position(tile)) * operand->step;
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

/* The same where the 32 lanes are all of one team, and the elements are contiguous. */
LS_DEVICE void ls_move_span(ls_move move, const ls_tile *tile, const char *own, int width) {
  enum { BATCH = 8 };
  const uint32_t thread = ls_here(ls_thread()), lane = thread % LS_LANES;
  int slot = (int)ls_slot((thread - lane) * LS_ITEMS + lane, LS_ITEMS);
  int left = tile->valid + (int)lane * (LS_ITEMS - 1);
  char *at = ls_global_here(own - (int64_t)(lane * (LS_ITEMS - 1) * width));
  LS_ROLLED for (int done = 0; done < LS_ITEMS && ls_ballot(left > 0); done += BATCH) {
    uint64_t bits[BATCH];
    LS_UNROLL for (int i = 0; i < BATCH; i++) {
      const int own_slot = slot + i * LS_PADDED_LANES;
      if (move.action == LS_LOAD) {
        ls_copy_async_if(LS_LANES * i < left, ls_wide_slot(&move, own_slot, width),
                         at + LS_LANES * i * width, width);
      } else {
        bits[i] = ls_stored_bits(&move, own_slot, width);
        bits[i] = width == 8 ? (uint64_t)ls_here64((int64_t)bits[i]) : ls_here((uint32_t)bits[i]);
      }
    }
    LS_UNROLL for (int i = 0; i < BATCH && move.action != LS_LOAD; i++) {
      if (LS_LANES * i < left) ls_write_bits(at + LS_LANES * i * width, bits[i], width);
    }
    slot += BATCH * LS_PADDED_LANES;
    left -= BATCH * LS_LANES;
    at += BATCH * LS_LANES * width;
  }
}

/* Each team goes through the offsets after its run's first, until they pass the run's end. */
LS_DEVICE void ls_mark_starts(const ls_tile_params *params, const ls_tile *tile) {
  enum { BATCH = 4 };
  const uint32_t thread = ls_here(ls_thread()), member = thread & (tile->team - 1);
  tile->starts[thread] = 0;
  if (ls_ballot(!ls_holds_runs(params, tile))) return;
  ls_sync_warp();
  int64_t number = tile->first_row + 1 + member;
  LS_ROLLED for (int within = 1; ls_ballot(within);) {
    int64_t positions[BATCH];
    LS_UNROLL for (int i = 0; i < BATCH; i++, number += tile->team) {
      const int64_t real = (int64_t)ls_min64(number, ls_binned(params)->segments);
      positions[i] = ls_offset(&ls_binned(params)->offsets, real) - tile->first_position;
    }
    LS_UNROLL for (int i = 0; i < BATCH; i++) {
      const uint32_t position = (uint32_t)positions[i];
      within = tile->length && positions[i] < tile->length;
      if (within && position)
        ls_atomic_or(&tile->starts[thread - member + position / LS_ITEMS],
                     1u << position % LS_ITEMS);
    }
  }
}

/* Moves `width` bytes at `offset` of each element. A barrier must follow a load. Loading the keys
 * also asks the cache for the values, and marks where segments start. */
LS_DEVICE void ls_move_tile(const ls_tile_params *params, const ls_tile *tile,
                            const ls_operand *operand, ls_access access, int offset, int width,
                            ls_move move) {
  (void)access;
  const int positions = move.action == LS_STORE_POSITION,
            widest = positions || move.in_parts ? 8 : LS_WORD_BYTES;
  width = (int)ls_here((uint32_t)width);
  const char *own = ls_own_elements(params, tile, operand) + offset;
  if (ls_binned(params)->bins.relative_indices) move.first_position = 0;
  LS_UNROLL for (int each = positions ? 4 : 1; each <= widest; each *= 2) {
    if (!ls_has_width(width, each)) continue;
    if ((each >= LS_WORD_BYTES || positions) &&
        ls_ballot(tile->team >= LS_LANES && operand->step == width)) {
      ls_move_span(move, tile, own, each);
    } else {
      ls_move_items(move, tile, own, operand->step, each);
    }
  }
  if (move.action != LS_LOAD) return;
  const ls_operand *values = &params->problem.values;
  if (!move.in_parts && values->width && tile->valid > 0) {
    const char *first = ls_own_elements(params, tile, values);
    ls_prefetch(first);
    ls_prefetch(first + (ls_min32((uint32_t)tile->valid, LS_ITEMS) - 1) * values->step);
  }
  if (!move.in_parts) ls_mark_starts(params, tile);
  ls_copy_wait();
}

LS_DEVICE void ls_sort_job(const ls_tile_params *params, ls_tile_job job);

LS_DEVICE uint32_t ls_jobs_of_class(const ls_tile_params *params, uint32_t size) {
  const uint64_t threads = ls_binned(params)->bins.bin_counts->counts[size]
                           << (size - ls_log(LS_ITEMS));
  return (uint32_t)((threads + ls_threads() - 1) >> ls_log(ls_threads()));
}

/* Jobs are numbered on through the launch's classes, from the longest segments down. */
LS_DEVICE void ls_sort_bins(const ls_tile_params *params) {
  ls_bin_counts *bin_counts = ls_binned(params)->bins.bin_counts;
  ls_grid_dependency_wait();
  if (ls_ballot(bin_counts->bad != 0)) return;
  LS_ROLLED for (uint32_t number = ls_block();; ls_sync_block()) {
    ls_tile_job job = {params->position_bits, number};
    LS_ROLLED while (ls_ballot(job.number >= ls_jobs_of_class(params, job.size))) {
      job.number -= ls_jobs_of_class(params, job.size);
      if (ls_ballot(job.size-- == ls_binned(params)->least_class)) return;
    }
    if (!ls_thread())
      ls_state_of(params)->next_job =
          ls_next_job(&bin_counts->tickets[params->position_bits], UINT32_MAX);
    job.number = ls_shuffle(job.number, 0);
    ls_sort_job(params, job);
    number = ls_state_of(params)->next_job;
  }
}

#endif
