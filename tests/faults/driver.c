/* The real src/gpu/cuda_driver.c and planners over mock_cuda.c. Each trial is the first call of a
 * process of its own, so that the steps which happen only once can fail too. */
#include <cuda.h>
#include <string.h>

#include "faults/inject.h"
#include "faults/mock_cuda.h"

typedef struct trial {
  lanesort_status (*call)(const any_run *);
  const any_run *run;
  mock_driver before;
  int failing;
  outcome first;
  mock_launches right; /* those of a call with no fault */
} trial;

static int is_among(const char *name, const char *const *names) {
  while (*names && strncmp(name, *names, strlen(*names)) != 0) names++;
  return *names != NULL;
}

static int sorts_in_place(const any_run *run) {
  return run && run->operation == SORT && run->sort.c.outputs & (KEYS_IN_PLACE | VALUES_IN_PLACE);
}

static void check_nothing_is_left(const trial *self) {
  EXPECT(mock.allocations == 0 && mock.retains <= 1 && mock.pools <= 1);
  EXPECT(mock.contexts == self->before.contexts && mock.capture_mode == self->before.capture_mode);
}

/* A driver that did not start is not tried again, and the CPU still serves. */
static void check_failed_start(const trial *self) {
  expect_error(self->first.status, LANESORT_ERROR_NO_GPU, "CUDA driver");
  expect_error(self->call(self->run), LANESORT_ERROR_NO_GPU, "CUDA driver");
  int32_t keys[] = {2, 3, 1};
  expect_ok(lanesort_sort_array(keys, 3, LANESORT_I32, lanesort_cpu(), NULL));
  EXPECT(keys[0] == 1 && keys[1] == 2 && keys[2] == 3);
}

static void check_error(const trial *self) {
  /* The library does without the first, and the others come when all work has been queued. */
  static const char *const harmless[] = {"cuCtxGetDevice", "cuCtxPop", "cuMemFree", NULL};
  const outcome *first = &self->first;
  if (is_among(first->failed, harmless)) {
    expect_ok(first->status);
    EXPECT(mock.launches.digest == self->right.digest);
  } else if (!strcmp(first->failed, "cuPointerGetAttribute")) {
    expect_error(first->status, LANESORT_ERROR_ARGUMENT, "reach");
  } else if (mock.error == CUDA_ERROR_OUT_OF_MEMORY) {
    expect_error(first->status, LANESORT_ERROR_MEMORY, "out of GPU memory");
  } else {
    expect_error(first->status, LANESORT_ERROR_DRIVER, "a planted fault");
  }
  if (first->status && sorts_in_place(self->run) && strcmp(first->failed, "cuLaunchKernelEx") != 0)
    expect(!mock.launches.count, "%d launches may have changed the input", mock.launches.count);
}

static void try_on_mock(void *argument) {
  static const char *const starting[] = {"dl",     "cuDriverGetVersion", "cuInit",
                                         "calloc", "cuDeviceGetCount",   NULL};
  trial *self = argument;
  mock = self->before;
  self->first = with_fault(self->failing, self->call, self->run);
  check_nothing_is_left(self);
  if (!self->first.failed) {
    expect_ok(self->first.status);
    self->right = mock.launches;
    return;
  }
  if (is_among(self->first.failed, starting)) {
    check_failed_start(self);
    return;
  }
  check_error(self);

  mock.launches = (mock_launches){0};
  const outcome second = with_fault(NO_FAULT, self->call, self->run);
  expect_ok(second.status);
  EXPECT(mock.launches.digest == self->right.digest);
  EXPECT(self->first.kept == 1 && second.kept == 0); /* the list of devices */
  EXPECT(!mock_unused_libraries());
  check_nothing_is_left(self);
}

static int run_without_fault(trial *self) {
  self->failing = NO_FAULT;
  return check_in_child(try_on_mock, self, sizeof *self);
}

/* After run_without_fault, which counts the requests. */
static void fail_each_request(trial self) {
  const int requests = self.first.requests;
  for (self.failing = 0; self.failing < requests; self.failing++) {
    if (!check_in_child(try_on_mock, &self, sizeof self) || !EXPECT(self.first.failed)) return;
  }
}

static mock_driver seeded_driver(uint64_t seed) {
  static const int multiprocessors[] = {1, 1, 4, 132};
  random_bits random = {seed};
  mock_driver driver = {.multiprocessors = RANDOM_ITEM(&random, multiprocessors)};
  driver.error = random_below(&random, 2) ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_ERROR_UNKNOWN;
  driver.capturing = !random_below(&random, 4);
  driver.contexts = (int)random_below(&random, 2);
  describe_more(", %d multiprocessors, %d contexts%s", driver.multiprocessors, driver.contexts,
                driver.capturing ? ", capturing" : "");
  return driver;
}

/* Notes the kernels of a call, and gives whether any is new for its kind of call. */
static int is_new(char *seen, const mock_launches *launches) {
  int found = 0;
  for (int kernel = 0; kernel < LS_KERNEL_COUNT; kernel++) {
    found |= launches->reached[kernel] && !seen[kernel];
    seen[kernel] = (char)(seen[kernel] | launches->reached[kernel]);
  }
  return found;
}

static void check_every_file_was_reached(const char *seen) {
  describe("all cases");
  for (int kernel = 0; kernel < LS_KERNEL_COUNT; kernel++) {
    int reached = 0;
    for (int other = 0; other < LS_KERNEL_COUNT; other++)
      reached |= seen[other] && !strcmp(ls_instances[other].file, ls_instances[kernel].file);
    expect(reached, "no case launched a kernel of %s.c", ls_instances[kernel].file);
  }
}

/* Of many random cases, those are tried that launch a kernel which their kind has not yet. */
static void driver_survives_each_failed_request_of_each_plan(void) {
  char seen[OPERATIONS + 1][LS_KERNEL_COUNT] = {{0}}, all[LS_KERNEL_COUNT] = {0};
  any_case padded = {SELECT, .select = top_k_case(LANESORT_F32, 2, 900, 1000)}; /* seldom drawn */
  padded.select.ragged.kind = LENGTHS_ALONE;
  for (int i = 0; i < 700; i++) {
    any_run run;
    any_prepare(&run, i ? seeded_case(next_seed(), 1 << (i % 3 ? 14 : 18)) : padded,
                backend.device);
    trial next = {any_call, &run, .before = seeded_driver(next_seed())};
    next.before.finds_symbols = 1; /* the next test fails each */
    if (run_without_fault(&next) &&
        is_new(seen[sorts_in_place(&run) ? OPERATIONS : run.operation], &next.right))
      fail_each_request(next);
    is_new(all, &next.right);
    any_release(&run);
  }
  check_every_file_was_reached(all);
}

static lanesort_status preload(const any_run *unused) {
  (void)unused;
  return lanesort_preload(backend.device);
}

static lanesort_status name_device(const any_run *unused) {
  (void)unused;
  return lanesort_device_name(backend.device, NULL, 0);
}

static void driver_survives_each_failed_request_of_preloading_and_naming(void) {
  for (int i = 0; i < 5; i++) {
    describe(i ? "lanesort_device_name" : "lanesort_preload");
    trial next = {i ? name_device : preload, NULL, .before = seeded_driver(next_seed())};
    if (run_without_fault(&next)) fail_each_request(next);
  }
}

const test driver_faults[] = {TEST(driver_survives_each_failed_request_of_each_plan),
                              TEST(driver_survives_each_failed_request_of_preloading_and_naming),
                              {0}};
