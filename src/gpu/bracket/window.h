/* Reads a row's window, a tile at a time, and tells which keys come before a bound.
 *
 * Positions count from the quad boundary at or before the window's start, so that vectors are
 * aligned wherever it lies. Nothing outside it is read. Each 32 lanes take a strip of a tile, a
 * span at a time, in which they have a quad each in turn. A mask has a bit for each of a thread's
 * keys in a span, and a word of marks one for each of 32 neighbours. */
#ifndef LS_GPU_BRACKET_WINDOW_H
#define LS_GPU_BRACKET_WINDOW_H

#include "gpu/bracket/params.h"
#include "gpu/common/word.h"

enum {
  LS_QUADS = LS_OWN_QUADS(LS_CODE_BITS),
  LS_OWN_KEYS = LS_QUADS * LS_QUAD,
  LS_QUAD_STEP = LS_LANES * LS_QUAD,
  LS_SPAN_KEYS = LS_LANES * LS_OWN_KEYS,
  LS_STRIP_KEYS = LS_LANES * LS_MARKED_KEYS
};

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is declared */
#define LS_EACH_QUAD(q) LS_UNROLL for (int q = 0; q < LS_QUADS; q++)
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is declared */
#define LS_EACH_KEY(i) LS_UNROLL for (int i = 0; i < LS_OWN_KEYS; i++)

typedef struct ls_key_window {
  const char *base; /* of position 0 */
  uint32_t begin, end;
  int32_t first_index; /* that position 0 is given in the output */
} ls_key_window;

/* A place in the stable order. Before it come lesser codes, and equal ones at lesser positions. */
typedef struct ls_bound {
  ls_word code;
  uint32_t position;
} ls_bound;

/* The keys that come before `high`, but not before `low`. Only kth has a use for `low`. */
typedef struct ls_bracket {
  ls_bound low, high;
} ls_bracket;

LS_DEVICE int ls_width_of_keys(const ls_bracket_params *params) {
  return LS_CODE_BITS == 64 ? 8 : params->keys.width;
}

LS_DEVICE uint32_t ls_tile_keys(void) { return ls_threads() * LS_MARKED_KEYS; }

LS_DEVICE uint32_t ls_count_of_row(const ls_compact_operand *counts, ls_compact_row row,
                                   uint32_t most, uint32_t otherwise) {
  if (!counts->width) return otherwise;
  return (uint32_t)ls_clamped_count(ls_compact_at(counts, row, 0), counts->width, most);
}

LS_DEVICE ls_key_window ls_window_of_row(const ls_bracket_params *params, uint32_t number) {
  const ls_compact_row row = ls_split_row(number, params->pass.inner_rows);
  const uint32_t start = ls_count_of_row(&params->starts, row, params->length, 0);
  const uint32_t rest = params->length - start, width = ls_width_of_keys(params);
  const uint32_t length = ls_count_of_row(&params->lengths, row, rest, rest);
  const char *at = ls_compact_at(&params->keys, row, start);
  const uint32_t skew =
      params->keys.stride == (int32_t)width ? (uint32_t)(uintptr_t)at >> ls_log(width) & 3 : 0;
  const ls_key_window window = {at - (size_t)skew * width, skew, skew + length,
                                (int32_t)(params->relative_indices ? 0 : start) - (int32_t)skew};
  return window;
}

LS_DEVICE const char *ls_key_address(const ls_bracket_params *params, const ls_key_window *window,
                                     uint32_t position) {
  LS_ASSERT(position >= window->begin && position < window->end);
  return window->base + (int64_t)(int32_t)position * params->keys.stride;
}

/* The width is tested once, so that the reads overlap. */
LS_DEVICE void ls_gather_keys(const ls_bracket_params *params, const ls_key_window *window,
                              const uint32_t *positions, int count, ls_word *keys) {
  const int width = ls_width_of_keys(params);
#define LS_GATHER(bytes)                              \
  LS_UNROLL for (int i = 0; i < count; i++) keys[i] = \
      ls_read_word(ls_key_address(params, window, positions[i]), bytes)
  if (width == LS_WORD_BYTES) {
    LS_GATHER(LS_WORD_BYTES);
  } else if (width == 2) {
    LS_GATHER(2);
  } else {
    LS_GATHER(1);
  }
#undef LS_GATHER
}

LS_DEVICE void ls_prefetch_span(const ls_bracket_params *params, const ls_key_window *window,
                                uint32_t span) {
  const uint32_t position = span + ls_thread() % LS_LANES * LS_OWN_KEYS + LS_QUAD - 1;
  if (position < window->end) ls_prefetch(ls_key_address(params, window, position));
}

