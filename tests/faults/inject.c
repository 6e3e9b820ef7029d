#include "faults/inject.h"

#include <errno.h>
#include <pthread.h>

/* The calling thread's own. The library's threads request nothing. */
static _Thread_local outcome *current;
static _Thread_local int failing_request;

outcome with_fault(int failing, lanesort_status (*call)(const any_run *), const any_run *run) {
  outcome result = {0};
  failing_request = failing;
  current = &result;
  result.status = call(run);
  current = NULL;
  if (result.failed) describe_more(", with request %d, %s, failing", failing, result.failed);
  return result;
}

int must_fail(const char *name) {
  if (!current || current->requests++ != failing_request) return 0;
  current->failed = name;
  return 1;
}

void *__real_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t bytes_each);
void __real_free(void *memory);
int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *argument);

static void *counted(void *memory) {
  if (current && memory) current->kept++;
  return memory;
}

void *__wrap_malloc(size_t bytes) {
  return must_fail("malloc") ? NULL : counted(__real_malloc(bytes));
}

void *__wrap_calloc(size_t count, size_t bytes_each) {
  return must_fail("calloc") ? NULL : counted(__real_calloc(count, bytes_each));
}

void __wrap_free(void *memory) {
  if (current && memory) current->kept--;
  __real_free(memory);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *argument) {
  if (must_fail("pthread_create")) return EAGAIN;
  return __real_pthread_create(thread, attributes, start, argument);
}
