/* On the CPU a call asks for its workspace, its CPUs and threads. Each trial has a process of its
 * own, since threads start only once. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "faults/inject.h"

/* Takes the place of the C library's, and fails as that does with over 1,024 CPUs. */
int sched_getaffinity(pid_t process, size_t bytes, void *cpus) {
  (void)process, (void)bytes, (void)cpus;
  errno = EINVAL;
  return -1;
}

static void count_workers(void *most, int32_t count, void (*work)(void *, int32_t),
                          void *argument) {
  *(int32_t *)most = count;
  while (count--) work(argument, count);
}

static void sort_on_default_threads(void *most) {
  enum { ROWS = 4, LENGTH = 40000 }; /* worth a thread each */
  static int32_t data[ROWS * LENGTH];
  const int64_t shape[] = {ROWS, LENGTH};
  const lanesort_tensor keys = {data, LANESORT_I32, 2, shape, NULL, lanesort_cpu()};
  const lanesort_options options = {.parallel_for = count_workers, .parallel_context = most};
  const long cpus = sysconf(_SC_NPROCESSORS_ONLN);
  unsetenv("LANESORT_NUM_THREADS");
  expect_ok(lanesort_sort(&keys, 1, &keys, NULL, &options));
  EXPECT(*(int32_t *)most == (cpus < ROWS ? cpus : ROWS));
}

/* The default is read once, so this test comes first. */
static void cpu_uses_every_cpu_if_it_cannot_read_its_affinity(void) {
  int32_t most = 1;
  check_in_child(sort_on_default_threads, &most, sizeof most);
}

typedef struct trial {
  any_run *run;
  int failing;
  outcome first;
} trial;

/* A call does without a thread that does not start. */
static void try_on_cpu(void *argument) {
  trial *self = argument;
  const outcome first = self->first = with_fault(self->failing, any_call, self->run);
  EXPECT(first.kept == 0);
  if (!first.failed || !strcmp(first.failed, "pthread_create")) {
    any_verify(self->run, first.status);
    return;
  }
  expect_error(first.status, LANESORT_ERROR_MEMORY, "out of memory");
  any_matches_images(self->run);
  any_verify(self->run, any_call(self->run));
}

static void cpu_survives_each_failed_allocation_and_thread(void) {
  int allocations[OPERATIONS] = {0}, threads[OPERATIONS] = {0};
  for (int i = 0; i < 240; i++) {
    const any_case c = seeded_case(next_seed(), i % 4 ? 1 << 12 : 1 << 19);
    if (i % 4 == 0 && threads[c.operation] >= 2) continue; /* large cases are only for threads */
    any_run run;
    any_prepare(&run, c, lanesort_cpu());
    run.options->threads = 3;
    trial next = {.run = &run};
    while (check_in_child(try_on_cpu, &next, sizeof next) && next.first.failed) {
      (strcmp(next.first.failed, "pthread_create") ? allocations : threads)[c.operation]++;
      next.failing++;
    }
    any_release(&run);
  }
  EXPECT(allocations[SORT] && allocations[SELECT] && !allocations[MERGE] && !allocations[SEARCH]);
  for (int i = 0; i < OPERATIONS; i++) expect(threads[i], "operation %d started no thread", i);
}

static void cpu_asks_for_nothing_given_a_workspace_and_one_thread(void) {
  for (int i = 0; i < 200; i++) {
    any_run run;
    any_prepare(&run, seeded_case(next_seed(), i % 10 ? 1 << 12 : 1 << 17), lanesort_cpu());
    run.options->threads = 1;
    lanesort_workspace_size size = {0};
    if (expect_ok(any_query(&run, &size))) any_give_workspace(&run, size.bytes);
    const outcome result = with_fault(0, any_call, &run);
    EXPECT(!result.requests);
    any_verify(&run, result.status);
    any_release(&run);
  }
}

const test cpu_faults[] = {TEST(cpu_uses_every_cpu_if_it_cannot_read_its_affinity),
                           TEST(cpu_survives_each_failed_allocation_and_thread),
                           TEST(cpu_asks_for_nothing_given_a_workspace_and_one_thread),
                           {0}};
