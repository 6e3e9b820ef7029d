/* Calls of every operation on a real GPU, in the states that a caller's program can be in. */
#include "backends/gpu_stress.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "backends/gpu_graph.h"
#include "fuzz/call.h"

static void give_queried_workspace(any_run *run) {
  lanesort_workspace_size size = {0};
  if (expect_ok(any_query(run, &size))) any_give_workspace(run, size.bytes);
}

/* ---- Many calls at once ---- */

enum { BATCHES = 1000, CALLS_EACH = 100 };

/* Other threads go on allocating and copying, which a global capture would forbid. */
static lanesort_status call_in_graph(any_run *run, cudaStream_t stream) {
  cudaGraph_t graph;
  cudaGraphExec_t replay;
  describe_more(", in a graph");
  run->options->stream = stream;
  must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  const lanesort_status status = any_call(run);
  must(cudaStreamEndCapture(stream, &graph));
  must(cudaGraphInstantiate(&replay, graph, 0));
  must(cudaGraphLaunch(replay, stream));
  must(cudaStreamSynchronize(stream));
  must(cudaGraphExecDestroy(replay));
  must(cudaGraphDestroy(graph));
  return status;
}

static lanesort_status call_on(any_run *run, cudaStream_t stream) {
  run->options->stream = stream;
  const lanesort_status status = any_call(run);
  must(cudaStreamSynchronize(stream));
  return status;
}

/* No lock is held, so the calls of the runner's threads overlap. */
static void check_batch(const void *seed) {
  random_bits random = {*(const uint64_t *)seed};
  cudaStream_t own = side_stream();
  for (int i = 0; i < CALLS_EACH; i++) {
    const int64_t place = random_below(&random, 8), scale = random_below(&random, 512);
    cudaStream_t stream = place == 0 ? NULL : place == 1 ? cudaStreamPerThread : own;
    const int64_t most = scale == 0 ? 1 << 20 : scale < 48 ? 1 << 16 : 1 << 12;
    any_run run;
    any_prepare(&run, seeded_case(random_word(&random), most), backend.device);
    if (random_below(&random, 3)) give_queried_workspace(&run);
    backend_finish();
    any_verify(&run, random_below(&random, 40) ? call_on(&run, stream) : call_in_graph(&run, own));
    any_release(&run);
  }
  must(cudaStreamDestroy(own));
}

void stress_makes_100000_random_calls_on_many_threads_and_streams(void) {
  for (int i = 0; i < BATCHES; i++)
    queue_case(check_batch, &(uint64_t){next_seed()}, sizeof(uint64_t));
}

/* ---- A thread with no context ---- */

typedef struct errand {
  any_run run;
  int (*get_context)(void **context);
  lanesort_status status;
} errand;

static void *call_without_context(void *argument) {
  errand *self = argument;
  void *before = self, *after = self;
  EXPECT(!self->get_context(&before) && !before);
  self->status = any_call(&self->run);
  expect_ok(self->status);
  EXPECT(!self->get_context(&after) && !after);
  return NULL;
}

void gpu_serves_a_thread_with_no_context(void) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW);
  errand job = {0};
  if (driver) *(void **)&job.get_context = dlsym(driver, "cuCtxGetCurrent");
  if (!job.get_context) abandon_test("cannot find cuCtxGetCurrent");
  cudaStream_t own = side_stream();
  for (int i = 0; i < 100; i++) {
    any_prepare(&job.run, seeded_case(next_seed(), 1 << 17), backend.device);
    job.run.options->stream = i % 2 ? own : NULL;
    backend_finish();
    pthread_t thread;
    if (pthread_create(&thread, NULL, call_without_context, &job))
      abandon_test("cannot start a thread");
    pthread_join(thread, NULL);
    must(cudaDeviceSynchronize());
    any_verify(&job.run, job.status);
    any_release(&job.run);
  }
  must(cudaStreamDestroy(own));
  dlclose(driver);
}

/* ---- Host memory passed as the device's ---- */

/* A GPU that reaches all of the host's memory must work on it instead. */
static void check_on_host(any_run *run, test_tensor *tensor, int reachable) {
  char *copy = tensor_download(tensor);
  describe_more(", %s on the host", tensor->name);
  tensor->view.data = copy + tensor->origin;
  const lanesort_status status = call_on(run, NULL);
  tensor->view.data = tensor->memory + tensor->origin;
  if (reachable) {
    backend_copy(tensor->memory, copy, tensor->bytes);
    any_verify(run, status);
  } else if (expect_error(status, LANESORT_ERROR_ARGUMENT, tensor->name)) {
    any_matches_images(run);
  }
  free(copy);
}

static int has_work(const any_run *run) {
  int outputs = 0;
  for (int i = 0; i < run->count; i++) {
    const test_tensor *tensor = run->operands[i];
    if (tensor->first == tensor->last) return 0;
    outputs += strstr(tensor->name, "_out") != NULL;
  }
  return outputs;
}

void gpu_refuses_each_operand_in_memory_that_it_cannot_reach(void) {
  int reachable;
  must(cudaDeviceGetAttribute(&reachable, cudaDevAttrPageableMemoryAccess, 0));
  for (int i = 0; i < 300; i++) {
    any_run run;
    any_prepare(&run, seeded_case(next_seed(), 1 << 12), backend.device);
    if (has_work(&run)) check_on_host(&run, run.operands[i % run.count], reachable);
    any_release(&run);
  }
}

/* ---- No memory left ---- */

enum { MOST_HOARDED = 256 };

/* Allocates until not even 2 MB is left, and gives the number of allocations. */
static int hoard(void **taken) {
  size_t bytes, total;
  int count = 0;
  must(cudaMemGetInfo(&bytes, &total));
  while (bytes >= 2 << 20 && count < MOST_HOARDED) {
    if (cudaMalloc(&taken[count], bytes) == cudaSuccess) {
      count++;
    } else {
      bytes /= 2;
    }
  }
  (void)cudaGetLastError();
  return count;
}

/* The large call's workspace is more than the library's pool keeps. */
void stress_recovers_from_exhausted_gpu_memory(void) {
  any_case c = {SORT, .sort = rows_case(LANESORT_U64, 1, 1 << 24, KEYS_IN_PLACE)};
  c.sort.keys = FALLING;
  any_run large, supplied;
  any_prepare(&supplied, (any_case){SORT, .sort = rows_case(LANESORT_F32, 1, 1 << 20, INDICES_64)},
              backend.device);
  give_queried_workspace(&supplied);
  any_prepare(&large, c, backend.device);
  expect_ok(lanesort_preload(backend.device));
  cudaMemPool_t pool;
  must(cudaDeviceSynchronize());
  must(cudaDeviceGetDefaultMemPool(&pool, 0));
  must(cudaMemPoolTrimTo(pool, 0));

  void *taken[MOST_HOARDED];
  int count = hoard(taken);
  expect_error(call_on(&large, NULL), LANESORT_ERROR_MEMORY, "out of GPU memory");
  any_matches_images(&large);
  any_verify(&supplied, call_on(&supplied, NULL));
  while (count) must(cudaFree(taken[--count]));
  any_verify(&large, call_on(&large, NULL));
  any_release(&supplied);
  any_release(&large);
}
