/* Tests what differs between CPUs, and the threads. Run it once for each path:
 *
 *   LANESORT_ISA=avx2 cpu_paths GROUP...
 *
 * It fails if the path in use is not the one asked for. The groups are listed at the end. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cpu_select_trials.h"
#include "cpu_trial.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

static const lanesort_type wide_types[] = {LANESORT_F32, LANESORT_I32, LANESORT_U32,
                                           LANESORT_F64, LANESORT_I64, LANESORT_U64};
static const lanesort_type narrow_types[] = {LANESORT_F16,       LANESORT_BF16,   LANESORT_I16,
                                             LANESORT_U16,       LANESORT_I8,     LANESORT_U8,
                                             LANESORT_F8_E4M3FN, LANESORT_F8_E5M2};

static void expect(int holds, const char *what) {
  if (holds) return;
  printf("FAILED: %s\n", what);
  exit(1);
}

static int below(uint64_t *state, int limit) { return (int)(next_random(state) % (uint64_t)limit); }

static trial random_trial(uint64_t *state, int64_t rows, int64_t length, int threads) {
  trial t = {.outer = rows, .length = length, .inner = 1, .options.threads = threads};
  t.seed = next_random(state);
  t.type = below(state, 3) ? wide_types[below(state, COUNT(wide_types))]
                           : narrow_types[below(state, COUNT(narrow_types))];
  t.keys = (pattern)below(state, PATTERNS);
  t.outputs = below(state, 3) ? 1 + below(state, 7) : KEYS_OUT;
  t.strided = below(state, 2);
  if (t.strided) {
    t.inner = 1 + below(state, (int)rows);
    t.outer = rows / t.inner;
  }
  return t;
}

/* Every length through the lanes, the networks and the first partitions, then each side of every
 * power of two, since all the thresholds are such. */
static void test_lengths(void) {
  uint64_t state = 1;
  for (int length = 1; length <= 600; length++) {
    for (int i = 0; i < (length <= 40 ? 40 : 6); i++) {
      run_trial(random_trial(&state, 1 + below(&state, 1 + 3000 / length), length, 1));
    }
  }
  for (int power = 256; power <= 1 << 16; power *= 2) {
    for (int i = 0; i < (power <= 8192 ? 90 : 18); i++) {
      const int rows = 1 + below(&state, power <= 8192 ? 40000 / power : 2);
      run_trial(random_trial(&state, rows, power - 1 + i % 3, 1));
    }
  }
}

/* Enough short rows of keys alone to be sorted in strips. */
static void test_strips(void) {
  uint64_t state = 10;
  for (int length = 3; length < 512; length = 2 * length + length / 3) {
    trial t = random_trial(&state, 1, length, 1);
    t.type = length % 3 ? LANESORT_F64 : LANESORT_F32;
    t.outer = (1 << (length % 3 ? 18 : 19)) / length + 5;
    t.outputs = KEYS_OUT;
    t.strided = 0;
    run_trial(t);
  }
}

/* Every pattern in a row that a team shares, for each way of sorting it. */
static void test_teams(void) {
  static const lanesort_type types[] = {LANESORT_F32, LANESORT_I64, LANESORT_F16, LANESORT_I8};
  uint64_t state = 2;
  for (int i = 0; i < 2 * COUNT(types) * PATTERNS; i++) {
    const int threads = i % 7 ? 3 : 5;
    trial t = random_trial(&state, 1, threads * 65536 + below(&state, 999), threads);
    t.keys = (pattern)(i / 2 % PATTERNS);
    t.type = types[i / 2 / PATTERNS];
    t.outputs = i % 2 ? KEYS_OUT : 2 + below(&state, 6);
    run_trial(t);
  }
}

/* Offsets and windows, with means on each side of the networks, the batches and the tables. */
static void test_ragged(void) {
  uint64_t state = 8;
  for (int i = 0; i < 600; i++) {
    const int mean = 1 + below(&state, 2 << i / 2 % (i % 50 > 1 ? 9 : 16));
    const int length = 1 + below(&state, i % 2 ? 3 * mean : 4000 + 4 * mean);
    trial t = random_trial(&state, i % 2 ? 2 + below(&state, 2 + 5000 / length) : 1, length, 1);
    t.segment = mean;
    run_trial(t);
  }
}

