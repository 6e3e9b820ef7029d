/* The suite on the emulator, and the tests that look at what the library asks of a driver. Each
 * case draws its own schedule and warp width from its seed. */
#include <emulator.h>
#include <string.h>

#include "backends/emulator_radix.h"
#include "backends/retune.h"
#include "emulator/self_test.h"
#include "sort/suite.h"

const char *backend_missing(void) { return NULL; }

static ls_gpu_limits limits_of(test_card card) {
  ls_gpu_limits limits = emulator_h100.limits;
  if (card == ONE_MULTIPROCESSOR_CARD || card == SMALL_BUCKETS_CARD || card == OVERFLOW_CARD)
    limits.multiprocessors = 1;
  if (card == CONSUMER_CARD)
    limits = (ls_gpu_limits){5, 1024, 99 << 10, INT32_MAX, 86, 100 << 10, 6 << 20, {0}};
  if (card == SMALL_MEMORY_CARD)
    limits = (ls_gpu_limits){2, 1024, 64 << 10, INT32_MAX, 75, 64 << 10, 4 << 20, {0}};
  if (card == TINY_CARD) limits = (ls_gpu_limits){2, 64, 16 << 10, 3, 0, 16 << 10, 1 << 10, {0}};
  return limits;
}

/* Quick mode is for a real card, so there the emulator shows what it would reach on an H100. */
void backend_configure(test_card card, uint64_t seed) {
  static const char *const cards[] = {"",      "H100",          "one multiprocessor", "100 KB",
                                      "64 KB", "small buckets", "overflows",          "tiny"};
  static const char *const schedules[] = {"forwards", "backwards", "shuffled"};
  random_bits random = {seed};
  const int follows_mode = card != SCALED_CARD && !retuner_of(card);
  if (card == ANY_CARD) card = (test_card)(1 + random_below(&random, CARDS - 1));
  if (card == ANY_RADIX_CARD) card = (test_card)(1 + random_below(&random, TINY_CARD - 1));
  if (quick_mode() && follows_mode) card = H100_CARD;
  emulator.retune = retuner_of(card);
  if (card == SCALED_CARD || card == RADIX_SEGMENTS_CARD) card = ONE_MULTIPROCESSOR_CARD;
  emulator.limits = limits_of(card);
  emulator.warp_width = random_below(&random, 3) ? 32 : 64;
  emulator.resident_blocks = 1 + (uint32_t)random_below(&random, EMULATOR_MOST_RESIDENT);
  emulator.schedule = (emulator_schedule)random_below(&random, EMULATOR_SCHEDULES);
  emulator.seed = seed;
  describe_more(", card: %s, warps of %u, %s", cards[card], emulator.warp_width,
                schedules[emulator.schedule]);
  if (emulator.retune) describe_more(", retuned");
}

void backend_reschedule(uint64_t seed) {
  emulator.schedule = (emulator_schedule)((emulator.schedule + 1) % EMULATOR_SCHEDULES);
  emulator.seed = seed;
}

void *backend_allocate(size_t bytes) {
  void *memory = emulator_allocate(bytes);
  if (!memory) abandon_test("out of emulated memory");
  return memory;
}

void backend_free(void *memory) { emulator_free(memory); }
void backend_copy(void *to, const void *from, size_t bytes) { memcpy(to, from, bytes); }
void backend_finish(void) {}

/* Runs the case on a stream of its own, and gives what that asked of the driver. */
static emulator_record record_of(sort_case c, test_card card) {
  c.card = card;
  sort_run run;
  sort_prepare(&run, c);
  run.options.stream = &run;
  emulator_calls = (emulator_record){0};
  sort_call_and_verify(&run);
  EXPECT(emulator_calls.stream == &run);
  EXPECT(emulator_calls.opens == emulator_calls.closes);
  EXPECT(emulator_calls.allocations == emulator_calls.frees);
  sort_release(&run);
  return emulator_calls;
}

/* The contract's lengths are a least: the distribution sort holds some longer rows too. */
static int64_t longest_in_one_launch(lanesort_type type, int outputs) {
  if (types[type].width == 8) return 10752;
  return outputs == KEYS_OUT ? longest_on_chip(type, outputs) : 17920;
}

static void driver_sees_one_launch_and_no_allocation_for_rows_on_chip(void) {
  static const lanesort_type kinds[] = {LANESORT_F32, LANESORT_F64};
  for (int variant = 0; variant < 4; variant++) {
    const lanesort_type type = kinds[variant % 2];
    const int outputs = variant / 2 ? KEYS_OUT | INDICES_64 : KEYS_OUT;
    sort_case c = rows_case(type, 1, longest_on_chip(type, outputs), outputs);
    c.own_workspace = 1;
    const emulator_record fits = record_of(c, ONE_MULTIPROCESSOR_CARD);
    EXPECT(fits.launches == 1 && fits.allocations == 0);
    c.shape.extents[1] = longest_in_one_launch(type, outputs);
    const emulator_record longest = record_of(c, ONE_MULTIPROCESSOR_CARD);
    EXPECT(longest.launches == 1 && longest.allocations == 0);
    c.shape.extents[1]++;
    const emulator_record split = record_of(c, ONE_MULTIPROCESSOR_CARD);
    EXPECT(split.launches > 1 && split.allocations == 1);
  }
}

