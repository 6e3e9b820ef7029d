/* Reads a strided row in place, one key at a time, as 64-bit codes. Merges and searches do so. */
#ifndef LS_CPU_ROW_VIEW_H
#define LS_CPU_ROW_VIEW_H

#include "problem.h"

/* The elements of one row, from some item on. */
typedef struct ls_cpu_row {
  char *start;
  int64_t stride; /* in bytes */
} ls_cpu_row;

LS_INLINE ls_cpu_row ls_cpu_row_of(const ls_rows *rows, const ls_operand *operand, int64_t row) {
  return (ls_cpu_row){operand->data ? ls_row_start(rows, operand, row) : NULL, operand->step};
}

LS_INLINE char *ls_cpu_element(ls_cpu_row row, int64_t item) {
  return row.start + item * row.stride;
}

/* `is_float` may be set for integers too, at some cost. */
LS_INLINE uint64_t ls_code_at(const ls_codec *codec, const char *at, int width, int is_float) {
  const uint64_t bits = width == 1   ? *(const uint8_t *)at
                        : width == 2 ? *(const uint16_t *)at
                        : width == 4 ? *(const uint32_t *)at
                                     : *(const uint64_t *)at;
  const uint64_t key = bits << (64 - 8 * width);
  return is_float ? ls_encode64(codec, key) : key * codec->direction + codec->bias;
}

/* Writes the codes of `count` keys from item `first` on. */
void ls_encode_row(ls_key_format format, ls_codec codec, ls_cpu_row keys, int64_t first,
                   int64_t count, uint64_t *codes);

LS_INLINE void ls_put_index(char *at, int width, int64_t index) {
  if (width == 4) {
    *(int32_t *)at = (int32_t)index;
  } else {
    *(int64_t *)at = index;
  }
}

#endif
