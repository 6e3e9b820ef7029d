/* The suite on CUDA device 0, and the tests of streams, graphs and kinds of memory. The CUDA
 * runtime serves only the tests' own memory and streams, as it would in a caller's program. */
#include <cuda_runtime_api.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "backends/gpu_graph.h"
#include "backends/gpu_radix.h"
#include "backends/gpu_ragged.h"
#include "backends/gpu_select.h"
#include "backends/gpu_stress.h"
#include "backends/retune.h"
#include "error.h"
#include "gpu/driver/driver.h"
#include "harness/cards.h"
#include "sort/suite.h"
#include "tables/case.h"

/* The card that LANESORT_TEST_CARD names, whose limits replace those of the card in hand. */
static const real_card *other_card;

/* Thousands of cases allocate, so the default pool keeps what they free. */
const char *backend_missing(void) {
  const char *name = getenv("LANESORT_TEST_CARD");
  for (int i = 0; name && i < COUNT_OF(real_cards); i++) {
    if (!strcmp(name, real_cards[i].name)) other_card = &real_cards[i];
  }
  if (name && !other_card) return "LANESORT_TEST_CARD names no card of tests/harness/cards.h";
  cudaMemPool_t pool;
  uint64_t keep = (uint64_t)1 << 31;
  cudaError_t error = cudaSetDevice(0);
  if (!error) error = cudaDeviceGetDefaultMemPool(&pool, 0);
  if (!error) error = cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep);
  return error ? cudaGetErrorString(error) : NULL;
}

static int is_scaled(test_card card) {
  return card == SCALED_CARD || card == SMALL_BUCKETS_CARD || card == OVERFLOW_CARD;
}

/* The linker sends the library's calls of ls_gpu_open and ls_gpu_launch_clusters here. */
static _Thread_local test_card posing;
lanesort_status real_open(ls_gpu *gpu, int32_t index, void *stream) __asm__("__real_ls_gpu_open");
lanesort_status open_card(ls_gpu *gpu, int32_t index, void *stream) __asm__("__wrap_ls_gpu_open");
__typeof__(ls_gpu_launch_clusters) real_launch __asm__("__real_ls_gpu_launch_clusters");
__typeof__(ls_gpu_launch_clusters) launch_within __asm__("__wrap_ls_gpu_launch_clusters");

lanesort_status open_card(ls_gpu *gpu, int32_t index, void *stream) {
  const lanesort_status status = real_open(gpu, index, stream);
  if (other_card) {
    gpu->limits = other_card->limits;
    gpu->limits.tuning = ls_tuning_for(&gpu->limits);
  }
  if (is_scaled(posing)) gpu->limits.multiprocessors = 1;
  if (retuner_of(posing)) retuner_of(posing)(&gpu->limits.tuning);
  return status;
}

/* The card in hand may allow more than the one that it poses as. */
lanesort_status launch_within(const ls_gpu *gpu, ls_launch launch, uint32_t cluster_blocks,
                              const void *params) {
  if (launch.shared_bytes <= gpu->limits.block_shared_bytes)
    return real_launch(gpu, launch, cluster_blocks, params);
  return LS_FAIL(LANESORT_ERROR_DRIVER, "%s asks for %u bytes of shared memory, past the card's %u",
                 ls_instances[launch.kernel].name, launch.shared_bytes,
                 gpu->limits.block_shared_bytes);
}

void backend_configure(test_card card, uint64_t seed) {
  (void)seed;
  posing = card;
  if (is_scaled(card)) describe_more(", card: one multiprocessor");
  if (retuner_of(card)) describe_more(", retuned");
}

void backend_reschedule(uint64_t seed) { (void)seed; }

void *backend_allocate(size_t bytes) {
  void *memory;
  must(cudaMallocAsync(&memory, bytes, NULL));
  return memory;
}

void backend_free(void *memory) { must(cudaFreeAsync(memory, NULL)); }
void backend_finish(void) { must(cudaStreamSynchronize(NULL)); }

