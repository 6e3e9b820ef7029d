/* A spoiler gives the status that must follow, or LANESORT_OK if it found nothing to spoil. */
#include "fuzz/spoil.h"

#include <string.h>

typedef lanesort_status spoiler(any_run *run, choices *from);

/* Of the status word the library sees only a pointer. It is listed last. */
static test_tensor *choose_operand(const any_run *run, choices *from) {
  const int has_status = run->ragged && tensor_view(&run->ragged->status);
  test_tensor *chosen = run->operands[choose(from, run->count - has_status)];
  describe_more(" (%s)", chosen->name);
  return chosen;
}

static int is_empty(const test_tensor *tensor) {
  return !shape_rows(tensor->shape, 0) || !shape_length(tensor->shape, 0);
}

static int is_output(const test_tensor *tensor) {
  return strstr(tensor->name, "out") || strstr(tensor->name, "_indices") ||
         strstr(tensor->name, "weights");
}

static int32_t choose_outside(choices *from, int32_t least, int32_t most) {
  const int32_t outside[] = {most + 1, least - 1, most + 256, INT32_MAX, INT32_MIN};
  return CHOOSE_ITEM(from, outside);
}

static lanesort_status spoil_descriptor(any_run *run, choices *from) {
  test_tensor *tensor = choose_operand(run, from);
  lanesort_tensor *view = &tensor->view;
  const int64_t kind = choose(from, 9);
  describe_more(" descriptor %d", (int)kind);
  if (kind == 0) {
    view->type = (lanesort_type)choose_outside(from, LANESORT_BOOL, LANESORT_C128);
    return LANESORT_ERROR_TYPE;
  }
  if (kind == 1) {
    view->rank = choose_outside(from, 0, LANESORT_MAX_RANK);
  } else if (kind == 2) {
    view->device.kind = (lanesort_device_kind)choose_outside(from, LANESORT_CPU, LANESORT_CUDA);
  } else if (kind == 3) {
    view->device.index = run->count > 2 ? choose_outside(from, 0, 0) : -1;
  } else if (kind == 4 && view->rank) {
    view->shape = NULL;
  } else if (kind == 5 && view->rank) {
    tensor->shape.extents[choose(from, view->rank)] = -1 - choose_size(from, INT64_MAX);
  } else if (kind == 6 && !is_empty(tensor)) {
    view->data = NULL;
  } else if (kind == 7 && !is_empty(tensor) && types[view->type].alignment > 1) {
    view->data = (char *)view->data + 1 + choose(from, types[view->type].alignment - 1);
  } else if (kind == 8 && view->rank && is_output(tensor) && !is_table_call(run, UNIQUE)) {
    tensor->shape.extents[choose(from, view->rank)] += 1 + choose_size(from, 1 << 20);
  } else {
    return LANESORT_OK;
  }
  return LANESORT_ERROR_ARGUMENT;
}

static lanesort_status spoil_option(any_run *run, choices *from) {
  lanesort_options *options = run->options;
  const int32_t axes = run->keys->view.rank ? run->keys->view.rank : 1;
  const int64_t kind = choose(from, 9);
  describe_more(" option %d", (int)kind);
  if (kind == 0) {
    options->nan = (lanesort_nan)choose_outside(from, 0, LANESORT_NAN_TOTAL);
  } else if (kind == 1) {
    options->algorithm = (lanesort_algorithm)choose_outside(from, 0, LANESORT_ALGORITHM_RADIX);
  } else if (kind == 2) {
    options->threads = -1 - (int32_t)choose_size(from, INT32_MAX);
  } else if (kind == 3) {
    options->reserved[choose(from, COUNT_OF(options->reserved))] = 1 + choose_bytes(from, 7);
  } else if (kind == 4) {
    options->workspace_bytes = 1 + choose_bytes(from, 7);
  } else if (kind == 5 && run->axis) {
    *run->axis = choose_outside(from, -axes, axes - 1);
  } else if (kind == 6 && run->operation == SELECT) {
    run->select.c.k = -1 - choose_size(from, INT64_MAX);
  } else if (kind == 7 && run->operation == SORT && options->bits) {
    lanesort_bit_range *bits = &run->sort.c.bits;
    *(choose(from, 2) ? &bits->begin : &bits->end) =
        choose_outside(from, 0, 8 * types[run->sort.c.type].width);
  } else if (kind == 8 && run->operation != SELECT &&
             !(run->operation == RANKS && run->ranks.c.kth)) {
    options->unsorted = 1;
  } else {
    return LANESORT_OK;
  }
  return LANESORT_ERROR_ARGUMENT;
}

/* The distance in bytes from a tensor's `data` to one of its elements. */
static int64_t choose_element(const test_tensor *tensor, choices *from) {
  int64_t distance = 0;
  for (int32_t axis = 0; axis < tensor->shape.rank; axis++) {
    const int64_t last = tensor->shape.extents[axis] - 1,
                  step = choose_size(from, last + 1) % (last + 1);
    distance += tensor->strides[axis] * (choose(from, 2) ? last - step : step);
  }
  return distance * types[tensor->view.type].width;
}

/* Moves an output so that one of its elements lies on one of another operand's. */
static lanesort_status alias_operands(any_run *run, choices *from) {
  test_tensor *output = choose_operand(run, from);
  const test_tensor *other = run->operands[choose(from, run->count)];
  if (!is_output(output) || output == other || is_empty(output) || is_empty(other))
    return LANESORT_OK;
  describe_more(" on %s", other->name);
  char *shared = (char *)other->view.data + choose_element(other, from);
  shared -= (uintptr_t)shared % (uintptr_t)types[output->view.type].alignment;
  char *data = shared - choose_element(output, from);
  const int may_be_in_place = run->operation == SORT || run->operation == KEEP;
  if (may_be_in_place && data == other->view.data) return LANESORT_OK;
  output->view.data = data;
  return LANESORT_ERROR_OVERLAP;
}

