/* A pool of sleeping threads that all callers share, started as they are first wanted.
 *
 * A caller only offers its job and then works on it itself, so it never depends on a thread being
 * free, or on one having started. A forked child begins with an empty pool. */
#include "cpu/threads/pool.h"

#include <pthread.h>
#include <signal.h>
#include <stddef.h>

#include "cpu/threads/limit.h"

typedef struct job {
  void (*work)(void *argument, int32_t worker);
  void *argument;
  int workers, joined; /* wanted, and so far; the caller counts in both */
  int running;         /* pool threads inside `work` */
  struct job *next;
} job;

/* `lock` guards all of this, and the jobs. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t offered = PTHREAD_COND_INITIALIZER, finished = PTHREAD_COND_INITIALIZER;
static job *jobs;
static pthread_t threads[LS_MAX_THREADS];
static int started;
static int open; /* whether threads may start and take jobs */

static void *serve(void *unused) {
  pthread_mutex_lock(&lock);
  while (open) {
    job *found = jobs;
    while (found && found->joined == found->workers) found = found->next;
    if (!found) {
      pthread_cond_wait(&offered, &lock);
      continue;
    }
    const int worker = found->joined++;
    found->running++;
    pthread_mutex_unlock(&lock);
    found->work(found->argument, worker);
    pthread_mutex_lock(&lock);
    if (--found->running == 0) pthread_cond_broadcast(&finished);
  }
  pthread_mutex_unlock(&lock);
  return unused;
}

/* New threads block every signal, which leaves those to the host program's threads. */
static void start_threads(int wanted) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  while (started < wanted && pthread_create(&threads[started], NULL, serve, NULL) == 0) started++;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void before_fork(void) { pthread_mutex_lock(&lock); }
static void after_fork_in_parent(void) { pthread_mutex_unlock(&lock); }

static void after_fork_in_child(void) {
  jobs = NULL;
  started = 0;
  pthread_cond_init(&offered, NULL);
  pthread_cond_init(&finished, NULL);
  pthread_mutex_unlock(&lock);
}

/* At load time, since a fork in the middle of a lazy set-up would register the handlers twice. */
__attribute__((constructor)) static void open_pool(void) {
  open = pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) == 0;
}

/* The threads must be gone before the library's code is unloaded. */
__attribute__((destructor)) static void close_pool(void) {
  pthread_mutex_lock(&lock);
  const int count = started;
  open = started = 0;
  pthread_cond_broadcast(&offered);
  pthread_mutex_unlock(&lock);
  for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
}

void ls_pool_run(int workers, void (*work)(void *argument, int32_t worker), void *argument) {
  int cancel_state; /* the job lives on this stack, so this thread must not be cancelled */
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  pthread_mutex_lock(&lock);
  job mine = {work, argument, workers, 1, 0, jobs};
  jobs = &mine;
  if (open && started < workers - 1) start_threads(workers - 1);
  pthread_mutex_unlock(&lock);
  for (int i = 1; i < workers; i++) pthread_cond_signal(&offered);

  work(argument, 0);

  pthread_mutex_lock(&lock);
  job **link = &jobs;
  while (*link != &mine) link = &(*link)->next;
  *link = mine.next;
  while (mine.running) pthread_cond_wait(&finished, &lock);
  pthread_mutex_unlock(&lock);
  pthread_setcancelstate(cancel_state, &cancel_state);
}
