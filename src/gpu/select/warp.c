/* The first few items of short rows, a warp a row, by a tournament of two rounds. Lane l holds the
 * best of positions l, l + 32 and so on. Each turn takes the best of the lanes, and then the whole
 * warp finds the winner's next best, so a turn costs the same at any length up to 32 x 32. */
#include "gpu/common/scan.h"
#include "gpu/select/row_view.h"
#include "gpu/select/tournament_params.h"

/* Rows are padded with the last code, which their own items precede by position. */
typedef struct item {
  ls_word code;
  uint32_t position; /* NONE, with the last code, where there is no item */
} item;

#define NONE UINT32_MAX

/* The code of a narrow key is `packed` with its position, so that one reduction finds both. */
enum { POSITIONS = 0xffff };

/* Puts the row's codes in `slots`, 33 to a step, and gives this lane's best. */
LS_DEVICE item load_row(const ls_row_view *view, uint32_t length, int width, ls_word *slots) {
  const uint32_t lane = ls_thread() % LS_LANES;
  const ls_codec codec = view->codec;
  LS_ASSERT(length <= LS_LANES * LS_LANES);
  item best = {LS_LAST_WORD, lane};
  LS_ROLLED for (uint32_t first = 0; first < length; first += LS_LANES * LS_ITEMS) {
    ls_word codes[LS_ITEMS];
    if (view->step == width && first + LS_LANES * LS_ITEMS <= length) {
      const char *at = view->base + (first + lane) * width;
      LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
        codes[i] = ls_encode(&codec, ls_read_word(at + LS_LANES * i * width, width));
      }
    } else {
      LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
        const uint32_t position = first + lane + LS_LANES * i;
        const ls_word word = ls_view_entry(view, ls_min32(position, length - 1), width);
        codes[i] = ls_encode(&codec, word) | (position < length ? 0 : LS_LAST_WORD);
      }
    }
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      if (width < LS_WORD_BYTES)
        codes[i] = (codes[i] & ~(ls_word)POSITIONS) | (first + lane + LS_LANES * i);
      slots[first / LS_LANES * LS_PADDED_LANES + lane + LS_PADDED_LANES * i] = codes[i];
      best.position = codes[i] < best.code ? first + lane + LS_LANES * i : best.position;
      best.code = ls_min(codes[i], best.code);
    }
  }
  return best;
}

LS_DEVICE item best_of_32(item own, int packed) {
  item best = {ls_least_word_of_32(own.code), NONE};
  best.position = packed ? (uint32_t)best.code & POSITIONS
                         : ls_least_of_32(own.code == best.code ? own.position : NONE);
  return best;
}

/* The best item after `winner` among those of its lane, where this lane looks at number `step`. */
LS_DEVICE item next_best(item winner, uint32_t step, const ls_word *slots, int packed) {
  const uint32_t lane = winner.position % LS_LANES;
  const item each = {slots[LS_PADDED_LANES * step + lane], LS_LANES * step + lane},
             none = {LS_LAST_WORD, NONE};
  const int later = packed
                        ? each.code > winner.code
                        : ls_comes_before(winner.code, winner.position, each.code, each.position);
  return best_of_32(later ? each : none, packed);
}

/* Gives the position that wins the turn with this lane's number. */
LS_DEVICE uint32_t play(item best, uint32_t turns, uint32_t length, const ls_word *slots,
                        int packed) {
  const uint32_t lane = ls_thread() % LS_LANES,
                 step = ls_min32(lane, (ls_max32(length, 1) - 1) / LS_LANES);
  item winner = best_of_32(best, packed);
  uint32_t result = winner.position;
  LS_ROLLED for (uint32_t turn = 1; turn < turns; turn++) {
    const item next = next_best(winner, step, slots, packed);
    best = (packed ? best.code == winner.code : best.position == winner.position) ? next : best;
    winner = best_of_32(best, packed);
    result = lane == turn ? winner.position : result;
  }
  return result;
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_tournament_params) {
  const ls_tournament_params *params = LS_PARAMS;
  const uint32_t lane = ls_thread() % LS_LANES, warp = ls_thread() / LS_LANES;
  const uint32_t number =
      ((uint32_t)params->first_block + ls_block()) * (ls_threads() / LS_LANES) + warp;
  if (number >= params->rows) return;
  const ls_compact_row row = ls_split_row(number, params->inner_rows);
  const ls_window window = ls_tournament_window(params, row);
  const uint32_t start = (uint32_t)window.start, length = (uint32_t)window.length;
  const ls_row_view view = {
      ls_compact_at(&params->keys, row, start), params->keys.stride, 0, length,
      params->relative_indices ? 0 : start,     params->codec};

  ls_word *slots = (ls_word *)ls_shared() + warp * ls_warp_row_slots(params->length, LS_ITEMS);
  const int width = LS_CODE_BITS == 64 ? 8 : params->keys.width;
  const item best = width == LS_WORD_BYTES ? load_row(&view, length, LS_WORD_BYTES, slots)
                    : width == 2           ? load_row(&view, length, 2, slots)
                                           : load_row(&view, length, 1, slots);
  if (!length) slots[lane] = LS_LAST_WORD;
  ls_sync_warp();

  const uint32_t turns = params->first + params->count, place = lane - params->first;
  const uint32_t result = width < LS_WORD_BYTES ? play(best, turns, length, slots, 1)
                                                : play(best, turns, length, slots, 0);
  if (place >= params->count) return;

  const int real = result < length;
  const ls_compact_operand *keys = &params->keys_out, *indices = &params->indices_out;
  if (indices->data)
    ls_write_bits(ls_compact_at(indices, row, place), real ? view.first_index + result : -1,
                  indices->width);
  if (keys->data)
    ls_write_bits(
        ls_compact_at(keys, row, place),
        real ? ls_right_align(ls_view_entry(&view, result, width), width) : params->padding, width);
}
