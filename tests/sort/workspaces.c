/* The workspace query and its bound. Every other test already runs in a dirty, misaligned workspace
 * of exactly the queried size, or in the library's own. */
#include "sort/suite.h"

/* Asks about a shape without making it: each operand gets `strides`, and no memory. */
static lanesort_workspace_size size_at(const sort_run *model, const tensor_shape *shape,
                                       const int64_t *strides) {
  sort_run run = *model;
  for (int i = 0; i < SORT_OPERANDS; i++) {
    lanesort_tensor *view = &run.operands[i].view;
    view->rank = shape->rank;
    view->shape = shape->extents;
    view->strides = strides;
  }
  const tensor_shape counts = shape_without(*shape, run.c.axis);
  run.ragged.starts.view.rank = run.ragged.lengths.view.rank = counts.rank;
  run.ragged.starts.view.shape = run.ragged.lengths.view.shape = counts.extents;
  run.ragged.starts.view.strides = run.ragged.lengths.view.strides = NULL;
  return sort_query(&run);
}

static int64_t smaller(int64_t extent, random_bits *random) {
  switch (random_below(random, 4)) {
    case 0: return extent;
    case 1: return extent - random_below(random, extent < 3 ? 1 : 3);
    case 2: return 1 + random_below(random, extent);
    default: return random_size(random, extent);
  }
}

static void check_bound(const void *c) {
  sort_run run;
  sort_prepare(&run, *(const sort_case *)c);
  random_bits *random = &run.random;
  tensor_shape largest = {3, {0}};
  for (int i = 0; i < 3; i++) largest.extents[i] = random_size(random, i == 1 ? 1 << 22 : 1 << 9);
  run.c.axis = 1;
  describe_more(", asked about ");
  describe_shape(largest);
  const lanesort_workspace_size size = size_at(&run, &largest, NULL);
  EXPECT(size.bytes <= size.bound);

  for (int trial = 0; trial < 40; trial++) {
    tensor_shape shape = largest;
    int64_t *n = shape.extents;
    for (int i = 0; i < 3; i++) n[i] = smaller(n[i], random);
    const int64_t transposed[] = {-1, n[0] + 1, (n[0] + 1) * n[1]};
    const int64_t rows_whole[] = {n[1] * n[2], 1, n[1]};
    const int64_t *const layouts[] = {NULL, transposed, rows_whole};
    const size_t bytes = size_at(&run, &shape, layouts[trial % 3]).bytes;
    if (!expect(bytes <= size.bound, "[%lld %lld %lld] in layout %d needs %zu; the bound is %zu",
                (long long)n[0], (long long)n[1], (long long)n[2], trial % 3, bytes, size.bound)) {
      break;
    }
  }
  sort_release(&run);
}

static void sort_workspace_bound_covers_smaller_shapes_and_other_strides(void) {
  for (int i = 0; i < 400; i++) {
    const sort_case c = random_case(4);
    queue_case(check_bound, &c, sizeof c);
  }
}

static void check_offsets_bound(const void *c) {
  sort_run run;
  sort_prepare(&run, *(const sort_case *)c);
  random_bits *random = &run.random;
  const int64_t length = random_size(random, 1 << 28), offsets = random_size(random, 1 << 24);
  describe_more(", asked about %lld with %lld offsets", (long long)length, (long long)offsets);
  int64_t count = offsets;
  run.ragged.offsets.view.shape = &count;
  const lanesort_workspace_size size = size_at(&run, &(tensor_shape){1, {length}}, NULL);
  EXPECT(size.bytes <= size.bound);
  for (int trial = 0; trial < 40; trial++) {
    const tensor_shape shape = {1, {trial ? smaller(length, random) : 0}};
    count = smaller(offsets, random);
    const size_t bytes = size_at(&run, &shape, trial % 2 ? &(int64_t){-3} : NULL).bytes;
    if (!expect(bytes <= size.bound, "%lld with %lld offsets needs %zu; the bound is %zu",
                (long long)shape.extents[0], (long long)count, bytes, size.bound)) {
      break;
    }
  }
  sort_release(&run);
}

static void ragged_workspace_bound_covers_smaller_shapes_and_other_strides(void) {
  for (int i = 0; i < 400; i++) {
    sort_case c = random_case(4);
    c.ragged = (ragged_case){i % 2 ? OFFSETS : STARTS_AND_LENGTHS, .status = i % 4 == 1};
    if (i % 2) c.shape.rank = 1, c.axis = 0;
    queue_case(i % 2 ? check_offsets_bound : check_bound, &c, sizeof c);
  }
}

