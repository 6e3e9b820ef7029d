/* Sorts and argsorts a batch of rows, on the GPU if there is one and else on the CPU. It checks the
 * result, and says where it ran and how fast. */
#include <lanesort.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef DEMO_CUDA
#include <cuda_runtime_api.h>
#endif

enum { ROWS = 4096, LENGTH = 1000, COUNT = ROWS * LENGTH, RUNS = 5 };

typedef struct batch {
  float keys[COUNT], sorted[COUNT];
  int64_t indices[COUNT];
} batch;

static void require(int holds, const char *otherwise) {
  if (holds) return;
  fprintf(stderr, "demo: %s\n", otherwise);
  exit(EXIT_FAILURE);
}

static double now(void) {
  struct timespec time;
  timespec_get(&time, TIME_UTC);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void sort_rows(batch *data, lanesort_device device) {
  const int64_t shape[] = {ROWS, LENGTH};
  const lanesort_tensor keys = {data->keys, LANESORT_F32, 2, shape, NULL, device};
  const lanesort_tensor sorted = {data->sorted, LANESORT_F32, 2, shape, NULL, device};
  const lanesort_tensor indices = {data->indices, LANESORT_I64, 2, shape, NULL, device};
  const lanesort_status status = lanesort_sort(&keys, -1, &sorted, &indices, NULL);
  require(status == LANESORT_OK, lanesort_error_message());
}

/* Both of these return the seconds that one sort takes, once warm. */
static double run_on_cpu(batch *data) {
  sort_rows(data, lanesort_cpu());
  const double start = now();
  for (int run = 0; run < RUNS; run++) sort_rows(data, lanesort_cpu());
  return (now() - start) / RUNS;
}

#ifdef DEMO_CUDA
static void require_cuda(cudaError_t error) { require(!error, cudaGetErrorString(error)); }

static double run_on_gpu(batch *data) {
  void *copy = NULL;
  require_cuda(cudaMalloc(&copy, sizeof *data));
  require_cuda(cudaMemcpy(copy, data, sizeof *data, cudaMemcpyHostToDevice));
  sort_rows(copy, lanesort_cuda(0));
  require_cuda(cudaDeviceSynchronize());
  const double start = now();
  for (int run = 0; run < RUNS; run++) sort_rows(copy, lanesort_cuda(0));
  require_cuda(cudaDeviceSynchronize());
  const double seconds = (now() - start) / RUNS;
  require_cuda(cudaMemcpy(data, copy, sizeof *data, cudaMemcpyDeviceToHost));
  require_cuda(cudaFree(copy));
  return seconds;
}
#endif

/* Each key comes from its index, and the pairs (key, index) rise strictly: the one stable order. */
static void check_row(const float *keys, const float *sorted, const int64_t *indices) {
  for (int i = 0; i < LENGTH; i++) {
    require(indices[i] >= 0 && indices[i] < LENGTH && sorted[i] == keys[indices[i]],
            "an index does not lead to its key");
    if (i == 0) continue;
    require(sorted[i - 1] == sorted[i] ? indices[i - 1] < indices[i] : sorted[i - 1] < sorted[i],
            "a row is out of order");
  }
}

int main(void) {
  static batch data;
  uint32_t state = 1;
  for (int i = 0; i < COUNT; i++) {
    state = state * 1664525U + 1013904223U;
    data.keys[i] = (float)(state >> 16) / 256 - 128; /* coarse enough to tie */
  }

  char name[256];
  double (*run)(batch *) = run_on_cpu;
  if (lanesort_device_name(lanesort_cuda(0), name, sizeof name) != LANESORT_OK) {
    printf("No GPU: %s\n", lanesort_error_message());
    const lanesort_status status = lanesort_device_name(lanesort_cpu(), name, sizeof name);
    require(status == LANESORT_OK, lanesort_error_message());
  } else {
#ifdef DEMO_CUDA
    run = run_on_gpu;
#endif
  }

  const double seconds = run(&data);
  for (int start = 0; start < COUNT; start += LENGTH) {
    check_row(data.keys + start, data.sorted + start, data.indices + start);
  }
  printf("lanesort %s sorted %d rows of %d floats, with indices, on the %s (%s).\n",
         lanesort_version(), ROWS, LENGTH, run == run_on_cpu ? "CPU" : "GPU", name);
  printf("%.3f ms, %.0f million keys a second. The result is right.\n", 1e3 * seconds,
         1e-6 * COUNT / seconds);
  return 0;
}
