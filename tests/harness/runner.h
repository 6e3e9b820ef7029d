/* Runs tests under cmocka. A test is a family of cases: one that fails is printed on one line and
 * the rest go on, since time on a GPU is too dear to learn of one fault a run. */
#ifndef RUNNER_H
#define RUNNER_H

#include <lanesort.h>

#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

/* Lists of tests end with {0}. A test that checks nothing fails. */
typedef struct test {
  const char *name;
  void (*run)(void);
  int quick;      /* runs in quick mode too */
  int on_request; /* runs only if a pattern was given */
} test;

/* clang-format off */
#define TEST(function) {#function, function, 0, 0}
#define QUICK_TEST(function) {#function, function, 1, 0}
#define TEST_ON_REQUEST(function) {#function, function, 0, 1}
/* clang-format on */

/* The body of main. `lists` ends with NULL. With a `skip_reason`, every test is skipped. */
int run_suite(const char *name, const test *const *lists, const char *skip_reason, char **argv);

/* For a program with a main of its own, such as a fuzzer: the first failed check aborts it. */
void run_without_suite(const char *name);

int quick_mode(void);

/* Of so many cases that a test queues, one runs. */
long one_case_in(void);

/* Ends a test that needs every case of the others, or is one slow case itself. */
void skip_if_sampling(void);

/* ---- Cases ---- */

/* The next of a series that depends only on the test's name and LANESORT_TEST_SEED. */
uint64_t next_seed(void);

/* Copies `argument`, and calls `check` on the copy after the test returns, on any thread. */
void queue_case(void (*check)(const void *), const void *argument, size_t bytes);

/* Start, and add to, the words that name this thread's case if it fails or crashes. */
void describe(const char *format, ...) PRINTF_LIKE(1);
void describe_more(const char *format, ...) PRINTF_LIKE(1);

/* Held round a call and the wait for it, so that a fault of the device is laid to the right case.
 */
void lock_device(void);
void unlock_device(void);

/* ---- Checks: each gives whether it held ---- */

int expect(int holds, const char *format, ...) PRINTF_LIKE(2);
#define EXPECT(condition) expect(!!(condition), "%s:%d: %s", __FILE__, __LINE__, #condition)

int expect_ok(lanesort_status status);

/* `words` is a list of phrases that the error message must hold, with | between them. */
int expect_error(lanesort_status status, lanesort_status expected, const char *words);

/* Calls `check` in a forked process, which must pass all of its checks and not crash. What it
 * leaves in the `bytes` of `argument`, at most 4096, comes back. */
int check_in_child(void (*check)(void *), void *argument, size_t bytes);

/* Fails the test, and carries on with the next in a new process. */
_Noreturn void abandon_test(const char *reason);

/* Zeroed host memory, never NULL. */
void *host_allocate(size_t count, size_t bytes_each);

#endif
