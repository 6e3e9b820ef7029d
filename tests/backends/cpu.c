/* The suite on the CPU, through the shared library, and the tests that only the CPU has. */
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backends/cpu_select.h"
#include "sort/suite.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

/* Hides any GPU, so that this program always sees what a machine without one does. */
const char *backend_missing(void) {
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  return NULL;
}

void backend_configure(test_card card, uint64_t seed) { (void)card, (void)seed; }
void backend_reschedule(uint64_t seed) { (void)seed; }

void *backend_allocate(size_t bytes) {
  void *memory;
  if (posix_memalign(&memory, 256, bytes)) abandon_test("out of host memory");
  return memory;
}

void backend_free(void *memory) { free(memory); }
void backend_copy(void *to, const void *from, size_t bytes) { memcpy(to, from, bytes); }
void backend_finish(void) {}

static void cpu_alone_refuses_gpu_calls_and_says_why(void) {
  const char *words = getenv("LANESORT_TEST_DRIVER_ERROR");
  if (!words) words = "CUDA driver";
  sort_case c = rows_case(LANESORT_F32, 2, 100, KEYS_OUT);
  c.own_workspace = 1;
  sort_run run;
  sort_prepare(&run, c);
  run.keys.view.device = run.keys_out.view.device = lanesort_cuda(0);
  expect_error(sort_call(&run), LANESORT_ERROR_NO_GPU, words);
  expect_error(lanesort_preload(lanesort_cuda(0)), LANESORT_ERROR_NO_GPU, words);
  expect_error(lanesort_device_name(lanesort_cuda(0), NULL, 0), LANESORT_ERROR_NO_GPU, words);
  sort_matches_images(&run);
  sort_release(&run);
}

static void cpu_sorts_on_any_number_of_threads(void) {
  static const int32_t counts[] = {1, 2, 3, 7, 64};
  static const int64_t rows[] = {1, 2, 5, 3000};
  for (int t = 0; t < COUNT_OF(counts); t++) {
    for (int r = 0; r < COUNT_OF(rows); r++) {
      const int outputs = (t + r) % 2 ? KEYS_IN_PLACE : KEYS_OUT | VALUES_IN_PLACE | INDICES_64;
      sort_case c = any_order(rows_case(LANESORT_F32, rows[r], 300000 / rows[r], outputs));
      c.threads = counts[t];
      check_sort(c);
    }
  }
}

/* Keys alone go in strips once a call has 2 MB of them. */
static void cpu_sorts_many_short_rows_in_strips(void) {
  static const lanesort_type kinds[] = {LANESORT_F64, LANESORT_I32, LANESORT_F16};
  static const int64_t lengths[] = {3, 32, 33, 512};
  for (int i = 0; i < COUNT_OF(lengths); i++) {
    const lanesort_type type = kinds[i % COUNT_OF(kinds)];
    const int64_t rows = (1 << 21) / types[type].width / lengths[i] + 5;
    check_sort(any_order(rows_case(type, rows, lengths[i], i % 2 ? KEYS_IN_PLACE : KEYS_OUT)));
  }
}

/* Three keys in four are equal, or differ only in bits that a word has no room for. A team then
 * drops a range of keys alone as sorted, and shares one run of tied prefixes. */
static void cpu_shares_a_row_that_is_mostly_one_cluster(void) {
  enum { LENGTH = 200000 };
  for (int variant = 0; variant < 4; variant++) {
    sort_case c = rows_case(LANESORT_I64, 1, LENGTH, variant % 2 ? KEYS_OUT : INDICES_64);
    c.keys = RANDOM_BITS;
    c.threads = 3;
    sort_run run;
    sort_prepare(&run, any_order(c));
    const image_row row = tensor_row(&run.keys, -1, 0);
    for (int64_t i = 0; i < LENGTH; i++) {
      const uint64_t key = variant / 2 ? random_word(&run.random) % 1000 : 7;
      if (i % 4) memcpy(row_element(row, i), &key, sizeof key);
    }
    tensor_upload(&run.keys);
    sort_call_and_verify(&run);
    sort_release(&run);
  }
}

/* The longest segment goes to a team, and the others to a thread each. */
static void cpu_shares_segments_of_very_different_lengths(void) {
  for (int variant = 0; variant < 4; variant++) {
    const ragged_case ragged = {variant % 2 ? OFFSETS : STARTS_AND_LENGTHS,
                                .bands = {{1, 200000, 210000}, {variant % 2 ? 40 : 2, 0, 5000}}};
    sort_case c =
        segments_case(variant / 2 ? LANESORT_I16 : LANESORT_F32, KEYS_OUT | INDICES_32, ragged);
    c.threads = 3;
    check_sort(c);
  }
}

/* The parent's first call starts the library's threads, which the child does not inherit. */
static void cpu_sorts_after_fork(void) {
  sort_case c = rows_case(LANESORT_F32, 300, 1000, KEYS_OUT | INDICES_64);
  c.threads = 4;
  sort_run run;
  sort_prepare(&run, c);
  sort_call_and_verify(&run);
  sort_refill(&run);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60); /* turns a hang into a failure */
    _exit(!sort_call_and_verify(&run));
  }
  int status = -1;
  EXPECT(child > 0 && waitpid(child, &status, 0) == child && status == 0);
  sort_call_and_verify(&run);
  sort_release(&run);
}

#if defined(__x86_64__)
static void cpu_keeps_subnormals_when_the_processor_flushes_them(void) {
  enum { FLUSH_TO_ZERO = 0x8000, DENORMALS_ARE_ZERO = 0x40 };
  for (int variant = 0; variant < 12; variant++) {
    sort_case c = rows_case(variant % 2 ? LANESORT_F32 : LANESORT_F64, 3, 10 << variant,
                            variant % 4 < 2 ? KEYS_OUT : INDICES_64);
    c.keys = SPECIALS;
    c.threads = 1;
    sort_run run;
    sort_prepare(&run, c);
    const unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | FLUSH_TO_ZERO | DENORMALS_ARE_ZERO);
    const lanesort_status status = sort_call(&run);
    _mm_setcsr(mode);
    if (expect_ok(status)) sort_verify(&run);
    sort_release(&run);
  }
}
#endif

static const test first[] = {QUICK_TEST(cpu_alone_refuses_gpu_calls_and_says_why), {0}};
static const test last[] = {TEST(cpu_sorts_on_any_number_of_threads),
                            TEST(cpu_sorts_many_short_rows_in_strips),
                            TEST(cpu_shares_a_row_that_is_mostly_one_cluster),
                            TEST(cpu_shares_segments_of_very_different_lengths),
                            TEST(cpu_sorts_after_fork),
                            TEST(select_shares_rows_among_any_number_of_threads),
                            TEST(select_shares_segments_of_very_different_lengths),
                            TEST(select_shares_a_row_with_few_candidates_in_one_slice),
                            TEST(select_takes_many_interleaved_rows),
                            TEST(select_finds_a_key_past_two_to_the_31),
                            TEST(select_reads_only_short_windows_of_long_rows),
                            TEST(select_keeps_pace_with_the_sort_on_near_ties),
#if defined(__x86_64__)
                            TEST(cpu_keeps_subnormals_when_the_processor_flushes_them),
#endif
                            {0}};

const test_backend backend = {.name = "cpu",
                              .device = {LANESORT_CPU, 0},
                              .host_memory = 1,
                              .effort = 2,
                              .crowd = 20000,
                              .first = first,
                              .last = last};
