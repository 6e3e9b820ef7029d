/* Layouts, guards and comparison. Under AddressSanitizer the guards are also poisoned, so that a
 * stray read is caught as well as a stray write. */
#include "harness/tensor.h"

#include <inttypes.h>
#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <string.h>

#include "harness/backend.h"
#include "harness/types.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "elements are the first bytes of words");

enum { GUARD_BYTES = 512 };

const char *const layout_names[LAYOUTS] = {"contiguous", "unaligned",  "padded",    "gapped",
                                           "reversed",   "transposed", "scrambled", "broadcast"};

/* ---- Making ---- */

static int one_in(random_bits *random, int64_t chances) { return !random_below(random, chances); }

/* Lists the axes, the fastest first. */
static void order_axes(int32_t *order, int32_t rank, layout kind, random_bits *random) {
  for (int32_t i = 0; i < rank; i++) order[i] = kind == TRANSPOSED ? i : rank - 1 - i;
  for (int32_t i = 1; i < rank && kind >= SCRAMBLED; i++) {
    const int32_t other = (int32_t)random_below(random, i + 1), axis = order[i];
    order[i] = order[other];
    order[other] = axis;
  }
}

static void choose_strides(test_tensor *tensor, layout kind, random_bits *random) {
  const int32_t rank = tensor->shape.rank;
  const int mixed = kind >= SCRAMBLED;
  int32_t order[LANESORT_MAX_RANK];
  order_axes(order, rank, kind, random);
  int64_t stride = kind == GAPPED ? 4 : mixed && one_in(random, 4) ? 2 : 1;
  for (int32_t i = 0; i < rank; i++) {
    const int32_t axis = order[i];
    const int64_t extent = tensor->shape.extents[axis];
    if (kind == BROADCAST && one_in(random, 2)) continue;
    tensor->strides[axis] = kind == REVERSED || (mixed && one_in(random, 3)) ? -stride : stride;
    if (extent < 2) continue;
    stride *= extent;
    if (kind == PADDED ? i == 0 : mixed && one_in(random, 3)) stride += 1 + random_below(random, 8);
  }
}

/* Allocates `before` + `after` bytes between guards, with the origin `skew` past alignment. */
static void place(test_tensor *tensor, size_t before, size_t after, size_t skew, int filler) {
  tensor->origin = GUARD_BYTES + (before + 255) / 256 * 256 + skew;
  tensor->first = tensor->origin - before;
  tensor->last = tensor->origin + after;
  tensor->bytes = tensor->last + GUARD_BYTES;
  tensor->image = memset(host_allocate(tensor->bytes, 1), filler, tensor->bytes);
  tensor->memory = backend_allocate(tensor->bytes);
  tensor->view.data = tensor->memory + tensor->origin;
}

void tensor_make(test_tensor *tensor, const char *name, lanesort_type type, tensor_shape shape,
                 layout kind, random_bits *random) {
  *tensor = (test_tensor){.name = name, .shape = shape};
  tensor->view = (lanesort_tensor){NULL,
                                   type,
                                   shape.rank,
                                   tensor->shape.extents,
                                   kind == CONTIGUOUS ? NULL : tensor->strides,
                                   backend.device};
  choose_strides(tensor, kind, random);

  const int64_t width = types[type].width;
  int64_t before = 0, after = width;
  for (int32_t axis = 0; axis < shape.rank; axis++) {
    const int64_t reach = tensor->strides[axis] * (shape.extents[axis] - 1) * width;
    *(reach < 0 ? &before : &after) += llabs(reach);
  }
  const int empty = !shape_rows(shape, 0) || !shape_length(shape, 0);
  if (empty) before = after = 0;
  const int64_t steps = kind == UNALIGNED ? 1 : kind >= SCRAMBLED ? random_below(random, 8) : 0;
  const int filler = 0x21 + (int)random_below(random, 0xD0);
  place(tensor, (size_t)before, (size_t)after, (size_t)(steps * types[type].alignment), filler);
  if (empty && filler % 2) tensor->view.data = NULL; /* as in PyTorch */
}

void tensor_skew(test_tensor *tensor, size_t skew) {
  const int filler = (unsigned char)tensor->image[0];
  backend_free(tensor->memory);
  free(tensor->image);
  place(tensor, tensor->origin - tensor->first, tensor->last - tensor->origin, skew, filler);
}

void tensor_make_workspace(test_tensor *tensor, size_t bytes, random_bits *random) {
  static const size_t skews[] = {0, 1, 1, 4, 16, 131, 255};
  static const int fillers[] = {0xFF, 0xFF, 0x00, 0x5A};
  *tensor = (test_tensor){.name = "workspace", .scratch = 1};
  const size_t skew = RANDOM_ITEM(random, skews);
  place(tensor, 0, bytes, skew, RANDOM_ITEM(random, fillers));
}

const lanesort_tensor *tensor_view(const test_tensor *tensor) {
  return tensor->memory ? &tensor->view : NULL;
}

/* ---- Moving and checking ---- */

static void open_guards(const test_tensor *tensor) {
  if (backend.host_memory) ASAN_UNPOISON_MEMORY_REGION(tensor->memory, tensor->bytes);
}

