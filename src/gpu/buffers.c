#include "gpu/buffers.h"

int32_t ls_carried_width(const ls_sort_problem *problem, int operand) {
  if (operand == LS_KEYS) return problem->keys.width;
  if (operand == LS_VALUES) return problem->values.width;
  if (!problem->indices_out.width) return 0;
  return problem->rows.length > (int64_t)UINT32_MAX + 1 ? 8 : 4;
}

void ls_take_buffers(ls_operand buffers[LS_TRANSFERS][2], const ls_sort_problem *problem,
                     int one_pass, ls_arena *arena) {
  const ls_operand outputs[] = {problem->keys_out, problem->values_out, problem->indices_out};
  for (int operand = 0; operand < LS_TRANSFERS; operand++) {
    const int32_t width = ls_carried_width(problem, operand);
    const ls_operand *output = &outputs[operand];
    ls_operand *pair = buffers[operand];
    if (!width) continue;
    pair[1] = ls_take_rows(arena, &problem->rows, width);
    if (one_pass) continue;
    const int output_serves = output->width && output->step == output->width;
    pair[0] = output_serves ? *output : ls_take_rows(arena, &problem->rows, width);
    pair[0].step = pair[0].width = width;
  }
}

size_t ls_buffers_bound(const ls_sort_problem *problem) {
  ls_arena one_copy = {0};
  for (int operand = 0; operand < LS_TRANSFERS; operand++)
    ls_take_rows(&one_copy, &problem->rows, ls_carried_width(problem, operand));
  return 2 * one_copy.bytes;
}