static void driver_sees_merging_when_forced_and_no_allocation_given_a_workspace(void) {
  sort_case c = rows_case(LANESORT_F32, 1, 30000, KEYS_OUT);
  c.algorithm = LANESORT_ALGORITHM_MERGE_PATH;
  const emulator_record record = record_of(c, ONE_MULTIPROCESSOR_CARD);
  EXPECT(record.launches > 1 && record.allocations == 0);
}

static void driver_sees_every_kernel_preloaded(void) {
  emulator_calls = (emulator_record){0};
  expect_ok(lanesort_preload(backend.device));
  EXPECT(emulator_calls.loads == LS_KERNEL_COUNT && emulator_calls.launches == 0);
}

static void driver_is_asked_about_every_pointer(void) {
  sort_run run;
  sort_prepare(&run, rows_case(LANESORT_F64, 1, 9000, KEYS_OUT | VALUES_OUT | INDICES_64));
  for (test_tensor *each = run.operands; each < run.operands + SORT_OPERANDS; each++) {
    each->view.data = each->image;
    expect_error(sort_call(&run), LANESORT_ERROR_ARGUMENT, each->name);
    each->view.data = each->memory + each->origin;
  }
  run.options.workspace = run.workspace.image;
  expect_error(sort_call(&run), LANESORT_ERROR_ARGUMENT, "workspace");
  sort_matches_images(&run);
  sort_release(&run);
}

static void sort_writes_nothing_if_a_later_kernel_cannot_load(void) {
  sort_case c = rows_case(LANESORT_F32, 1, 20000, KEYS_OUT | INDICES_64);
  c.algorithm = LANESORT_ALGORITHM_MERGE_PATH;
  sort_run run;
  sort_prepare(&run, c);
  emulator.unloadable = LS_KERNEL_merge_pass_32x23 + 1;
  expect_error(sort_call(&run), LANESORT_ERROR_MEMORY, "kernel");
  emulator.unloadable = 0;
  sort_matches_images(&run);
  sort_release(&run);
}

/* Long segments of narrow keys need the radix sort. */
static void ragged_sort_writes_nothing_if_the_card_cannot_sort_long_segments(void) {
  const ragged_case ragged = {OFFSETS, .bands = {{500, 9, 9}}, .status = 1};
  sort_case c = segments_case(LANESORT_F16, KEYS_IN_PLACE, ragged);
  c.card = TINY_CARD;
  sort_run run;
  sort_prepare(&run, c);
  expect_error(sort_call(&run), LANESORT_ERROR_NO_GPU, "too small|radix");
  sort_matches_images(&run);
  sort_release(&run);
}

static void tuning_is_derived_from_the_limits_of_a_card_with_no_row(void) {
  ls_gpu_limits limits = emulator_h100.limits;
  const ls_tuning h100 = ls_tuning_for(&limits);
  limits.architecture = 0;
  const ls_tuning twin = ls_tuning_for(&limits);
  EXPECT(!memcmp(&twin, &h100, sizeof h100));
  limits.shared_bytes_per_sm = 100 << 10;
  limits.l2_bytes /= 2;
  const ls_tuning smaller = ls_tuning_for(&limits);
  EXPECT(smaller.histogram_shared_bytes == 32 << 10 && smaller.search_shared_bytes == 32 << 10);
  EXPECT(smaller.search_cached_bytes == h100.search_cached_bytes / 2);
}

/* Holds only after all the others, in the full suite and in quick mode. */
static void every_instance_was_launched(void) {
  skip_if_sampling();
  for (int kernel = 0; kernel < LS_KERNEL_COUNT; kernel++) {
    expect(emulator_launches_of(kernel) > 0, "no test reached %s", ls_instances[kernel].name);
  }
}

static const test last[] = {
    TEST(driver_sees_one_launch_and_no_allocation_for_rows_on_chip),
    TEST(driver_sees_merging_when_forced_and_no_allocation_given_a_workspace),
    TEST(driver_sees_every_kernel_preloaded),
    TEST(driver_is_asked_about_every_pointer),
    TEST(sort_writes_nothing_if_a_later_kernel_cannot_load),
    TEST(ragged_sort_writes_nothing_if_the_card_cannot_sort_long_segments),
    TEST(radix_makes_no_more_passes_than_the_keys_call_for),
    TEST(tuning_is_derived_from_the_limits_of_a_card_with_no_row),
    QUICK_TEST(every_instance_was_launched),
    {0}};

const test_backend backend = {.name = "emulator",
                              .device = {LANESORT_CUDA, 0},
                              .host_memory = 1,
                              .effort = 1,
                              .crowd = 16384,
                              .first = emulator_self_tests,
                              .last = last};
