/* Top-k and kth of the segments between offsets. */
#include "select/suite.h"

static const lanesort_type widths[] = {LANESORT_F32, LANESORT_I64, LANESORT_F16, LANESORT_U8};

enum { MANY = 12800 }; /* short segments, which any card then sorts whole */

static select_case offsets_case(lanesort_type type, int64_t k, ragged_case ragged) {
  random_bits random = {next_seed()};
  ragged.kind = OFFSETS;
  ragged.status |= (int)random_below(&random, 2);
  ragged.relative_indices = (int)random_below(&random, 2);
  select_case c = any_outputs(top_k_segments_case(type, k, ragged));
  c.kth = !random_below(&random, 4);
  c.threads = (int32_t)random_below(&random, 5);
  c.own_workspace = !random_below(&random, 4);
  return c;
}

static void ragged_selects_from_short_middle_and_long_segments(void) {
  static const int64_t ks[] = {5, 4200, 1, 33, 300};
  for (int i = 0; i < (quick_mode() ? 2 : 10 * backend.effort); i++) {
    const ragged_case ragged = {
        .bands = {{30, 0, 32}, {6, 33, 1000}, {1, 1001, 9000}, {i % 3 != 2, 17000, 20000}},
        .head = i % 2 * 9L,
        .tail = i % 3 * 50L};
    select_case c = offsets_case(widths[i % 4], ks[i % COUNT_OF(ks)], ragged);
    if (i < 2) c.kth = 0;
    c.arrangement = (arrangement)(i % ARRANGEMENTS);
    check_select(c);
  }
}

/* Where the mean length is large, segments are not sorted, and share the whole array's group
 * minima. Rising and falling keys put the best of a group that two segments share in the
 * neighbour's part. */
static void ragged_selects_through_minima_that_segments_share(void) {
  static const int64_t ks[] = {3, 300, 1, 40, 9};
  static const ragged_case cases[] = {
      {.bands = {{3, 0, 40}, {5, 2000, 9000}, {2, 20000, 40000}}, .head = 5},
      {.bands = {{40, 0, 700}, {1, 60000, 70000}}, .tail = 77},
      {.bands = {{8, 200, 700}}},
      {.bands = {{2, 0, 3}, {2, 600000, 700000}}, .head = 70001}};
  for (int i = 0; i < (quick_mode() ? 2 : 60 * backend.effort); i++) {
    select_case c =
        offsets_case(widths[i / 3 % 4], ks[i % COUNT_OF(ks)], cases[i % 7 == 6 ? 3 : i % 3]);
    c.arrangement = (arrangement)(next_seed() % ARRANGEMENTS);
    c.input_layout = i % 4 ? c.input_layout : (layout)(next_seed() % LAYOUTS);
    c.offset = i % 4 ? (int)(next_seed() % 40) : 0;
    check_select(c);
  }
}

/* Many tiny segments make the blocks no larger than k needs, and ties leave a long segment's block
 * more than twice k items to sort. */
static void ragged_selects_about_an_item_a_thread_from_twins(void) {
  const ragged_case ragged = {.bands = {{200, 2, 2}, {1, 20000, 20000}}};
  for (int i = 0; i < 24; i++) {
    select_case c = offsets_case(widths[i % 4 ? 1 : 0], (32 << i % 3) - i / 18, ragged);
    c.kth = c.unsorted = 0;
    c.keys = RANDOM_BITS;
    c.arrangement = TWINS;
    c.card = H100_CARD;
    check_select(c);
  }
}

static void ragged_pads_short_segments_with_the_far_end_of_each_type(void) {
  for (int i = 0; i < 2 * KEY_TYPES; i++) {
    const ragged_case ragged = {.bands = {{20, 0, 40}, {i % 3 ? 0 : MANY, 0, 1}}};
    select_case c = offsets_case(key_types[i / 2], 1 + i, ragged);
    c.descending = i % 2;

    c.keys = SPECIALS; /* some of them tie with the padding, or come after it */
    check_select(c);
  }
  select_case c = offsets_case(LANESORT_F32, INT64_MAX, (ragged_case){.bands = {{5, 0, 40}}});
  c.kth = 1;
  check_select(c);
}