LS_DEVICE uint32_t ls_first_tile(const ls_key_window *window) {
  return window->begin / LS_QUAD * LS_QUAD;
}

/* The first position of this thread's first span in a tile, and that of its key number `i` in a
 * span. */
LS_DEVICE uint32_t ls_first_span(uint32_t tile) {
  return tile + ls_thread() / LS_LANES * LS_STRIP_KEYS;
}

LS_DEVICE uint32_t ls_position_in(uint32_t span, int i) {
  return span + ls_thread() % LS_LANES * LS_QUAD + (i / LS_QUAD * LS_QUAD_STEP + i % LS_QUAD);
}

/* The mask of the keys at positions under `end`. */
LS_DEVICE uint32_t ls_mask_under(uint32_t span, uint32_t end) {
  const uint32_t first = ls_position_in(span, 0);
  const uint32_t reach = ls_min32(ls_max32(end, first) - first, LS_SPAN_KEYS);
  return (1u << (reach / LS_QUAD_STEP * LS_QUAD + ls_min32(reach % LS_QUAD_STEP, LS_QUAD))) - 1;
}

LS_DEVICE void ls_read_quads(const char *at, int width, ls_word *keys) {
  enum { WORDS = LS_VECTOR_BYTES / LS_WORD_BYTES };
  LS_EACH_QUAD(q) {
    const char *quad = at + (size_t)(q * LS_QUAD_STEP * width);
    if (width == LS_WORD_BYTES) {
      LS_UNROLL for (int i = 0; i < LS_QUAD; i += WORDS) {
        const ls_vector some = ((const ls_vector *)quad)[i / WORDS];
        LS_UNROLL for (int j = 0; j < WORDS; j++) keys[LS_QUAD * q + i + j] = some.word[j];
      }
    } else {
      const uint64_t bits = ls_read_bits(quad, LS_QUAD * width);
      LS_UNROLL for (int i = 0; i < LS_QUAD; i++) {
        keys[LS_QUAD * q + i] = (uint32_t)(bits >> 8 * width * i) << (32 - 8 * width);
      }
    }
  }
}

/* Returns the mask of those that are in the window. */
LS_DEVICE uint32_t ls_read_span_keys(const ls_bracket_params *params, const ls_key_window *window,
                                     uint32_t span, ls_word *keys) {
  const int width = ls_width_of_keys(params);
  if (params->keys.stride == width && span >= window->begin && span + LS_SPAN_KEYS <= window->end) {
    const char *at = ls_key_address(params, window, ls_position_in(span, 0));
    if (width == LS_WORD_BYTES) {
      ls_read_quads(at, LS_WORD_BYTES, keys);
    } else if (width == 2) {
      ls_read_quads(at, 2, keys);
    } else {
      ls_read_quads(at, 1, keys);
    }
    return (1u << LS_OWN_KEYS) - 1;
  }
  if (span >= window->end) {
    LS_EACH_KEY(i) keys[i] = 0;
    return 0;
  }
  uint32_t positions[LS_OWN_KEYS];
  LS_EACH_KEY(i) positions[i] = ls_min32(ls_position_in(span, i), window->end - 1);
  LS_UNROLL for (int i = 0; i < LS_QUAD; i++) positions[i] = ls_max32(positions[i], window->begin);
  ls_gather_keys(params, window, positions, LS_OWN_KEYS, keys);
  return ls_mask_under(span, window->end) & ~ls_mask_under(span, window->begin);
}

/* Leaves the codes of NaNs apart. It is cheaper to move a bound than to clamp each code. */
LS_DEVICE void ls_encode_unclamped(const ls_codec *codec, const ls_word *keys, ls_word *codes) {
  const ls_codec unclamped = {codec->fold, codec->direction, codec->bias, codec->zero_gap,
                              0,           UINT64_MAX};
  LS_EACH_KEY(i) codes[i] = ls_encode(&unclamped, keys[i]);
}

/* The mask of those codes that, once clamped, are under `code`, or equal to it if `takes_ties`. */
LS_DEVICE uint32_t ls_mask_up_to(const ls_codec *codec, const ls_word *codes, ls_word code,
                                 int takes_ties) {
  const uint32_t any = takes_ties | (code > (ls_word)(codec->least >> (64 - LS_CODE_BITS)));
  ls_word most = code - !takes_ties;
  if (most >= (ls_word)(codec->greatest >> (64 - LS_CODE_BITS))) most = LS_LAST_WORD;
  uint32_t mask = 0;
  LS_EACH_KEY(i) {
    if (codes[i] <= most) mask += 1u << i;
    mask = ls_here(mask); /* A predicated add is cheaper than a select. */
  }
  return mask & ls_here(0 - any); /* A branch would have the codes made again in each caller. */
}

