/* A pair of sorted runs, and the diagonals of their merge grid. Diagonal d is crossed at the number
 * of items that the first run gives to the first d of the result. */
#ifndef LS_GPU_MERGE_MERGE_PATH_H
#define LS_GPU_MERGE_MERGE_PATH_H

#include "gpu/common/word.h"
#include "gpu/merge/params.h"

typedef struct ls_runs {
  const char *first, *second; /* their keys */
  int64_t first_length, second_length;
} ls_runs;

/* The pair whose result starts at `start` of a row. */
LS_DEVICE ls_runs ls_runs_at(const ls_merge_params *params, int64_t row, int64_t start) {
  const ls_transfer *keys = &params->transfers[LS_KEYS];
  const int64_t length = (int64_t)ls_min64(params->pair_length, params->rows.length - start);
  const int64_t first_length = (int64_t)ls_min64(params->run_length, length);
  const ls_runs runs = {ls_row_start(&params->rows, &keys->from, row) + start * keys->from.step,
                        ls_row_start(&params->rows, &keys->second, row) + start * keys->second.step,
                        first_length, length - first_length};
  return runs;
}

LS_DEVICE ls_word ls_merge_code(const ls_merge_params *params, ls_word key) {
  return ls_sort_code(&params->codec, params->ignored, key);
}

LS_DEVICE int64_t ls_lowest_crossing(const ls_runs *runs, int64_t diagonal) {
  return diagonal > runs->second_length ? diagonal - runs->second_length : 0;
}

LS_DEVICE int64_t ls_highest_crossing(const ls_runs *runs, int64_t diagonal) {
  return (int64_t)ls_min64(diagonal, runs->first_length);
}

/* Whether item `at` of the first run, which lies between those two, comes before the diagonal. */
LS_DEVICE int ls_is_before_diagonal(const ls_merge_params *params, const ls_runs *runs, int64_t at,
                                    int64_t diagonal) {
  const ls_transfer *keys = &params->transfers[LS_KEYS];
  const ls_word a = ls_read_word(runs->first + at * keys->from.step, keys->from.width);
  const ls_word b =
      ls_read_word(runs->second + (diagonal - 1 - at) * keys->second.step, keys->from.width);
  return ls_merge_code(params, a) <= ls_merge_code(params, b);
}

/* Narrows [low, high], which holds the crossing, by probes at multiples of `unit`. */
LS_DEVICE void ls_narrow_crossing(const ls_merge_params *params, const ls_runs *runs,
                                  int64_t diagonal, int64_t unit, int64_t *low, int64_t *high) {
  LS_ROLLED for (int64_t first = (*low + unit - 1) / unit, end = (*high + unit - 1) / unit;
                 first < end;) {
    const int64_t middle = (first + end) >> 1;
    if (ls_is_before_diagonal(params, runs, middle * unit, diagonal)) {
      first = middle + 1;
      *low = middle * unit + 1;
    } else {
      end = middle;
      *high = middle * unit;
    }
  }
}

#endif
