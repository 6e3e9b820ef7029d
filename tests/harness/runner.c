/* The test programs' command line, case queue and reports; docs/testing.md lists the variables. */
#include "harness/runner.h"

#include <fnmatch.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <cmocka.h>

#include "harness/random.h"

enum { MOST_TESTS = 512, MOST_WORKERS = 16, MOST_REPORTS = 10 };

typedef struct queued_case {
  void (*check)(const void *);
  void *argument;
} queued_case;

/* The run. */
static const test *tests[MOST_TESTS];
static char *program, *pattern; /* NULL without a suite */
static const char *skipping;
static pthread_mutex_t device_lock;

/* The test in progress. */
static int test_number;
static random_bits seeds;
static queued_case *queue;
static size_t queued;
static _Atomic size_t taken;
static _Atomic long checks, failures;

/* This thread's case. */
static _Thread_local long case_number = -1;
static _Thread_local char description[1024];

static long setting(const char *variable, long otherwise) {
  const char *text = getenv(variable);
  return text && *text ? strtol(text, NULL, 0) : otherwise;
}

int quick_mode(void) { return setting("LANESORT_TEST_QUICK", 0) != 0; }

long one_case_in(void) {
  const long step = setting("LANESORT_TEST_ONE_IN", 1);
  return step > 1 ? step : 1;
}

void skip_if_sampling(void) {
  if (one_case_in() > 1) skip();
}

uint64_t next_seed(void) { return random_word(&seeds); }

void lock_device(void) { pthread_mutex_lock(&device_lock); }
void unlock_device(void) { pthread_mutex_unlock(&device_lock); }

/* ---- Reports ---- */

void describe(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(description, sizeof description, format, arguments);
  va_end(arguments);
}

void describe_more(const char *format, ...) {
  const size_t used = strlen(description);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(description + used, sizeof description - used, format, arguments);
  va_end(arguments);
}

static void report(const char *reason) {
  char number[32] = "";
  if (case_number >= 0) snprintf(number, sizeof number, " case %ld", case_number);
  printf("FAILED %s%s: %s => %s\n", tests[test_number]->name, number, description, reason);
}

int expect(int holds, const char *format, ...) {
  checks++;
  if (holds || ++failures > MOST_REPORTS) return holds;
  char reason[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(reason, sizeof reason, format, arguments);
  va_end(arguments);
  report(reason);
  if (!program) abort();
  return 0;
}

int expect_ok(lanesort_status status) {
  return expect(status == LANESORT_OK, "status %d: %s", status, lanesort_error_message());
}

int expect_error(lanesort_status status, lanesort_status expected, const char *words) {
  const char *message = status == LANESORT_OK ? "" : lanesort_error_message();
  int holds = status == expected;
  for (const char *rest = words; *rest;) {
    char phrase[128];
    const int length = (int)strcspn(rest, "|");
    snprintf(phrase, sizeof phrase, "%.*s", length, rest);
    holds &= strstr(message, phrase) != NULL;
    rest += length + (rest[length] == '|');
  }
  return expect(holds, "status %d \"%s\", not %d with \"%s\"", status, message, expected, words);
}

/* A crash, or a kernel's fault, spoils the process, so the program starts itself again. */
static _Noreturn void restart(const char *reason) {
  char next[16];
  report(reason);
  if (!program) abort();
  snprintf(next, sizeof next, "%d", test_number + 1);
  execv("/proc/self/exe", (char *[]){program, pattern, next, NULL});
  _exit(EXIT_FAILURE);
}

void abandon_test(const char *reason) {
  lock_device();
  restart(reason);
}

static void on_crash(int signal) { restart(strsignal(signal)); }

static void catch_crashes(void (*handler)(int)) {
  static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
  const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_NODEFER};
  for (int i = 0; i < COUNT_OF(signals); i++) sigaction(signals[i], &action, NULL);
}

int check_in_child(void (*check)(void *), void *argument, size_t bytes) {
  int ends[2], status = -1;
  if (pipe(ends)) abandon_test("cannot make a pipe");
  const pid_t child = fork();
  if (child == 0) {
    program = NULL;
    failures = 0;
    catch_crashes(SIG_DFL);
    alarm(60); /* turns a hang into a failure */
    check(argument);
    _exit(write(ends[1], argument, bytes) != (ssize_t)bytes);
  }
  close(ends[1]);
  const int answered = read(ends[0], argument, bytes) == (ssize_t)bytes;
  close(ends[0]);
  if (child > 0) waitpid(child, &status, 0);
  return expect(answered && status == 0, "its process ended with status 0x%x", (unsigned)status);
}