static void bits_workspace_bound_covers_smaller_shapes_and_other_strides(void) {
  static const lanesort_type kinds[] = {LANESORT_U8, LANESORT_I16, LANESORT_U32, LANESORT_I64};
  for (int i = 0; i < 100; i++) {
    sort_case c = random_case(4);
    c.type = kinds[i % 4];
    c.has_bits = 1;
    c.bits.end = (int32_t)(c.seed / 3 % (uint64_t)(8 * types[c.type].width));
    queue_case(check_bound, &c, sizeof c);
  }
}

static void check_largest_shapes(const void *c) {
  sort_run run;
  sort_prepare(&run, *(const sort_case *)c);
  for (int length_log = 0; length_log <= 54; length_log++) {
    const tensor_shape shape = {2, {(int64_t)1 << (54 - length_log), (int64_t)1 << length_log}};
    const lanesort_workspace_size size = size_at(&run, &shape, NULL);
    expect(size.bytes <= size.bound && size.bound <= INT64_MAX,
           "rows of 2^%d need %zu, with a bound of %zu", length_log, size.bytes, size.bound);
  }
  sort_release(&run);
}

static void sort_workspace_is_sized_for_the_most_elements_in_any_shape(void) {
  static const lanesort_type kinds[] = {LANESORT_U8, LANESORT_F16, LANESORT_U32, LANESORT_F64};
  for (int i = 0; i < 8 * (LANESORT_ALGORITHM_RADIX + 1); i++) {
    sort_case c = rows_case(kinds[i % 4], 2, 3, KEYS_OUT | (i / 4 % 2 ? INDICES_64 : 0));
    c.algorithm = (lanesort_algorithm)(i / 8);
    c.card = H100_CARD;
    queue_case(check_largest_shapes, &c, sizeof c);
  }
}

static sort_case needs_workspace(void) {
  sort_case c = rows_case(LANESORT_F64, 1, 12000, KEYS_IN_PLACE | INDICES_64);
  c.card = H100_CARD;
  return c;
}

static void sort_workspace_query_writes_nothing_and_ignores_pointers(void) {
  sort_run run;
  sort_prepare(&run, needs_workspace());
  lanesort_workspace_size size = {0};
  run.options.query = &size;
  expect_ok(sort_call(&run));
  EXPECT(size.bytes > 0 && size.bytes == sort_query(&run).bytes);
  EXPECT(size.bound == sort_query(&run).bound);
  sort_matches_images(&run);
  sort_release(&run);
}

static void sort_refuses_a_short_workspace(void) {
  sort_run run;
  sort_prepare(&run, needs_workspace());
  run.workspace.scratch = 0;
  const size_t sizes[] = {run.options.workspace_bytes - 1, 0};
  for (int i = 0; i < COUNT_OF(sizes); i++) {
    run.options.workspace_bytes = sizes[i];
    expect_error(sort_call(&run), LANESORT_ERROR_WORKSPACE, "workspace_bytes|needs");
    sort_matches_images(&run);
  }
  sort_release(&run);
}

/* One broadcast key makes a row whose workspace exceeds a GPU's memory or a host's address space.
 * The output's size is a fiction, which is safe as long as the call fails before it writes. */
static void sort_reports_a_failed_allocation(void) {
  const int64_t length = (int64_t)1 << (backend.host_memory ? 48 : 38), still = 0;
  random_bits random = {next_seed()};
  test_tensor memory;
  backend_configure(H100_CARD, next_seed());
  tensor_make(&memory, "memory", LANESORT_I64, (tensor_shape){1, {64}}, CONTIGUOUS, &random);
  tensor_upload(&memory);
  int64_t *data = memory.view.data;
  const lanesort_tensor keys = {data, LANESORT_I64, 1, &length, &still, backend.device};
  const lanesort_tensor indices = {data + 1, LANESORT_I64, 1, &length, NULL, backend.device};
  expect_error(lanesort_sort(&keys, 0, NULL, &indices, NULL), LANESORT_ERROR_MEMORY, "memory");
  tensor_check(&memory, 0);
  tensor_free(&memory);

  sort_case afterwards = needs_workspace();
  afterwards.own_workspace = 1;
  check_sort(afterwards);
}

const test sort_workspaces[] = {
    TEST(sort_workspace_bound_covers_smaller_shapes_and_other_strides),
    TEST(ragged_workspace_bound_covers_smaller_shapes_and_other_strides),
    TEST(sort_workspace_is_sized_for_the_most_elements_in_any_shape),
    TEST(bits_workspace_bound_covers_smaller_shapes_and_other_strides),
    TEST(sort_workspace_query_writes_nothing_and_ignores_pointers),
    TEST(sort_refuses_a_short_workspace),
    TEST(sort_reports_a_failed_allocation),
    {0}};
