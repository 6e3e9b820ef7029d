/* One pass of a radix select over many blocks: each counts a slab of a row by the next digit. It
 * keeps its running counts, which later say where its share of the result goes, and adds them to
 * the row's. */
#include "collective.h"
#include "digit.h"
#include "line.h"

LS_DEVICE void count_line(const ls_line *line, const ls_row_cut *cut, int width, uint32_t *bins) {
  const ls_word least = (ls_word)cut->least, greatest = (ls_word)cut->greatest;
  const int shift = ls_digit_shift(least, greatest, LS_SLAB_DIGIT_BITS, width);
  const int per_vector = LS_VECTOR_BYTES / width, across = (int)ls_threads() * per_vector;
  int first = (int)ls_thread() * per_vector;
  LS_ROLLED for (; first < (int)line->end; first += LS_ITEMS * across) {
    ls_vector vectors[LS_ITEMS];
    ls_read_vectors(line, first, width, vectors);
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      const int entry = first + i * across;
      if (ls_is_whole_vector(line, entry, width)) {
        LS_UNROLL for (int j = 0; j < per_vector; j++) {
          const ls_word code = ls_encode(line->codec, ls_vector_entry(&vectors[i], j, width));
          ls_count_code(bins, code, least, greatest, shift);
        }
        continue;
      }
      LS_ROLLED for (int j = entry; j < entry + per_vector && j < (int)line->end; j++) {
        if (j >= (int)line->begin)
          ls_count_code(bins, ls_encode(line->codec, ls_line_entry(line, j, width)), least,
                        greatest, shift);
      }
    }
  }
}

/* Turns counts into running counts. */
LS_DEVICE void accumulate(uint32_t *bins) {
  const uint32_t share = LS_SLAB_BINS / ls_threads();
  uint32_t *own = bins + ls_thread() * share, total = 0;
  for (uint32_t i = 0; i < share; i++) total += own[i];
  total = ls_block_sums(total, bins + LS_SLAB_BINS).before;
  for (uint32_t i = 0; i < share; i++) own[i] = total += own[i];
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_select_params) {
  const ls_select_params *params = LS_PARAMS;
  const ls_slabs *slabs = &params->slabs;
  ls_follow_previous_kernel();
  const ls_place place = ls_locate_block(params);
  const ls_row_cut cut = slabs->cuts[place.row];
  ls_line line = ls_key_line(&params->problem, place.row);
  ls_trim_line(&line, place.part * slabs->length, slabs->length);
  if (cut.settled || line.end <= 0) return;

  uint32_t *bins = (uint32_t *)ls_shared();
  for (uint32_t i = ls_thread(); i < LS_SLAB_BINS; i += ls_threads()) bins[i] = 0;
  ls_sync_block();
  LS_UNROLL for (int width = LS_NARROWEST_KEY; width <= LS_WORD_BYTES; width *= 2) {
    if (width == ls_key_width(&params->problem)) count_line(&line, &cut, width, bins);
  }
  ls_sync_block();
  accumulate(bins);
  ls_sync_block();

  uint32_t *kept = slabs->slab_counts + (params->first_block + ls_block()) * LS_SLAB_BINS;
  for (uint32_t i = ls_thread(); i < LS_SLAB_BINS; i += ls_threads()) {
    kept[i] = bins[i];
    if (bins[i]) ls_atomic_add64(&slabs->row_counts[place.row * LS_SLAB_BINS + i], bins[i]);
  }
}
