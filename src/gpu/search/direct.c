/* searchsorted by a plain binary search, a query a thread. It is for tiny tables and for tables
 * with few queries each, where setting up search.c would cost more than the search. */
#include "gpu/common/word.h"
#include "gpu/search/params.h"

/* The answer is one of the `choices` from `count` on, and a step keeps the larger half. */
LS_DEVICE uint32_t search(const ls_direct_search_params *params, const char *table, ls_word query,
                          int width) {
  uint32_t count = 0;
  LS_ROLLED for (uint32_t choices = params->table_length + 1; choices > 1; choices -= choices / 2) {
    const uint32_t next = count + choices / 2;
    const ls_word key =
        ls_read_word(table + (int64_t)(int32_t)(next - 1) * params->table.stride, width);
    const ls_word code = ls_encode(&params->codec, key), bound = ls_encode(&params->codec, query);
    count = (params->right ? code <= bound : code < bound) ? next : count;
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
  uint32_t count = 0;
  LS_UNROLL for (int each = LS_CODE_BITS == 64 ? 8 : 1; each <= LS_WORD_BYTES; each *= 2) {
    if (each == params->table.width) count = search(params, table, ls_read_word(query, each), each);
  }
  char *output = ls_compact_at(&params->indices_out, row, place.inner);
  if (params->indices_out.width == 4) ls_write_bits(output, count, 4);
  if (params->indices_out.width == 8) ls_write_bits(output, count, 8);
}