static void ragged_selects_at_any_strides(void) {
  for (int i = 0; i < 4 * LAYOUTS; i++) {
    const ragged_case ragged = {
        .bands = {{i % 5 ? 25 : 0, 0, 12}, {1, 40, 800}, {i % 4 ? 0 : MANY, 0, 1}}, .head = 3};
    select_case c = offsets_case(widths[i / LAYOUTS], i % 3 ? 7 : 1, ragged);
    c.input_layout = (layout)(i % LAYOUTS);
    c.output_layout = (layout)(i % BROADCAST);
    check_select(c);
  }
}

static void ragged_selects_from_empty_segments_and_none(void) {
  static const ragged_case cases[] = {{.tail = 0},
                                      {.tail = 50},
                                      {.bands = {{4, 0, 0}}},
                                      {.bands = {{MANY, 0, 0}, {3, 1, 50}}, .head = 7}};
  for (int i = 0; i < 3 * COUNT_OF(cases); i++)
    check_select(offsets_case(LANESORT_F32, i % 3, cases[i / 3]));
}

/* The count of segments and k choose the method, and none may need a key to write its padding. */
static void ragged_pads_every_output_when_there_are_no_keys(void) {
  static const int outputs[] = {KEYS_OUT, INDICES_32, INDICES_64, KEYS_OUT | INDICES_64};
  static const int64_t counts_and_ks[][2] = {{3, 1}, {3, 40}, {3, 300}, {1, 4200}, {MANY, 2}};
  for (int i = 0; i < 4 * COUNT_OF(outputs) * COUNT_OF(counts_and_ks); i++) {
    const int64_t *size = counts_and_ks[i / 4 / COUNT_OF(outputs)];
    const ragged_case ragged = {.kind = i % 2 ? LENGTHS_ALONE : OFFSETS,
                                .bands = {{size[0], 0, 0}}};
    select_case c = top_k_segments_case(widths[i % 3], size[1], ragged);
    c.kth = i / 2 % 2;
    c.outputs = outputs[i / 4 % COUNT_OF(outputs)];
    check_select(c);
  }
}

/* On a GPU every item is then padding. */
static void ragged_selection_meets_every_fault_of_offsets(void) {
  static const ragged_case cases[] = {{.bands = {{30, 0, 32}, {3, 33, 500}}},
                                      {.bands = {{MANY, 0, 2}}, .head = 2},
                                      {.bands = {{3, 0, 0}}, .status = 1},
                                      {.bands = {{9, 0, 9}}, .status = 1},
                                      {.bands = {{9, 0, 9}}, .status = 1},
                                      {.bands = {{4, 3000, 5000}}},
                                      {.bands = {{4, 3000, 5000}}}};
  for (int fault = GOOD_OFFSETS; fault < OFFSETS_FAULTS; fault++) {
    for (int i = 0; i < COUNT_OF(cases); i++) {
      select_case c = offsets_case(widths[fault % 2], i == 3 ? 0 : i == 6 ? 300 : 4, cases[i]);
      if (i == 4) c.outputs = 0;
      c.ragged.fault = (offsets_fault)fault;
      check_select(c);
    }
  }
}

/* Asks about a shape without making it. */
static lanesort_workspace_size size_at(select_run run, int64_t length, int64_t segments,
                                       int64_t k) {
  const int64_t offsets = segments + 1, outputs[] = {segments, k};
  run.c.k = k;
  run.keys.view.shape = &length;
  run.ragged.offsets.view.shape = &offsets;
  run.keys_out.view.shape = run.indices_out.view.shape = outputs;
  return select_query(&run);
}

