/* Segments are always read back from the images, so a test may overwrite those with its own. */
#include "harness/ragged.h"

#include <inttypes.h>
#include <stdlib.h>

#include "harness/types.h"

/* Entry `i` of a tensor, counted in row-major order. */
static image_row entry(const test_tensor *tensor, int64_t i) {
  return tensor_row(tensor, tensor->shape.rank, i);
}

static void put(const test_tensor *tensor, int64_t i, int64_t value) {
  row_write(entry(tensor, i), &(uint64_t){(uint64_t)value}, 1);
}

static int64_t get(const test_tensor *tensor, int64_t i) {
  uint64_t bits;
  row_read(entry(tensor, i), &bits, 1);
  return tensor->view.type == LANESORT_I32 ? (int32_t)bits : (int64_t)bits;
}

static int64_t clamp(int64_t value, int64_t most) {
  return value < 0 ? 0 : value < most ? value : most;
}

/* ---- Bands ---- */

int64_t banded_count(const ragged_case *c) {
  int64_t count = 0;
  for (int b = 0; b < MOST_BANDS; b++) count += c->bands[b].count;
  return count;
}

/* A length for each segment of each band, for the caller to free. */
static int64_t *banded_lengths(const ragged_case *c, random_bits *random) {
  int64_t *lengths = host_allocate((size_t)banded_count(c), sizeof *lengths), count = 0;
  for (const band *b = c->bands; b < c->bands + MOST_BANDS; b++) {
    for (int64_t i = 0; i < b->count; i++, count++) {
      const int64_t place = c->in_order ? count : random_below(random, count + 1);
      lengths[count] = lengths[place];
      lengths[place] = b->least + random_below(random, b->most - b->least + 1);
    }
  }
  return lengths;
}

tensor_shape ragged_shape(const ragged_case *c) {
  const int64_t count = banded_count(c), margins = c->head + c->tail;
  int64_t *lengths = banded_lengths(c, &(random_bits){c->seed}), total = 0, longest = 0;
  for (int64_t i = 0; i < count; i++) {
    total += lengths[i];
    if (lengths[i] > longest) longest = lengths[i];
  }
  free(lengths);
  if (c->kind == OFFSETS) return (tensor_shape){1, {total + margins}};
  return (tensor_shape){2, {count, longest + margins}};
}

/* ---- Making ---- */

static void describe_run(const ragged_run *run) {
  static const char *const kinds[] = {"", "lengths", "starts and lengths", "wild windows",
                                      "offsets"};
  static const char *const faults[] = {"",
                                       " (one falls)",
                                       " (the last falls)",
                                       " (negative)",
                                       " (past the end)",
                                       " (one wild)",
                                       " (all wild)"};
  const ragged_case *c = &run->c;
  const test_tensor *counts = c->kind == OFFSETS ? &run->offsets : &run->lengths;
  describe_more(", %s %s%s", types[counts->view.type].name, kinds[c->kind], faults[c->fault]);
  for (const band *b = c->bands; b < c->bands + MOST_BANDS; b++) {
    if (b->count) describe_more(" %" PRId64 "x%" PRId64, b->count, b->least);
    if (b->count && b->most > b->least) describe_more("..%" PRId64, b->most);
  }
  if (c->head || c->tail) describe_more(" margins %" PRId64 "+%" PRId64, c->head, c->tail);
  if (c->relative_indices) describe_more(" relative");
  if (c->status) describe_more(" status");
}

static void make_counts(test_tensor *counts, const char *name, tensor_shape shape, layout kind,
                        random_bits *random) {
  const lanesort_type type = random_below(random, 2) ? LANESORT_I32 : LANESORT_I64;
  tensor_make(counts, name, type, shape, kind, random);
}

void ragged_prepare(ragged_run *run, ragged_case c, tensor_shape shape, int32_t axis, layout kind) {
  *run = (ragged_run){.c = c, .random = {c.seed}};
  run->count = c.kind == OFFSETS ? banded_count(&c) : shape_rows(shape, axis);
  run->length = shape_length(shape, axis);
  if (c.kind == WHOLE_ROWS) return;
  random_bits random = {~c.seed}; /* the run's own must first draw the lengths of ragged_shape */
  if (c.kind == OFFSETS) {
    make_counts(&run->offsets, "offsets", (tensor_shape){1, {run->count + 1}},
                kind == BROADCAST ? SCRAMBLED : kind, &random);
  } else {
    make_counts(&run->lengths, "lengths", shape_without(shape, axis), kind, &random);
    if (c.kind != LENGTHS_ALONE)
      make_counts(&run->starts, "starts", shape_without(shape, axis), kind, &random);
  }
  if (c.status)
    tensor_make(&run->status, "status", LANESORT_I32, (tensor_shape){0}, UNALIGNED, &random);
  describe_run(run);
}

/* ---- Filling ---- */

/* Favours the lengths at which a row is empty, full, or just has `favourite` items. */
static int64_t draw_length(int64_t room, int64_t favourite, random_bits *random) {
  const int64_t any = random_below(random, room + 1), small = random_size(random, room + 1) - 1;
  const int64_t near = clamp(favourite, room) + random_below(random, 3) - 1;
  const int64_t lengths[] = {0, room, room, any, any, any, small, near};
  return clamp(RANDOM_ITEM(random, lengths), room);
}

static int64_t greatest(const test_tensor *counts) {
  return (int64_t)(sign_bit(counts->view.type) - 1);
}

