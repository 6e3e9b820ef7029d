/* The kernel that gathers each bucket of the last level, sorts it on chip, and writes it to its
 * place. One that does not fit is sorted a run at a time, and left for repair.c to merge. */
#ifndef LS_GPU_SAMPLE_BUCKETS_H
#define LS_GPU_SAMPLE_BUCKETS_H

#include "gpu/distribution/block_sort.h"
#include "gpu/sample/pieces.h"

LS_DEVICE void ls_list_overflow(const ls_sample_params *params, const ls_bucket *bucket,
                                ls_piece_sums sums) {
  const uint32_t runs = (sums.count + ls_capacity() - 1) / ls_capacity();
  const uint32_t first = ls_atomic_add(&params->state->overflows, runs);
  ls_atomic_max(&params->state->most_runs, runs);
  LS_ROLLED for (uint32_t run = 0; run < runs; run++) {
    const ls_overflow listed = {bucket->start + sums.before, bucket->row, sums.count, run};
    params->overflows[first + run] = listed;
  }
}

/* Once the block's loads are under way: sets its outputs to the start of the buckets or, if it
 * `resumes`, past its last run. */
LS_DEVICE void ls_locate_run(const ls_sample_params *params, const ls_bucket *bucket,
                             ls_piece_sums sums, int resumes) {
  const ls_pass *pass = &params->pass;
  const uint32_t operand = ls_thread_here();
  const ls_io_place place = {bucket->row, bucket->start, bucket->start + sums.before, 0};
  if (!resumes) {
    ls_locate_operands(pass, place);
    if (sums.count > ls_capacity() && !operand) ls_list_overflow(params, bucket, sums);
  } else if (operand < LS_TRANSFERS && pass->to[operand].width) {
    ls_shared_job()->to[operand] += (int64_t)ls_capacity() * pass->to[operand].stride;
  }
}

/* A job's steps: its buckets as one, or else each on its own, in as many runs as it takes. */
enum { LS_BOTH_BUCKETS, LS_FIRST_BUCKET, LS_SECOND_BUCKET, LS_JOB_DONE, LS_RESUMES = 4 };

/* Takes a step, and leaves the next in the block's job. */
LS_DEVICE void ls_sort_buckets(const ls_sample_params *params, uint32_t number, uint32_t step) {
  ls_block_items block = ls_sorting_block(&params->pass);
  const ls_piece_map map = {(uint32_t *)ls_side_area(), (uint32_t *)block.words};
  const uint32_t which = step % LS_RESUMES;
  ls_bucket bucket = params->source.buckets[number];
  LS_ASSERT(bucket.count == 2);
  bucket.first += which == LS_SECOND_BUCKET;
  bucket.count -= which != LS_BOTH_BUCKETS;
  uint32_t *following = &ls_shared_piece_state()->following_job;
  if (step == LS_BOTH_BUCKETS && ls_thread_here() == ls_threads_here() - 1)
    *following = ls_next_job(&params->state->tickets[params->level_number], ls_shared_job()->jobs);
  const ls_pieces all = {0, bucket.tiles, 0};
  const ls_piece_sums sums =
      ls_map_pieces(params, &bucket, step >= LS_RESUMES ? ls_shared_piece_state()->rest : all, map);
  const uint32_t count = ls_uniform(sums.count);
  const int fits = count <= ls_capacity();
  const uint32_t next =
      which ? (fits ? which + 1 : which + LS_RESUMES) : (fits ? LS_JOB_DONE : LS_FIRST_BUCKET);
  if (!ls_thread_here()) {
    ls_shared_job()->next = next == LS_JOB_DONE ? *following : number;
    ls_shared_job()->next_step = next == LS_JOB_DONE ? LS_BOTH_BUCKETS : next;
  }
  if (ls_any_in_warp(!count || (!which && !fits))) return;

  ls_set_count(&block, ls_min32(count, ls_capacity()));
  ls_word items[LS_ITEMS];
  if (ls_has_items(&block)) {
    uint32_t shifts[LS_ITEMS];
    ls_mapped_shifts(map, shifts);
    const ls_io_place place = {bucket.row, bucket.start, 0, 0};
    ls_load_items(&block, place, shifts, items);
  } else {
    LS_UNSET(items);
  }
  ls_locate_run(params, &bucket, sums, step >= LS_RESUMES);
  const int stores_keys = params->keys_wanted || (step | next) >= LS_RESUMES;
  ls_encode_items(&block, items);
  ls_sort_items(&block, items, 0);
  if (stores_keys) ls_store_keys(&block);
  ls_store_payloads(&block);
}

LS_KERNEL(LS_NAME, LS_MOST_THREADS, ls_sample_params) {
  const ls_sample_params *params = LS_PARAMS;
  ls_grid_dependency_wait();
  uint32_t number = ls_block(), step = LS_BOTH_BUCKETS;
  uint32_t jobs = params->state->buckets[params->level_number - 1];
  if (ls_thread_here() == ls_threads_here() - 1) ls_shared_job()->jobs = jobs;
  LS_ROLLED while (ls_any_in_warp(number < jobs)) {
    if (!ls_thread_here() && number + params->prefetch_tiles < jobs)
      ls_prefetch(params->source.buckets + number + params->prefetch_tiles);
    ls_sort_buckets(params, number, step);
    ls_sync_block();
    number = ls_uniform(ls_shared_job()->next);
    step = ls_uniform(ls_shared_job()->next_step);
    jobs = ls_shared_job()->jobs;
  }
}

#endif
