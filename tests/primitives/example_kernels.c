/* Launches the examples as they are. In the emulator, the few CUDA names that they use are
 * supplied. */
#include "platform.h"

#ifdef LS_EMULATOR
#include <string.h>

typedef struct dimensions {
  uint32_t x;
} dimensions;

#define __global__ static
#define blockIdx ((dimensions){ls_block()})
#define blockDim ((dimensions){ls_threads()})
#define threadIdx ((dimensions){ls_thread()})
#define __popc __builtin_popcount

static float __shfl_xor_sync(unsigned lanes, float x, int mask) {
  uint32_t bits;
  (void)lanes;
  memcpy(&bits, &x, sizeof bits);
  bits = ls_shuffle_xor(bits, (uint32_t)mask);
  memcpy(&x, &bits, sizeof x);
  return x;
}
#endif

#include "../../examples/primitives/router.cu"   /* NOLINT(bugprone-suspicious-include) */
#include "../../examples/primitives/sparsity.cu" /* NOLINT(bugprone-suspicious-include) */

#ifdef LS_EMULATOR
static void enter_choose_masks(const void *job) { choose_masks(*(const sparsity_job *)job); }
static void enter_route_tokens(const void *job) { route_tokens(*(const router_job *)job); }
#define ENTRY(kernel) ((const void *)enter_##kernel)
#else
#define ENTRY(kernel) ((const void *)(kernel))
#endif

enum { THREADS = 128 };

static void run(const void *kernel, const void *job, int threads, int variation) {
  const trial_launch what = {kernel, job,      (threads + THREADS - 1) / THREADS, THREADS, 0, 0,
                             0,      variation};
  device_run(what);
}

void run_sparsity(const float *weights, uint16_t *masks, int rows, int columns, int variation) {
  const sparsity_job job = {weights, masks, rows, columns};
  run(ENTRY(choose_masks), &job, rows * columns / 16, variation);
}

void run_router(const float *logits, float *weights, int *choices, int tokens, int experts, int k,
                int variation) {
  const router_job job = {logits, weights, choices, tokens, experts, k};
  run(ENTRY(route_tokens), &job, tokens * ROUTER_LANES, variation);
}