static void put_count(ragged_run *run, const test_tensor *counts, int64_t r, int64_t count) {
  const int64_t length = run->length, most = greatest(counts);
  const int64_t wild[] = {-1, -length, -most - 1, length, length + 1, most, most / INT32_MAX + 3};
  if (run->c.kind == WILD_WINDOWS && !random_below(&run->random, 3)) {
    count = RANDOM_ITEM(&run->random, wild);
  }
  put(counts, r, count);
}

static void draw_windows(ragged_run *run, const int64_t *lengths) {
  const int64_t banded = banded_count(&run->c);
  for (int64_t r = 0; r < run->count; r++) {
    const int64_t length = banded ? clamp(lengths[r % banded], run->length) : 0;
    int64_t start = 0;
    if (tensor_view(&run->starts)) {
      start = random_size(&run->random, run->length - length + 1) - 1;
      put_count(run, &run->starts, r, start);
    }
    put_count(run, &run->lengths, r,
              banded ? length : draw_length(run->length - start, run->c.favourite, &run->random));
  }
}

static void put_wild_offset(ragged_run *run, int64_t i) {
  const test_tensor *offsets = &run->offsets;
  const int64_t most = greatest(offsets);
  const int64_t wrapped = most > INT32_MAX ? get(offsets, i) + ((int64_t)1 << 32) : most - 1;
  const int64_t wild[] = {most, -most - 1, wrapped, -most / 2};
  put(offsets, i, RANDOM_ITEM(&run->random, wild));
}

static void spoil_offsets(ragged_run *run) {
  const test_tensor *offsets = &run->offsets;
  const int64_t last = run->count, any = random_below(&run->random, last + 1);
  const int64_t later = run->c.fault == ONE_FALLS && any ? any : last;
  switch (run->c.fault) {
    case ONE_FALLS:
    case LAST_FALLS: put(offsets, later, get(offsets, later - 1) - 1); break;
    case FIRST_NEGATIVE: put(offsets, 0, -1); break;
    case LAST_PAST_THE_END: put(offsets, last, run->length + 1); break;
    case ONE_WILD: put_wild_offset(run, any); break;
    case ALL_WILD:
      for (int64_t i = 0; i <= last; i++) put_wild_offset(run, i);
      break;
    default: break;
  }
}

static void draw_offsets(ragged_run *run, const int64_t *lengths) {
  for (int64_t i = 0, at = run->c.head; i <= run->count; i++) {
    put(&run->offsets, i, clamp(at, run->length));
    if (i < run->count) at += lengths[i];
  }
  spoil_offsets(run);
}

void ragged_refill(ragged_run *run) {
  if (run->c.kind == WHOLE_ROWS) return;
  int64_t *lengths = banded_lengths(&run->c, &run->random);
  (run->c.kind == OFFSETS ? draw_offsets : draw_windows)(run, lengths);
  free(lengths);
  ragged_upload(run);
  if (run->bad != (run->c.fault != GOOD_OFFSETS)) abandon_test("the offsets are not as asked");
}

void ragged_upload(ragged_run *run) {
  run->bad = 0;
  for (int64_t i = 0, before = 0; run->c.kind == OFFSETS && i <= run->count; i++) {
    const int64_t offset = get(&run->offsets, i);
    run->bad |= offset < before || offset > run->length;
    before = offset;
  }
  if (tensor_view(&run->status)) put(&run->status, 0, 0x5a5a5a58);
  for (int i = 0; i < RAGGED_OPERANDS; i++) tensor_upload(&run->operands[i]);
}

/* ---- Calling and checking ---- */

lanesort_options ragged_options(const ragged_run *run, lanesort_options options) {
  options.starts = tensor_view(&run->starts);
  options.lengths = tensor_view(&run->lengths);
  options.offsets = tensor_view(&run->offsets);
  options.status = run->status.view.data;
  options.relative_indices = run->c.relative_indices;
  return options;
}

/* The status word stays, since whether there is one is part of what is asked. */
void ragged_forget_data(ragged_run *run) {
  run->starts.view.data = run->lengths.view.data = run->offsets.view.data = NULL;
}

segment ragged_segment(const ragged_run *run, int64_t number) {
  if (run->c.kind == WHOLE_ROWS) return (segment){number, 0, run->length};
  if (run->bad) return (segment){0, 0, 0};
  if (run->c.kind == OFFSETS) {
    const int64_t start = get(&run->offsets, number);
    return (segment){0, start, get(&run->offsets, number + 1) - start};
  }
  const int64_t start =
      tensor_view(&run->starts) ? clamp(get(&run->starts, number), run->length) : 0;
  return (segment){number, start, clamp(get(&run->lengths, number), run->length - start)};
}

int ragged_is_refused(const ragged_run *run) {
  return run->bad && run->offsets.view.device.kind == LANESORT_CPU;
}

void ragged_answer(const ragged_run *run) {
  if (tensor_view(&run->status))
    put(&run->status, 0, run->bad ? LANESORT_ERROR_ARGUMENT : LANESORT_OK);
}

int ragged_matches_images(const ragged_run *run) {
  for (int i = 0; i < RAGGED_OPERANDS; i++) {
    if (!tensor_check(&run->operands[i], -1)) return 0;
  }
  return 1;
}

void ragged_release(ragged_run *run) {
  for (int i = 0; i < RAGGED_OPERANDS; i++) tensor_free(&run->operands[i]);
}