/* Gives an axis of an output no stride, or one that another axis also reaches. */
static lanesort_status fold_output(any_run *run, choices *from) {
  test_tensor *output = choose_operand(run, from);
  if (!is_output(output) || is_empty(output) || !output->shape.rank) return LANESORT_OK;
  const int64_t axis = choose(from, output->shape.rank), other = choose(from, output->shape.rank);
  if (output->shape.extents[axis] < 2) return LANESORT_OK;
  const int64_t steps = axis == other ? 0 : choose(from, output->shape.extents[other]);
  describe_more(" folded");
  output->strides[axis] = output->strides[other] * (choose(from, 2) ? steps : -steps);
  output->view.strides = output->strides;
  return LANESORT_ERROR_OVERLAP;
}

static lanesort_status alias_workspace(any_run *run, choices *from) {
  const test_tensor *other = choose_operand(run, from);
  if (is_empty(other)) return LANESORT_OK;
  describe_more(" in the workspace");
  const int64_t before = choose_size(from, 256);
  run->options->workspace = (char *)other->view.data + choose_element(other, from) - before;
  run->options->workspace_bytes = (size_t)before + 1 + (size_t)choose_size(from, INT64_MAX);
  return LANESORT_ERROR_OVERLAP;
}

static lanesort_status shorten_workspace(any_run *run, choices *from) {
  lanesort_workspace_size size;
  if (!expect_ok(any_query(run, &size)) || !size.bytes) return LANESORT_OK;
  if (run->ragged && ragged_is_refused(run->ragged)) return LANESORT_OK;
  any_give_workspace(run, size.bytes - 1 - (size_t)choose_size(from, (int64_t)size.bytes - 1));
  return LANESORT_ERROR_WORKSPACE;
}

void check_spoiled(any_run *run, choices *from) {
  static spoiler *const spoilers[] = {spoil_descriptor, spoil_descriptor, spoil_option,
                                      alias_operands,   alias_operands,   fold_output,
                                      alias_workspace,  shorten_workspace};
  describe_more(", spoiled");
  lanesort_status expected = LANESORT_OK;
  for (int tries = 0; tries < 8 && !expected; tries++)
    expected = CHOOSE_ITEM(from, spoilers)(run, from);
  if (expected && expect_error(any_call(run), expected, "")) any_matches_images(run);
}

/* ---- Huge calls ---- */

/* Changing every extent of one size alike keeps the operands in agreement, but for a merge's. */
static void replace_extent(any_run *run, int64_t old, int64_t new) {
  describe_more(" %lld to %lld", (long long)old, (long long)new);
  for (int i = 0; i < run->count; i++) {
    tensor_shape *shape = &run->operands[i]->shape;
    const int extra = run->ragged && run->operands[i] == &run->ragged->offsets;
    for (int32_t axis = 0; axis < shape->rank; axis++) {
      if (shape->extents[axis] - extra == old) shape->extents[axis] = new + extra;
    }
  }
  if (run->operation == SELECT && run->select.c.k == old) run->select.c.k = new;
  if (is_table_call(run, GROUP) && run->tables.c.size == old - 1) run->tables.c.size = new - 1;
}

static void add_merged_lengths(merge_run *run) {
  int64_t length;
  if (!run->a.shape.rank ||
      __builtin_add_overflow(shape_length(run->a.shape, run->c.axis),
                             shape_length(run->b.shape, run->c.axis), &length))
    return;
  for (test_tensor *output = run->operands; output < &run->a; output++) {
    if (tensor_view(output)) output->shape = shape_with(output->shape, run->c.axis, length);
  }
}

static int is_past_the_limit(tensor_shape shape) {
  long double count = 1;
  for (int32_t axis = 0; axis < shape.rank; axis++) count *= (long double)shape.extents[axis];
  return count > 0x1p54L;
}

void check_inflated(any_run *run, choices *from) {
  describe_more(", inflated");
  for (int64_t left = 1 + choose(from, 3); left; left--) {
    const tensor_shape *shape = &choose_operand(run, from)->shape;
    if (!shape->rank) continue;
    const int64_t old = shape->extents[choose(from, shape->rank)];
    replace_extent(run, old, choose_size(from, INT64_MAX - 1));
  }
  if (run->operation == MERGE) add_merged_lengths(&run->merge);
  int too_large = 0;
  for (int i = 0; i < run->count; i++) {
    test_tensor *tensor = run->operands[i];
    too_large |= is_past_the_limit(tensor->shape);
    tensor->view.strides = choose_rarely(from, 4) ? tensor->strides : NULL;
    for (int32_t axis = 0; tensor->view.strides && axis < tensor->shape.rank; axis++)
      tensor->strides[axis] = choose_size(from, INT64_MAX) ^ -choose(from, 2);
  }
  if (choose_rarely(from, 4)) run->options->threads = (int32_t)choose_size(from, INT32_MAX);

  lanesort_workspace_size size = {0};
  const lanesort_status status = any_query(run, &size);
  if (too_large) {
    expect_error(status, LANESORT_ERROR_ARGUMENT, "");
    expect_error(any_call(run), LANESORT_ERROR_ARGUMENT, "");
  } else if (status == LANESORT_OK) {
    expect(size.bytes <= size.bound && size.bound <= INT64_MAX, "needs %zu, with a bound of %zu",
           size.bytes, size.bound);
  } else {
    expect(status == LANESORT_ERROR_ARGUMENT || status == LANESORT_ERROR_OVERLAP, "status %d: %s",
           status, lanesort_error_message());
  }
}
