/* Sorts that threads share, and when those threads start. The quick cpu_threads_* tests also run
 * under ThreadSanitizer, which allows no thread in a forked child. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/cpu.h"
#include "sort/suite.h"

void cpu_threads_of_any_number_sort(void) {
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

/* Each way of sorting a row meets every distribution. */
void cpu_threads_share_a_row_of_any_keys(void) {
  static const lanesort_type kinds[] = {LANESORT_F32, LANESORT_I64, LANESORT_F16, LANESORT_I8};
  for (int i = 0; i < 3 * (ALL_DISTRIBUTIONS - 1); i += quick_mode() ? 4 : 1) {
    const int32_t threads = i % 7 ? 2 + i % 2 : 5;
    sort_case c = any_sort(1, threads * 65536L + i, threads);
    c.keys = (distribution)(1 + i / 3);
    c.type = kinds[i % 3 + (i % 6 == 5)];
    c.has_bits = 0;
    check_sort(c);
  }
}

/* Threads follow a run by slices, and reverse one whose ties cross from slice to slice. */
void cpu_threads_share_a_presorted_row(void) {
  for (int i = 0; i < (quick_mode() ? 8 : 24); i++) {
    sort_case c = any_sort(1, 131072L + i % 2 * 65536L + i / 2, 3);
    c.keys = i % 4 ? PRESORTED : FALLING;
    check_sort(c);
  }
}

/* From segments that a thread takes many of to ones that threads share. */
void cpu_threads_share_segments_of_any_length(void) {
  for (int i = 0; i < 10; i++)
    check_sort(any_segments(any_sort(0, 0, 2 + i % 3), 150000, 3L << 4 * (i % 5)));
}

/* Three keys in four are equal, or differ only in bits that a word has no room for. A team then
 * drops a range of keys alone as sorted, and shares one run of tied prefixes. */
void cpu_threads_share_a_row_that_is_mostly_one_cluster(void) {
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
void cpu_threads_share_segments_of_very_different_lengths(void) {
  for (int variant = 0; variant < 4; variant++) {
    const ragged_case ragged = {variant % 2 ? OFFSETS : STARTS_AND_LENGTHS,
                                .bands = {{1, 200000, 210000}, {variant % 2 ? 40 : 2, 0, 5000}}};
    sort_case c =
        segments_case(variant / 2 ? LANESORT_I16 : LANESORT_F32, KEYS_OUT | INDICES_32, ragged);
    c.threads = 3;
    check_sort(c);
  }
}

/* Does without the harness's lock on the device, which would make callers take turns, and which a
 * forked child could inherit while it is held. */
static void sort_now(sort_case c, lanesort_options *lent) {
  sort_run run;
  sort_prepare(&run, c);
  if (lent) run.options.parallel_for = lent->parallel_for, run.options.parallel_context = lent;
  if (expect_ok(sort_call(&run))) sort_verify(&run);
  sort_release(&run);
}

static void *keep_the_pool_busy(void *sort) {
  for (int i = 0; i < 3; i++) sort_now(*(sort_case *)sort, NULL);
  return NULL;
}

void cpu_threads_serve_several_callers_at_once(void) {
  sort_case cases[] = {any_sort(5000, 30, 4), any_sort(50, 3000, 3), any_sort(3, 1 << 17, 2)};
  pthread_t callers[COUNT_OF(cases)];
  for (int i = 0; i < COUNT_OF(cases); i++)
    if (pthread_create(&callers[i], NULL, keep_the_pool_busy, &cases[i])) abandon_test("no thread");
  for (int i = 0; i < COUNT_OF(cases); i++) pthread_join(callers[i], NULL);
}

static long count_threads(void) {
  FILE *status = fopen("/proc/self/status", "r");
  long threads = 0;
  for (char line[256]; status && fgets(line, sizeof line, status);)
    if (!strncmp(line, "Threads:", 8)) threads = strtol(line + 8, NULL, 10);
  if (status) (void)fclose(status);
  return threads;
}

/* Counts its calls in `threads` of the options that are its context. */
static void run_backwards(void *lent, int32_t count, void (*work)(void *, int32_t),
                          void *argument) {
  EXPECT(count >= 2 && count <= 3);
  ((lanesort_options *)lent)->threads++;
  while (count--) work(argument, count);
}

static void count_the_threads_that_start(void *unused) {
  (void)unused;
  sort_now(any_sort(1000, 200, 1), NULL);
  sort_now(any_sort(100, 200, 8), NULL);
  expect(count_threads() == 1, "a small call, or one limited to one thread, started a thread");
  for (int64_t rows = 1; rows <= 1000; rows *= 1000) {
    lanesort_options lent = {.parallel_for = run_backwards};
    sort_now(any_sort(rows, 200000 / rows, 3), &lent);
    expect(lent.threads && count_threads() == 1, "the caller's parallel-for was passed over");
  }
  sort_now(any_sort(1, 1 << 18, 2), NULL);
  expect(count_threads() == 2, "a call on two threads did not start one");
}

/* The parent forks while another thread has work in its pool, which the child does not inherit. */
void cpu_starts_threads_only_when_wanted_even_after_fork(void) {
  sort_case c = any_sort(300, 1000, 4);
  pthread_t busy;
  sort_now(c, NULL);
  if (pthread_create(&busy, NULL, keep_the_pool_busy, &c)) abandon_test("no thread");
  for (int i = 0; i < 2; i++) check_in_child(count_the_threads_that_start, &i, 0);
  pthread_join(busy, NULL);
}
