/* The sorts that the calls on tables are built from, on either back end. */
#ifndef LS_TABLES_SORTS_H
#define LS_TABLES_SORTS_H

#include "tables/calls.h"

static inline ls_series ls_dense(void *data, int32_t width) {
  return (ls_series){data, width, width};
}

static inline ls_operand ls_operand_of(ls_series series) {
  return (ls_operand){series.data, series.width, series.step, {0}};
}

/* An ascending sort of `length` integers, as yet with no output. */
static inline ls_sort_problem ls_sort_of_words(ls_series words, int64_t length, int is_signed) {
  const ls_key_format format = {8 * words.width, is_signed, 0};
  return (ls_sort_problem){.rows = {1, length, 1, {1}},
                           .keys = ls_operand_of(words),
                           .format = format,
                           .codec = ls_make_codec(format, 0, 0, 1),
                           .ties = 1};
}

/* Whether a table is just an array of keys, which one sort orders. */
static inline int ls_is_plain(const ls_table *table) {
  return table->count == 1 && table->parts == 1 && !table->columns->validity.width;
}

/* That sort. Either output may be absent, but floats need their indices. */
static inline ls_sort_problem ls_plain_sort(const ls_table *table, ls_series keys_out,
                                            ls_series indices_out) {
  return (ls_sort_problem){.rows = {1, table->rows, 1, {1}},
                           .keys = ls_operand_of(table->columns->keys),
                           .keys_out = ls_operand_of(keys_out),
                           .indices_out = ls_operand_of(indices_out),
                           .format = table->format,
                           .codec = table->columns->codec,
                           .ties = indices_out.width != 0};
}

/* Whether lanesort_unique must know where each sorted key came from. Equal floats can differ in
 * their bits, and those of the first are wanted. Rows with no entries are in order as they are. */
static inline int ls_needs_order(const ls_unique_problem *problem) {
  if (!problem->table.parts) return 0;
  return problem->out.indices.width || problem->out.inverse.width ||
         problem->table.format.largest_number || !ls_is_plain(&problem->table);
}

#endif
