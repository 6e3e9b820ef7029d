/* The real src/gpu/driver/cuda.c and planners over mocks of other cards and older drivers. The
 * library describes a card once, so each mock gets a process of its own. */
#include "harness/cards.h"

#include <cuda.h>

#include "faults/inject.h"
#include "faults/mock_cuda.h"

static void play(void (*check)(void *), mock_driver driver) {
  check_in_child(check, &driver, sizeof driver);
}

/* The mock refuses a launch past the card's limits, and touches no keys. */
static void plan_every_length(void *driver) {
  static const lanesort_type kinds[] = {LANESORT_U8, LANESORT_BF16, LANESORT_F32, LANESORT_I64};
  char *const far = (char *)((uintptr_t)1 << 44), *const farther = (char *)((uintptr_t)1 << 45);
  mock = *(mock_driver *)driver;
  for (int64_t length = 1; length < 1 << 30; length += 1 + length / 5) {
    for (int i = 0; i < 2 * COUNT_OF(kinds); i++) {
      const int64_t shape[] = {i % 2 ? (1 << 30) / length : 1, length};
      const lanesort_tensor keys = {far, kinds[i / 2], 2, shape, NULL, backend.device};
      const lanesort_tensor indices = {farther, LANESORT_I64, 2, shape, NULL, backend.device};
      describe("%s, %ld rows of %ld %s", real_cards[mock.card].name, (long)shape[0], (long)length,
               types[keys.type].name);
      expect_ok(lanesort_sort(&keys, -1, &keys, NULL, NULL));
      expect_ok(lanesort_sort(&keys, -1, &keys, &indices, NULL));
      if (keys.type == LANESORT_F32)
        expect_ok(lanesort_keep_top(&keys, 50, NULL, 1, NULL, 0, &keys, NULL));
    }
  }
  for (int i = 0; i < 300; i++) {
    any_run run;
    any_prepare(&run, seeded_case(next_seed(), 1 << (i % 8 ? 13 : 16)), backend.device);
    describe_more(", on the %s", real_cards[mock.card].name);
    expect_ok(any_call(&run));
    any_release(&run);
  }
  EXPECT(mock.launches.count && !mock.allocations);
  EXPECT(!mock.launches.early == (real_cards[mock.card].limits.architecture < 90));
}

static void plans_keep_to_the_limits_of_each_card(void) {
  for (int card = 0; card < COUNT_OF(real_cards); card++)
    play(plan_every_length, (mock_driver){.card = card});
  /* A card to come, with sm_120's launch bounds and an H100's shared memory. */
  play(plan_every_length, (mock_driver){.architecture = 130});
}

/* Takes several launches, and a workspace. */
static lanesort_status sort_long_row(size_t workspace_bytes) {
  static int32_t keys[1 << 17];
  const lanesort_options options = {.workspace = workspace_bytes ? (void *)((uintptr_t)1 << 44) : 0,
                                    .workspace_bytes = workspace_bytes};
  return lanesort_sort_array(keys, COUNT_OF(keys), LANESORT_I32, backend.device, &options);
}

static void capture_on_version(void *driver) {
  mock = *(mock_driver *)driver;
  describe("a driver of version %d", mock.version);
  const lanesort_status status = sort_long_row(0);
  if (mock.version < 12000) {
    expect_error(status, LANESORT_ERROR_NO_GPU, "too old|11.8");
  } else if (mock.version / 1000 < CUDA_VERSION / 1000) {
    expect_error(status, LANESORT_ERROR_NO_GPU, "too old|needs 13");
  } else if (expect_ok(status)) {
    EXPECT(mock.launches.count > 1 && !mock.launches.early == (mock.version < 12030));
  }
}

static void drivers_serve_from_cuda_12_0(void) {
  static const int versions[] = {11080, 12000, 12020, 12030, 12080, 13000};
  for (int i = 0; i < COUNT_OF(versions); i++)
    play(capture_on_version, (mock_driver){.version = versions[i], .capturing = 1});
}

static void sort_without_pools(void *driver) {
  mock = *(mock_driver *)driver;
  describe("a card without memory pools");
  expect_ok(sort_long_row(0));
  EXPECT(mock.launches.count && mock.waits == 1 && !mock.pools && !mock.allocations);
  expect_ok(sort_long_row(1 << 24));
  EXPECT(mock.waits == 1);

  mock.launches.count = 0;
  mock.is_full = 1;
  expect_error(sort_long_row(0), LANESORT_ERROR_MEMORY, "out of GPU memory");
  mock.capturing = 1;
  expect_error(sort_long_row(0), LANESORT_ERROR_ARGUMENT, "memory pools|options.workspace");
  EXPECT(!mock.launches.count && !mock.allocations && !mock.capture_mode);
  expect_ok(sort_long_row(1 << 24));
}

static void card_without_pools_waits_only_for_want_of_a_workspace(void) {
  play(sort_without_pools, (mock_driver){.lacks_pools = 1});
}

static void select_from_a_long_row(void *driver) {
  mock = *(mock_driver *)driver;
  any_run run;
  any_prepare(&run, (any_case){SELECT, .select = top_k_case(LANESORT_F32, 1, 40000, 700)},
              backend.device);
  describe_more(", code for %d%s", mock.code, mock.holds_no_cluster ? ", a small share" : "");
  expect_ok(any_call(&run));
  EXPECT(mock.launches.count && mock.launches.clustered == (!mock.code && !mock.holds_no_cluster));
  any_release(&run);
}

static void blocks_stay_alone_where_the_code_or_the_card_has_no_clusters(void) {
  play(select_from_a_long_row, (mock_driver){0});
  play(select_from_a_long_row, (mock_driver){.code = 75});
  play(select_from_a_long_row, (mock_driver){.holds_no_cluster = 1});
}

const test card_tests[] = {TEST(plans_keep_to_the_limits_of_each_card),
                           TEST(drivers_serve_from_cuda_12_0),
                           TEST(card_without_pools_waits_only_for_want_of_a_workspace),
                           TEST(blocks_stay_alone_where_the_code_or_the_card_has_no_clusters),
                           {0}};
