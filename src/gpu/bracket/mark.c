/* The first half of a top-k of few long rows. The blocks of a row all find the same bound, and take
 * its tiles in turn. They set a bit for each key before the bound, which top.c then gathers. */
#include "gpu/bracket/sample.h"

LS_KERNEL(LS_NAME, LS_THREADS, ls_bracket_params) {
  const ls_bracket_params *params = LS_PARAMS;
  ls_launch_dependents();
  const uint32_t block = (uint32_t)params->first_block + ls_block();
  const uint32_t row = block / params->blocks_per_row;
  const ls_key_window window = ls_window_of_row(params, row);
  const uint32_t wanted = ls_min32(params->count, window.end - window.begin);
  const uint32_t step = params->blocks_per_row * ls_tile_keys();
  uint32_t tile = (block - row * params->blocks_per_row) * ls_tile_keys();
  if (!wanted || tile >= window.end) return;

  ls_word samples[LS_OWN_SAMPLES];
  ls_draw_sample(params, &window, tile, samples);
  const ls_bracket bracket = {{0, 0}, ls_sampled_bound(params, &window, samples, wanted - 1, 1, 0)};
  uint32_t *marks = params->marks + (size_t)row * params->row_mark_words;
  LS_ROLLED for (; tile < window.end; tile += step) {
    const uint32_t word = ls_mark_tile(params, &window, tile, tile + step, &bracket, NULL);
    const uint32_t number = tile / LS_MARKED_KEYS + ls_thread();
    if (number < params->row_mark_words) marks[number] = word;
  }
}
