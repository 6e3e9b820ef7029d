/* The real src/gpu/driver/cuda.c and planners over mock_cuda.c. Each trial is the first call of a
 * process of its own, so that the steps which happen only once can fail too. */
#include <cuda.h>
#include <string.h>

#include "faults/inject.h"
#include "faults/mock_cuda.h"

/* ---- Failed requests ---- */

/* What a failed request returns, and what the caller must then be told. */
static const struct {
  int error;
  lanesort_status status;
  const char *words;
} causes[] = {
    {CUDA_ERROR_OUT_OF_MEMORY, LANESORT_ERROR_MEMORY, "out of GPU memory"},
    {CUDA_ERROR_NO_BINARY_FOR_GPU, LANESORT_ERROR_NO_GPU, "no kernels|LANESORT_ARCHITECTURES"},
    {CUDA_ERROR_UNSUPPORTED_PTX_VERSION, LANESORT_ERROR_NO_GPU, "driver is too old"},
    {CUDA_ERROR_UNKNOWN, LANESORT_ERROR_DRIVER, "a planted fault"}};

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
  if (run && run->operation == KEEP) return run->keep.c.in_place;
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
  /* These come when all work has been queued. */
  static const char *const harmless[] = {"cuCtxPop", "cuMemFree", NULL};
  const outcome *first = &self->first;
  /* On a default stream, the device's primary context can stand in for the thread's. */
  const int has_stream = self->run && self->run->options->stream;
  if (is_among(first->failed, harmless) ||
      (!has_stream && !strcmp(first->failed, "cuCtxGetDevice"))) {
    expect_ok(first->status);
    EXPECT(mock.launches.digest == self->right.digest);
  } else {
    int cause = 0;
    while (causes[cause].error != mock.error) cause++;
    expect_error(first->status, causes[cause].status, causes[cause].words);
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
  driver.error = RANDOM_ITEM(&random, causes).error;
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

static void check_every_family_was_reached(const char *seen) {
  describe("all cases");
  int reached[LS_FAMILY_COUNT] = {0};
  for (int kernel = 0; kernel < LS_KERNEL_COUNT; kernel++)
    reached[ls_instances[kernel].family] |= seen[kernel];
  for (const ls_instance *each = ls_instances; each < ls_instances + LS_KERNEL_COUNT; each++)
    expect(reached[each->family], "no case launched a kernel of the family of %s", each->name);
}

/* Of many random cases, those are tried that launch a kernel which their kind has not yet. */
static void driver_survives_each_failed_request_of_each_plan(void) {
  char seen[OPERATIONS + 1][LS_KERNEL_COUNT] = {{0}}, all[LS_KERNEL_COUNT] = {0};
  any_case padded = {SELECT, .select = top_k_case(LANESORT_F32, 2, 900, 1000)};
  padded.select.ragged.kind = LENGTHS_ALONE;
  any_case third = {SELECT, .select = top_k_case(LANESORT_F32, 1, 600000, 200000)};
  third.select.unsorted = 1;
  any_case counted = {SORT, .sort = rows_case(LANESORT_U8, 1, 200000, KEYS_OUT)};
  counted.sort.algorithm = LANESORT_ALGORITHM_RADIX;
  any_case matrix = {TABLES, .tables = columns_case(UNIQUE, LANESORT_F32, 0, 9)};
  matrix.tables.shape = (tensor_shape){2, {9, 50}};
  const any_case seldom_drawn[] = {
      matrix,
      padded,
      third,
      counted,
      {SORT, .sort = rows_case(LANESORT_F32, 1, 200000, KEYS_OUT)},
      {SELECT, .select = top_k_case(LANESORT_F32, 5000, 8, 2)},
      {SELECT, .select = top_k_case(LANESORT_F32, 1, 40000, 700)},
      {SELECT, .select = top_k_case(LANESORT_F32, 1, 600000, 4000)},
      {SELECT, .select = kth_case(LANESORT_F32, 1, 140000, 45000)},
      {SELECT, .select = kth_case(LANESORT_F32, 2, 7000, 3000)},
      {SELECT, .select = top_k_case(LANESORT_F32, 1, 600000, 200000)},
      {RANKS, .ranks = ranks_rows_case(LANESORT_F32, 2, 5000, 1)},
      {TABLES, .tables = columns_case(GROUP, LANESORT_I32, 7000, 5000)}};
  for (int i = 0; i < 700; i++) {
    any_run run;
    any_prepare(&run,
                i < COUNT_OF(seldom_drawn) ? seldom_drawn[i]
                                           : seeded_case(next_seed(), 1 << (i % 3 ? 14 : 18)),
                backend.device);
    if (i % 2) run.options->stream = mock_context(i % 4 == 1 ? PRIMARY_0 : OWN_0);
    trial next = {any_call, &run, .before = seeded_driver(next_seed())};
    if (i < COUNT_OF(seldom_drawn))
      next.before.multiprocessors = run.operation == SORT || run.operation == TABLES ? 1 : 132;
    next.before.finds_symbols = 1; /* the next test fails each */
    if (run_without_fault(&next) &&
        is_new(seen[sorts_in_place(&run) ? OPERATIONS : run.operation], &next.right))
      fail_each_request(next);
    is_new(all, &next.right);
    any_release(&run);
  }
  check_every_family_was_reached(all);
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

/* ---- Two cards, and other states of the driver ---- */

typedef struct scene {
  mock_driver before;
  int32_t card;
  void *stream;
  lanesort_status status;
  const char *words; /* of the error */
  int context;       /* in which the kernels must run */
} scene;

/* The sort takes a workspace and much shared memory. The mock never touches the keys. */
static lanesort_status sort_on(int32_t card, void *stream) {
  static int32_t keys[1 << 17];
  const lanesort_options options = {.stream = stream};
  return lanesort_sort_array(keys, COUNT_OF(keys), LANESORT_I32, lanesort_cuda(card), &options);
}

static void check_scene(void *argument) {
  const scene *self = argument;
  mock = (mock_driver){.multiprocessors = 132,
                       .has_second_card = self->before.has_second_card,
                       .reaches_host_memory = self->before.reaches_host_memory};
  if (mock.has_second_card) expect_ok(sort_on(!self->card, NULL)); /* sets up the other first */
  mock = self->before;
  mock.multiprocessors = 132;
  const lanesort_status status = sort_on(self->card, self->stream);
  if (self->status != LANESORT_OK) {
    expect_error(status, self->status, self->words);
    EXPECT(!mock.launches.count);
  } else if (expect_ok(status)) {
    EXPECT(mock.launches.count && mock.pools == 1 && mock.launches.context == self->context);
  }
  EXPECT(mock.contexts == self->before.contexts && !mock.allocations);
}

static void play(scene self) { check_in_child(check_scene, &self, sizeof self); }

static void try_each_stream(scene self) {
  void *const defaults[] = {NULL, CU_STREAM_LEGACY, CU_STREAM_PER_THREAD};
  const int current = self.before.contexts ? self.before.stack[0] : -1;
  for (int stream = -COUNT_OF(defaults); stream < MOCK_CONTEXTS; stream++) {
    describe("cuda:%d from context %d, on stream %d", self.card, current, stream);
    self.stream = stream < 0 ? defaults[-stream - 1] : mock_context(stream);
    self.context = stream >= 0                ? stream
                   : current % 2 == self.card ? current
                                              : PRIMARY_0 + self.card;
    self.status = self.context % 2 == self.card ? LANESORT_OK : LANESORT_ERROR_ARGUMENT;
    self.words = self.card ? "options.stream|cuda:1" : "options.stream|cuda:0";
    play(self);
  }
}

static void driver_runs_on_the_named_card_or_refuses_the_stream(void) {
  for (int32_t card = 0; card < 2; card++) {
    for (int current = -1; current < MOCK_CONTEXTS; current++) {
      mock_driver driver = {.has_second_card = 1, .contexts = current >= 0, .stack = {current}};
      driver.capturing = current == PRIMARY_1;
      try_each_stream((scene){driver, .card = card});
    }
  }
  describe("a stream whose context the driver does not tell");
  play((scene){{.hides_stream_contexts = 1}, .stream = mock_context(OWN_0), .context = OWN_0});
}

static void driver_takes_just_the_memory_that_the_card_reaches(void) {
  /* Why cuda:1 refuses each kind, if it does: without and with access to pageable memory. */
  static const char *const refusals[][2] = {
      [REGISTERED] = {"keys|only as", NULL},
      [PAGEABLE] = {"keys|not memory that device cuda:1", NULL},
      [ONLY_ON_0] = {"keys|memory of cuda:0|cuda:1", "keys|memory of cuda:0|cuda:1"},
      [ONLY_ON_1] = {NULL, NULL}};
  for (int memory = 0; memory < COUNT_OF(refusals); memory++) {
    for (int reaches = 0; reaches < 2; reaches++) {
      describe("memory of kind %d, pageable access %d", memory, reaches);
      const char *words = refusals[memory][reaches];
      play((scene){
          {.has_second_card = 1, .reaches_host_memory = reaches, .memory = (mock_memory)memory},
          .card = 1,
          .status = words ? LANESORT_ERROR_ARGUMENT : LANESORT_OK,
          .words = words,
          .context = PRIMARY_1});
    }
  }
}

static void driver_names_a_missing_card_a_stub_or_a_fork_as_the_cause(void) {
  describe("a card that is not there");
  play((scene){.card = 1, .status = LANESORT_ERROR_NO_GPU, .words = "no device cuda:1|sees 1"});
  describe("the toolkit's stub");
  play((scene){{.is_stub = 1}, .status = LANESORT_ERROR_NO_GPU, .words = "no CUDA driver|stub"});
  describe("forked before the library's first call");
  play((scene){{.is_forked = 1}, .status = LANESORT_ERROR_NO_GPU, .words = "forked"});
  describe("forked after it");
  play((scene){
      {.is_forked = 1, .has_second_card = 1}, .status = LANESORT_ERROR_DRIVER, .words = "forked"});
}

const test driver_faults[] = {TEST(driver_survives_each_failed_request_of_each_plan),
                              TEST(driver_survives_each_failed_request_of_preloading_and_naming),
                              TEST(driver_runs_on_the_named_card_or_refuses_the_stream),
                              TEST(driver_takes_just_the_memory_that_the_card_reaches),
                              TEST(driver_names_a_missing_card_a_stub_or_a_fork_as_the_cause),
                              {0}};
