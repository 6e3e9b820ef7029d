/* Three block methods may give up, and a slower one then hides any fault in them. Here they run
 * alone, in the emulator, and must succeed where they are meant to and say so where they do not. */
#include <lanesort/block.h>

#include "emulator.h"
#include "harness/random.h"
#include "suite.h"

enum {
  THREADS = 96,
  ITEMS = 6,
  SIZE = THREADS * ITEMS,
  K = 10,
  COUNTERS_AT = 1024,
  FAR = INT32_MAX
};

typedef enum path { RADIX_OF_WORDS, RADIX_OF_POSITIONS, PACKED, SELECT } path;

typedef struct attempt {
  path which;
  uint32_t *keys;
  int *succeeded;
} attempt;

static void kernel(const void *params) {
  const attempt *a = params;
  const ls_block_call call = {
      {LANESORT_U32, NULL, 4, 1, ITEMS, THREADS, 0, 1}, ls_shared(), COUNTERS_AT, SIZE, 0};
  const ls_team team = ls_block_team(&call.spec, call.storage);
  const ls_coder coder = ls_block_coder(&call, LS_WITH_TIES);
  uint32_t words[2 * ITEMS], *keys = a->keys + ITEMS * team.thread;
  const ls_entries entries =
      ls_block_entries(&call, &team, &coder, keys, a->which != RADIX_OF_WORDS, words);
  const ls_span span = ls_find_span(&entries, &team, &coder);
  *a->succeeded = a->which == SELECT ? ls_select(&entries, &team, K)
                  : a->which == PACKED
                      ? ls_packed_sort(&entries, &team, &span)
                      : ls_radix_sort(&entries, &team, &span, call.storage + COUNTERS_AT);
  ls_decode_entries(&call, &team, &coder, &entries, keys);
}

/* The keys are random within `mask`, but for the first. */
static int succeeds(path which, uint32_t mask, uint32_t first, emulator_schedule schedule,
                    uint32_t warp_width) {
  random_bits random = {next_seed()};
  uint32_t keys[SIZE];
  int succeeded = -1;
  for (int i = 0; i < SIZE; i++) keys[i] = i ? (uint32_t)random_word(&random) & mask : first;
  describe("path %d, mask %#x, schedule %d, width %u", which, mask, schedule, warp_width);
  emulator.schedule = schedule;
  emulator.warp_width = warp_width;
  const attempt params = {which, keys, &succeeded};
  expect_ok(emulator_run("fast path", kernel, 1, THREADS,
                         4 * (COUNTERS_AT + LS_COUNTER_WORDS(THREADS)), &params));
  int rises = 1;
  for (int i = 1; i < (which == SELECT ? K : SIZE); i++) rises &= keys[i - 1] <= keys[i];
  EXPECT(rises || !succeeded);
  return succeeded;
}

static void radix_sort_needs_only_atomics_in_lane_order(void) {
  for (uint32_t width = 32; width <= 64; width *= 2) {
    for (path which = RADIX_OF_WORDS; which <= RADIX_OF_POSITIONS; which++) {
      EXPECT(succeeds(which, UINT32_MAX, FAR, EMULATOR_FORWARDS, width));
      EXPECT(succeeds(which, 0x01810301, FAR, EMULATOR_FORWARDS, width));
      EXPECT(succeeds(which, 0x01000001, UINT32_MAX, EMULATOR_FORWARDS, width)); /* in runs */
      EXPECT(!succeeds(which, 0x01810301, FAR, EMULATOR_BACKWARDS, width));
    }
  }
}

static void packed_sort_repairs_all_but_tight_clusters(void) {
  EXPECT(succeeds(PACKED, UINT32_MAX, FAR, EMULATOR_SHUFFLED, 32));
  EXPECT(succeeds(PACKED, 0x3FFFF, FAR, EMULATOR_SHUFFLED, 64));
  EXPECT(succeeds(PACKED, 0x3FF, UINT32_MAX, EMULATOR_SHUFFLED, 32));
  EXPECT(!succeeds(PACKED, 0x3FF, FAR, EMULATOR_SHUFFLED, 32));
}

static void top_k_selects_without_the_full_sort(void) {
  EXPECT(succeeds(SELECT, UINT32_MAX, FAR, EMULATOR_SHUFFLED, 32));
  EXPECT(succeeds(SELECT, 0, FAR, EMULATOR_BACKWARDS, 64));
}

const test emulator_tests[] = {QUICK_TEST(radix_sort_needs_only_atomics_in_lane_order),
                               QUICK_TEST(packed_sort_repairs_all_but_tight_clusters),
                               QUICK_TEST(top_k_selects_without_the_full_sort),
                               {0}};
