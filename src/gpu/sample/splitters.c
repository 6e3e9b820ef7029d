/* Finds where the buckets of a sample sort start in each run. A block ranks the samples of one run
 * among those of all, and looks up in every run the few that open a bucket. */
#include "gpu/common/word.h"
#include "gpu/sample/params.h"

/* The width is a constant, so that loads are not parted by branches. */
typedef struct row_keys {
  const char *start;
  int width;
} row_keys;

LS_DEVICE ls_word code_at(const ls_sample_params *params, row_keys row, uint32_t run,
                          uint32_t position) {
  const ls_sort_problem *problem = &params->problem;
  const ls_word key =
      ls_read_word(row.start + ((run << params->run_log) + position) * row.width, row.width);
  return ls_sort_code(&problem->codec, problem->ignored, key);
}

LS_DEVICE ls_word sample_of(const ls_sample_params *params, row_keys row, uint32_t run) {
  const uint32_t position = ls_sample_position(params, run, ls_thread() % LS_LANES);
  const int real = run < params->runs && position < ls_run_length(params, run);
  const ls_word code = code_at(params, row, real ? run : 0, real ? position : 0);
  return real ? code : LS_LAST_WORD;
}

/* How many of the lanes' samples, which are of `run`, come before this lane's own. */
LS_DEVICE uint32_t count_samples(const ls_sample_params *params, ls_word samples, uint32_t run,
                                 ls_word own, uint32_t own_run) {
  uint32_t count = 0;
  LS_UNROLL for (uint32_t choices = LS_PADDED_LANES; choices > 1; choices -= choices / 2) {
    const ls_word other = ls_shuffle_word_in_32(samples, count + choices / 2 - 1);
    count += ls_comes_before(other, run, own, own_run) ? choices / 2 : 0;
  }
  return ls_min32(run == own_run ? ls_thread() % LS_LANES : count, ls_samples_of(params, run));
}

/* How many keys of `run` come before a sample of another, given that `before` of its samples do. */
LS_DEVICE uint32_t count_keys(const ls_sample_params *params, row_keys row, uint32_t run,
                              uint32_t before, ls_word own, uint32_t own_run) {
  uint32_t low = before ? ls_sample_position(params, run, before - 1) + 1 : 0;
  uint32_t high = ls_min32(ls_sample_position(params, run, before), ls_run_length(params, run));
  if (run == own_run) return high;
  while (low < high) {
    enum { PROBES = 7 };
    const uint32_t gap = (high - low) / (PROBES + 1) + 1;
    ls_word codes[PROBES];
    LS_UNROLL for (uint32_t i = 0; i < PROBES; i++) {
      codes[i] = code_at(params, row, run, ls_min32(low + (i + 1) * gap, high) - 1);
    }
    LS_UNROLL for (int i = 0; i < PROBES; i++) low +=
        ls_comes_before(codes[i], run, own, own_run) ? gap : 0;
    low = ls_min32(low, high);
    high = ls_min32(high, low + gap - 1);
  }
  return low;
}

LS_DEVICE void cut_row(const ls_sample_params *params, uint32_t row_number, row_keys row,
                       uint32_t own_run) {
  ls_splitter_state *state = (ls_splitter_state *)ls_shared();
  const uint32_t runs = params->runs, lane = ls_thread() % LS_LANES, warp = ls_thread() / LS_LANES,
                 warps = ls_threads() / LS_LANES;
  const ls_word own = sample_of(params, row, own_run);
  uint32_t rank = 0;
  LS_ROLLED for (uint32_t first = 0; first < runs; first += LS_ITEMS * warps) {
    ls_word samples[LS_ITEMS];
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) samples[i] =
        sample_of(params, row, first + i * warps + warp);
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      const uint32_t run = first + i * warps + warp;
      const uint32_t before = count_samples(params, samples[i], run, own, own_run);
      if (run >= runs) continue;
      state->before[run][lane] = (uint8_t)before;
      rank += before;
    }
  }
  ls_atomic_add(&state->ranks[lane], rank);
  if (!warp) state->codes[lane] = own;
  ls_sync_block();

  rank = state->ranks[lane];
  const int opens =
      lane < ls_samples_of(params, own_run) && rank && rank % params->bucket_samples == 0;
  const uint32_t opening = ls_ballot_of_32(opens);
  if (opens && !warp) state->openers[ls_count_ones(opening << (31 - lane)) - 1] = (uint8_t)lane;
  ls_sync_block();
  LS_ROLLED for (uint32_t pair = ls_thread(); pair < ls_count_ones(opening) * runs;
                 pair += ls_threads()) {
    const uint32_t sample = state->openers[pair / runs], run = pair % runs;
    ls_cuts_of(params, row_number, state->ranks[sample] / params->bucket_samples)[run] = count_keys(
        params, row, run, state->before[run][sample], (ls_word)state->codes[sample], own_run);
  }
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_sample_params) {
  const ls_sample_params *params = LS_PARAMS;
  const ls_sort_problem *problem = &params->problem;
  const uint32_t block = (uint32_t)params->first_block + ls_block(), row = block / params->runs;
  const char *start = ls_row_start(&problem->rows, &problem->keys, row);
  if (ls_thread() < LS_LANES) ((ls_splitter_state *)ls_shared())->ranks[ls_thread()] = 0;
  ls_sync_block();
  ls_grid_dependency_wait();
  LS_UNROLL for (int each = LS_CODE_BITS == 64 ? 8 : 1; each <= LS_WORD_BYTES; each *= 2) {
    const row_keys keys = {start, each};
    if (each == problem->keys.width) cut_row(params, row, keys, block % params->runs);
  }
}
