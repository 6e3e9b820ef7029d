/* On the CPU a call asks for its workspace, its CPUs and threads. Each trial has a process of its
 * own, since threads start only once. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cpu/extents.h"
#include "cpu/threads/limit.h"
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

enum { ROWS = 4 }; /* each of which is worth a thread */

typedef struct environment {
  const char *own, *openmp; /* the two variables' values */
  long threads;
} environment;

static void sort_on_default_threads(void *argument) {
  enum { LENGTH = 40000 };
  static int32_t data[ROWS * LENGTH];
  const environment *given = argument;
  const int64_t shape[] = {ROWS, LENGTH};
  const lanesort_tensor keys = {data, LANESORT_I32, 2, shape, NULL, lanesort_cpu()};
  int32_t most = 1;
  const lanesort_options options = {.parallel_for = count_workers, .parallel_context = &most};
  setenv("LANESORT_NUM_THREADS", given->own, 1);
  setenv("OMP_NUM_THREADS", given->openmp, 1);
  expect_ok(lanesort_sort(&keys, 1, &keys, NULL, &options));
  expect(most == given->threads, "%d threads with '%s' and '%s'", most, given->own, given->openmp);
}

/* The default is read once, so this test comes first. With no affinity, every CPU counts. */
static void cpu_takes_its_default_threads_from_the_environment(void) {
  const long quota = ls_cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup");
  const long cpus = least(least(sysconf(_SC_NPROCESSORS_ONLN), quota), ROWS);
  environment cases[] = {{"", "", cpus},    {"3", "1", 3},        {"", "1", 1},   {"0", "1,4", 1},
                         {"", "999", cpus}, {"-2", "many", cpus}, {"", "0", cpus}};
  for (int i = 0; i < COUNT_OF(cases); i++)
    check_in_child(sort_on_default_threads, &cases[i], sizeof *cases);
}

/* Each case is a quota in CPUs, the process's groups, and two files with their text. */
static void cpu_reads_the_quota_of_its_control_groups(void) {
  static const char *const folders[] = {"a", "a/b", "cpu,cpuacct"};
  static const struct {
    long cpus;
    const char *texts[3][2];
  } cases[] = {
      {2, {{"self", "0::/\n"}, {"cpu.max", "150000 100000\n"}, {"a/cpu.max", "1 1\n"}}},
      {3,
       {{"self", "0::/a/b\n"}, {"a/cpu.max", "300000 100000\n"}, {"a/b/cpu.max", "max 100000\n"}}},
      {1, {{"self", "0::/a/b"}, {"cpu.max", "800 100\n"}, {"a/b/cpu.max", "5 100\n"}}},
      {4,
       {{"self", "5:memory:/a\n4:cpu,cpuacct:/unseen/group\n0::/\n"},
        {"cpu,cpuacct/cpu.cfs_quota_us", "400\n"},
        {"cpu,cpuacct/cpu.cfs_period_us", "100\n"}}},
      {LS_MAX_THREADS,
       {{"self", "4:cpu,cpuacct:/\n"},
        {"cpu,cpuacct/cpu.cfs_quota_us", "-1\n"},
        {"cpu,cpuacct/cpu.cfs_period_us", "100\n"}}},
      {LS_MAX_THREADS, {{"self", "junk\n:\n0::/a\n"}, {"cpu.max", "100 0\n"}, {"a/cpu.max", ""}}},
      {LS_MAX_THREADS, {{"other", "0::/\n"}, {"cpu.max", "1 1\n"}, {"a/cpu.max", "1 1\n"}}}};
  char root[] = "/tmp/lanesort-groups-XXXXXX", self[64];
  const int at = mkdtemp(root) ? open(root, O_RDONLY) : -1;
  if (at < 0) abandon_test("cannot make a folder");
  (void)snprintf(self, sizeof self, "%s/self", root);
  for (int i = 0; i < COUNT_OF(folders); i++) mkdirat(at, folders[i], 0700);
  for (int i = 0; i < COUNT_OF(cases); i++) {
    for (int f = 0; f < 3; f++) {
      const int file = openat(at, cases[i].texts[f][0], O_WRONLY | O_CREAT, 0600);
      dprintf(file, "%s", cases[i].texts[f][1]);
      close(file);
    }
    const long cpus = ls_cpu_quota(self, root);
    expect(cpus == cases[i].cpus, "case %d gave %ld CPUs", i, cpus);
    for (int f = 0; f < 3; f++) unlinkat(at, cases[i].texts[f][0], 0);
  }
  for (int i = COUNT_OF(folders); i--;) unlinkat(at, folders[i], AT_REMOVEDIR);
  close(at);
  rmdir(root);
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
  EXPECT(allocations[SORT] && allocations[SELECT] && allocations[TABLES] && !allocations[MERGE] &&
         !allocations[SEARCH]);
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

const test cpu_faults[] = {TEST(cpu_takes_its_default_threads_from_the_environment),
                           TEST(cpu_reads_the_quota_of_its_control_groups),
                           TEST(cpu_survives_each_failed_allocation_and_thread),
                           TEST(cpu_asks_for_nothing_given_a_workspace_and_one_thread),
                           {0}};
