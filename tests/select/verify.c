/* The right answer to a selection is a slice of the oracle's stable sort of each window, and then
 * padding. Unsorted output is right in any order, so its own order goes into the images. */
#include <stdlib.h>

#include "select/case.h"

/* A field is zero where the call has no such output. */
typedef struct item {
  uint64_t index, key;
} item;

static int compare_items(const void *left, const void *right) {
  const item *a = left, *b = right;
  if (a->index != b->index) return a->index < b->index ? -1 : 1;
  return (a->key > b->key) - (a->key < b->key);
}

static void move_field(const select_run *run, const test_tensor *output, int64_t r, int64_t i,
                       uint64_t *field, int write) {
  if (!tensor_view(output)) return;
  image_row row = output_row(run, output, r);
  row.start = row_element(row, i);
  if (write) {
    row_write(row, field, 1);
  } else {
    row_read(row, field, 1);
  }
}

static void write_item(const select_run *run, int64_t r, int64_t i, item next) {
  move_field(run, &run->indices_out, r, i, &next.index, 1);
  move_field(run, &run->keys_out, r, i, &next.key, 1);
}

static item read_item(const select_run *run, int64_t r, int64_t i) {
  item found = {0};
  move_field(run, &run->indices_out, r, i, &found.index, 0);
  move_field(run, &run->keys_out, r, i, &found.key, 0);
  return found;
}

/* Writes row `r` of the answer to the images, and gives how many of its items are not padding. */
static int64_t answer_row(const select_run *run, int64_t r, uint64_t *keys, int64_t *order) {
  const select_case *c = &run->c;
  const segment part = ragged_segment(&run->ragged, r);
  const int64_t first = c->kth ? c->k : 0, count = c->kth ? 1 : c->k;
  const int64_t origin = c->ragged.relative_indices ? 0 : part.start;
  row_read(segment_row(&run->keys, c->axis, part), keys, part.length);
  oracle_sort(rule_of(c), keys, part.length, order);
  int64_t real = 0;
  for (; real < count && real < part.length - first; real++) {
    const int64_t position = order[first + real];
    write_item(run, r, real, (item){(uint64_t)(origin + position), keys[position]});
  }
  const item padding = {UINT64_MAX, far_end(c->type, !c->descending)};
  for (int64_t i = real; i < count; i++) write_item(run, r, i, padding);
  return real;
}

/* If `found` holds the same items as the answer in the images, they take its order. */
static int adopt_order(const select_run *run, const select_run *found, int64_t r, int64_t count) {
  item *right = host_allocate((size_t)count, 2 * sizeof *right), *given = right + count;
  for (int64_t i = 0; i < count; i++) {
    right[i] = read_item(run, r, i);
    given[i] = read_item(found, r, i);
    write_item(run, r, i, given[i]);
  }
  qsort(right, (size_t)count, sizeof *right, compare_items);
  qsort(given, (size_t)count, sizeof *given, compare_items);
  int64_t i = 0;
  while (i < count && !compare_items(&right[i], &given[i])) i++;
  if (i < count) {
    expect(0, "row %lld, taken by index, has key 0x%llx at %lld, not 0x%llx at %lld", (long long)r,
           (unsigned long long)given[i].key, (long long)given[i].index,
           (unsigned long long)right[i].key, (long long)right[i].index);
  }
  free(right);
  return i == count;
}

int select_verify(select_run *run) {
  const select_case *c = &run->c;
  const int64_t length = shape_length(c->shape, c->axis);
  uint64_t *keys = host_allocate((size_t)length, sizeof *keys);
  int64_t *order = host_allocate((size_t)length, sizeof *order);
  select_run found = *run;
  found.keys_out.image = c->unsorted ? tensor_download(&run->keys_out) : NULL;
  found.indices_out.image = c->unsorted ? tensor_download(&run->indices_out) : NULL;
  int holds = 1;
  for (int64_t r = 0; r < run->ragged.count && holds; r++) {
    const int64_t real = answer_row(run, r, keys, order);
    if (c->unsorted) holds = adopt_order(run, &found, r, real);
  }
  free(found.indices_out.image);
  free(found.keys_out.image);
  free(order);
  free(keys);
  ragged_answer(&run->ragged);
  return holds && select_matches_images(run);
}

int select_matches_images(const select_run *run) {
  const int32_t axis = run->c.kth || run->c.ragged.kind == OFFSETS ? -1 : run->c.axis;
  return tensor_check(&run->indices_out, axis) && tensor_check(&run->keys_out, axis) &&
         tensor_check(&run->keys, run->c.axis) && ragged_matches_images(&run->ragged) &&
         tensor_check(&run->workspace, 0);
}
