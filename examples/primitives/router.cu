/* A mixture-of-experts router in one kernel: the softmax of each token's logits, and then its k
 * most likely experts. Sixteen lanes share a token, so nothing goes through memory in between, and
 * experts that tie are taken in their order. */
#include <math.h>

enum { ROUTER_LANES = 16, ROUTER_ITEMS = 8 };

#define LANESORT_NAME experts
#define LANESORT_KEY float
#define LANESORT_ITEMS ROUTER_ITEMS
#define LANESORT_LANES ROUTER_LANES
#include <lanesort/warp.h>

typedef struct router_job {
  const float *logits;    /* tokens x experts */
  float *weights;         /* tokens x k */
  int *choices;           /* tokens x k */
  int tokens, experts, k; /* k <= experts <= 128 */
} router_job;

/* Launch ROUTER_LANES threads for each token, in blocks of whole warps. */
__global__ void route_tokens(router_job job) {
  const size_t thread = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  const int first = (int)(thread % ROUTER_LANES) * ROUTER_ITEMS;
  /* Lanes past the last token must still take part, with nothing valid. */
  const int present = thread / ROUTER_LANES < (size_t)job.tokens, valid = present ? job.experts : 0;
  const size_t token = present ? thread / ROUTER_LANES : 0;

  float keys[ROUTER_ITEMS], most = -INFINITY, sum = 0;
  experts_load_keys(keys, job.logits + token * job.experts, valid, LANESORT_BLOCKED);
  for (int i = 0; i < ROUTER_ITEMS; i++) most = first + i < valid ? fmaxf(most, keys[i]) : most;
  for (int m = 1; m < ROUTER_LANES; m *= 2) most = fmaxf(most, __shfl_xor_sync(~0u, most, m));
  for (int i = 0; i < ROUTER_ITEMS; i++) {
    keys[i] = first + i < valid ? expf(keys[i] - most) : 0;
    sum += keys[i];
  }
  for (int m = 1; m < ROUTER_LANES; m *= 2) sum += __shfl_xor_sync(~0u, sum, m);
  for (int i = 0; i < ROUTER_ITEMS; i++) keys[i] /= sum;

  int indices[ROUTER_ITEMS];
  const int count = present ? job.k : 0;
  experts_top_k(keys, indices, valid, job.k, LANESORT_DESCENDING);
  experts_store_keys(job.weights + token * job.k, keys, count, LANESORT_BLOCKED);
  experts_store_indices(job.choices + token * job.k, indices, count, LANESORT_BLOCKED);
}
