/* Tensors on the device under test, between guard bytes, each with an image on the host of what all
 * of its memory should hold. A test writes inputs and right answers into images; one comparison
 * then checks results, gaps, guards and that inputs were left alone. */
#ifndef TENSOR_H
#define TENSOR_H

#include <lanesort.h>

#include "harness/random.h"

typedef enum layout {
  CONTIGUOUS, /* NULL strides, aligned to 256 bytes */
  UNALIGNED,  /* contiguous, with no more alignment than its type's */
  PADDED,     /* a few spare elements after each run of the last axis */
  GAPPED,     /* every stride four times the contiguous one */
  REVERSED,   /* every stride negative */
  TRANSPOSED, /* the first axis fastest */
  SCRAMBLED,  /* a random mix of those */
  BROADCAST,  /* scrambled, with some strides zero: for inputs only */
  LAYOUTS
} layout;

extern const char *const layout_names[LAYOUTS];

typedef struct tensor_shape {
  int32_t rank;
  int64_t extents[LANESORT_MAX_RANK];
} tensor_shape;

/* Zero is an absent operand, which every function below accepts. It must not move once made. */
typedef struct test_tensor {
  lanesort_tensor view;
  const char *name;
  tensor_shape shape;
  int64_t strides[LANESORT_MAX_RANK];
  char *memory, *image;
  size_t bytes, origin; /* of each; `origin` is the offset of view.data */
  size_t first, last;   /* the offsets at which the front guard ends and the back one starts */
  int scratch;          /* only the guards are checked */
} test_tensor;

void tensor_make(test_tensor *tensor, const char *name, lanesort_type type, tensor_shape shape,
                 layout kind, random_bits *random);

/* Moves a tensor that was just made to `skew` bytes past an aligned address. */
void tensor_skew(test_tensor *tensor, size_t skew);

/* Dirty scratch memory of exactly `bytes`, at a random alignment. */
void tensor_make_workspace(test_tensor *tensor, size_t bytes, random_bits *random);

void tensor_free(test_tensor *tensor);

/* NULL for an absent operand. */
const lanesort_tensor *tensor_view(const test_tensor *tensor);

/* Copies the image to the device. */
void tensor_upload(const test_tensor *tensor);

/* A copy of the device's memory, laid out as the image is, for the caller to free. */
char *tensor_download(const test_tensor *tensor);

/* Checks the device's memory against the image. `axis` only words the report. */
int tensor_check(const test_tensor *tensor, int32_t axis);

/* ---- The rows along an axis, which may be negative ---- */

int64_t shape_length(tensor_shape shape, int32_t axis);
int64_t shape_rows(tensor_shape shape, int32_t axis);
tensor_shape shape_with(tensor_shape shape, int32_t axis, int64_t length); /* of rank 1 or more */
tensor_shape shape_without(tensor_shape shape, int32_t axis);

typedef struct image_row {
  char *start;
  int64_t step; /* in bytes */
  size_t width;
} image_row;

image_row tensor_row(const test_tensor *tensor, int32_t axis, int64_t row);

static inline char *row_element(image_row row, int64_t i) { return row.start + i * row.step; }

/* Move between a row's elements, of up to 8 bytes, and the low ends of words. */
void row_read(image_row row, uint64_t *words, int64_t length);
void row_write(image_row row, const uint64_t *words, int64_t length);

/* Adds the shape to the case's description. */
void describe_shape(tensor_shape shape);

#endif
