/* The tests of top-k and kth that need a real GPU: graphs, and a row too long for 32 bits. */
#include "backends/gpu_select.h"

#include <cuda_runtime_api.h>

#include "select/suite.h"

static void must(cudaError_t error) {
  if (error != cudaSuccess) abandon_test(cudaGetErrorString(error));
}

static void check_graph(select_case c) {
  select_run run;
  select_prepare(&run, c);
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t replay;
  must(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  run.options.stream = stream;
  must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  expect_ok(select_call(&run));
  must(cudaStreamEndCapture(stream, &graph));
  must(cudaGraphInstantiate(&replay, graph, 0));
  select_matches_images(&run);
  for (int i = 0; i < 3; i++) {
    select_refill(&run);
    backend_finish();
    must(cudaGraphLaunch(replay, stream));
    must(cudaStreamSynchronize(stream));
    select_verify(&run);
  }
  must(cudaGraphExecDestroy(replay));
  must(cudaGraphDestroy(graph));
  must(cudaStreamDestroy(stream));
  select_release(&run);
}

void select_replays_graphs_on_new_data_and_lengths(void) {
  select_case many = top_k_case(LANESORT_F32, 501, 100, 10);
  many.ragged.kind = STARTS_AND_LENGTHS;
  check_graph(many);
  for (int path = 0; path < SELECT_PATHS; path++) {
    for (int own = 0; own < 2; own++) {
      select_case c = any_outputs(path_case(LANESORT_F32, path));
      c.shape.extents[0] += 2;
      c.ragged.kind = own ? LENGTHS_ALONE : WILD_WINDOWS;
      c.own_workspace = own;
      check_graph(c);
    }
  }
}

static void find_last_key(int64_t length) {
  const int64_t one = 1;
  char *data = backend_allocate((size_t)length);
  int64_t *found = backend_allocate(sizeof *found), index = 0;
  must(cudaMemset(data, 0, (size_t)length));
  must(cudaMemset(data + length - 1, 1, 1));
  const lanesort_tensor keys = {data, LANESORT_I8, 1, &length, NULL, backend.device};
  lanesort_tensor indices = {found, LANESORT_I64, 1, &one, NULL, backend.device};
  expect_ok(lanesort_top_k(&keys, 0, 1, LANESORT_LARGEST, NULL, &indices, NULL));
  backend_copy(&index, found, sizeof index);
  expect(index == length - 1, "top-k gave index %lld", (long long)index);

  indices.rank = 0;
  expect_ok(lanesort_kth(&keys, 0, length - 10, NULL, &indices, NULL));
  backend_copy(&index, found, sizeof index);
  expect(index == length - 10, "kth gave index %lld", (long long)index);
  backend_free(found);
  backend_free(data);
}

void select_finds_a_key_past_two_to_the_31(void) {
  find_last_key(((int64_t)1 << 31) + 1000);
  find_last_key(((int64_t)1 << 32) + 1000);
}