/* From segments that threads take many of to ones that they share. */
static void test_ragged_teams(void) {
  uint64_t state = 9;
  for (int i = 0; i < 20; i++) {
    const int mean = 3 << 4 * (i / 2 % 5), rows = i % 2 ? 2 + 150000 / mean : 1;
    trial t = random_trial(&state, rows, i % 2 ? mean + mean / 2 : 300000, 2 + i % 3);
    t.segment = mean;
    run_trial(t);
  }
}

static void *sort_with_threads(void *seed) {
  uint64_t *state = seed;
  run_trial(random_trial(state, 5000, 1 + below(state, 64), 4));
  run_trial(random_trial(state, 50, 2000 + below(state, 3000), 3));
  run_trial(random_trial(state, 3, 1 << 17, 2)); /* two rows apart, and one shared */
  return NULL;
}

static void test_callers_at_once(void) {
  pthread_t callers[3];
  uint64_t seeds[] = {3, 4, 5};
  for (int i = 0; i < COUNT(callers); i++) {
    expect(pthread_create(&callers[i], NULL, sort_with_threads, &seeds[i]) == 0, "no thread");
  }
  for (int i = 0; i < COUNT(callers); i++) pthread_join(callers[i], NULL);
}

static int count_threads(void) {
  FILE *status = fopen("/proc/self/status", "r");
  expect(status != NULL, "no /proc/self/status");
  char line[256];
  long threads = 0;
  while (fgets(line, sizeof line, status)) {
    if (strncmp(line, "Threads:", 8) == 0) threads = strtol(line + 8, NULL, 10);
  }
  (void)fclose(status);
  return (int)threads;
}

static void run_backwards(void *calls, int32_t count, void (*work)(void *, int32_t),
                          void *argument) {
  expect(count >= 2 && count <= 3, "the parallel-for was asked for too few or too many workers");
  ++*(int *)calls;
  while (count--) work(argument, count);
}

/* Runs in a new process, where the threads can be counted. */
static void check_when_threads_start(void) {
  uint64_t state = 6;
  run_trial(random_trial(&state, 1000, 200, 1));
  run_trial(random_trial(&state, 100, 200, 8));
  expect(count_threads() == 1, "a small call, or one limited to one thread, started a thread");

  for (int rows = 1; rows <= 1000; rows *= 1000) {
    int calls = 0;
    trial t = random_trial(&state, rows, 200000 / rows, 3);
    t.options.parallel_for = run_backwards;
    t.options.parallel_context = &calls;
    run_trial(t);
    expect(calls > 0 && count_threads() == 1, "the caller's parallel-for was passed over");
  }

  run_trial(random_trial(&state, 1, 1 << 18, 2));
  expect(count_threads() == 2, "a call with two threads did not start one");
  run_trial(random_trial(&state, 1, 1 << 18, 0));
  expect(count_threads() == 3, "LANESORT_NUM_THREADS=3 is not the default");
}

/* Forks while another thread keeps the pool busy. */
static void test_fork(void) {
  pthread_t busy;
  uint64_t seed = 7;
  sort_with_threads(&seed);
  expect(pthread_create(&busy, NULL, sort_with_threads, &seed) == 0, "no thread");
  for (int i = 0; i < 3; i++) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(100);
      check_when_threads_start();
      exit(0);
    }
    int status = 1;
    expect(child > 0 && waitpid(child, &status, 0) == child && status == 0, "a child failed");
  }
  pthread_join(busy, NULL);
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*run)(void);
  } groups[] = {{"lengths", test_lengths},
                {"teams", test_teams},
                {"callers", test_callers_at_once},
                {"fork", test_fork},
                {"ragged", test_ragged},
                {"strips", test_strips},
                {"ragged-teams", test_ragged_teams},
                {"select", test_select_lengths},
                {"select-teams", test_select_teams}};
  setenv("LANESORT_NUM_THREADS", "3", 1);
  char name[64];
  const char *wanted = getenv("LANESORT_ISA");
  expect(lanesort_device_name(lanesort_cpu(), name, sizeof name) == LANESORT_OK, "no name");
  expect(!wanted || strstr(name, wanted), "this CPU or build lacks the path in LANESORT_ISA");
  expect(argc > 1, "name a group");
  for (int i = 1; i < argc; i++) {
    int g = 0;
    while (g < COUNT(groups) && strcmp(groups[g].name, argv[i]) != 0) g++;
    expect(g < COUNT(groups), "no such group");
    groups[g].run();
    printf("%s: %s passed\n", name, argv[i]);
    (void)fflush(stdout);
  }
  return 0;
}
