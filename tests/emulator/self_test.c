/* Small kernels that must come out right under every setting, and the same with a fault planted,
 * which some setting must expose. */
#include "emulator/self_test.h"

#include <emulator.h>
#include <lanesort/detail/simt_cluster.h>

#include "assertion.h"

enum { BLOCKS = 5, CLUSTER_BLOCKS = 4, THREADS = 160, SETTINGS = 2 * EMULATOR_SCHEDULES };

typedef enum fault {
  NO_FAULT,
  NO_BARRIER,        /* before a read of what a lower warp wrote: unseen forwards */
  NO_SECOND_BARRIER, /* before that memory is written again */
  NO_WARP_SYNC,      /* before a read of what a lower lane wrote */
  NO_COPY_WAIT,
  NO_CLEARING,       /* of shared memory */
  STATIC_FOR_SHARED, /* right only while blocks run one after another */
  ASSUMES_32_LANES,
  ASSUMES_BLOCK_ORDER, /* waits for a block that may not have started */
  DIVERGENT_SHUFFLE,
  MISALIGNED_COPY,
  COPY_PAST_SHARED,
  NO_FIRST_CLUSTER_BARRIER, /* before a read from a block that may not have started */
  NO_LAST_CLUSTER_BARRIER   /* after a read from a block that then ends */
} fault;

typedef struct results {
  _Alignas(16) uint32_t input[THREADS + 1];
  uint32_t wrong, tickets, totals[BLOCKS];
} results;

typedef struct params {
  fault fault;
  results *results;
} params;

static void must_equal(const params *p, uint64_t found, uint64_t right) {
  ls_atomic_add(&p->results->wrong, found != right);
}

static void warp_calls(const void *argument) {
  const params *p = argument;
  const uint32_t thread = ls_thread(), lane = thread % LS_WARP, first = thread - lane;
  const uint32_t lanes = ls_threads() - first < LS_WARP ? ls_threads() - first : LS_WARP;
  if (p->fault == DIVERGENT_SHUFFLE && lane == 3) ls_sync_block();
  must_equal(p, ls_shuffle(thread, 5), first + 5);
  must_equal(p, ls_shuffle_xor(thread, 9), thread ^ 9);
  must_equal(p, ls_shuffle_up(thread, 2), lane < 2 ? thread : thread - 2);
  must_equal(p, ls_ballot(lane == 1 || lane == lanes - 1), 2 | (uint64_t)1 << (lanes - 1));
  must_equal(p, ls_shuffle(thread, 0), p->fault == ASSUMES_32_LANES ? thread / 32 * 32 : first);

  uint32_t *shared = ls_shared();
  shared[thread] = thread;
  if (p->fault != NO_WARP_SYNC) ls_sync_warp();
  must_equal(p, shared[first], first);

  if (lane % 2) return; /* the others go on without these */
  must_equal(p, (uint64_t)ls_count_ones(ls_ballot(1)), lanes / 2);
}

static void block_calls(const void *argument) {
  const params *p = argument;
  static uint32_t one_for_all[THREADS];
  uint32_t *shared = p->fault == STATIC_FOR_SHARED ? one_for_all : ls_shared();
  const uint32_t thread = ls_thread(), partner = thread / 2;
  if (p->fault == NO_CLEARING) must_equal(p, shared[thread], 0);
  shared[thread] = thread + ls_block();
  if (p->fault != NO_BARRIER) ls_sync_block();
  must_equal(p, shared[partner], partner + ls_block());
  if (p->fault != NO_SECOND_BARRIER) ls_sync_block();
  shared[thread] = 0;
  must_equal(p, (uint64_t)ls_sync_block_any(thread == 77 ? 256 : 0), 1);
  must_equal(p, (uint64_t)ls_sync_block_any(0), 0);
  must_equal(p, ls_blocks(), BLOCKS);
}

