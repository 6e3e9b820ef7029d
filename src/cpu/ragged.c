/* Sorts segments one after another, each as a row of its own. */
#include <string.h>

#include "cpu/cpu.h"

static char *element(const ls_rows *rows, const ls_operand *operand, int64_t row, int64_t at) {
  return operand->width ? ls_row_start(rows, operand, row) + at * operand->step : NULL;
}

static void put_index(char *at, int32_t width, int64_t index) {
  if (width == 4) *(int32_t *)at = (int32_t)index;
  if (width == 8) *(int64_t *)at = index;
}

static void copy_through(const ls_sort_problem *sort, int64_t row, int64_t begin, int64_t end) {
  const ls_rows *rows = &sort->rows;
  for (int64_t at = begin; at < end; at++) {
    if (sort->keys_out.width)
      memmove(element(rows, &sort->keys_out, row, at), element(rows, &sort->keys, row, at),
              sort->keys.width);
    if (sort->values_out.width)
      memmove(element(rows, &sort->values_out, row, at), element(rows, &sort->values, row, at),
              sort->values.width);
    put_index(element(rows, &sort->indices_out, row, at), sort->indices_out.width, at);
  }
}

static ls_sort_problem one_row(const ls_sort_problem *sort, int64_t length) {
  ls_sort_problem one = *sort;
  one.rows = (ls_rows){1, length, 1, {1}};
  return one;
}

lanesort_workspace_size ls_cpu_ragged_size(const void *ragged, const lanesort_options *options) {
  const ls_sort_problem *sort = &((const ls_ragged_problem *)ragged)->sort;
  const ls_sort_problem longest = one_row(sort, sort->rows.length);
  const size_t bound = ls_cpu_sort_size(&longest, options).bound;
  return (lanesort_workspace_size){bound, bound};
}

void ls_cpu_ragged_sort(const void *ragged, const lanesort_options *options, void *workspace) {
  const ls_ragged_problem *problem = ragged;
  const ls_sort_problem *sort = &problem->sort;
  const ls_segments *all = &problem->segments;
  if (all->offsets.width) {
    copy_through(sort, 0, 0, ls_offset(&all->offsets, 0));
    copy_through(sort, 0, ls_offset(&all->offsets, all->count), sort->rows.length);
  }
  for (int64_t number = 0; number < all->count; number++) {
    const ls_segment segment = ls_segment_at(&sort->rows, all, number);
    if (!all->offsets.width) {
      copy_through(sort, segment.row, 0, segment.start);
      copy_through(sort, segment.row, segment.start + segment.length, sort->rows.length);
    }
    if (!segment.length) continue;
    ls_sort_problem one = one_row(sort, segment.length);
    ls_operand *const operands[] = {&one.keys, &one.values, &one.keys_out, &one.values_out,
                                    &one.indices_out};
    for (int i = 0; i < 5; i++)
      operands[i]->data = element(&sort->rows, operands[i], segment.row, segment.start);
    ls_cpu_sort(&one, options, workspace);
    for (int64_t i = 0; i < segment.length && one.indices_out.width && !all->relative_indices; i++)
      put_index(one.indices_out.data + i * one.indices_out.step, one.indices_out.width,
                ls_offset(&one.indices_out, i) + segment.start);
  }
}
