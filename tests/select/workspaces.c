/* The workspace query and its bound. Every other test already runs in a dirty, misaligned workspace
 * of exactly the queried size, or in the library's own. */
#include "select/suite.h"

/* Asks about a shape without making it. `strides` are the keys'. */
static lanesort_workspace_size size_at(const select_run *model, tensor_shape shape, int64_t k,
                                       const int64_t *strides) {
  select_run run = *model;
  run.c.shape = shape;
  run.c.axis = 1;
  run.c.k = k;
  const tensor_shape counts = shape_without(shape, 1), outputs = select_output_shape(&run.c);
  const tensor_shape *const shapes[] = {&shape, &outputs, &outputs};
  for (int i = 0; i < SELECT_OPERANDS; i++) {
    run.operands[i].view.rank = shapes[i]->rank;
    run.operands[i].view.shape = shapes[i]->extents;
    run.operands[i].view.strides = i ? NULL : strides;
  }
  run.ragged.starts.view.rank = run.ragged.lengths.view.rank = counts.rank;
  run.ragged.starts.view.shape = run.ragged.lengths.view.shape = counts.extents;
  run.ragged.starts.view.strides = run.ragged.lengths.view.strides = NULL;
  return select_query(&run);
}

static int64_t smaller(int64_t extent, random_bits *random) {
  const int64_t choices[] = {extent, extent - (extent > 1), 1 + random_below(random, extent),
                             random_size(random, extent)};
  return RANDOM_ITEM(random, choices);
}

/* Top-k's k is an extent of its outputs. That of kth shrinks only as the length makes it. */
static void check_bound(const void *c) {
  select_run run;
  select_prepare(&run, *(const select_case *)c);
  random_bits *random = &run.random;
  tensor_shape largest = {3, {0}};
  for (int i = 0; i < 3; i++) largest.extents[i] = random_size(random, i == 1 ? 1 << 22 : 1 << 7);
  const int64_t most = random_size(random, largest.extents[1]);
  describe_more(", asked about %lld of ", (long long)most);
  describe_shape(largest);
  const lanesort_workspace_size size = size_at(&run, largest, most - run.c.kth, NULL);
  EXPECT(size.bytes <= size.bound);

  for (int trial = 0; trial < 40; trial++) {
    tensor_shape shape = largest;
    int64_t *n = shape.extents;
    for (int i = 0; i < 3; i++) n[i] = smaller(n[i], random);
    const int64_t fits = most < n[1] ? most : n[1];
    const int64_t k = run.c.kth ? fits - 1 : smaller(fits, random);
    const int64_t transposed[] = {-1, n[0] + 1, (n[0] + 1) * n[1]};
    const int64_t rows_whole[] = {n[1] * n[2], 1, n[1]};
    const int64_t *const layouts[] = {NULL, transposed, rows_whole};
    const size_t bytes = size_at(&run, shape, k, layouts[trial % 3]).bytes;
    if (!expect(bytes <= size.bound, "k=%lld of [%lld %lld %lld] in layout %d needs %zu, over %zu",
                (long long)k, (long long)n[0], (long long)n[1], (long long)n[2], trial % 3, bytes,
                size.bound)) {
      break;
    }
  }
  select_release(&run);
}

static void select_workspace_bound_covers_smaller_shapes_and_other_strides(void) {
  for (int i = 0; i < 300; i++) {
    const select_case c = random_select_case(4);
    queue_case(check_bound, &c, sizeof c);
  }
}

static void select_workspace_is_a_small_fraction_of_the_input_where_k_is_small(void) {
  static const int64_t shapes[][3] = {{1, 1 << 26, 100}, {64, 1 << 17, 50}, {1 << 16, 256, 8}};
  select_case c = top_k_case(LANESORT_F32, 1, 1, 1);
  c.card = H100_CARD;
  c.threads = 8;
  select_run run;
  select_prepare(&run, c);
  for (int i = 0; i < COUNT_OF(shapes); i++) {
    const int64_t *n = shapes[i];
    const size_t bytes = size_at(&run, (tensor_shape){2, {n[0], n[1]}}, n[2], NULL).bytes;
    expect(bytes <= (size_t)(n[0] * n[1]) * sizeof(float) / 8, "%lld x %lld needs %zu bytes",
           (long long)n[0], (long long)n[1], bytes);
  }
  select_release(&run);
}

static void select_queries_and_refuses_a_short_workspace_without_writing(void) {
  select_run run;
  select_prepare(&run, path_case(LANESORT_F32, SELECT_PATHS - 1));
  run.workspace.scratch = 0;
  lanesort_workspace_size size = {0};
  run.options.query = &size;
  expect_ok(select_call(&run));
  EXPECT(size.bytes > 0 && size.bytes == run.options.workspace_bytes);
  run.options.query = NULL;
  run.options.workspace_bytes--;
  expect_error(select_call(&run), LANESORT_ERROR_WORKSPACE, "workspace_bytes|needs");
  select_matches_images(&run);
  select_release(&run);
}

const test select_workspaces[] = {
    TEST(select_workspace_bound_covers_smaller_shapes_and_other_strides),
    TEST(select_workspace_is_a_small_fraction_of_the_input_where_k_is_small),
    TEST(select_queries_and_refuses_a_short_workspace_without_writing),
    {0}};
