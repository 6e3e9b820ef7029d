/* The operands that make a call ragged, and the segments that they stand for. */
#ifndef RAGGED_H
#define RAGGED_H

#include "harness/backend.h"
#include "harness/tensor.h"

typedef enum raggedness {
  WHOLE_ROWS,
  LENGTHS_ALONE,
  STARTS_AND_LENGTHS,
  WILD_WINDOWS, /* some negative, past the row, or at the ends of their type */
  OFFSETS
} raggedness;

typedef enum offsets_fault {
  GOOD_OFFSETS,
  ONE_FALLS, /* by one, anywhere; needs a segment and a key */
  LAST_FALLS,
  FIRST_NEGATIVE,
  LAST_PAST_THE_END,
  ONE_WILD, /* at an end of its type, or right in its low 32 bits alone */
  ALL_WILD,
  OFFSETS_FAULTS
} offsets_fault;

/* So many segments, with lengths from `least` to `most`. */
typedef struct band {
  int64_t count, least, most;
} band;

enum { MOST_BANDS = 8 };

typedef struct ragged_case {
  raggedness kind;
  offsets_fault fault;
  band bands[MOST_BANDS]; /* with none, windows have any length, and often one near `favourite` */
  int64_t favourite;
  int64_t head, tail; /* the items before and after all segments, or the longest window */
  int status, relative_indices;
  int in_order; /* band after band, and not shuffled */
  uint64_t seed;
} ragged_case;

int64_t banded_count(const ragged_case *c);

/* Keys that just hold the bands: one row for offsets, else a row a segment. */
tensor_shape ragged_shape(const ragged_case *c);

enum { RAGGED_OPERANDS = 4 };

typedef struct ragged_run {
  ragged_case c;
  union {
    struct {
      test_tensor starts, lengths, offsets, status;
    };
    test_tensor operands[RAGGED_OPERANDS];
  };
  int64_t count, length; /* of the segments or windows; and of a row of keys */
  int bad;               /* the offsets fall or leave the row */
  random_bits random;
} ragged_run;

/* Makes the operands for keys of `shape`, each i32 or i64 by the seed. */
void ragged_prepare(ragged_run *run, ragged_case c, tensor_shape shape, int32_t axis, layout kind);

/* Draws new segments, with the fault that the case has now, and uploads them. */
void ragged_refill(ragged_run *run);

/* Uploads what the images hold, and dirties the status word. */
void ragged_upload(ragged_run *run);

/* The tiny card refuses a row in which a segment could be longer than its tiles. */
static inline test_card ragged_card(const ragged_run *run, test_card asked) {
  return asked == ANY_CARD && run->c.kind && run->length > 1024 ? ANY_RADIX_CARD : asked;
}

lanesort_options ragged_options(const ragged_run *run, lanesort_options options);

/* For a copy that only asks about workspace: makes every data pointer NULL. */
void ragged_forget_data(ragged_run *run);

typedef struct segment {
  int64_t row, start, length;
} segment;

/* By the contract: windows are clamped, and bad offsets make every segment empty. */
segment ragged_segment(const ragged_run *run, int64_t number);

/* The segment's share of the image of a tensor with the keys' shape. */
static inline image_row segment_row(const test_tensor *tensor, int32_t axis, segment part) {
  image_row row = tensor_row(tensor, axis, part.row);
  row.start = row_element(row, part.start);
  return row;
}

/* Whether the call must fail, as one with bad offsets does on the CPU. */
int ragged_is_refused(const ragged_run *run);

/* Puts in the status word's image what a call that succeeds leaves there. */
void ragged_answer(const ragged_run *run);

int ragged_matches_images(const ragged_run *run);
void ragged_release(ragged_run *run);

#endif
