/* The calls on tables, checked, as the back ends get them. Kernels include this too. */
#ifndef LS_TABLES_CALLS_H
#define LS_TABLES_CALLS_H

#include "problem.h"

/* An operand of rank 1. */
typedef struct ls_series {
  char *data;    /* may be NULL in a workspace query */
  int64_t step;  /* in bytes */
  int32_t width; /* of an element; 0 where the call has no such operand */
} ls_series;

typedef struct ls_column {
  ls_series keys;
  ls_series validity; /* the bytes of a bitmap */
  int64_t validity_offset;
  ls_codec codec; /* with ties */
  int32_t nulls_first;
} ls_column;

/* Columns of one length. A matrix is a single column whose entries have several parts. */
typedef struct ls_table {
  int64_t rows, parts, part_step;
  int32_t count;
  ls_key_format format; /* of the first column */
  ls_column columns[LANESORT_MAX_COLUMNS];
} ls_table;

/* An order of at least one row. */
typedef struct ls_order_problem {
  ls_series indices_out;
  ls_table table;
} ls_order_problem;

/* Which keys are equal, by their bits. */
typedef struct ls_equality {
  uint64_t magnitude; /* all bits but the sign of a float whose zeros tie */
  uint64_t largest;   /* greater magnitudes are NaN, and equal nothing */
} ls_equality;

/* What lanesort_unique writes. All but the last two have `size` entries. */
typedef struct ls_distinct {
  int64_t size, part_step; /* the second is of `keys` */
  int32_t padded;
  ls_series keys, indices, counts, inverse, total;
} ls_distinct;

/* The table has one column, with no nulls. It may have no rows, or no parts. */
typedef struct ls_unique_problem {
  ls_equality equality;
  ls_distinct out;
  ls_table table;
} ls_unique_problem;

/* There may be no ids. */
typedef struct ls_group_problem {
  int64_t length;
  uint32_t count;
  uint32_t limit; /* an id is of a group if its bits, read as unsigned, are less than this */
  ls_series ids, order_out, offsets_out, inverse_out;
} ls_group_problem;

/* Each item of `rows` copies a record, from its place in `values` plus its index times `step`. */
typedef struct ls_gather_problem {
  int64_t record_bytes;
  int64_t length, step; /* of the axis of `values` that the indices count along */
  ls_rows rows;
  ls_operand values, indices, values_out;
} ls_gather_problem;

LS_INLINE uint64_t ls_bits_at(const char *at, int32_t width) {
  return width == 1   ? *(const uint8_t *)at
         : width == 2 ? *(const uint16_t *)at
         : width == 4 ? *(const uint32_t *)at
                      : *(const uint64_t *)at;
}

LS_INLINE void ls_put_bits(char *at, int32_t width, uint64_t bits) {
  if (width == 1) *(uint8_t *)at = (uint8_t)bits;
  if (width == 2) *(uint16_t *)at = (uint16_t)bits;
  if (width == 4) *(uint32_t *)at = (uint32_t)bits;
  if (width == 8) *(uint64_t *)at = bits;
}

LS_INLINE uint64_t ls_entry(const ls_series *series, int64_t i) {
  return ls_bits_at(series->data + i * series->step, series->width);
}

/* Writes a position or a count, unless the series is absent. */
LS_INLINE void ls_put_count(const ls_series *series, int64_t i, int64_t count) {
  if (series->width == 4) *(int32_t *)(series->data + i * series->step) = (int32_t)count;
  if (series->width == 8) *(int64_t *)(series->data + i * series->step) = count;
}

LS_INLINE int ls_is_null(const ls_column *column, int64_t row) {
  const uint64_t bit = (uint64_t)column->validity_offset + (uint64_t)row;
  return !(column->validity.data[(int64_t)(bit / 8) * column->validity.step] >> bit % 8 & 1);
}

LS_INLINE int ls_differ(ls_equality rule, uint64_t a, uint64_t b) {
  return ((a != b) & (((a | b) & rule.magnitude) != 0)) | ((a & rule.magnitude) > rule.largest);
}

/* The group of an id. All others share number `count`. */
LS_INLINE uint32_t ls_group_of(const ls_group_problem *problem, uint64_t id) {
  return id < problem->limit ? (uint32_t)id : problem->count;
}

#endif
