/* The arithmetic of plans, and the layout of workspaces. */
#ifndef LS_GPU_PLAN_H
#define LS_GPU_PLAN_H

#include <stdlib.h>

#include "error.h"
#include "gpu/common/params.h"
#include "gpu/common/transfer.h"
#include "gpu/driver/driver.h"

static inline int64_t ls_divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

/* The least n with 2^n >= x. */
static inline uint32_t ls_log_up(uint64_t x) { return x > 1 ? 64 - __builtin_clzll(x - 1) : 0; }

static inline uint32_t ls_code_bits(ls_key_format format) { return format.bits > 32 ? 64 : 32; }

/* How many bits of each key a sort compares. */
static inline uint32_t ls_compared_bits(const ls_sort_problem *problem) {
  return problem->ignored ? __builtin_clzll(problem->ignored) : problem->format.bits;
}

/* The instance of a kernel for keys of this format, where both widths have the same items. */
#define LS_KERNEL_FOR(format, family, items) \
  (ls_code_bits(format) == 32 ? LS_KERNEL_##family##_32x##items : LS_KERNEL_##family##_64x##items)

/* Lays out a workspace. With no `base` it only adds up the bytes. */
typedef struct ls_arena {
  char *base;
  size_t bytes;
} ls_arena;

static inline void *ls_take_bytes(ls_arena *arena, int64_t bytes) {
  char *taken = arena->base ? arena->base + arena->bytes : NULL;
  arena->bytes += (size_t)ls_divide_up(bytes, LS_WORKSPACE_ALIGNMENT) * LS_WORKSPACE_ALIGNMENT;
  return taken;
}

/* Takes a buffer in which the rows lie end to end. */
static inline ls_operand ls_take_rows(ls_arena *arena, const ls_rows *rows, int32_t width) {
  ls_operand buffer = {ls_take_bytes(arena, rows->count * rows->length * width), width, width, {0}};
  int64_t stride = rows->length * width;
  for (int32_t axis = 0; axis < rows->rank; stride *= rows->shape[axis++])
    buffer.strides[axis] = stride;
  return buffer;
}

/* Whether the next row is nearer in memory than the next element of this one. */
static inline int ls_lies_across(const ls_rows *rows, const ls_operand *operand) {
  return rows->count > 1 && operand->strides[0] &&
         llabs(operand->strides[0]) < llabs(operand->step);
}

static inline int ls_any_lies_across(const ls_sort_problem *problem) {
  const ls_rows *rows = &problem->rows;
  return ls_lies_across(rows, &problem->keys) || ls_lies_across(rows, &problem->keys_out) ||
         ls_lies_across(rows, &problem->values) || ls_lies_across(rows, &problem->values_out) ||
         ls_lies_across(rows, &problem->indices_out);
}

/* The widest part, of at most a word, in which elements can move from one operand to another. */
static inline int32_t ls_unit(const ls_operand *from, const ls_operand *to, uint32_t code_bits) {
  const uintptr_t bits =
      (uintptr_t)from->data | (uintptr_t)to->data | (uintptr_t)from->width | code_bits / 8;
  return (int32_t)(bits & (0 - bits));
}

#endif
