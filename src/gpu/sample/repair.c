/* Merges the runs of the buckets that overflowed. That is rare and nearly always of two runs, but
 * it bounds the time of any input, since the whole grid shares the work.
 *
 * Each pass merges runs in pairs, from the outputs to the buffers or back, and an item finds its
 * place by a binary search of the other run. Blocks take jobs in order, and wait until the pass
 * before is done. Every job that they wait for has been taken by a block that is running. */
#include "gpu/sample/element.h"

LS_DEVICE void merge_item(const ls_pass *pass, const ls_overflow *bucket, uint32_t position,
                          uint64_t run_keys, const ls_compact_operand *from,
                          const ls_compact_operand *to) {
  const ls_compact_row row = ls_split_row(bucket->row, pass->inner_rows);
  const char *keys = ls_compact_at(&from[LS_KEYS], row, bucket->start);
  const ls_word code = ls_code_at(pass, &from[LS_KEYS], keys, position);
  const uint64_t run = position / run_keys;
  const uint32_t other = (uint32_t)ls_min64((run ^ 1) * run_keys, bucket->length);
  uint32_t low = other, high = (uint32_t)ls_min64(other + run_keys, bucket->length);
  LS_ROLLED while (low < high) {
    const uint32_t middle = low + (high - low) / 2;
    const ls_word probed = ls_code_at(pass, &from[LS_KEYS], keys, middle);
    const int precedes = probed < code || (probed == code && run % 2);
    low = precedes ? middle + 1 : low;
    high = precedes ? high : middle;
  }
  const uint32_t place = position - (uint32_t)(run % 2 * run_keys) + low - other;
  LS_ROLLED for (int operand = 0; operand < LS_TRANSFERS; operand++) {
    const int width = ls_part_width(pass, from, operand);
    LS_ROLLED for (int part = 0; part < ls_parts_end(from, operand); part += width) {
      ls_write_bits(
          ls_compact_at(&to[operand], row, bucket->start + place) + part,
          ls_read_bits(ls_compact_at(&from[operand], row, bucket->start + position) + part, width),
          ls_part_width(pass, to, operand));
    }
  }
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_sample_params) {
  const ls_sample_params *params = LS_PARAMS;
  const ls_pass *pass = &params->pass;
  ls_sample_state *state = params->state;
  uint64_t *taken = (uint64_t *)ls_shared();
  ls_grid_dependency_wait();
  if (!state->overflows) return;
  const uint32_t slices = (params->run_keys + ls_threads() - 1) / ls_threads();
  const uint64_t jobs = (uint64_t)state->overflows * slices;
  const uint32_t passes = (ls_log(state->most_runs - 1) + 2) / 2 * 2; /* to end in the outputs */
  LS_ROLLED for (;;) {
    if (!ls_thread()) {
      *taken = ls_atomic_add64(&state->merges_begun, 1);
      const uint64_t needed = *taken < passes * jobs ? *taken / jobs * jobs : 0;
      LS_ROLLED while (ls_load_relaxed64(&state->merges_done) < needed) ls_spin();
      ls_fence();
    }
    ls_sync_block();
    const uint64_t number = *taken / jobs, job = *taken % jobs;
    if (number >= passes) return;
    const ls_overflow bucket = params->overflows[job / slices];
    const uint32_t within = (uint32_t)(job % slices) * ls_threads() + ls_thread();
    const uint32_t position = bucket.run * params->run_keys + within;
    if (within < params->run_keys && position < bucket.length)
      merge_item(pass, &bucket, position, (uint64_t)params->run_keys << number,
                 number % 2 ? pass->from : pass->to, number % 2 ? pass->to : pass->from);
    ls_sync_block();
    if (ls_thread()) continue;
    ls_fence();
    ls_atomic_add64(&state->merges_done, 1);
  }
}
