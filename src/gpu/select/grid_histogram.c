/* One pass of a radix select over many blocks: each counts a slice of a row by the next digit. It
 * keeps its prefix sums, which later say where its share of the result goes, and adds its counts to
 * the row's. A slice with nothing left inside the cut is not read again. */
#include "gpu/common/scan.h"
#include "gpu/select/digit.h"
#include "gpu/select/row_view.h"

LS_DEVICE void count_view(const ls_row_view *view, const ls_row_cut *cut, int width,
                          uint32_t *bins) {
  const ls_word least = (ls_word)cut->least;
  const int shift = ls_digit_shift(least, (ls_word)cut->greatest, LS_GRID_DIGIT_BITS, width);
  const int count = LS_VECTOR_BYTES / width, vectors = LS_ITEMS / count;
  const uint32_t across = ls_threads() * count, tile_entries = vectors * across;
  const ls_codec codec = view->codec;

  /* Whole tiles of vectors lie between `begin` and `end`; entries outside go one by one. */
  const uint32_t length = (uint32_t)view->end;
  const uint32_t begin = ls_min32(((uint32_t)view->begin + count - 1) / count * count, length);
  const uint32_t end =
      view->step == width ? length - ((length - begin) & (tile_entries - 1)) : begin;
  LS_ROLLED for (uint32_t first = begin + ls_thread() * count; first < end; first += tile_entries) {
    ls_word words[LS_ITEMS];
    LS_UNROLL for (int i = 0; i < vectors; i++) {
      ls_read_vector(view, first + i * across, count, width, words + i * count);
    }
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      ls_count_code(bins, LS_GRID_BINS, ls_encode(&codec, words[i]), least, shift);
    }
  }
  const uint32_t head = begin - (uint32_t)view->begin;
  LS_UNROLL_4 for (uint32_t i = ls_thread(); i < head + length - end; i += ls_threads()) {
    const ls_word word = ls_view_entry(view, i < head ? begin - 1 - i : end + i - head, width);
    ls_count_code(bins, LS_GRID_BINS, ls_encode(&codec, word), least, shift);
  }
}

/* Turns counts into prefix sums. */
LS_DEVICE void accumulate(uint32_t *bins) {
  LS_ASSERT(LS_GRID_BINS % ls_threads() == 0);
  const uint32_t share = LS_GRID_BINS / ls_threads();
  uint32_t *own = bins + ls_thread() * share, total = 0;
  for (uint32_t i = 0; i < share; i++) total += own[i];
  total = ls_block_scan(total, bins + LS_GRID_BINS + 1).before;
  for (uint32_t i = 0; i < share; i++) own[i] = total += own[i];
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_select_params) {
  const ls_select_params *params = LS_PARAMS;
  const ls_grid_select *grid = &params->grid;
  ls_grid_dependency_wait();
  const ls_place place = ls_locate_block(params);
  const ls_row_cut cut = grid->cuts[place.row];
  ls_row_view view = ls_key_view(&params->problem, place.row);
  const int64_t length = ls_slice_length(view.end, params->blocks_per_row, grid->least_log);
  ls_trim_view(&view, place.part * length, length);
  if (cut.settled || view.end <= 0) return;
  const ls_cut_counts *cut_counts =
      grid->slice_cuts + place.row * (params->blocks_per_row + 1) + place.part;
  if (grid->pass > 1 && !cut_counts->inside) return;

  uint32_t *bins = (uint32_t *)ls_shared();
  for (uint32_t i = ls_thread(); i < LS_GRID_BINS; i += ls_threads()) bins[i] = 0;
  ls_sync_block();
  const int width = ls_key_width(&params->problem);
  if (width == LS_WORD_BYTES) {
    count_view(&view, &cut, LS_WORD_BYTES, bins);
  } else if (width == 2) {
    count_view(&view, &cut, 2, bins);
  } else {
    count_view(&view, &cut, 1, bins);
  }
  ls_sync_block();
  accumulate(bins);
  ls_sync_block();

  uint32_t *kept = grid->slice_counts + (params->first_block + ls_block()) * LS_GRID_BINS;
  for (uint32_t i = ls_thread(); i < LS_GRID_BINS; i += ls_threads()) {
    kept[i] = bins[i];
    const uint32_t count = bins[i] - (i ? bins[i - 1] : 0);
    if (count) ls_atomic_add64(&grid->row_counts[place.row * LS_GRID_BINS + i], count);
  }
}