static void copies(const void *argument) {
  const params *p = argument;
  const uint32_t thread = ls_thread(), *input = p->results->input;
  uint32_t *shared = ls_shared();
  const uint32_t skew = p->fault == MISALIGNED_COPY, beyond = p->fault == COPY_PAST_SHARED ? 4 : 0;
  if (thread % 4 == 0) ls_copy_async(shared + thread + beyond, input + thread + skew, 16);
  if (p->fault != NO_COPY_WAIT) ls_copy_wait();
  ls_sync_block();
  must_equal(p, shared[thread], input[thread]);
}

/* Each block adds one to the total of the block before it, after taking longer than the next. */
static void look_back(const void *argument) {
  const params *p = argument;
  uint32_t *place = ls_shared(), *totals = p->results->totals;
  if (ls_thread() == 0) {
    *place = p->fault == ASSUMES_BLOCK_ORDER ? ls_block() : ls_atomic_add(&p->results->tickets, 1);
  }
  ls_sync_block();
  for (uint32_t i = *place; i < BLOCKS; i++) ls_sync_block();
  if (ls_thread() != 0) return;
  while (*place && !ls_atomic_add(&totals[*place - 1], 0)) ls_spin();
  totals[*place] = (*place ? totals[*place - 1] : 0) + 1;
  must_equal(p, totals[*place], *place + 1);
}

/* Each block reads from the next of its cluster, after taking longer than the one before. */
static void cluster_calls(const void *argument) {
  const params *p = argument;
  const uint32_t own = ls_cluster_block(), next = (own + 1) % ls_cluster_blocks();
  uint32_t *word = (uint32_t *)ls_shared() + ls_thread();
  for (uint32_t i = 0; i < 4 * own; i++) ls_sync_block();
  *word = ls_block() + ls_thread();
  if (p->fault != NO_FIRST_CLUSTER_BARRIER) ls_sync_cluster();
  for (uint32_t i = 0; i < 4 * own; i++) ls_sync_block();
  must_equal(p, *(uint32_t *)ls_shared_of_block(word, next), ls_block() - own + next + ls_thread());
  must_equal(p, ls_cluster_blocks(), CLUSTER_BLOCKS);
  if (p->fault != NO_LAST_CLUSTER_BARRIER) ls_sync_cluster();
}

/* Under how many settings the kernel goes wrong. A refusal must have `words` in its message. */
static int exposures(emulator_kernel *kernel, fault planted, const char *words) {
  int count = 0;
  for (int setting = 0; setting < SETTINGS; setting++) {
    emulator = emulator_h100;
    emulator.warp_width = setting % 2 ? 64 : 32;
    emulator.schedule = (emulator_schedule)(setting / 2);
    emulator.seed = next_seed();
    results found = {0};
    for (uint32_t i = 0; i < THREADS; i++) found.input[i] = 3 * i;
    const lanesort_status status = emulator_run_clusters(
        "a test", kernel, BLOCKS, kernel == cluster_calls ? CLUSTER_BLOCKS : 1, THREADS,
        THREADS * sizeof(uint32_t), &(params){planted, &found});
    if (!words) expect_ok(status);
    if (words && status) expect_error(status, LANESORT_ERROR_DRIVER, words);
    count += words ? status != LANESORT_OK : found.wrong != 0;
  }
  return count;
}

static void emulator_runs_sound_kernels_under_every_setting(void) {
  EXPECT(exposures(warp_calls, NO_FAULT, NULL) == 0);
  EXPECT(exposures(block_calls, NO_FAULT, NULL) == 0);
  EXPECT(exposures(copies, NO_FAULT, NULL) == 0);
  EXPECT(exposures(look_back, NO_FAULT, NULL) == 0);
  EXPECT(exposures(cluster_calls, NO_FAULT, NULL) == 0);
}

