/* How the selection kernels read a row, and write its results. A row view is one row's entries at
 * one level: its keys, or their group minima.
 *
 * Keys are numbered from the sector boundary at or before their window's start, so that vectors and
 * groups are aligned wherever the window lies. Nothing outside the window is read. */
#ifndef LS_GPU_SELECT_ROW_VIEW_H
#define LS_GPU_SELECT_ROW_VIEW_H

#include "gpu/common/word.h"
#include "gpu/select/params.h"

typedef struct ls_row_view {
  const char *base; /* of entry 0 */
  int64_t step;
  int64_t begin, end;  /* the entries that count */
  int64_t first_index; /* the index that entry 0 is given in the output */
  ls_codec codec;
} ls_row_view;

LS_DEVICE ls_row_view ls_window_view(const ls_select_problem *problem, int64_t row,
                                     ls_window window) {
  const ls_operand *keys = &problem->keys;
  const char *start = ls_row_start(&problem->rows, keys, row) + window.start * keys->step;
  const int aligns = keys->step == keys->width && window.length;
  const uint32_t skew = aligns ? (uint32_t)(uintptr_t)start % LS_SECTOR_BYTES : 0;
  const int64_t begin = skew >> ls_log((uint32_t)keys->width);
  const int64_t first_index = (problem->relative_indices ? 0 : window.start) - begin;
  const ls_row_view view = {start - skew,          keys->step,  begin,
                            begin + window.length, first_index, problem->codec};
  return view;
}

LS_DEVICE ls_row_view ls_key_view(const ls_select_problem *problem, int64_t row) {
  return ls_window_view(problem, row, ls_row_window(problem, row));
}

/* Empty if the offsets are bad. */
LS_DEVICE ls_window ls_segment_window(const ls_select_params *params, int64_t number) {
  ls_window window = {0, 0};
  if (params->bin_counts->bad) return window;
  window.start = ls_offset(&params->problem.starts, number);
  window.length = ls_offset(&params->problem.starts, number + 1) - window.start;
  return window;
}

/* The entries of a level above the keys that stand for any of `keys`. */
LS_DEVICE ls_row_view ls_level_view(const ls_select_params *params, int64_t row,
                                    const ls_row_view *keys, int level) {
  const uint32_t shift = ls_level_log(params, level);
  const ls_row_view view = {params->levels[level].data + row * params->levels[level].row_bytes,
                            params->problem.keys.width,
                            keys->begin >> shift,
                            ((keys->end - 1) >> shift) + 1,
                            0,
                            {0, 1, 0, 0, 0, UINT64_MAX}};
  return view;
}

/* Blocks go along each row, then on to the next. */
typedef struct ls_place {
  int64_t row, part;
} ls_place;

LS_DEVICE ls_place ls_locate_block(const ls_select_params *params) {
  const int64_t block = params->first_block + ls_block();
  const int64_t row = block < params->blocks_per_row ? 0 : block / params->blocks_per_row;
  const ls_place place = {row, block - row * params->blocks_per_row};
  return place;
}

/* Cuts a view down to `count` entries from `first`, which becomes entry 0. It may be left empty. */
LS_DEVICE void ls_trim_view(ls_row_view *view, int64_t first, int64_t count) {
  view->base += first * view->step;
  view->first_index += first;
  view->begin = first ? 0 : view->begin;
  view->end = view->end - first < count ? view->end - first : count;
}

/* ---- Reading ---- */

LS_DEVICE ls_word ls_view_entry(const ls_row_view *view, uint32_t entry, int width) {
  return ls_read_word(view->base + entry * view->step, width);
}

/* Reads `count` entries that lie in one aligned vector, or in half of one, with one access. */
LS_DEVICE void ls_read_vector(const ls_row_view *view, uint32_t first, int count, int width,
                              ls_word *words) {
  const char *at = view->base + (uint64_t)first * width;
  ls_vector vector;
  if (count * width == LS_VECTOR_BYTES) {
    vector = *(const ls_vector *)at;
  } else {
    const uint64_t half = *(const uint64_t *)at;
    vector.word[0] = (ls_word)half;
    vector.word[1] = ls_upper(half);
  }
  const int bits = 8 * width;
  LS_UNROLL for (int i = 0; i < count; i++) {
    const int above = LS_CODE_BITS - bits - i * bits % LS_CODE_BITS;
    words[i] = vector.word[i * bits / LS_CODE_BITS] << above & LS_LAST_WORD
                                                                   << (LS_CODE_BITS - bits);
  }
}

/* Kernels of 64-bit codes have keys of one width, and the others of three. */

LS_DEVICE int ls_key_width(const ls_select_problem *problem) {
  return LS_CODE_BITS == 64 ? 8 : problem->keys.width;
}

/* ---- Results ---- */

/* The starts of one row of the outputs. */
typedef struct ls_outputs {
  char *keys, *indices;
} ls_outputs;

LS_DEVICE ls_outputs ls_row_outputs(const ls_select_problem *problem, int64_t row) {
  ls_outputs outputs = {problem->keys_out.data, problem->indices_out.data};
  if (outputs.keys) outputs.keys = ls_row_start(&problem->rows, &problem->keys_out, row);
  if (outputs.indices) outputs.indices = ls_row_start(&problem->rows, &problem->indices_out, row);
  return outputs;
}

LS_DEVICE void ls_write_result(const ls_select_problem *problem, const ls_outputs *outputs,
                               int64_t place, uint64_t key, int64_t index) {
  const ls_operand *keys = &problem->keys_out, *indices = &problem->indices_out;
  if (keys->width) ls_write_bits(outputs->keys + place * keys->step, key, keys->width);
  if (indices->width == 4) *(int32_t *)(outputs->indices + place * indices->step) = (int32_t)index;
  if (indices->width == 8) *(int64_t *)(outputs->indices + place * indices->step) = index;
}

/* How many of a row's results are items of its window; the rest are padding. */
LS_DEVICE int64_t ls_real_items(const ls_select_problem *problem, const ls_row_view *keys) {
  const int64_t left = keys->end - keys->begin - problem->first;
  return left < 0 ? 0 : left < problem->count ? left : problem->count;
}

/* The block takes part number `place.part` of the work. */
LS_DEVICE void ls_write_padding(const ls_select_problem *problem, const ls_row_view *keys,
                                ls_place place, int64_t parts) {
  int64_t at = ls_real_items(problem, keys) + place.part * ls_threads() + ls_thread();
  if (at >= problem->count) return;
  const ls_outputs outputs = ls_row_outputs(problem, place.row);
  LS_ROLLED for (; at < problem->count; at += parts * ls_threads()) {
    ls_write_result(problem, &outputs, at, problem->padding, -1);
  }
}

#endif
