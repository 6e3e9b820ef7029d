/* searchsorted by a plain binary search, a query a thread. It is for tiny tables and for tables
 * with few queries each, where setting up search.c would cost more than the search. */
#include "gpu/common/word.h"
#include "gpu/search/params.h"

/* The answer is `count`, or one of the `left` after it. */
LS_DEVICE uint32_t search(const ls_direct_search_params *params, const char *table, ls_word query,
                          int width) {
  const ls_word bound = ls_encode(&params->codec, query);
  uint32_t count = 0;
  LS_ROLLED for (uint32_t left = params->table_length; left;) {
    const uint32_t middle = count + left / 2;
    const ls_word code =
        ls_encode(&params->codec,
                  ls_read_word(table + (int64_t)(int32_t)middle * params->table.stride, width));
    const int passes = params->right ? code <= bound : code < bound;
    count = passes ? middle + 1 : count;
    left = (left - passes) / 2;
  }
  return count;
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_direct_search_params) {
  const ls_direct_search_params *params = LS_PARAMS;
  ls_grid_dependency_wait();
  const uint32_t number = ((uint32_t)params->first_block + ls_block()) * ls_threads() + ls_thread();
  if (number >= params->all_queries) return;
  const ls_compact_row place = ls_split_row(number, params->row_queries);
  const ls_compact_row row = ls_split_row(place.outer, params->inner_rows);
  const char *query = ls_compact_at(&params->queries, row, place.inner);
  const char *table = params->table_length ? ls_compact_at(&params->table, row, 0) : NULL;
  if (table) ls_prefetch(table + (int64_t)(params->table_length / 2) * params->table.stride);
  uint32_t count = 0;
  LS_UNROLL for (int each = LS_CODE_BITS == 64 ? 8 : 1; each <= LS_WORD_BYTES; each *= 2) {
    if (ls_has_width(params->table.width, each))
      count = search(params, table, ls_read_word(query, each), each);
  }
  char *output = ls_compact_at(&params->indices_out, row, place.inner);
  if (params->indices_out.width == 4) ls_write_bits(output, count, 4);
  if (params->indices_out.width == 8) ls_write_bits(output, count, 8);
}
