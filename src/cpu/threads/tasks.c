/* Workers claim tasks from one counter and never wait for each other, so a parallel-for may run
 * them in any order, or in turn. */
#include "cpu/threads/tasks.h"

#include <stdatomic.h>

#include "cpu/threads/pool.h"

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
