/* A line is one row's entries at one level, as the selection kernels read them; and this is how
 * they write a row's results.
 *
 * Keys are numbered from the sector boundary at or before their window's start, so that vectors and
 * groups are aligned wherever the window lies. Nothing outside the window is read. */
#ifndef LS_KERNELS_LINE_H
#define LS_KERNELS_LINE_H

#include "select_params.h"
#include "word.h"

typedef struct ls_line {
  const char *base; /* of entry 0 */
  int64_t step;
  int64_t begin, end;  /* the entries that count */
  int64_t first_index; /* the index that entry 0 is given in the output */
  const ls_codec *codec;
} ls_line;

LS_DEVICE ls_line ls_key_line(const ls_select_problem *problem, int64_t row) {
  const ls_operand *keys = &problem->keys;
  const ls_window window = ls_row_window(problem, row);
  const char *start = ls_row_start(&problem->rows, keys, row) + window.start * keys->step;
  const int aligns = keys->step == keys->width && window.length;
  const uint32_t skew = aligns ? (uint32_t)(uintptr_t)start % LS_SECTOR_BYTES : 0;
  const int64_t begin = skew >> (31 - ls_leading_zeros32((uint32_t)keys->width));
  const int64_t first_index = (problem->relative_indices ? 0 : window.start) - begin;
  const ls_line line = {start - skew,          keys->step,  begin,
                        begin + window.length, first_index, &problem->codec};
  return line;
}

/* A level above the keys, whose line ends at `keys_end`. */
LS_DEVICE ls_line ls_level_line(const ls_select_params *params, int64_t row, int64_t keys_end,
                                int level) {
  uint32_t shift = 0;
  LS_ROLLED for (int each = 1; each <= level; each++) shift += params->levels[each].group_log;
  const ls_line line = {params->levels[level].data + row * params->levels[level].row_bytes,
                        params->problem.keys.width,
                        0,
                        ((keys_end - 1) >> shift) + 1,
                        0,
                        &params->level_codec};
  return line;
}

/* Blocks go along each row, then on to the next. */
typedef struct ls_place {
  int64_t row, part;
} ls_place;

LS_DEVICE ls_place ls_locate_block(const ls_select_params *params) {
  const int64_t block = params->first_block + ls_block(), row = block / params->blocks_per_row;
  const ls_place place = {row, block - row * params->blocks_per_row};
  return place;
}

/* Cuts a line down to `count` entries from `first`, which becomes entry 0. It may be left empty. */
LS_DEVICE void ls_trim_line(ls_line *line, int64_t first, int64_t count) {
  line->base += first * line->step;
  line->first_index += first;
  line->begin = first ? 0 : line->begin;
  line->end = line->end - first < count ? line->end - first : count;
}

/* ---- Streaming a short line by vectors ---- */

typedef struct __attribute__((aligned(LS_VECTOR_BYTES))) ls_vector {
  ls_word word[LS_VECTOR_BYTES / LS_WORD_BYTES];
} ls_vector;

/* Whether one access can read the vector that starts at `entry`. If not, go entry by entry. */
LS_DEVICE int ls_is_whole_vector(const ls_line *line, int entry, int width) {
  return line->step == width && entry >= (int)line->begin &&
         entry + LS_VECTOR_BYTES / width <= (int)line->end;
}

/* Reads this thread's LS_ITEMS vectors from `first` on, a block's width apart, where whole. */
LS_DEVICE void ls_read_vectors(const ls_line *line, int first, int width, ls_vector *vectors) {
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const int entry = first + i * (int)ls_threads() * (LS_VECTOR_BYTES / width);
    const ls_vector none = {{0}};
    vectors[i] = none;
    if (ls_is_whole_vector(line, entry, width))
      vectors[i] = *(const ls_vector *)(line->base + (uint32_t)(entry * width));
  }
}

LS_DEVICE ls_word ls_vector_entry(const ls_vector *vector, int i, int width) {
  const int bits = 8 * width, above = LS_CODE_BITS - bits - i * bits % LS_CODE_BITS;
  return vector->word[i * bits / LS_CODE_BITS] << above & LS_LAST_WORD << (LS_CODE_BITS - bits);
}

LS_DEVICE ls_word ls_line_entry(const ls_line *line, uint32_t entry, int width) {
  return ls_read_word(line->base + entry * line->step, width);
}

/* Kernels of 64-bit codes have keys of one width, and the others of three. */
enum { LS_NARROWEST_KEY = LS_CODE_BITS == 64 ? 8 : 1 };

LS_DEVICE int ls_key_width(const ls_select_problem *problem) {
  return LS_CODE_BITS == 64 ? 8 : problem->keys.width;
}

/* ---- Results ---- */

LS_DEVICE void ls_write_item(const ls_select_problem *problem, int64_t row, int64_t place,
                             uint64_t key, int64_t index) {
  const ls_operand *keys = &problem->keys_out, *indices = &problem->indices_out;
  if (keys->width)
    ls_write_bits(ls_row_start(&problem->rows, keys, row) + place * keys->step, key, keys->width);
  if (indices->width)
    ls_write_bits(ls_row_start(&problem->rows, indices, row) + place * indices->step,
                  (uint64_t)index, indices->width);
}

/* How many of a row's results are items of its window; the rest are padding. */
LS_DEVICE int64_t ls_real_items(const ls_select_problem *problem, const ls_line *keys) {
  const int64_t left = keys->end - keys->begin - problem->first;
  return left < 0 ? 0 : left < problem->count ? left : problem->count;
}

/* The block takes part number `place.part` of the work. */
LS_DEVICE void ls_write_padding(const ls_select_problem *problem, const ls_line *keys,
                                ls_place place, int64_t parts) {
  int64_t at = ls_real_items(problem, keys) + place.part * ls_threads() + ls_thread();
  LS_ROLLED for (; at < problem->count; at += parts * ls_threads()) {
    ls_write_item(problem, place.row, at, problem->padding, -1);
  }
}

#endif