/* The mask of those that come before the bound. */
LS_DEVICE uint32_t ls_mask_before(const ls_codec *codec, const ls_word *codes, uint32_t span,
                                  ls_bound bound) {
  const int takes_ties = bound.position > span;
  const uint32_t mask = ls_mask_up_to(codec, codes, bound.code, takes_ties);
  if (!takes_ties || bound.position - span >= LS_SPAN_KEYS) return mask;
  return ls_mask_up_to(codec, codes, bound.code, 0) | (mask & ls_mask_under(span, bound.position));
}

/* Turns the masks of a strip's spans, end to end, into marks. Each 8 lanes transpose their quads,
 * which leaves every lane some other's word. */
LS_DEVICE uint32_t ls_marks_of_masks(uint32_t masks) {
  enum { QUADS = LS_MARKED_KEYS / LS_QUAD, GROUPS = LS_LANES / QUADS };
  const uint32_t lane = ls_here(ls_thread()) % LS_LANES;
  LS_UNROLL for (uint32_t distance = 1; distance < QUADS; distance *= 2) {
    const uint32_t bits = LS_QUAD * distance, lower = UINT32_MAX / ((1u << bits) + 1);
    const uint32_t other = ls_shuffle_xor(masks, distance);
    const uint32_t kept = lane & distance ? ~lower : lower;
    masks = (masks & kept) | ((lane & distance ? other >> bits : other << bits) & ~kept);
  }
  return ls_shuffle_in_32(masks, lane % GROUPS * QUADS + lane / GROUPS);
}

/* Marks the keys of a tile that are inside the bracket, from this thread's number of words on.
 * Unless `under` is NULL, it adds there those of its keys that come before `low`. `next` is the
 * tile that the block reads after this. */
LS_DEVICE uint32_t ls_mark_tile(const ls_bracket_params *params, const ls_key_window *window,
                                uint32_t tile, uint32_t next, const ls_bracket *bracket,
                                uint32_t *under) {
  const ls_codec *codec = &params->pass.codec;
  uint32_t masks = 0, span = ls_first_span(tile);
  LS_ROLLED for (uint32_t done = 0; done < LS_MARKED_KEYS;
                 done += LS_OWN_KEYS, span += LS_SPAN_KEYS) {
    ls_word codes[LS_OWN_KEYS];
    ls_prefetch_span(
        params, window,
        done + LS_OWN_KEYS < LS_MARKED_KEYS ? span + LS_SPAN_KEYS : ls_first_span(next));
    const uint32_t real = ls_read_span_keys(params, window, span, codes);
    ls_encode_unclamped(codec, codes, codes);
    const uint32_t low = under ? real & ls_mask_before(codec, codes, span, bracket->low) : 0;
    masks |= (real & ls_mask_before(codec, codes, span, bracket->high) & ~low) << done;
    if (under) *under += ls_count_ones(low);
  }
  return ls_marks_of_masks(masks);
}

/* The starts of one row of the outputs. */
typedef struct ls_result_row {
  char *keys, *indices;
} ls_result_row;

LS_DEVICE ls_result_row ls_results_of_row(const ls_bracket_params *params, uint32_t number) {
  const ls_compact_row row = ls_split_row(number, params->pass.inner_rows);
  const ls_result_row results = {
      params->keys_out.width ? ls_compact_at(&params->keys_out, row, 0) : NULL,
      params->indices_out.width ? ls_compact_at(&params->indices_out, row, 0) : NULL};
  return results;
}

LS_DEVICE void ls_put_result(const ls_bracket_params *params, ls_result_row results, int32_t place,
                             uint64_t key, int32_t index) {
  const ls_compact_operand *keys = &params->keys_out, *indices = &params->indices_out;
  const int64_t key_at = (int64_t)place * keys->stride, index_at = (int64_t)place * indices->stride;
  if (keys->width == LS_WORD_BYTES) *(ls_word *)(results.keys + key_at) = (ls_word)key;
  if (LS_CODE_BITS == 32 && keys->width == 2) *(uint16_t *)(results.keys + key_at) = (uint16_t)key;
  if (LS_CODE_BITS == 32 && keys->width == 1) *(uint8_t *)(results.keys + key_at) = (uint8_t)key;
  if (indices->width == 4) *(int32_t *)(results.indices + index_at) = index;
  if (indices->width == 8) *(int64_t *)(results.indices + index_at) = index;
}

#endif
