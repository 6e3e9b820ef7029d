/* searchsorted by plain binary searches, a few queries a thread. It is for tiny tables and for
 * tables with few queries each, where setting up search.c would cost more than the search. */
#include "gpu/common/word.h"
#include "gpu/search/params.h"

/* The answer is `count`, or one of the `left` after it. */
typedef struct search {
  const char *table;
  char *output;
  ls_word query;
  uint32_t count, left;
} search;

LS_DEVICE search open_search(const ls_direct_search_params *params, uint32_t number, int width) {
  const ls_compact_row place = ls_split_row(number, params->row_queries);
  const ls_compact_row row = ls_split_row(place.outer, params->inner_rows);
  const search opened = {params->table_length ? ls_compact_at(&params->table, row, 0) : NULL,
                         ls_compact_at(&params->indices_out, row, place.inner),
                         ls_read_word(ls_compact_at(&params->queries, row, place.inner), width), 0,
                         params->table_length};
  return opened;
}

/* A search that has ended reads a key again, and stays as it is. */
LS_DEVICE void take_step(const ls_direct_search_params *params, search *own, int width) {
  const uint32_t middle = ls_min32(own->count + own->left / 2, params->table_length - 1);
  const ls_word key =
      ls_read_word(own->table + (int64_t)(int32_t)middle * params->table.stride, width);
  const ls_word code = ls_encode(&params->codec, key),
                bound = ls_encode(&params->codec, own->query);
  const uint32_t passes = (own->left != 0) & (params->right ? code <= bound : code < bound);
  own->count = passes ? middle + 1 : own->count;
  own->left = (own->left - passes) / 2;
}

LS_DEVICE void answer(const ls_direct_search_params *params, int width) {
  const uint32_t first =
      ((uint32_t)params->first_block + ls_block()) * ls_threads() * LS_ITEMS + ls_thread();
  search own[LS_ITEMS];
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    own[i] =
        open_search(params, ls_min32(first + i * ls_threads(), params->all_queries - 1), width);
  }
  LS_ROLLED for (uint32_t most_left = params->table_length; most_left; most_left /= 2) {
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) take_step(params, own + i, width);
  }
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const int written =
        first + i * ls_threads() < params->all_queries ? params->indices_out.width : 0;
    if (written == 4) ls_write_bits(own[i].output, own[i].count, 4);
    if (written == 8) ls_write_bits(own[i].output, own[i].count, 8);
  }
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_direct_search_params) {
  const ls_direct_search_params *params = LS_PARAMS;
  ls_grid_dependency_wait();
  LS_UNROLL for (int each = LS_CODE_BITS == 64 ? 8 : 1; each <= LS_WORD_BYTES; each *= 2) {
    if (ls_has_width(params->table.width, each)) answer(params, each);
  }
}
