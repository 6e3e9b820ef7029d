/* Reads and moves single items of a pass, for the kernels that need no tile. */
#ifndef LS_GPU_SAMPLE_ELEMENT_H
#define LS_GPU_SAMPLE_ELEMENT_H

#include "gpu/common/word.h"
#include "gpu/sample/params.h"

LS_DEVICE ls_word ls_code_at(const ls_pass *pass, const ls_compact_operand *keys, const char *start,
                             uint32_t position) {
  const ls_word key =
      ls_read_word(start + (int64_t)position * keys->stride, LS_CODE_BITS == 64 ? 8 : keys->width);
  return ls_sort_code(&pass->codec, pass->ignored, key);
}

/* The bytes in which an operand is read or written. Indices may change their width on the way. */
LS_DEVICE int ls_part_width(const ls_pass *pass, const ls_compact_operand *operands, int operand) {
  return operand == LS_VALUES ? pass->value_unit : operands[operand].width;
}

LS_DEVICE int ls_parts_end(const ls_compact_operand *operands, int operand) {
  return operand == LS_VALUES ? operands[operand].width : operands[operand].width != 0;
}

#endif
