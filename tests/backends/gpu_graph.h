/* Streams and graphs, for the tests that need a real GPU. */
#ifndef GPU_GRAPH_H
#define GPU_GRAPH_H

#include <cuda_runtime_api.h>

#include "harness/backend.h"

/* After a kernel's fault every later call fails, so no error is survivable. */
static inline void must(cudaError_t error) {
  if (error != cudaSuccess) abandon_test(cudaGetErrorString(error));
}

/* It does not wait for the default stream, nor that for it. */
static inline cudaStream_t side_stream(void) {
  cudaStream_t stream;
  must(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

typedef struct test_graph {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t replay;
} test_graph;

/* Points `options` at a new stream, and starts to capture it. */
static inline test_graph graph_begin(lanesort_options *options) {
  const test_graph begun = {.stream = side_stream()};
  options->stream = begun.stream;
  must(cudaStreamBeginCapture(begun.stream, cudaStreamCaptureModeGlobal));
  return begun;
}

/* `status` is that of the captured call. */
static inline void graph_end(test_graph *graph, lanesort_status status) {
  expect_ok(status);
  must(cudaStreamEndCapture(graph->stream, &graph->graph));
  must(cudaGraphInstantiate(&graph->replay, graph->graph, 0));
}

/* Runs after the default stream's uploads, and waits. */
static inline void graph_replay(const test_graph *graph) {
  backend_finish();
  must(cudaGraphLaunch(graph->replay, graph->stream));
  must(cudaStreamSynchronize(graph->stream));
}

static inline void graph_release(const test_graph *graph) {
  must(cudaGraphExecDestroy(graph->replay));
  must(cudaGraphDestroy(graph->graph));
  must(cudaStreamDestroy(graph->stream));
}

#endif
