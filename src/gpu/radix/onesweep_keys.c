/* One pass of the radix sort of keys alone. The codes themselves are ranked, and need no tags: an
 * order is good enough if the bits sorted so far never fall. */
#include "gpu/common/word.h"

typedef ls_word ls_item;
#include "gpu/radix/onesweep.h"

LS_DEVICE void load_codes(const ls_radix_params *params, const ls_pass *pass,
                          const ls_radix_tile *tile, char *staged, ls_word *codes) {
  const int width = ls_radix_key_width(params);
  const int64_t stride = params->places[pass->from][LS_KEYS].step;
  const char *keys = ls_element(params, pass->from, LS_KEYS, tile->row, tile->first);
  const uint32_t first = ls_first_striped();
  if (tile->count == LS_TILE && width == LS_WORD_BYTES && stride == width) {
    const ls_word *own = (const ls_word *)keys + first;
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) codes[i] = own[LS_LANES * i];
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      codes[i] = ls_encode_bits(&params->codec, codes[i]);
    }
    return;
  }
  ls_stage_tile(keys, stride, width, tile->count, staged);
  const int valid = (int)tile->count - (int)first;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const uint32_t at = first * width + LS_LANES * i * width, above = LS_CODE_BITS - 8 * width;
    const ls_word word = *(const ls_word *)(staged + at - at % LS_WORD_BYTES);
    const ls_word key = word >> first * width % LS_WORD_BYTES * 8 << above;
    codes[i] = LS_LANES * i < valid ? ls_encode_bits(&params->codec, key) : LS_LAST_WORD;
  }
}

LS_DEVICE int store_item(const ls_radix_params *params, const ls_pass *pass, const ls_word *ranked,
                         uint32_t place, int first, char *to, int64_t stride, int width) {
  const ls_word code = *ranked, before = first && !place ? 0 : ranked[-1];
  const int64_t offset = ls_state()->offsets[ls_bin_of(code, pass->digit)];
  ls_write_bits(to + offset * stride, ls_right_align(ls_decode_bits(&params->codec, code), width),
                width);
  return (before & pass->sorted_bits) > (code & pass->sorted_bits);
}

/* Returns whether this thread saw a code out of order, or among the padding. */
LS_DEVICE int store_codes(const ls_radix_params *params, const ls_pass *pass,
                          const ls_radix_tile *tile, const ls_word *ranked) {
  const int width = ls_radix_key_width(params);
  const int64_t stride = params->places[pass->to][LS_KEYS].step;
  const uint32_t thread = ls_here(ls_thread());
  char *to = ls_element(params, pass->to, LS_KEYS, tile->row, thread);
  int failed = 0;
  if (tile->count == LS_TILE && width == LS_WORD_BYTES && stride == width) {
    LS_UNROLL for (int at = 0; at < LS_TILE; at += LS_THREADS) {
      failed |= store_item(params, pass, ranked + thread + at, thread, !at, to + at * LS_WORD_BYTES,
                           LS_WORD_BYTES, LS_WORD_BYTES);
    }
    return failed;
  }
  uint32_t place = thread;
  LS_UNROLL_4 for (; place < tile->count; place += LS_THREADS, to += LS_THREADS * stride) {
    failed |= store_item(params, pass, ranked + place, place, 1, to, stride, width);
  }
  for (; place < LS_TILE; place += LS_THREADS) failed |= ranked[place] != LS_LAST_WORD;
  return failed;
}

LS_DEVICE void rank_again(const ls_radix_params *params, const ls_pass *pass,
                          const ls_radix_tile *tile, ls_word *ranked) {
  LS_ROLLED for (int i = LS_ITEMS - 1; i >= 0; i--) {
    const uint32_t origin = ls_first_striped() + LS_LANES * i;
    ls_word code = LS_LAST_WORD;
    if (origin < tile->count) {
      const char *key = ls_element(params, pass->from, LS_KEYS, tile->row, tile->first + origin);
      code = ls_encode_bits(&params->codec, ls_read_word(key, ls_radix_key_width(params)));
    }
    ls_rank_by_ballots(code, pass->digit, ranked);
  }
  ls_sync_block();
}

enum { SHARED_BYTES = LS_ONESWEEP_SHARED_BYTES(LS_THREADS, LS_ITEMS, LS_CODE_BITS, 0) };

LS_KERNEL(LS_NAME, LS_THREADS_THAT_FIT(SHARED_BYTES), ls_radix_params) {
  const ls_radix_params *params = LS_PARAMS;
  ls_pass pass;
  if (!ls_start_pass(params, &pass)) return;

  ls_word *ranked = (ls_word *)ls_tile_memory();
  ls_draw_ticket(params);
  ls_sync_block();
  /* Read once: nvcc takes a loop that ends on a load for a spin lock, and lets warps part at each
   * atomic in it, which costs skewed keys half their time again. */
  const uint32_t tiles = ls_radix_tiles(params);
  while (ls_state()->ticket < tiles) {
    ls_radix_tile tile = ls_radix_tile_at(params, ls_state()->ticket);
    ls_word codes[LS_ITEMS];
    load_codes(params, &pass, &tile, (char *)ranked, codes);
    const ls_scan own = ls_rank_tile_by_bin(params, &tile, codes, pass.digit, ranked);
    tile = ls_radix_tile_at(params, ls_state()->ticket); /* cheaper than holding it in registers */
    ls_find_offsets(params, &pass, &tile, own);

    ls_sync_block();
    /* A second try overwrites the same places. */
    LS_ROLLED for (int exact = 0;; exact = 1) {
      const int failed = store_codes(params, &pass, &tile, ranked);
      if (!exact) ls_draw_ticket(params);
      if (!ls_sync_block_any(failed) || exact) break;
      rank_again(params, &pass, &tile, ranked);
    }
  }
}
