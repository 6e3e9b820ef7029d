/* Makes a level of group minima from the level below, at the speed of memory: this is the one read
 * of the data that a top-k needs. A group is the vectors of 2 to 32 neighbouring lanes. Reads past
 * either end of a view repeat its nearest entries, which changes no minimum. */
#ifndef LS_GPU_SELECT_MINIMA_H
#define LS_GPU_SELECT_MINIMA_H

#include "gpu/select/row_view.h"

/* Reads a vector's entries one by one, at any stride. Those outside the view repeat the nearest
 * inside it. */
LS_DEVICE void ls_read_entries(const ls_row_view *view, uint32_t first, int count, int width,
                               ls_word *words) {
  LS_UNROLL for (int i = 0; i < count; i++) {
    const uint32_t entry = ls_max32(first + i, (uint32_t)view->begin);
    words[i] = ls_view_entry(view, ls_min32(entry, (uint32_t)view->end - 1), width);
  }
}

LS_DEVICE ls_word ls_least_code(const ls_codec *codec, const ls_word *words, int count) {
  /* Clamping keeps the order, so it can wait for the minimum. */
  const ls_codec unclamped = {codec->fold, codec->direction, codec->bias, codec->zero_gap,
                              0,           UINT64_MAX};
  const ls_codec clamp = {0, 1, 0, 0, codec->least, codec->greatest};
  ls_word least = LS_LAST_WORD;
  LS_UNROLL for (int i = 0; i < count; i++) least = ls_min(least, ls_encode(&unclamped, words[i]));
  return ls_encode(&clamp, least);
}

/* Finds the least code of each of this thread's vectors, which lie a block's width apart. */
LS_DEVICE void ls_reduce_vectors(const ls_row_view *view, int width, ls_word *least) {
  const int count = LS_VECTOR_BYTES / width;
  const uint32_t end = (uint32_t)view->end, first = ls_thread() * count,
                 across = ls_threads() * count;
  const ls_codec codec = view->codec;
  ls_word words[LS_VECTOR_BYTES];
  if (view->step == width && !view->begin && end % count == 0) {
    LS_UNROLL for (int i = 0; i < LS_MINIMA_VECTORS; i++) {
      ls_read_vector(view, ls_min32(first + i * across, end - count), count, width, words);
      least[i] = ls_least_code(&codec, words, count);
    }
    return;
  }
  /* Reading whole vectors of narrow keys at once would spill. */
  enum { BATCH = LS_VECTOR_BYTES / LS_WORD_BYTES };
  LS_UNROLL for (int i = 0; i < LS_MINIMA_VECTORS; i++) least[i] = LS_LAST_WORD;
  LS_ROLLED for (int done = 0; done < count; done += BATCH) {
    LS_UNROLL for (int i = 0; i < LS_MINIMA_VECTORS; i++) {
      ls_read_entries(view, first + i * across + done, BATCH, width, words);
      least[i] = ls_min(least[i], ls_least_code(&codec, words, BATCH));
    }
  }
}

LS_DEVICE void ls_write_minima(const ls_word *least, uint32_t end, uint32_t lanes_log, char *minima,
                               int width) {
  const uint32_t groups = ((end - 1) / (LS_VECTOR_BYTES / width) >> lanes_log) + 1;
  const uint32_t first = ls_thread() >> lanes_log, across = ls_threads() >> lanes_log;
  LS_UNROLL for (int i = 0; i < LS_MINIMA_VECTORS; i++) {
    if (first + i * across < groups)
      ls_write_bits(minima + (first + i * across) * width, ls_right_align(least[i], width), width);
  }
}

LS_DEVICE void ls_reduce_tile(const ls_row_view *tile, uint32_t lanes_log, char *minima,
                              int width) {
  LS_ASSERT(1u << lanes_log <= LS_LANES);
  ls_word least[LS_MINIMA_VECTORS];
  ls_reduce_vectors(tile, width, least);
  LS_ROLLED for (uint32_t mask = 1; mask < 1u << lanes_log; mask *= 2) {
    LS_UNROLL for (int i = 0; i < LS_MINIMA_VECTORS; i++) {
      least[i] = ls_min(least[i], ls_shuffle_word_xor(least[i], mask));
    }
  }
  if (!(ls_thread() & ((1u << lanes_log) - 1)))
    ls_write_minima(least, (uint32_t)tile->end, lanes_log, minima, width);
}

/* The `parts` blocks of a row take its tiles in turn, so a short window ends their work early. */
LS_DEVICE void ls_make_level(const ls_select_params *params, int level, ls_place place,
                             int64_t parts) {
  ls_row_view below = ls_key_view(&params->problem, place.row);
  if (level > 1) below = ls_level_view(params, place.row, &below, level - 1);
  const ls_level *made = &params->levels[level];
  const int width = ls_key_width(&params->problem);
  const int vector_log = ls_log(LS_VECTOR_BYTES) - ls_log((uint32_t)width);
  const uint32_t own = LS_MINIMA_VECTORS << vector_log, size = ls_threads() * own,
                 lanes_log = made->group_log - vector_log;
  const int64_t stride = parts * size;
  LS_ROLLED for (int64_t first = place.part * size; first < below.end; first += stride) {
    char *minima = made->data + place.row * made->row_bytes + (first >> made->group_log) * width;
    const int64_t ahead = first + stride + ls_thread() * own;
    if (ahead < below.end) ls_prefetch(below.base + ahead * below.step);
    ls_row_view tile = below;
    ls_trim_view(&tile, first, size);
    if (width == LS_WORD_BYTES) {
      ls_reduce_tile(&tile, lanes_log, minima, LS_WORD_BYTES);
    } else if (width == 2) {
      ls_reduce_tile(&tile, lanes_log, minima, 2);
    } else {
      ls_reduce_tile(&tile, lanes_log, minima, 1);
    }
  }
}

#endif
