/* Three block methods may give up or try again, which hides any fault in their first attempt. Here
 * they run alone, in the emulator, and must succeed where they are meant to and say so where not.
 */
#include <lanesort/block.h>

#include "emulator.h"
#include "harness/random.h"
#include "suite.h"

enum {
  THREADS = 96,
  ITEMS = 6,
  SIZE = THREADS * ITEMS,
  K = 10,
  ASIDE_AT = 1024,
  FAR = INT32_MAX,
  NONE = 1
};

typedef enum path { RADIX_OF_WORDS, RADIX_OF_POSITIONS, PACKED, SELECT } path;

typedef struct attempt {
  path which;
  uint32_t *keys;
  int *result;
} attempt;

static void kernel(const void *params) {
  const attempt *a = params;
  const ls_block_call call = {{LANESORT_U32, NULL, 4, 1, ITEMS, THREADS, 0, 1, LS_NAN_LARGEST},
                              ls_shared(),
                              ASIDE_AT,
                              1,
                              SIZE,
                              0};
  uint32_t key_words[ITEMS], sources[ITEMS], words[2 * ITEMS];
  uint32_t *keys = a->keys + ITEMS * ls_thread();
  const ls_tile_keys tile =
      ls_open_tile(&call, ls_block_coder(&call, LS_WITH_TIES), keys, key_words, sources);
  const ls_entries entries = ls_tile_entries(&tile, sources, a->which != RADIX_OF_WORDS, words);
  const ls_span span = ls_find_span(&tile);
  if (a->which == RADIX_OF_WORDS) *a->result = ls_radix_sort_words(&tile, &span, &entries);
  if (a->which == RADIX_OF_POSITIONS) *a->result = ls_radix_sort(&tile, &span, sources);
  if (a->which == PACKED) *a->result = ls_packed_sort(&tile, &span, sources);
  if (a->which == SELECT) *a->result = ls_select(&entries, &tile.team, K);
  if (a->which == RADIX_OF_WORDS || a->which == SELECT) ls_decode_keys(&tile, &entries);
  ls_close_tile(&call, &tile, keys);
}

/* Gives the path's result. The keys are random within `mask`, but for the first. If that is
 * NONE, it is a zero, and the others lie far above. */
static int outcome(path which, uint32_t mask, uint32_t first, emulator_schedule schedule,
                   uint32_t warp_width) {
  random_bits random = {next_seed()};
  uint32_t keys[SIZE];
  int result = -1;
  for (int i = 0; i < SIZE; i++) keys[i] = i ? (uint32_t)random_word(&random) & mask : first;
  for (int i = 0; i < SIZE && first == NONE; i++) keys[i] = i ? keys[i] + FAR / 3 : 0;
  describe("path %d, mask %#x, schedule %d, width %u", which, mask, schedule, warp_width);
  emulator.schedule = schedule;
  emulator.warp_width = warp_width;
  const attempt params = {which, keys, &result};
  expect_ok(emulator_run("fast path", kernel, 1, THREADS,
                         4 * (ASIDE_AT + LS_COUNTER_WORDS(THREADS)), &params));
  int rises = 1;
  for (int i = 1; i < (which == SELECT ? K : SIZE); i++) rises &= keys[i - 1] <= keys[i];
  EXPECT((rises && (first != NONE || !keys[0])) || !result);
  return result;
}

static void radix_sort_needs_atomics_in_lane_order_and_no_crowds(void) {
  for (uint32_t width = 32; width <= 64; width *= 2) {
    for (path which = RADIX_OF_WORDS; which <= RADIX_OF_POSITIONS; which++) {
      EXPECT(outcome(which, UINT32_MAX, FAR, EMULATOR_FORWARDS, width));
      EXPECT(outcome(which, 0x013F9F7E, FAR, EMULATOR_FORWARDS, width)); /* the last may be */
      EXPECT(outcome(which, 0xFFFF, NONE, EMULATOR_FORWARDS, width));
      EXPECT(!outcome(which, 0x013F9F7E, FAR, EMULATOR_BACKWARDS, width));
      EXPECT(!outcome(which, 0xFF00FFFF, FAR, EMULATOR_FORWARDS, width));
    }
  }
}

static void packed_sort_takes_a_second_pass_only_for_tight_clusters(void) {
  EXPECT(outcome(PACKED, UINT32_MAX, FAR, EMULATOR_SHUFFLED, 32) == 1);
  EXPECT(outcome(PACKED, 0x3FFFF, FAR, EMULATOR_SHUFFLED, 64) == 1);
  EXPECT(outcome(PACKED, 0x3FF, UINT32_MAX, EMULATOR_SHUFFLED, 32) == 1);
  EXPECT(outcome(PACKED, 0x3FF, NONE, EMULATOR_SHUFFLED, 32) == 1);
  EXPECT(outcome(PACKED, 0x30000000, FAR, EMULATOR_BACKWARDS, 32) == 1);
  EXPECT(outcome(PACKED, 0x3FF, FAR, EMULATOR_SHUFFLED, 32) == 2);
  EXPECT(outcome(PACKED, 0xE00000FF, FAR, EMULATOR_BACKWARDS, 64) == 2);
}

static void top_k_selects_without_the_full_sort(void) {
  EXPECT(outcome(SELECT, UINT32_MAX, FAR, EMULATOR_SHUFFLED, 32));
  EXPECT(outcome(SELECT, 0, FAR, EMULATOR_BACKWARDS, 64));
}

const test emulator_tests[] = {QUICK_TEST(radix_sort_needs_atomics_in_lane_order_and_no_crowds),
                               QUICK_TEST(packed_sort_takes_a_second_pass_only_for_tight_clusters),
                               QUICK_TEST(top_k_selects_without_the_full_sort),
                               {0}};
