/* A row's share of the images of a select_run, for the code that fills and that checks them. */
#ifndef SELECT_OPERANDS_H
#define SELECT_OPERANDS_H

#include "select/case.h"

typedef struct window {
  int64_t start, length;
} window;

static inline ordering rule_of(const select_case *c) {
  return (ordering){c->type, c->descending, c->nan, 0};
}

/* Row `r` of a tensor that has no axis for its rows: starts, lengths, or an output of kth. */
static inline image_row only_item(const test_tensor *tensor, int64_t r) {
  return tensor_row(tensor, tensor->shape.rank, r);
}

static inline image_row output_row(const select_run *run, const test_tensor *output, int64_t r) {
  return run->c.kth ? only_item(output, r) : tensor_row(output, run->c.axis, r);
}

static inline int64_t clamped_count(const test_tensor *counts, int64_t r, int64_t most) {
  uint64_t bits;
  row_read(only_item(counts, r), &bits, 1);
  if (bits & sign_bit(counts->view.type)) return 0;
  return bits < (uint64_t)most ? (int64_t)bits : most;
}

static inline window window_of(const select_run *run, int64_t r) {
  const int64_t length = shape_length(run->c.shape, run->c.axis);
  const int64_t start = tensor_view(&run->starts) ? clamped_count(&run->starts, r, length) : 0;
  if (!tensor_view(&run->lengths)) return (window){0, length};
  return (window){start, clamped_count(&run->lengths, r, length - start)};
}

#endif
