/* The part of a selection that differs between CPUs is how keys fall into lanes and groups, so
 * these trials vary the length, k and the number of ties, at each width of key. */
#include "cpu_select_trials.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cpu_segments.h"
#include "cpu_trial.h"

typedef struct key_type {
  lanesort_type type;
  int64_t width;
} key_type;

static const key_type key_types[] = {{LANESORT_I8, 1},  {LANESORT_F16, 2}, {LANESORT_F32, 4},
                                     {LANESORT_F64, 8}, {LANESORT_U32, 4}, {LANESORT_U64, 8}};

/* Whether top-k and item k - 1 agree with the sort of each segment; one that is all the keys goes
 * without offsets. */
static int agrees(const lanesort_tensor *keys, segments all, int64_t k, lanesort_options options) {
  const int64_t length = keys->shape[0], shape[] = {all.count, k}, offset_count = all.count + 1;
  int64_t *order = malloc((size_t)(length + all.count * (k + 1)) * sizeof *order);
  if (!order) return 0;
  int64_t *best = order + length, *last = best + all.count * k;
  const int ragged = all.count != 1 || all.lengths[0] != length;
  const lanesort_tensor offsets = {.data = all.starts, LANESORT_I64, 1, &offset_count};
  const lanesort_tensor sorted = {.data = order, LANESORT_I64, 1, &length};
  const lanesort_tensor top = {.data = best, LANESORT_I64, 1 + ragged, shape + !ragged};
  const lanesort_tensor kth = {.data = last, LANESORT_I64, ragged, shape};
  const lanesort_mode mode = options.descending ? LANESORT_LARGEST : LANESORT_SMALLEST;
  if (ragged) options.offsets = &offsets;
  int holds = !lanesort_sort(keys, 0, NULL, &sorted, &options) &&
              !lanesort_kth(keys, 0, k - 1, NULL, &kth, &options);
  options.descending = 0;
  holds = holds && !lanesort_top_k(keys, 0, k, mode, NULL, &top, &options);
  for (int64_t i = 0; holds && i < all.count; i++) {
    for (int64_t j = 0; j < k; j++) {
      holds &= best[i * k + j] == (j < all.lengths[i] ? order[all.starts[i] + j] : -1);
    }
    holds &= last[i] == best[i * k + k - 1];
  }
  free(order);
  return holds;
}

/* With a `mean` the row has segments of about that length. */
static void run_select_trial(uint64_t *state, int64_t length, int64_t mean, int threads) {
  const uint64_t seed = next_random(state),
                 choices = seed >> 16 & 1 ? UINT64_MAX : 1 + (seed >> 20) % 20;
  const key_type key = key_types[seed % 6];
  const int64_t k =
      1 + (int64_t)(next_random(state) % (uint64_t)(mean ? 2 * mean : length) >> (seed >> 8) % 12);
  char *data = malloc((size_t)(length * key.width));
  for (int64_t i = 0; data && i < length; i++) {
    uint64_t choice = next_random(state) % choices;
    const uint64_t bits = choice < 2 ? 0 - choice : next_random(&choice); /* a type's ends too */
    memcpy(data + i * key.width, &bits, (size_t)key.width);
  }
  const lanesort_tensor keys = {.data = data, key.type, 1, &length};
  const lanesort_options options = {.descending = (int32_t)(seed >> 63), .threads = threads};
  int64_t whole[] = {0, length};
  const segments all = mean ? draw_offsets(state, length, mean) : (segments){1, whole, whole + 1};
  if (!data || !agrees(&keys, all, k, options)) {
    printf("FAILED: selecting %lld of %lld keys of type %d on %d threads, seed %llx\n",
           (long long)k, (long long)length, key.type, threads, (unsigned long long)seed);
    exit(1);
  }
  if (mean) free(all.starts);
  free(data);
}

void test_select_lengths(void) {
  uint64_t state = 1;
  for (int64_t length = 1; length < 100000; length += 1 + length / 100) {
    for (int i = 0; i < (length < 3000 ? 8 : 1); i++) run_select_trial(&state, length, 0, 1);
  }
  for (int64_t mean = 1; mean < 8000; mean += 1 + mean / 16) {
    run_select_trial(&state, 2000 + 4 * mean, mean, 1);
  }
}

void test_select_teams(void) {
  uint64_t state = 2;
  for (int i = 0; i < 12; i++) run_select_trial(&state, i % 2 ? 600000 + i : 200000, 0, 2 + i % 3);
  for (int i = 0; i < 4; i++) run_select_trial(&state, 600000, 12 << 5 * i, 2 + i % 2);
}
