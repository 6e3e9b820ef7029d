/* The first half of a top-k of few long rows. The blocks of a row all find the same bound, and take
 * its tiles in turn. They set a bit for each key before the bound, which top.c then gathers. */
#include "gpu/bracket/sample.h"

/* Eight lanes' quads make a word. */
LS_DEVICE void write_marks(uint32_t *marks, uint32_t span, uint32_t chosen, uint32_t end) {
  enum { SHARERS = 32 / LS_QUAD };
  const uint32_t lane = ls_thread() % SHARERS;
  LS_EACH_QUAD(q) {
    uint32_t word = (chosen >> LS_QUAD * q & LS_QUAD_MASK) << LS_QUAD * lane;
    LS_UNROLL for (uint32_t mask = 1; mask < SHARERS; mask *= 2) word |= ls_shuffle_xor(word, mask);
    if (!lane && span < end) marks[ls_position_in(span, LS_QUAD * q) / 32] = word;
  }
}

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

  ls_prefetch_tile(params, &window, tile);
  const ls_bound bound =
      ls_sampled_bound(params, &window, wanted - 1, 1, 0, ls_threads() * LS_OWN_CANDIDATES);
  LS_ROLLED for (; tile < window.end; tile += step) {
    const uint32_t span = ls_span_of(tile);
    ls_word keys[LS_OWN_KEYS];
    ls_prefetch_tile(params, &window, tile + step);
    const uint32_t real = ls_read_span_keys(params, &window, span, keys);
    ls_encode_unclamped(&params->pass.codec, keys, keys);
    write_marks(params->marks + (size_t)row * params->row_mark_words, span,
                real & ls_mask_before(&params->pass.codec, keys, span, bound), window.end);
  }
}