void backend_copy(void *to, const void *from, size_t bytes) {
  must(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
}

/* ---- Streams and graphs ---- */

static sort_case merged_case(int own_workspace) {
  sort_case c = any_order(rows_case(LANESORT_F32, 2, 20000, KEYS_IN_PLACE | INDICES_64));
  c.own_workspace = own_workspace;
  return c;
}

/* Also shows that all work goes to the given stream: none may happen before the replay. */
static void check_graph(sort_case c) {
  sort_run run;
  sort_prepare(&run, c);
  test_graph graph = graph_begin(&run.options);
  graph_end(&graph, sort_call(&run));
  sort_matches_images(&run);
  for (int i = 0; i < (quick_mode() ? 1 : 3); i++) {
    sort_refill(&run);
    graph_replay(&graph);
    sort_verify(&run);
  }
  graph_release(&graph);
  sort_release(&run);
}

/* The library starts the driver, loads kernels and makes its pool, all during the capture. */
static void gpu_captures_the_first_call_of_a_process(void) { check_graph(merged_case(1)); }

static void tables_replay_graphs_on_new_data(void) {
  for (int call = 0; call < TABLE_CALLS; call++) {
    tables_case c = columns_case((table_call)call, LANESORT_I64, 30000, call == ORDER_BY ? 3 : 900);
    c.models = 500;
    c.one_type = 1;
    tables_run run;
    tables_prepare(&run, c);
    test_graph graph = graph_begin(&run.options);
    graph_end(&graph, tables_call(&run));
    for (int replay = 0; replay < 2; replay++) {
      tables_refill(&run);
      graph_replay(&graph);
      tables_verify(&run);
    }
    graph_release(&graph);
    tables_release(&run);
  }
}

static void gpu_replays_graphs_on_new_data(void) {
  check_graph(rows_case(LANESORT_F32, 501, 100, KEYS_OUT | INDICES_64));
  check_graph(merged_case(0));
  check_graph(rows_case(LANESORT_F32, 1, 1 << 20, KEYS_OUT | INDICES_64));
  for (int i = 0; i < 20; i++) check_graph(random_case(100000));
}

static void gpu_takes_a_workspace_while_another_stream_is_captured(void) {
  sort_run run;
  sort_prepare(&run, merged_case(1));
  backend_finish();
  cudaStream_t captured = side_stream(), stream = run.options.stream = side_stream();
  cudaGraph_t graph;
  must(cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal));
  expect_ok(sort_call(&run));
  must(cudaStreamEndCapture(captured, &graph));
  must(cudaStreamSynchronize(stream));
  sort_verify(&run);
  must(cudaGraphDestroy(graph));
  must(cudaStreamDestroy(captured));
  must(cudaStreamDestroy(stream));
  sort_release(&run);
}

enum { SHUT, OPEN, TIMED_OUT };

/* Holds up a stream until the gate opens, or for five seconds. */
static void CUDART_CB wait_at(void *argument) {
  atomic_int *gate = argument;
  for (int i = 0; i < 5000 && *gate == SHUT; i++) nanosleep(&(struct timespec){0, 1000000}, NULL);
  atomic_compare_exchange_strong(gate, &(int){SHUT}, TIMED_OUT);
}

static void gpu_never_waits_for_its_stream(void) {
  expect_ok(lanesort_preload(backend.device));
  const ragged_case ragged = {OFFSETS, .bands = {{600, 0, 99}, {1, 20000, 20000}}, .status = 1};
  const sort_case cases[] = {rows_case(LANESORT_F32, 40, 300, KEYS_OUT | INDICES_64),
                             merged_case(0), merged_case(1),
                             segments_case(LANESORT_F32, KEYS_OUT, ragged)};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    sort_run run;
    sort_prepare(&run, cases[i]);
    backend_finish();
    cudaStream_t stream = run.options.stream = side_stream();
    atomic_int gate = SHUT;
    must(cudaLaunchHostFunc(stream, wait_at, &gate));
    expect_ok(sort_call(&run));
    expect(atomic_exchange(&gate, OPEN) == SHUT, "the call waited for its stream");
    must(cudaStreamSynchronize(stream));
    sort_verify(&run);
    must(cudaStreamDestroy(stream));
    sort_release(&run);
  }
}

