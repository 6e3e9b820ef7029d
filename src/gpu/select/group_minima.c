/* Makes one level of group minima with the whole GPU. */
#include "gpu/select/minima.h"

static_assert(LS_ITEMS == LS_MINIMA_VECTORS, "the instance says so");

/* Where rows lie across memory a thread takes a group alone, beside those of neighbouring rows. */
LS_DEVICE void reduce_across(const ls_select_params *params) {
  enum { BATCH = LS_SECTOR_BYTES / LS_WORD_BYTES };
  const ls_select_problem *problem = &params->problem;
  const ls_level *made = &params->levels[1];
  const int64_t number = (params->first_block + ls_block()) * ls_threads() + ls_thread();
  const int64_t group = number / problem->rows.count, row = number - group * problem->rows.count;
  ls_row_view view = ls_key_view(problem, row);
  ls_grid_dependency_wait();
  if (group << made->group_log >= view.end) return;
  ls_trim_view(&view, group << made->group_log, 1 << made->group_log);
  LS_UNROLL for (int width = LS_CODE_BITS == 64 ? 8 : 1; width <= LS_WORD_BYTES; width *= 2) {
    if (!ls_has_width(ls_key_width(problem), width)) continue;
    ls_word least = LS_LAST_WORD, words[BATCH];
    LS_ROLLED for (uint32_t first = 0; first < (uint32_t)view.end; first += BATCH) {
      ls_read_entries(&view, first, BATCH, width, words);
      least = ls_min(least, ls_least_code(&view.codec, words, BATCH));
    }
    ls_write_bits(made->data + row * made->row_bytes + group * width, ls_right_align(least, width),
                  width);
  }
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_select_params) {
  const ls_select_params *params = LS_PARAMS;
  if (!params->blocks_per_row) {
    reduce_across(params);
    return;
  }
  const ls_place place = ls_locate_block(params);
  ls_grid_dependency_wait();
  ls_make_level(params, params->top_level, place, params->blocks_per_row);
}
