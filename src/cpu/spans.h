/* What merges and searches share: they cut all their outputs into even spans, whatever the rows,
 * and read keys one by one, as 64-bit codes. */
#ifndef LS_CPU_SPANS_H
#define LS_CPU_SPANS_H

#include "problem.h"

/* Makes items [begin, end) of a row. */
typedef void ls_span_work(const void *problem, int64_t row, int64_t begin, int64_t end);

/* Covers every item of `rows` once, with a thread for each `worker_items` of them at most. */
void ls_run_spans(const ls_rows *rows, int64_t worker_items, const lanesort_options *options,
                  ls_span_work *work, const void *problem);

/* The elements of one row, from some item on. */
typedef struct ls_line {
  char *start;
  int64_t step;
} ls_line;

LS_INLINE ls_line ls_line_of(const ls_rows *rows, const ls_operand *operand, int64_t row) {
  return (ls_line){operand->data ? ls_row_start(rows, operand, row) : NULL, operand->step};
}

LS_INLINE char *ls_line_at(ls_line line, int64_t item) { return line.start + item * line.step; }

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
void ls_encode_line(ls_key_format format, ls_codec codec, ls_line keys, int64_t first,
                    int64_t count, uint64_t *codes);

LS_INLINE void ls_put_index(char *at, int width, int64_t index) {
  if (width == 4) {
    *(int32_t *)at = (int32_t)index;
  } else {
    *(int64_t *)at = index;
  }
}

#endif