void *host_allocate(size_t count, size_t bytes_each) {
  void *memory = calloc(count ? count : 1, bytes_each);
  if (!memory) abandon_test("out of host memory");
  return memory;
}

/* ---- Cases ---- */

void queue_case(void (*check)(const void *), const void *argument, size_t bytes) {
  queued_case *longer = realloc(queue, (queued + 1) * sizeof *queue);
  if (!longer) abandon_test("out of host memory");
  queue = longer;
  queue[queued++] = (queued_case){check, memcpy(host_allocate(1, bytes), argument, bytes)};
}

/* One case is drawn from each run of LANESORT_TEST_ONE_IN, since a fixed step would fall in with
 * the loops that queue them. */
static int is_chosen(size_t number) {
  const long only = setting("LANESORT_TEST_CASE", -1);
  if (only >= 0) return only == (long)number;
  const size_t step = (size_t)one_case_in(), first = number - number % step;
  const size_t run = queued - first < step ? queued - first : step;
  return number - first == (size_t)random_below(&(random_bits){seeds.state + first}, (int64_t)run);
}

static void *work(void *unused) {
  for (size_t next; (next = taken++) < queued;) {
    case_number = (long)next;
    if (is_chosen(next)) queue[next].check(queue[next].argument);
    free(queue[next].argument);
  }
  case_number = -1;
  return unused;
}

/* Making inputs and answers takes longer than a GPU's sorts, so every core helps. */
static void run_queue(void) {
  pthread_t helpers[MOST_WORKERS];
  const long workers = setting("LANESORT_TEST_WORKERS", sysconf(_SC_NPROCESSORS_ONLN));
  int started = 0;
  for (; queued && started + 1 < workers && started + 1 < MOST_WORKERS; started++) {
    if (pthread_create(&helpers[started], NULL, work, NULL)) abandon_test("cannot start a thread");
  }
  work(NULL);
  while (started) pthread_join(helpers[--started], NULL);
}

/* ---- Tests ---- */

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void run_one(void **state) {
  if (skipping) skip();
  test_number = (int)((const test **)*state - tests);
  seeds.state = (uint64_t)setting("LANESORT_TEST_SEED", 0);
  for (const char *c = tests[test_number]->name; *c; c++) seeds.state = next_seed() + (uint8_t)*c;
  queued = 0;
  taken = 0;
  checks = 0;
  failures = 0;
  description[0] = '\0';
  catch_crashes(on_crash);

  const double start = seconds();
  tests[test_number]->run();
  run_queue();
  printf("             %ld checks in %.1f s\n", checks, seconds() - start);
  if (failures || !checks) fail_msg("%ld of %ld checks failed", failures, checks);
}

static void set_up(void) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  pthread_mutexattr_t recursive;
  pthread_mutexattr_init(&recursive);
  pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
  pthread_mutex_init(&device_lock, &recursive);
}

void run_without_suite(const char *name) {
  static test only;
  only.name = name;
  tests[0] = &only;
  set_up();
}

int run_suite(const char *name, const test *const *lists, const char *skip_reason, char **argv) {
  program = argv[0];
  pattern = argv[1] ? argv[1] : "*";
  const int resumed_at = argv[1] && argv[2] ? (int)strtol(argv[2], NULL, 10) : 0;
  skipping = skip_reason;
  set_up();
  if (skipping) printf("Skipping the tests of %s: %s\n", name, skipping);

  static struct CMUnitTest units[MOST_TESTS];
  int count = 0;
  for (; *lists; lists++) {
    for (const test *next = *lists; next->name; next++) {
      if (fnmatch(pattern, next->name, 0) || (quick_mode() && !next->quick)) continue;
      if (next->on_request && !strcmp(pattern, "*")) continue;
      if (count == MOST_TESTS) abort();
      tests[count] = next;
      units[count] = (struct CMUnitTest){next->name, run_one, .initial_state = &tests[count]};
      count++;
    }
  }
  if (!count) printf("No test matches %s\n", pattern);
  const size_t left = (size_t)(count - resumed_at);
  const int failed = _cmocka_run_group_tests(name, units + resumed_at, left, NULL, NULL);
  if (resumed_at) printf("FAILED earlier: %s ended its process\n", tests[resumed_at - 1]->name);
  if (failed || resumed_at || !count) return EXIT_FAILURE;
  return skipping ? 77 : EXIT_SUCCESS; /* CTest reports 77 as skipped */
}
