/* Operands in 32 bytes each, for rows that lie on at most two axes. A small call spends much of its
 * time fetching its parameters, and an ls_operand is 272 bytes. */
#ifndef LS_GPU_COMMON_COMPACT_H
#define LS_GPU_COMMON_COMPACT_H

#include "gpu/common/params.h"

typedef struct ls_compact_operand {
  char *data;
  int64_t strides[2]; /* in bytes, along the inner axis of the rows and the outer one */
  int32_t stride;     /* in bytes, between the elements of a row */
  int32_t width;      /* 0 where there is no such operand */
} ls_compact_operand;

typedef struct ls_compact_row {
  uint32_t inner, outer;
} ls_compact_row;

LS_INLINE int ls_can_compact(const ls_rows *rows, const ls_operand *operand) {
  return rows->rank <= 2 && rows->count <= INT32_MAX &&
         (!operand->width || (operand->step <= INT32_MAX && operand->step >= -INT32_MAX));
}

LS_INLINE ls_compact_operand ls_compact(const ls_operand *operand) {
  const ls_compact_operand compact = {operand->data,
                                      {operand->strides[0], operand->strides[1]},
                                      (int32_t)operand->step,
                                      operand->width};
  return compact;
}

/* `inner_rows` is the extent of the inner axis. */
LS_INLINE ls_compact_row ls_split_row(uint32_t row, uint32_t inner_rows) {
  const uint32_t outer = row < inner_rows ? 0 : row / inner_rows;
  const ls_compact_row split = {row - outer * inner_rows, outer};
  return split;
}

LS_INLINE char *ls_compact_at(const ls_compact_operand *operand, ls_compact_row row,
                              int64_t position) {
  return operand->data + (row.inner * operand->strides[0] + row.outer * operand->strides[1] +
                          position * operand->stride);
}

#endif
