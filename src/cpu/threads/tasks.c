/* Decides how many threads there are, and shares tasks among them. Workers claim tasks from one
 * counter and never wait for each other, so a parallel-for may run them in any order, or in turn.
 */
#define _GNU_SOURCE /* NOLINT: the C library's name, for sched_getaffinity */
#include "cpu/threads/tasks.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static long default_threads;

static long usable_cpus(void) {
#ifdef __linux__
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof cpus, &cpus) == 0) return CPU_COUNT(&cpus);
#endif
  return sysconf(_SC_NPROCESSORS_ONLN);
}

static void find_default_threads(void) {
  const char *setting = getenv("LANESORT_NUM_THREADS");
  default_threads = setting ? strtol(setting, NULL, 10) : 0;
  if (default_threads < 1) default_threads = usable_cpus();
}

int ls_thread_limit(const lanesort_options *options) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_default_threads);
  const long threads = options->threads ? options->threads : default_threads;
  return threads < 1 ? 1 : threads > LS_MAX_THREADS ? LS_MAX_THREADS : (int)threads;
}

typedef struct task_list {
  ls_task *task;
  void *context;
  int64_t count;
  _Atomic int64_t next;
} task_list;

static void work(void *argument, int32_t worker) {
  task_list *list = argument;
  for (;;) {
    const int64_t index = atomic_fetch_add_explicit(&list->next, 1, memory_order_relaxed);
    if (index >= list->count) return;
    list->task(list->context, index, worker);
  }
}

void ls_run_tasks(ls_cpu_team team, int64_t count, ls_task *task, void *context) {
  const int workers = count < team.threads ? (int)count : team.threads;
  task_list list = {task, context, count, 0};
  if (workers <= 1) {
    for (int64_t index = 0; index < count; index++) task(context, index, 0);
  } else if (team.options->parallel_for) {
    team.options->parallel_for(team.options->parallel_context, workers, work, &list);
  } else {
    ls_pool_run(workers, work, &list);
  }
}
