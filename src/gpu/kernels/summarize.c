/* Makes one level of group minima from the level below, at the speed of memory: this is the one
 * read of the data that a top-k needs. A group is the vectors of 2 to 32 neighbouring lanes. */
#include "line.h"

LS_DEVICE void summarize(const ls_line *line, char *minima, uint32_t group_log, int width) {
  const int per_vector = LS_VECTOR_BYTES / width, first = (int)ls_thread() * per_vector;
  const uint32_t lanes = (1u << group_log) / per_vector;
  /* Clamping keeps the order, so it can wait for the minimum. */
  ls_codec unclamped = *line->codec;
  unclamped.least = 0;
  unclamped.greatest = UINT64_MAX;
  const ls_codec clamp = {0, 1, 0, 0, line->codec->least, line->codec->greatest};

  ls_vector vectors[LS_ITEMS];
  ls_word least[LS_ITEMS];
  ls_read_vectors(line, first, width, vectors);
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const int entry = first + i * (int)ls_threads() * per_vector;
    least[i] = LS_LAST_WORD;
    if (ls_is_whole_vector(line, entry, width)) {
      LS_UNROLL for (int j = 0; j < per_vector; j++) {
        least[i] = ls_min(least[i], ls_encode(&unclamped, ls_vector_entry(&vectors[i], j, width)));
      }
      continue;
    }
    LS_ROLLED for (int j = entry; j < entry + per_vector && j < (int)line->end; j++) {
      if (j >= (int)line->begin)
        least[i] = ls_min(least[i], ls_encode(&unclamped, ls_line_entry(line, j, width)));
    }
  }

  LS_ROLLED for (uint32_t mask = 1; mask < lanes; mask *= 2) {
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      least[i] = ls_min(least[i], ls_shuffle_word_xor(least[i], mask));
    }
  }
  if (ls_thread() & (lanes - 1)) return;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const int entry = first + i * (int)ls_threads() * per_vector;
    if (entry < (int)line->end)
      ls_write_bits(minima + (entry >> group_log) * width,
                    ls_right_align(ls_encode(&clamp, least[i]), width), width);
  }
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_select_params) {
  const ls_select_params *params = LS_PARAMS;
  ls_follow_previous_kernel();
  const ls_level *level = &params->levels[params->top_level];
  const ls_place place = ls_locate_block(params);
  ls_line line = ls_key_line(&params->problem, place.row);
  if (params->top_level > 1)
    line = ls_level_line(params, place.row, line.end, params->top_level - 1);

  LS_UNROLL for (int width = LS_NARROWEST_KEY; width <= LS_WORD_BYTES; width *= 2) {
    if (width != ls_key_width(&params->problem)) continue;
    const int64_t share = ls_threads() * LS_ITEMS * (LS_VECTOR_BYTES / width);
    const int64_t first = place.part * share;
    if (first >= line.end) return;
    ls_trim_line(&line, first, share);
    summarize(&line,
              level->data + place.row * level->row_bytes + (first >> level->group_log) * width,
              level->group_log, width);
  }
}