static void emulator_exposes_races_and_assumptions(void) {
  EXPECT(exposures(block_calls, NO_BARRIER, NULL) >= 2);
  EXPECT(exposures(block_calls, NO_SECOND_BARRIER, NULL) >= 2);
  EXPECT(exposures(warp_calls, NO_WARP_SYNC, NULL) >= 2);
  EXPECT(exposures(warp_calls, ASSUMES_32_LANES, NULL) == SETTINGS / 2);
  EXPECT(exposures(block_calls, NO_CLEARING, NULL) == SETTINGS);
  EXPECT(exposures(block_calls, STATIC_FOR_SHARED, NULL) == SETTINGS);
  EXPECT(exposures(copies, NO_COPY_WAIT, NULL) == SETTINGS);
}

static void emulator_reports_deadlocks_and_bad_copies(void) {
  EXPECT(exposures(warp_calls, DIVERGENT_SHUFFLE, "deadlock|different calls") == SETTINGS);
  EXPECT(exposures(look_back, ASSUMES_BLOCK_ORDER, "deadlock|spins") >= 2);
  EXPECT(exposures(copies, MISALIGNED_COPY, "misaligned") == SETTINGS);
  EXPECT(exposures(copies, COPY_PAST_SHARED, "outside shared memory") == SETTINGS);
  EXPECT(exposures(cluster_calls, NO_FIRST_CLUSTER_BARRIER, "may not be running") == SETTINGS);
  EXPECT(exposures(cluster_calls, NO_LAST_CLUSTER_BARRIER, "may not be running") == SETTINGS);
  EXPECT(exposures(block_calls, NO_FAULT, NULL) == 0); /* none of them spoils a later launch */
}

/* Unchecked, so that AddressSanitizer leaves this one to the emulator. */
__attribute__((no_sanitize_address)) static void write_at(const void *offset) {
  ((char *)ls_shared())[*(const int *)offset] = 0;
}

static void emulator_gives_exactly_the_shared_memory_asked_for(void) {
  emulator = emulator_h100;
  expect_ok(emulator_run("a test", write_at, 1, 1, 21, &(int){20}));
  expect_error(emulator_run("a test", write_at, 1, 1, 21, &(int){21}), LANESORT_ERROR_DRIVER,
               "outside shared memory");
  expect_error(emulator_run("a test", write_at, 1, 1, 21, &(int){-1}), LANESORT_ERROR_DRIVER,
               "outside shared memory");
}

static void emulator_refuses_launches_past_the_limits(void) {
  const lanesort_status refusal = LANESORT_ERROR_DRIVER;
  const int at = 0;
  emulator = emulator_h100;
  emulator.limits =
      (ls_gpu_limits){.block_threads = 64, .block_shared_bytes = 16384, .grid_blocks = 3};
  expect_ok(emulator_run("a test", write_at, 3, 64, 16384, &at));
  expect_error(emulator_run("a test", write_at, 4, 64, 16384, &at), refusal, "4 blocks");
  expect_error(emulator_run("a test", write_at, 0, 64, 16384, &at), refusal, "0 blocks");
  expect_error(emulator_run("a test", write_at, 3, 65, 16384, &at), refusal, "65 threads");
  expect_error(emulator_run("a test", write_at, 3, 64, 16385, &at), refusal, "16385 shared");

  emulator = emulator_h100;
  ls_gpu gpu;
  expect_ok(ls_gpu_open(&gpu, 0, NULL));
  for (int kernel = 0; kernel < LS_KERNEL_COUNT; kernel++) {
    const ls_launch launch = {kernel, 1, ls_instances[kernel].threads + 1, 0, 0};
    expect_error(ls_gpu_launch(&gpu, launch, NULL), refusal, ls_instances[kernel].name);
  }
  ls_gpu_close(&gpu);
}

static void emulator_has_assertions_on(void) {
  int ran = 0;
  LS_ASSERT(++ran);
  EXPECT(ran);
}

const test emulator_self_tests[] = {TEST(emulator_has_assertions_on),
                                    TEST(emulator_runs_sound_kernels_under_every_setting),
                                    TEST(emulator_exposes_races_and_assumptions),
                                    TEST(emulator_reports_deadlocks_and_bad_copies),
                                    TEST(emulator_gives_exactly_the_shared_memory_asked_for),
                                    TEST(emulator_refuses_launches_past_the_limits),
                                    {0}};
