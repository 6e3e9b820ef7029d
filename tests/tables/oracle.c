/* The right answers for tables. Each entry is replaced by the number of those in its column that
 * come before it, and qsort compares rows of such numbers from left to right. */
#include "harness/oracle.h"

#include <stdlib.h>
#include <string.h>

#include "tables/case.h"

typedef struct row {
  const int64_t *places;
  int64_t entries, position;
  int has_nan;
} row;

static int compare_entries(const row *a, const row *b) {
  for (int64_t i = 0; i < a->entries; i++) {
    if (a->places[i] != b->places[i]) return a->places[i] < b->places[i] ? -1 : 1;
  }
  return 0;
}

static int compare_rows(const void *left, const void *right) {
  const row *a = left, *b = right;
  const int order = compare_entries(a, b);
  return order ? order : (a->position > b->position) - (a->position < b->position);
}

static uint64_t entry(const test_tensor *tensor, int64_t part, int64_t i) {
  image_row at = tensor_row(tensor, 0, part);
  uint64_t bits;
  at.start = row_element(at, i);
  row_read(at, &bits, 1);
  return bits;
}

/* Does nothing if the tensor is absent, or has no entry i. */
static void put(const test_tensor *tensor, int64_t part, int64_t i, int64_t number) {
  if (!tensor_view(tensor) || i >= shape_length(tensor->shape, 0)) return;
  image_row at = tensor_row(tensor, 0, part);
  at.start = row_element(at, i);
  row_write(at, &(uint64_t){(uint64_t)number}, 1);
}

/* The group of an id, or the count if it is of none. */
static int64_t group_of(const tables_case *c, uint64_t id) {
  const int negative = types[c->type].kind == SIGNED && id >= sign_bit(c->type);
  return negative || id >= (uint64_t)c->size ? c->size : (int64_t)id;
}

static void place_column(const tables_run *run, int64_t number, row *rows, int64_t *places) {
  const tables_case *c = &run->c;
  const int64_t length = c->shape.extents[0], own = c->call == ORDER_BY ? number : 0;
  const test_tensor *tensor = &run->inputs[own], *validity = &run->validity[own];
  const lanesort_column *column = &run->columns[own];
  const lanesort_type type = tensor->view.type;
  const ordering rule = {type, column->descending || run->options.descending, c->nan, 0};
  uint64_t *keys = host_allocate((size_t)length, sizeof *keys);
  int64_t *before = host_allocate((size_t)length, sizeof *before);
  row_read(tensor_row(tensor, 0, number - own), keys, length);
  if (c->call != GROUP) oracle_search(rule, keys, length, keys, length, 0, before);
  for (int64_t i = 0; i < length; i++) {
    const int64_t bit = column->validity_offset + i;
    if (c->call == GROUP) before[i] = group_of(c, keys[i]);
    if (tensor_view(validity) && !(entry(validity, 0, bit / 8) & 1U << bit % 8))
      before[i] = column->nulls == LANESORT_NULLS_FIRST ? -1 : length;
    places[i * rows[i].entries + number] = before[i];
    rows[i].has_nan |= types[type].kind == FLOATING && c->nan != LANESORT_NAN_TOTAL &&
                       (keys[i] & ~sign_bit(type)) >= first_nan(type);
  }
  free(before);
  free(keys);
}

/* Describes a run of `count` equal rows. Zeros stand for the row of a table that has none. */
static void put_distinct(const tables_run *run, int64_t number, const row *first, int64_t count) {
  for (int64_t part = 0; part < shape_rows(run->c.shape, 0); part++)
    put(&run->outputs[UNIQUE_KEYS], part, number,
        first ? (int64_t)entry(run->inputs, part, first->position) : 0);
  put(&run->outputs[UNIQUE_INDICES], 0, number, first ? first->position : 0);
  put(&run->outputs[UNIQUE_COUNTS], 0, number, count);
}

static void answer_unique(const tables_run *run, const row *rows, int64_t length) {
  int64_t total = 0;
  for (int64_t begin = 0, end; begin < length; begin = end, total++) {
    end = begin + 1;
    while (end < length && !rows[end].has_nan && !compare_entries(&rows[begin], &rows[end])) end++;
    put_distinct(run, total, &rows[begin], end - begin);
    for (int64_t i = begin; i < end; i++)
      put(&run->outputs[UNIQUE_INVERSE], 0, rows[i].position, total);
  }
  put(&run->outputs[UNIQUE_TOTAL], 0, 0, total);
  for (int64_t i = total; run->c.tail == LANESORT_TAIL_PADDED && i < run->c.size; i++)
    put_distinct(run, i, length ? rows : NULL, 0);
}

static void answer_group(const tables_run *run, const row *rows, int64_t length) {
  for (int64_t i = 0; i < length; i++) put(&run->outputs[GROUP_INVERSE], 0, rows[i].position, i);
  for (int64_t id = 0, i = 0; id <= run->c.size; id++) {
    while (i < length && rows[i].places[0] < id) i++;
    put(&run->outputs[GROUP_OFFSETS], 0, id, i);
  }
}

static char *element(const test_tensor *tensor, const int64_t *coordinates) {
  char *at = tensor->image + tensor->origin;
  for (int32_t i = 0; i < tensor->shape.rank; i++)
    at += coordinates[i] * tensor->strides[i] * types[tensor->view.type].width;
  return at;
}

static void answer_gather(const tables_run *run) {
  const test_tensor *values = run->inputs, *indices = &run->inputs[1], *out = run->outputs;
  const int32_t axis = run->c.axis < 0 ? run->c.axis + indices->shape.rank : run->c.axis;
  const size_t width = (size_t)types[values->view.type].width;
  const int64_t count = tensor_view(out) ? shape_rows(out->shape, 0) * out->shape.extents[0] : 0;
  for (int64_t number = 0; number < count; number++) {
    int64_t at[LANESORT_MAX_RANK] = {0};
    for (int64_t i = 0, rest = number; i < out->shape.rank; rest /= out->shape.extents[i++])
      at[i] = rest % out->shape.extents[i];
    char *target = memset(element(out, at), 0, width);
    const char *index = element(indices, at);
    at[axis] =
        indices->view.type == LANESORT_I32 ? *(const int32_t *)index : *(const int64_t *)index;
    if (at[axis] >= 0 && at[axis] < values->shape.extents[axis])
      memcpy(target, element(values, at), width);
  }
}

void tables_oracle(const tables_run *run) {
  const tables_case *c = &run->c;
  if (c->call == GATHER) {
    answer_gather(run);
    return;
  }
  const int64_t length = c->shape.extents[0];
  const int64_t entries = c->call == ORDER_BY ? c->size : shape_rows(c->shape, 0);
  int64_t *places = host_allocate((size_t)(length * entries), sizeof *places);
  row *rows = host_allocate((size_t)length, sizeof *rows);
  for (int64_t i = 0; i < length; i++) rows[i] = (row){places + i * entries, entries, i, 0};
  for (int64_t i = 0; length && i < entries; i++) place_column(run, i, rows, places);
  qsort(rows, (size_t)length, sizeof *rows, compare_rows);
  for (int64_t i = 0; c->call != UNIQUE && i < length; i++)
    put(run->outputs, 0, i, rows[i].position);
  if (c->call == UNIQUE) answer_unique(run, rows, length);
  if (c->call == GROUP) answer_group(run, rows, length);
  free(rows);
  free(places);
}
