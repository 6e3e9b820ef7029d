/* The first few items of short rows, a warp a row, by a tournament of two rounds. Lane l holds the
 * best of positions l, l + 32 and so on. Each turn takes the best of the lanes, and then the whole
 * warp finds the winner's next best, so a turn costs the same at any length up to 32 x 32. */
#include "collective.h"
#include "line.h"

typedef struct item {
  ls_word code;
  uint32_t position; /* NONE, with the last code, where there is no item */
} item;

#define NONE UINT32_MAX

/* Puts the row's codes in `slots`, 33 to a step, and gives this lane's best. */
LS_DEVICE item load_row(const ls_line *line, uint32_t length, int width, ls_word *slots) {
  const uint32_t lane = ls_thread() % 32;
  item best = {LS_LAST_WORD, lane < length ? lane : NONE};
  LS_ROLLED for (uint32_t base = lane; base < length; base += 32 * LS_ITEMS) {
    ls_word words[LS_ITEMS];
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      words[i] = ls_line_entry(line, ls_min32(base + 32 * i, length - 1), width);
    }
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      const item each = {ls_encode(line->codec, words[i]), base + 32 * i};
      const int there = each.position < length;
      if (there) slots[base + base / 32 + 33 * i] = each.code;
      best.position = there && each.code < best.code ? each.position : best.position;
      best.code = there ? ls_min(each.code, best.code) : best.code;
    }
  }
  return best;
}

/* The best item after `winner` among those of its lane. */
LS_DEVICE item next_best(item winner, uint32_t length, const ls_word *slots) {
  const uint32_t step = ls_thread() % 32, lane = winner.position % 32, position = 32 * step + lane;
  const ls_word code = position < length ? slots[33 * step + lane] : 0;
  const int left =
      position < length && (position > winner.position ? code >= winner.code : code > winner.code);
  item best = {ls_least_word_of_32(left ? code : LS_LAST_WORD), NONE};
  best.position = ls_least_of_32(left && code == best.code ? position : NONE);
  return best;
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_select_params) {
  const ls_select_params *params = LS_PARAMS;
  const ls_select_problem *problem = &params->problem;
  const uint32_t lane = ls_thread() % 32, warp = ls_thread() / 32;
  const int64_t row = (params->first_block + ls_block()) * (ls_threads() / 32) + warp;
  if (row >= problem->rows.count) return;
  ls_line line = ls_key_line(problem, row);
  const uint32_t length = (uint32_t)(line.end - line.begin);
  ls_trim_line(&line, line.begin, length);
  ls_word *slots = (ls_word *)ls_shared() + warp * ls_short_row_slots(problem->rows.length);

  const int width = ls_key_width(problem);
  item best = {LS_LAST_WORD, NONE};
  LS_UNROLL for (int each = LS_NARROWEST_KEY; each <= LS_WORD_BYTES; each *= 2) {
    if (each == width) best = load_row(&line, length, each, slots);
  }
  ls_sync_warp();

  const uint32_t first = (uint32_t)problem->first, turns = first + (uint32_t)problem->count;
  uint32_t result = NONE; /* of the turn with this lane's number */
  LS_ROLLED for (uint32_t turn = 0;;) {
    item winner = {ls_least_word_of_32(best.code), NONE};
    winner.position = ls_least_of_32(best.code == winner.code ? best.position : NONE);
    result = lane == turn ? winner.position : result;
    if (++turn == turns) break;
    const item next = next_best(winner, length, slots);
    best = lane == winner.position % 32 ? next : best;
  }

  if (lane < first || lane >= turns) return;
  const uint64_t key = result == NONE ? problem->padding
                                      : ls_right_align(ls_line_entry(&line, result, width), width);
  ls_write_item(problem, row, lane - first, key, result == NONE ? -1 : line.first_index + result);
}
