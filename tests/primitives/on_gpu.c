/* The primitives on CUDA device 0, in blocks of one, two and three dimensions. */
#include <cuda_runtime_api.h>

#include "device.h"
#include "suite.h"

static void must(cudaError_t error) {
  if (error != cudaSuccess) abandon_test(cudaGetErrorString(error));
}

void *device_allocate(size_t bytes) {
  void *memory;
  must(cudaMallocHost(&memory, bytes));
  return memory;
}

void device_free(void *memory) { must(cudaFreeHost(memory)); }

void device_run(trial_launch what) {
  const unsigned dimensions = what.any_shape ? (unsigned)what.variation % 3 + 1 : 1;
  const unsigned y = dimensions > 1 ? 4 : 1, z = dimensions > 2 ? 2 : 1;
  const dim3 grid = {(unsigned)what.blocks, 1, 1}, block = {(unsigned)what.threads / y / z, y, z};
  void *arguments[] = {(void *)what.params};
  must(cudaLaunchKernel(what.kernel, grid, block, arguments, what.shared_bytes, NULL));
  must(cudaDeviceSynchronize());
}

int main(int argc, char **argv) {
  (void)argc;
  const test *const lists[] = {thread_tests, team_tests, example_tests, NULL};
  const cudaError_t error = cudaSetDevice(0);
  return run_suite("primitives on the GPU", lists, error ? cudaGetErrorString(error) : NULL, argv);
}
