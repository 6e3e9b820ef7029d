/* One pass of a radix select over many blocks: each counts a slice of a row by the next digit. It
 * keeps its prefix sums, which later say where its share of the result goes, and adds its counts to
 * the row's. A slice with nothing left inside the cut is not read again. */
#include "gpu/common/scan.h"
#include "gpu/select/digit.h"
#include "gpu/select/row_view.h"

typedef struct tally {
  uint32_t *bins;
  ls_word least, span; /* of the cut */
  int shift;
  ls_word all, any; /* the bits set in all and in any of this thread's codes inside the cut */
} tally;

LS_DEVICE void count_code(tally *own, ls_word code, int crowded) {
  ls_count_code(own->bins, LS_GRID_BINS, code, own->least, own->shift);
  if (!crowded || code - own->least > own->span) return;
  own->all &= code;
  own->any |= code;
}

/* `width` and `crowded` are constants. With 32-bit codes, registers are too few for both the bits
 * of a crowded cut and a full tile. */
LS_DEVICE void count_view(const ls_row_view *view, int width, int crowded, tally *own) {
  const int count = LS_VECTOR_BYTES / width,
            vectors = crowded && LS_CODE_BITS == 32 ? 1 : LS_ITEMS / count;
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
    LS_UNROLL for (int i = 0; i < vectors * count; i++) {
      count_code(own, ls_encode(&codec, words[i]), crowded);
    }
  }
  const uint32_t head = begin - (uint32_t)view->begin;
  LS_UNROLL_4 for (uint32_t i = ls_thread(); i < head + length - end; i += ls_threads()) {
    const ls_word word = ls_view_entry(view, i < head ? begin - 1 - i : end + i - head, width);
    count_code(own, ls_encode(&codec, word), crowded);
  }
}

/* Widens the row's bounds on the bits below the digit. */
LS_DEVICE void bound_rests(const tally *own, ls_row_cut *cut) {
  const ls_word mask = ((ls_word)1 << own->shift) - 1;
  LS_ASSERT(!(own->least & mask));
  ls_word least = own->all & mask, greatest = own->any & mask;
  ls_block_range(&least, &greatest, (ls_word *)ls_shared());
  if (ls_thread()) return;
  ls_atomic_min64(&cut->least_rest, least);
  ls_atomic_max64(&cut->greatest_rest, greatest);
}

/* Turns counts into prefix sums. The scan takes the last words of the mailbox, before the bins. */
LS_DEVICE void accumulate(uint32_t *bins) {
  LS_ASSERT(LS_GRID_BINS % ls_threads() == 0);
  const uint32_t share = LS_GRID_BINS / ls_threads();
  uint32_t *own = bins + ls_thread() * share, total = 0;
  for (uint32_t i = 0; i < share; i++) total += own[i];
  total = ls_block_scan(total, bins - LS_LANES).before;
  for (uint32_t i = 0; i < share; i++) own[i] = total += own[i];
}

/* With registers for fewer threads, a pass took an H100 up to an eighth longer. */
enum { RESIDENT = LS_ARCHITECTURE == 90 && LS_CODE_BITS == 32 ? 2 * LS_THREADS : LS_THREADS };

LS_KERNEL(LS_NAME, RESIDENT, ls_select_params) {
  const ls_select_params *params = LS_PARAMS;
  const ls_grid_select *grid = &params->grid;
  ls_grid_dependency_wait();
  const ls_place place = ls_locate_block(params);
  ls_row_cut *cut = &grid->cuts[place.row];
  ls_row_view view = ls_key_view(&params->problem, place.row);
  const int64_t length = ls_slice_length(view.end, params->blocks_per_row, grid->least_log);
  ls_trim_view(&view, place.part * length, length);
  if (cut->settled || view.end <= 0) return;
  const ls_cut_counts *cut_counts =
      grid->slice_cuts + place.row * (params->blocks_per_row + 1) + place.part;
  if (grid->pass > 1 && !cut_counts->inside) return;

  uint32_t *bins = (uint32_t *)ls_shared() + LS_MAILBOX_WORDS;
  for (uint32_t i = ls_thread(); i < LS_GRID_BINS; i += ls_threads()) bins[i] = 0;
  ls_sync_block();
  const int width = ls_key_width(&params->problem);
  const ls_word least = (ls_word)cut->least, greatest = (ls_word)cut->greatest;
  const int shift = ls_digit_shift(least, greatest, LS_GRID_DIGIT_BITS, width);
  tally own = {bins, least, greatest - least, shift, LS_LAST_WORD, 0};
  if (width == LS_WORD_BYTES && cut->crowded) {
    count_view(&view, LS_WORD_BYTES, 1, &own);
    bound_rests(&own, cut);
  } else if (width == LS_WORD_BYTES) {
    count_view(&view, LS_WORD_BYTES, 0, &own);
  } else if (width == 2) {
    count_view(&view, 2, 0, &own);
  } else {
    count_view(&view, 1, 0, &own);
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
