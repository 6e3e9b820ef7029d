/* A checked call, as the back ends get it: tensors reduced to rows. Kernels include this too. */
#ifndef LS_PROBLEM_H
#define LS_PROBLEM_H

#include <lanesort.h>
#include <lanesort/detail/code.h>

/* The axes other than the sorted one, merged wherever every operand allows, the fastest first. */
typedef struct ls_rows {
  int64_t count;  /* at least 1 */
  int64_t length; /* at least 1, but in a ragged call */
  int32_t rank;   /* at least 1 */
  int64_t shape[LANESORT_MAX_RANK - 1];
} ls_rows;

/* One tensor, seen as rows. All distances are in bytes. */
typedef struct ls_operand {
  char *data;    /* may be NULL in a workspace query */
  int32_t width; /* of an element; 0 where the call has no such operand */
  int64_t step;  /* between the elements of a row */
  int64_t strides[LANESORT_MAX_RANK - 1];
} ls_operand;

/* A sort with at least one output. `values` is there exactly when `values_out` is. An output is
 * either exactly its input or apart from every other operand. Elements are aligned to their width,
 * but values of 8 or 16 bytes maybe only to half of it. */
typedef struct ls_sort_problem {
  ls_rows rows;
  ls_operand keys, values, keys_out, values_out, indices_out;
  ls_key_format format;
  ls_codec codec;
  int32_t ties; /* whether the codec has them: not in a caller's sort of whole keys alone */

  /* For a bit range, the codec's `direction` and `bias` are scaled so that they lift the range to
   * the top of a code, and the bits under it, set here, must be cleared. Else this is zero. */
  uint64_t ignored;
} ls_sort_problem;

/* What a ragged sort sorts: a window of each row, or the segments between offsets in its one row.
 * Offsets are still unchecked on a GPU. */
typedef struct ls_segments {
  int64_t count;
  ls_operand starts, lengths; /* an entry a row */
  ls_operand offsets;         /* count + 1, `step` apart */
  int32_t relative_indices;
  int32_t *status; /* on a GPU, where to report bad offsets; else NULL */
} ls_segments;

/* Items outside every segment are copied through. With a `status` the sort may be empty, or have no
 * output. */
typedef struct ls_ragged_problem {
  ls_sort_problem sort;
  ls_segments segments;
} ls_ragged_problem;

/* Items [first, first + count) of the stable sort of each row's window, with at least one output.
 * Top-k has first = 0, and kth count = 1. Items past a window's end are padding, with index -1.
 * With offsets each segment is a row: all rows are the same keys, `starts` are the offsets, and
 * `lengths`, one entry on, hold the ends. */
typedef struct ls_select_problem {
  ls_rows rows;
  ls_operand keys, starts, lengths, keys_out, indices_out;
  ls_key_format format;
  ls_codec codec; /* with ties */
  int64_t first, count;
  int32_t sorted, relative_indices;
  uint64_t padding; /* the bits of a padding key, right-aligned */
  int32_t by_offsets;
  int32_t *status; /* as in ls_segments */
} ls_select_problem;

/* A merge with at least one output. `rows.length` is the outputs', and either input may have none
 * of it. The inputs' values are there exactly when `values_out` is. */
typedef struct ls_merge_problem {
  ls_rows rows;
  int64_t a_length;
  ls_operand a, b, a_values, b_values, keys_out, values_out, indices_out;
  ls_key_format format;
  ls_codec codec; /* with ties */
} ls_merge_problem;

/* A searchsorted. `rows` are the queries'; a table that they all share has strides of zero. A
 * sorter's entries are clamped to the table. */
typedef struct ls_search_problem {
  ls_rows rows;
  int64_t table_length; /* may be 0 */
  ls_operand queries, indices_out, table, sorter;
  ls_key_format format;
  ls_codec codec; /* with ties */
  int32_t right;
} ls_search_problem;

/* The part of a row that counts. */
typedef struct ls_window {
  int64_t start, length;
} ls_window;

/* Back ends get their workspace aligned to this, and do not count the padding. */
enum { LS_WORKSPACE_ALIGNMENT = 256 };

/* The first element of row number `row`. An absent operand's is NULL, to which C lets nothing be
 * added, not even zero. */
LS_INLINE char *ls_row_start(const ls_rows *rows, const ls_operand *operand, int64_t row) {
  char *start = operand->data;
#ifndef __cplusplus
  if (!start) return NULL;
#endif
  uint64_t rest = (uint64_t)row;
  int32_t axis = 0;
  LS_ROLLED for (; axis + 1 < rows->rank; axis++) {
    const uint64_t extent = (uint64_t)rows->shape[axis], outer = rest / extent;
    start += (int64_t)(rest - outer * extent) * operand->strides[axis];
    rest = outer;
  }
  return start + (int64_t)rest * operand->strides[axis];
}

LS_INLINE int64_t ls_clamped_count(const char *at, int32_t width, int64_t most) {
  const int64_t count = width == 4 ? *(const int32_t *)at : *(const int64_t *)at;
  return count < 0 ? 0 : count < most ? count : most;
}

/* A row's entry of `counts`, clamped to [0, most]; `otherwise` where there is no such operand. */
LS_INLINE int64_t ls_row_count(const ls_rows *rows, const ls_operand *counts, int64_t row,
                               int64_t most, int64_t otherwise) {
  if (!counts->width) return otherwise;
  return ls_clamped_count(ls_row_start(rows, counts, row), counts->width, most);
}

LS_INLINE ls_window ls_clamped_window(const ls_rows *rows, const ls_operand *starts,
                                      const ls_operand *lengths, int64_t row) {
  const int64_t start = ls_row_count(rows, starts, row, rows->length, 0);
  const int64_t rest = rows->length - start;
  const ls_window window = {start, ls_row_count(rows, lengths, row, rest, rest)};
  return window;
}

LS_INLINE ls_window ls_row_window(const ls_select_problem *problem, int64_t row) {
  return ls_clamped_window(&problem->rows, &problem->starts, &problem->lengths, row);
}

LS_INLINE int64_t ls_offset(const ls_operand *offsets, int64_t number) {
  const char *at = offsets->data + number * offsets->step;
  return offsets->width == 4 ? *(const int32_t *)at : *(const int64_t *)at;
}

typedef struct ls_segment {
  int64_t row, start, length;
} ls_segment;

/* Offsets must be known to be good. */
LS_INLINE ls_segment ls_segment_at(const ls_rows *rows, const ls_segments *all, int64_t number) {
  ls_segment segment = {0, 0, 0};
  if (all->offsets.width) {
    segment.start = ls_offset(&all->offsets, number);
    segment.length = ls_offset(&all->offsets, number + 1) - segment.start;
    return segment;
  }
  const ls_window window = ls_clamped_window(rows, &all->starts, &all->lengths, number);
  segment.row = number;
  segment.start = window.start;
  segment.length = window.length;
  return segment;
}

LS_INLINE int ls_keys_alone(const ls_sort_problem *problem) {
  return !problem->values_out.width && !problem->indices_out.width;
}

#endif
