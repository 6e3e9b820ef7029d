/* A custom call of XLA as a call of the library. */
#ifndef LS_XLA_CALL_H
#define LS_XLA_CALL_H

#include "../core/operate.h"
#include "abi.h"

/* The call's one attribute, an array of integers, which _jax/lowering.py writes. After this come
 * the `count` items of the request's list, and then the type and width of each column. */
typedef struct ls_xla_words {
  int64_t on_gpu, operation, axis, k, descending, nan, side, unsorted, relative_indices;
  int64_t has_bits, bits_begin, bits_end, algorithm, threads;
  int64_t method, skip_nan, tail;
  double p, fill;
  int64_t count; /* -1 for no list */
  struct {
    int64_t buffer; /* counted through the arguments and then the results; -1 for none */
    int64_t type, width;
  } operands[LS_PY_PLACES];
} ls_xla_words;

typedef struct ls_xla_operand {
  const ls_xla_buffer *buffer; /* NULL where the call has no such operand */
  int64_t type, width;
  int64_t shape[LANESORT_MAX_RANK], strides[LANESORT_MAX_RANK];
} ls_xla_operand;

/* The axes before the sorted one lead in every operand, and an input of extent 1 there is
 * broadcast. The library takes them all at once, but with offsets or a table only one at a time. */
typedef struct ls_xla_call {
  ls_xla_words words;
  const int64_t *list;
  ls_xla_operand operands[LS_PY_PLACES + LANESORT_MAX_COLUMNS]; /* the places, then the columns */
  int operand_count;
  int32_t looped_axes;
  int64_t parts; /* how many calls of the library those axes make */
} ls_xla_call;

/* Returns NULL, or why the frame holds no call. */
const char *ls_xla_read(const ls_xla_frame *frame, ls_xla_call *call);

/* Makes one of those calls. `options` has just the stream, the workspace or the query. */
lanesort_status ls_xla_run(const ls_xla_call *call, int64_t part, lanesort_device device,
                           lanesort_options options);

#endif