/* ---- Kinds of memory ---- */

/* Sorts a copy of the keys in place in `memory`, and brings it back if that succeeds. */
static lanesort_status sort_in(void *memory, const sort_run *run) {
  void *const keys = run->keys.view.data;
  const int64_t length = shape_length(run->c.shape, -1);
  const size_t bytes = (size_t)length * sizeof(float);
  backend_copy(memory, keys, bytes);
  const lanesort_status status =
      lanesort_sort_array(memory, length, LANESORT_F32, backend.device, NULL);
  backend_finish();
  if (status == LANESORT_OK) backend_copy(keys, memory, bytes);
  return status;
}

static void gpu_sorts_memory_that_it_reaches_and_refuses_the_rest(void) {
  static float pageable[1000];
  void *memories[] = {NULL, NULL, NULL, pageable};
  int reaches_pageable;
  must(cudaMalloc(&memories[0], sizeof pageable));
  must(cudaMallocManaged(&memories[1], sizeof pageable, cudaMemAttachGlobal));
  must(cudaMallocHost(&memories[2], sizeof pageable));
  must(cudaDeviceGetAttribute(&reaches_pageable, cudaDevAttrPageableMemoryAccess, 0));
  for (int i = 0; i < COUNT_OF(memories); i++) {
    sort_run run;
    sort_prepare(&run, rows_case(LANESORT_F32, 1, COUNT_OF(pageable), KEYS_IN_PLACE));
    describe_more(", in memory of kind %d", i);
    const lanesort_status status = sort_in(memories[i], &run);
    if (memories[i] == pageable && !reaches_pageable) {
      expect_error(status, LANESORT_ERROR_ARGUMENT, "keys|reach");
    } else if (expect_ok(status)) {
      sort_verify(&run);
    }
    sort_release(&run);
  }
  must(cudaFree(memories[0]));
  must(cudaFree(memories[1]));
  must(cudaFreeHost(memories[2]));
}

static const test first[] = {QUICK_TEST(gpu_captures_the_first_call_of_a_process), {0}};
static const test last[] = {
    TEST(gpu_replays_graphs_on_new_data),
    TEST(tables_replay_graphs_on_new_data),
    TEST(gpu_takes_a_workspace_while_another_stream_is_captured),
    TEST(gpu_never_waits_for_its_stream),
    TEST(gpu_sorts_memory_that_it_reaches_and_refuses_the_rest),
    TEST(radix_sorts_an_axis_past_two_to_the_32),
    TEST(radix_argsorts_an_axis_past_two_to_the_31),
    TEST(radix_repeats_itself_beside_a_busy_stream),
    TEST(select_replays_graphs_on_new_data_and_lengths),
    TEST(ragged_replays_a_graph_on_new_data_and_segments),
    TEST(ragged_selection_replays_a_graph_on_new_data_and_offsets),
    TEST(ragged_sorts_a_huge_segment_among_small_ones),
    TEST(merge_replays_graphs_on_new_data),
    TEST(search_replays_graphs_on_new_data),
    TEST(select_finds_a_key_past_two_to_the_31),
    TEST(gpu_serves_a_thread_with_no_context),
    TEST(gpu_refuses_each_operand_in_memory_that_it_cannot_reach),
    TEST_ON_REQUEST(stress_makes_100000_random_calls_on_many_threads_and_streams),
    TEST_ON_REQUEST(stress_recovers_from_exhausted_gpu_memory),
    TEST_ON_REQUEST(stress_argsorts_an_axis_past_two_to_the_32),
    {0}};

const test_backend backend = {.name = "gpu",
                              .device = {LANESORT_CUDA, 0},
                              .effort = 6,
                              .crowd = 1 << 20,
                              .first = first,
                              .last = last};
