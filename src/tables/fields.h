/* A row of a table as one long string of bits, whose order is the row's: a normalized key (Blasgen,
 * Casey and Eswaran, 1977). Each entry is a field. It has a bit for nulls if its column may have
 * any, and then its code less the column's least, in as few bits as the column's range needs.
 *
 * Strings are never stored. A back end makes 64 bits of them at a time, for the rows that tie. */
#ifndef LS_TABLES_FIELDS_H
#define LS_TABLES_FIELDS_H

#include "tables/calls.h"

/* The codes of a column, nulls aside. Both words only grow, from zero for no codes at all. */
typedef struct ls_code_range {
  uint64_t inverted_least, greatest;
} ls_code_range;

/* What one field adds to a word. */
typedef struct ls_field {
  const ls_column *column;
  const char *keys; /* the entry of row 0 */
  uint64_t least, if_null, if_valid;
  uint64_t kept; /* all ones, or zero if the word holds none of the code */
  int32_t left_shift, right_shift;
} ls_field;

/* The next field to look at. For the word that starts at bit b, begin with {-b}. */
typedef struct ls_field_cursor {
  int64_t bit; /* where it starts, counted from the top of the word */
  int64_t part;
  int32_t column;
} ls_field_cursor;

/* The bits of a column's codes. Here and below, no `ranges` stands for the widest possible. */
LS_INLINE int32_t ls_range_bits(const ls_table *table, const ls_code_range *ranges,
                                int32_t column) {
  const int32_t most = 8 * table->columns[column].keys.width;
  if (!ranges) return most;
  const uint64_t least = ~ranges[column].inverted_least, greatest = ranges[column].greatest;
  if (greatest <= least) return 0;
#ifdef __CUDA_ARCH__
  return most - __clzll(greatest - least);
#else
  return most - __builtin_clzll(greatest - least);
#endif
}

/* The length of a row's string. */
LS_INLINE int64_t ls_row_bits(const ls_table *table, const ls_code_range *ranges) {
  int64_t bits = 0;
  LS_ROLLED for (int32_t i = 0; i < table->count; i++) {
    bits += ls_range_bits(table, ranges, i) + (table->columns[i].validity.width != 0);
  }
  return bits * table->parts;
}

/* For a code of `bits` that starts at bit `start` of the word. */
LS_INLINE void ls_place_field(ls_field *field, int32_t start, int32_t bits) {
  const ls_column *column = field->column;
  const uint64_t flag = column->validity.width && start > 0 ? (uint64_t)1 << (64 - start) : 0;
  const int32_t shift = bits && start < 64 ? 8 * column->keys.width - bits - start : 0;
  field->if_null = column->nulls_first ? 0 : flag;
  field->if_valid = flag ^ field->if_null;
  field->kept = bits && start < 64 ? UINT64_MAX : 0;
  field->left_shift = shift > 0 ? shift : 0;
  field->right_shift = shift < 0 ? -shift : 0;
}

/* Finds the next field that has bits in the cursor's word, if there is one. */
LS_INLINE int ls_next_field(const ls_table *table, const ls_code_range *ranges,
                            ls_field_cursor *cursor, ls_field *field) {
  for (; cursor->column < table->count && cursor->bit < 64; cursor->column++, cursor->part = 0) {
    const ls_column *column = &table->columns[cursor->column];
    const int32_t bits = ls_range_bits(table, ranges, cursor->column);
    const int32_t size = bits + (column->validity.width != 0);
    if (!size || cursor->part == table->parts) continue;
    if (cursor->bit + size * (table->parts - cursor->part) <= 0) {
      cursor->bit += size * (table->parts - cursor->part);
      continue;
    }
    if (cursor->bit + size <= 0) {
      cursor->part = -cursor->bit / size;
      cursor->bit += cursor->part * size;
    }
    field->column = column;
    field->keys = column->keys.data + cursor->part++ * table->part_step;
    field->least = ranges ? ~ranges[cursor->column].inverted_least : 0;
    cursor->bit += size;
    ls_place_field(field, (int32_t)cursor->bit - bits, bits);
    return 1;
  }
  return 0;
}

LS_INLINE uint64_t ls_field_bits(const ls_field *field, uint64_t code, int is_null) {
  const uint64_t placed = (code - field->least) << field->left_shift >> field->right_shift;
  return is_null ? field->if_null : (placed & field->kept) | field->if_valid;
}

#endif
