/* One pass of a radix select over many blocks: each counts a slab of a row by the next digit. It
 * keeps its running counts, which later say where its share of the result goes, and adds them to
 * the row's. A slab with nothing left inside the cut is not read again. */
#include "collective.h"
#include "digit.h"
#include "line.h"

LS_DEVICE void count_line(const ls_line *line, const ls_row_cut *cut, int width, uint32_t *bins) {
  const ls_word least = (ls_word)cut->least;
  const int shift = ls_digit_shift(least, (ls_word)cut->greatest, LS_SLAB_DIGIT_BITS, width);
  const int count = LS_VECTOR_BYTES / width, vectors = LS_ITEMS / count;
  const uint32_t across = ls_threads() * count, sweep = vectors * across;
  const ls_codec codec = line->codec;

  /* Whole sweeps of vectors lie between `begin` and `end`; entries outside go one by one. */
  const uint32_t length = (uint32_t)line->end;
  const uint32_t begin = ls_min32(((uint32_t)line->begin + count - 1) / count * count, length);
  const uint32_t end = line->step == width ? length - ((length - begin) & (sweep - 1)) : begin;
  LS_ROLLED for (uint32_t first = begin + ls_thread() * count; first < end; first += sweep) {
    ls_word words[LS_ITEMS];
    LS_UNROLL for (int i = 0; i < vectors; i++) {
      ls_read_vector(line, first + i * across, count, width, words + i * count);
    }
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      ls_count_code(bins, LS_SLAB_BINS, ls_encode(&codec, words[i]), least, shift);
    }
  }
  const uint32_t head = begin - (uint32_t)line->begin;
  LS_UNROLL_4 for (uint32_t i = ls_thread(); i < head + length - end; i += ls_threads()) {
    const ls_word word = ls_line_entry(line, i < head ? begin - 1 - i : end + i - head, width);
    ls_count_code(bins, LS_SLAB_BINS, ls_encode(&codec, word), least, shift);
  }
}

/* Turns counts into running counts. */
LS_DEVICE void accumulate(uint32_t *bins) {
  const uint32_t share = LS_SLAB_BINS / ls_threads();
  uint32_t *own = bins + ls_thread() * share, total = 0;
  for (uint32_t i = 0; i < share; i++) total += own[i];
  total = ls_block_sums(total, bins + LS_SLAB_BINS + 1).before;
  for (uint32_t i = 0; i < share; i++) own[i] = total += own[i];
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_select_params) {
  const ls_select_params *params = LS_PARAMS;
  const ls_slabs *slabs = &params->slabs;
  ls_follow_previous_kernel();
  const ls_place place = ls_locate_block(params);
  const ls_row_cut cut = slabs->cuts[place.row];
  ls_line line = ls_key_line(&params->problem, place.row);
  const int64_t length = ls_slab_length(line.end, params->blocks_per_row, slabs->least_log);
  ls_trim_line(&line, place.part * length, length);
  if (cut.settled || line.end <= 0) return;
  const ls_tally *tally = slabs->tallies + place.row * (params->blocks_per_row + 1) + place.part;
  if (slabs->pass > 1 && !tally->inside) return;

  uint32_t *bins = (uint32_t *)ls_shared();
  for (uint32_t i = ls_thread(); i < LS_SLAB_BINS; i += ls_threads()) bins[i] = 0;
  ls_sync_block();
  const int width = ls_key_width(&params->problem);
  if (width == LS_WORD_BYTES) {
    count_line(&line, &cut, LS_WORD_BYTES, bins);
  } else if (width == 2) {
    count_line(&line, &cut, 2, bins);
  } else {
    count_line(&line, &cut, 1, bins);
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