static void close_guards(const test_tensor *tensor) {
  if (!backend.host_memory) return;
  ASAN_POISON_MEMORY_REGION(tensor->memory, tensor->first);
  ASAN_POISON_MEMORY_REGION(tensor->memory + tensor->last, GUARD_BYTES);
}

void tensor_free(test_tensor *tensor) {
  if (!tensor->memory) return;
  open_guards(tensor);
  backend_free(tensor->memory);
  free(tensor->image);
  *tensor = (test_tensor){0};
}

void tensor_upload(const test_tensor *tensor) {
  if (!tensor->memory) return;
  open_guards(tensor);
  backend_copy(tensor->memory, tensor->image, tensor->bytes);
  close_guards(tensor);
}

static uint64_t word_at(const char *element, size_t width) {
  uint64_t word = 0;
  memcpy(&word, element, width < sizeof word ? width : sizeof word);
  return word;
}

static int report_difference(const test_tensor *tensor, int32_t axis, const char *found) {
  const int64_t rows = tensor->scratch ? 0 : shape_rows(tensor->shape, axis);
  const int64_t length = shape_length(tensor->shape, axis);
  for (int64_t r = 0; r < rows; r++) {
    const image_row row = tensor_row(tensor, axis, r);
    for (int64_t i = 0; i < length; i++) {
      const char *right = row_element(row, i), *wrong = found + (right - tensor->image);
      if (!memcmp(right, wrong, row.width)) continue;
      return expect(0, "%s row %" PRId64 " item %" PRId64 " is 0x%" PRIx64 ", not 0x%" PRIx64,
                    tensor->name, r, i, word_at(wrong, row.width), word_at(right, row.width));
    }
  }
  size_t at = 0;
  while (found[at] == tensor->image[at]) at++;
  return expect(0, "%s: a stray write %td bytes from its start; it ends at %zu", tensor->name,
                (ptrdiff_t)(at - tensor->origin), tensor->last - tensor->origin);
}

char *tensor_download(const test_tensor *tensor) {
  if (!tensor->memory) return NULL;
  char *found = host_allocate(tensor->bytes, 1);
  open_guards(tensor);
  backend_copy(found, tensor->memory, tensor->bytes);
  close_guards(tensor);
  return found;
}

int tensor_check(const test_tensor *tensor, int32_t axis) {
  if (!tensor->memory) return 1;
  char *found = tensor_download(tensor);
  if (tensor->scratch) {
    memcpy(found + tensor->first, tensor->image + tensor->first, tensor->last - tensor->first);
  }
  const int same = !memcmp(found, tensor->image, tensor->bytes);
  const int holds = same ? EXPECT(same) : report_difference(tensor, axis, found);
  free(found);
  return holds;
}

/* ---- Rows ---- */

static int32_t from_first(tensor_shape shape, int32_t axis) {
  return axis < 0 ? axis + shape.rank : axis;
}

int64_t shape_length(tensor_shape shape, int32_t axis) {
  return shape.rank ? shape.extents[from_first(shape, axis)] : 1;
}

int64_t shape_rows(tensor_shape shape, int32_t axis) {
  int64_t rows = 1;
  for (int32_t other = 0; other < shape.rank; other++) {
    if (other != from_first(shape, axis)) rows *= shape.extents[other];
  }
  return rows;
}

tensor_shape shape_with(tensor_shape shape, int32_t axis, int64_t length) {
  if (!shape.rank) shape.rank = 1;
  shape.extents[from_first(shape, axis)] = length;
  return shape;
}

tensor_shape shape_without(tensor_shape shape, int32_t axis) {
  if (!shape.rank) return shape;
  for (int32_t i = axis < 0 ? axis + shape.rank : axis; i + 1 < shape.rank; i++) {
    shape.extents[i] = shape.extents[i + 1];
  }
  shape.rank--;
  return shape;
}

image_row tensor_row(const test_tensor *tensor, int32_t axis, int64_t row) {
  const int64_t width = types[tensor->view.type].width;
  image_row found = {tensor->image + tensor->origin, 0, (size_t)width};
  for (int32_t other = tensor->shape.rank - 1; other >= 0; other--) {
    if (other == from_first(tensor->shape, axis)) {
      found.step = tensor->strides[other] * width;
    } else {
      found.start += row % tensor->shape.extents[other] * tensor->strides[other] * width;
      row /= tensor->shape.extents[other];
    }
  }
  return found;
}

void row_read(image_row row, uint64_t *words, int64_t length) {
  for (int64_t i = 0; i < length; i++) words[i] = word_at(row_element(row, i), row.width);
}

void row_write(image_row row, const uint64_t *words, int64_t length) {
  for (int64_t i = 0; i < length; i++) memcpy(row_element(row, i), &words[i], row.width);
}

void describe_shape(tensor_shape shape) {
  describe_more("[");
  for (int32_t i = 0; i < shape.rank; i++) {
    describe_more("%s%" PRId64, i ? " " : "", shape.extents[i]);
  }
  describe_more("]");
}