static void check_bound(const void *c) {
  select_run run;
  select_prepare(&run, *(const select_case *)c);
  random_bits *random = &run.random;
  const int64_t most[] = {random_size(random, 1 << 26), random_size(random, 1 << 22),
                          random_size(random, 1 << 12)};
  const size_t bound = size_at(run, most[0], most[1], most[2]).bound;
  for (int trial = 0; trial < 24; trial++) {
    int64_t n[3];
    for (int i = 0; i < 3; i++)
      n[i] = trial >> i & 1 ? random_size(random, most[i] + 1) - 1 : most[i];
    const size_t bytes = size_at(run, n[0], n[1], n[2]).bytes;
    if (!expect(bytes <= bound, "k=%lld of %lld keys in %lld segments needs %zu, over %zu",
                (long long)n[2], (long long)n[0], (long long)n[1], bytes, bound))
      break;
  }
  select_release(&run);
}

static void ragged_selection_has_a_workspace_bound_that_covers_smaller_shapes(void) {
  for (int i = 0; i < 100; i++) {
    const select_case c = offsets_case(widths[i % 4], 1, (ragged_case){.bands = {{1, 1, 1}}});
    queue_case(check_bound, &c, sizeof c);
  }
}

/* The segments times the keys are far past 2^63. */
static void ragged_selection_sizes_a_workspace_for_huge_counts(void) {
  select_run run;
  select_prepare(&run, offsets_case(LANESORT_F32, 1, (ragged_case){.bands = {{1, 1, 1}}}));
  for (int keys = 30; keys <= 50; keys += 2) {
    for (int segments = 0; segments <= 40; segments += 10) {
      const lanesort_workspace_size size =
          size_at(run, (int64_t)1 << keys, (int64_t)1 << segments, 1 + keys % 4);
      expect(size.bytes <= size.bound, "2^%d keys in 2^%d segments need %zu, over %zu", keys,
             segments, size.bytes, size.bound);
    }
  }
  select_release(&run);
}

/* The workspace of such a call would be far more than the device has. */
static void ragged_selection_past_a_gpus_limit_is_refused_before_it_allocates(void) {
  const int64_t length = ((int64_t)1 << 40), no_step = 0, two = 2, shape[] = {1, 1};
  int64_t *memory = backend_allocate(4 * sizeof *memory);
  const lanesort_tensor keys = {memory, LANESORT_F32, 1, &length, &no_step, backend.device};
  const lanesort_tensor offsets = {memory + 1, LANESORT_I64, 1, &two, NULL, backend.device};
  const lanesort_tensor indices = {memory + 3, LANESORT_I64, 2, shape, NULL, backend.device};
  lanesort_workspace_size size;
  lanesort_options options = {.offsets = &offsets, .query = &size};
  expect_ok(lanesort_top_k(&keys, 0, 1, LANESORT_LARGEST, NULL, &indices, &options));
  options.query = NULL;
  if (backend.device.kind == LANESORT_CUDA) {
    expect_error(lanesort_top_k(&keys, 0, 1, LANESORT_LARGEST, NULL, &indices, &options),
                 LANESORT_ERROR_ARGUMENT, "1099511627776|2^32");
  }
  backend_free(memory);
}

const test select_offsets[] = {
    QUICK_TEST(ragged_selects_from_short_middle_and_long_segments),
    QUICK_TEST(ragged_selects_through_minima_that_segments_share),
    TEST(ragged_selects_about_an_item_a_thread_from_twins),
    TEST(ragged_pads_short_segments_with_the_far_end_of_each_type),
    TEST(ragged_selects_at_any_strides),
    QUICK_TEST(ragged_selects_from_empty_segments_and_none),
    TEST(ragged_pads_every_output_when_there_are_no_keys),
    QUICK_TEST(ragged_selection_meets_every_fault_of_offsets),
    TEST(ragged_selection_has_a_workspace_bound_that_covers_smaller_shapes),
    TEST(ragged_selection_sizes_a_workspace_for_huge_counts),
    TEST(ragged_selection_past_a_gpus_limit_is_refused_before_it_allocates),
    {0}};
