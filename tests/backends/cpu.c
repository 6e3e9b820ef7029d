/* The suite on the CPU, through the shared library, and the tests that only the CPU has. */
#include <stdlib.h>
#include <string.h>

#include "backends/cpu.h"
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
static const test last[] = {TEST(cpu_isa_is_the_one_asked_for),
                            TEST(cpu_isa_sorts_every_length),
                            TEST(cpu_isa_sorts_presorted_padded_and_clustered_rows),
                            TEST(cpu_isa_sorts_many_short_rows_in_strips),
                            TEST(cpu_isa_sorts_few_distinct_keys),
                            TEST(cpu_isa_selects_from_presorted_rows),
                            TEST(cpu_isa_sorts_segments),
                            TEST(cpu_isa_selects_at_every_length),
                            TEST(cpu_threads_of_any_number_sort),
                            QUICK_TEST(cpu_threads_share_a_row_of_any_keys),
                            QUICK_TEST(cpu_threads_share_a_presorted_row),
                            QUICK_TEST(cpu_threads_share_segments_of_any_length),
                            QUICK_TEST(cpu_threads_share_a_row_that_is_mostly_one_cluster),
                            TEST(cpu_threads_share_segments_of_very_different_lengths),
                            QUICK_TEST(cpu_threads_serve_several_callers_at_once),
                            TEST(cpu_starts_threads_only_when_wanted_even_after_fork),
                            QUICK_TEST(cpu_threads_of_any_number_select),
                            QUICK_TEST(cpu_threads_select_from_segments_of_very_different_lengths),
                            TEST(cpu_threads_select_with_few_candidates_in_one_slice),
                            TEST(select_takes_many_interleaved_rows),
                            TEST(select_finds_a_key_past_two_to_the_31),
                            TEST(select_reads_only_short_windows_of_long_rows),
                            TEST_ON_REQUEST(timing_select_keeps_pace_with_the_sort_on_near_ties),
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
