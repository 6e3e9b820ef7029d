/* Strided copies. Rows that interleave in memory are crossed in narrow strips, so that each cache
 * line is used up while it is at hand, even where a stride maps them all to one cache set. */
#include "cpu/stage.h"

#include <stdlib.h>
#include <string.h>

enum { STRIP = 8 };

typedef struct transfer {
  ls_staged_rows stage;
  const ls_operand *operand;
  char *dense;
  int outward;
} transfer;

/* Rows at even distances. */
typedef struct grid {
  char *data;
  int64_t row_stride, stride;
} grid;

LS_INLINE void copy_strips(grid to, grid from, int64_t rows, int64_t length, int64_t strip,
                           size_t width) {
  for (int64_t begin = 0; begin < length; begin += strip) {
    const int64_t count = (int64_t)ls_min64(strip, length - begin);
    for (int64_t row = 0; row < rows; row++) {
      char *target = to.data + row * to.row_stride + begin * to.stride;
      const char *source = from.data + row * from.row_stride + begin * from.stride;
      LS_UNROLL_4 for (int64_t i = 0; i < count; i++) {
        memcpy(target + i * to.stride, source + i * from.stride, width);
      }
    }
  }
}

static void copy_grid(grid to, grid from, int64_t rows, int64_t length, int width) {
  if (to.stride == width && from.stride == width) {
    for (int64_t row = 0; row < rows; row++) {
      /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): no absent operand is staged */
      memcpy(to.data + row * to.row_stride, from.data + row * from.row_stride,
             (size_t)(length * width));
    }
    return;
  }
  const int interleaved =
      llabs(to.row_stride) < llabs(to.stride) || llabs(from.row_stride) < llabs(from.stride);
  const int64_t strip = interleaved && rows > 1 ? STRIP : length;
  switch (width) {
    case 1: copy_strips(to, from, rows, length, strip, 1); break;
    case 2: copy_strips(to, from, rows, length, strip, 2); break;
    case 4: copy_strips(to, from, rows, length, strip, 4); break;
    case 8: copy_strips(to, from, rows, length, strip, 8); break;
    default: copy_strips(to, from, rows, length, strip, 16);
  }
}

void ls_copy_row(char *to, int64_t to_stride, const char *from, int64_t from_stride, int64_t length,
                 int width) {
  copy_grid((grid){to, 0, to_stride}, (grid){(char *)from, 0, from_stride}, 1, length, width);
}

/* Rows are evenly spaced only until the fastest of the other axes wraps. */
static void copy_slice(void *context, int64_t slice, int worker) {
  (void)worker;
  const transfer *t = context;
  const ls_staged_rows *stage = &t->stage;
  const ls_operand *operand = t->operand;
  const ls_rows *rows = stage->rows;
  const int width = operand->width;
  const int64_t begin = ls_part_start(rows->length, stage->team.threads, slice);
  const int64_t length = ls_part_start(rows->length, stage->team.threads, slice + 1) - begin;
  for (int64_t done = 0, count; done < stage->count; done += count) {
    const int64_t row = stage->first + done;
    count = (int64_t)ls_min64(stage->count - done, rows->shape[0] - row % rows->shape[0]);
    const grid strided = {ls_row_start(rows, operand, row) + begin * operand->step,
                          operand->strides[0], operand->step};
    const grid dense = {t->dense + (done * rows->length + begin) * width, rows->length * width,
                        width};
    copy_grid(t->outward ? strided : dense, t->outward ? dense : strided, count, length, width);
  }
}

void ls_stage_in(ls_staged_rows stage, const ls_operand *from, char *dense) {
  transfer t = {stage, from, dense, 0};
  ls_run_tasks(stage.team, stage.team.threads, copy_slice, &t);
}

void ls_stage_out(ls_staged_rows stage, char *dense, const ls_operand *to) {
  transfer t = {stage, to, dense, 1};
  ls_run_tasks(stage.team, stage.team.threads, copy_slice, &t);
}
