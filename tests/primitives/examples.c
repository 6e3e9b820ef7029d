/* The two examples against plain loops that pick the best item again and again. Inputs come from a
 * coarse grid, so they have many ties and no near ones. */
#include <math.h>

#include "device.h"
#include "harness/random.h"
#include "suite.h"

static float *coarse_numbers(int count) {
  random_bits random = {next_seed()};
  float *numbers = device_allocate((size_t)count * sizeof *numbers);
  for (int i = 0; i < count; i++) numbers[i] = (float)(random_below(&random, 41) - 20) / 4;
  return numbers;
}

/* Returns the first of the greatest numbers, and strikes it out. */
static int take_greatest(float *numbers, int count) {
  int best = 0;
  for (int i = 1; i < count; i++) best = numbers[i] > numbers[best] ? i : best;
  numbers[best] = -INFINITY;
  return best;
}

static void sparsity_masks_are_the_greedy_ones(void) {
  enum { ROWS = 36, COLUMNS = 92, ACROSS = COLUMNS / 4, TILES = ROWS / 4 * ACROSS };
  float *weights = coarse_numbers(ROWS * COLUMNS);
  uint16_t *masks = device_allocate(TILES * sizeof *masks);
  run_sparsity(weights, masks, ROWS, COLUMNS, 0);
  for (int tile = 0; tile < TILES; tile++) {
    float sizes[16];
    int in_row[4] = {0}, in_column[4] = {0}, mask = 0;
    for (int i = 0; i < 16; i++) {
      sizes[i] = fabsf(weights[(tile / ACROSS * 4 + i / 4) * COLUMNS + tile % ACROSS * 4 + i % 4]);
    }
    for (int i = 0; i < 16; i++) {
      const int cell = take_greatest(sizes, 16);
      if (in_row[cell / 4] == 2 || in_column[cell % 4] == 2) continue;
      in_row[cell / 4]++, in_column[cell % 4]++;
      mask |= 1 << cell;
    }
    expect(masks[tile] == mask, "tile %d has mask %#x, not %#x", tile, masks[tile], mask);
  }
  device_free(weights);
  device_free(masks);
}

static void check_router(int tokens, int experts, int k, int variation) {
  float *logits = coarse_numbers(tokens * experts);
  float *weights = device_allocate((size_t)(tokens * k) * sizeof *weights);
  int *choices = device_allocate((size_t)(tokens * k) * sizeof *choices);
  describe("%d tokens, %d experts, k %d", tokens, experts, k);
  run_router(logits, weights, choices, tokens, experts, k, variation);
  for (int token = 0; token < tokens; token++) {
    const float *row = logits + token * experts;
    float left[128] = {0};
    double sum = 0;
    for (int i = 0; i < experts; i++) sum += expf(left[i] = row[i]);
    for (int i = token * k; i < (token + 1) * k; i++) {
      const int expert = take_greatest(left, experts);
      EXPECT(choices[i] == expert && fabs(weights[i] * sum / expf(row[expert]) - 1) < 1e-5);
    }
  }
  device_free(logits);
  device_free(weights);
  device_free(choices);
}

static void router_picks_the_likeliest_experts(void) {
  check_router(37, 128, 8, 0);
  check_router(9, 60, 4, 1);
  check_router(1, 8, 2, 2);
  check_router(5, 21, 21, 3);
}

const test example_tests[] = {QUICK_TEST(sparsity_masks_are_the_greedy_ones),
                              QUICK_TEST(router_picks_the_likeliest_experts),
                              {0}};
