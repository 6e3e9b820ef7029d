/* The radix path, forced, so that short rows reach it. In the emulator a schedule that is not
 * forwards serves the lanes of an atomic out of order, which makes tiles fail their check. */
#include "sort/radix_plans.h"
#include "sort/suite.h"

static sort_case radix_case(lanesort_type type, int64_t rows, int64_t length, int outputs) {
  sort_case c = any_order(rows_case(type, rows, length, outputs));
  c.algorithm = LANESORT_ALGORITHM_RADIX;
  c.card = (test_card)(H100_CARD + c.seed / 3 % 3);
  return c;
}

static const struct {
  lanesort_type type;
  int outputs;
} kinds[] = {{LANESORT_F32, KEYS_OUT},
             {LANESORT_F32, KEYS_OUT | INDICES_64},
             {LANESORT_I64, KEYS_IN_PLACE},
             {LANESORT_F64, KEYS_IN_PLACE | VALUES_IN_PLACE | INDICES_32}};

static void radix_sorts_every_distribution(void) {
  for (int k = 0; k < COUNT_OF(kinds); k++) {
    for (int keys = 0; keys < DISTRIBUTIONS; keys++) {
      sort_case c =
          radix_case(kinds[k].type, 1 + keys % 2, 9001 * (int64_t)backend.effort, kinds[k].outputs);
      c.keys = (distribution)keys;
      check_sort(c);
    }
  }
}

static void radix_sorts_every_type(void) {
  static const int outputs[] = {KEYS_OUT, KEYS_IN_PLACE, INDICES_64, KEYS_IN_PLACE | VALUES_OUT};
  for (int type = 0; type < COUNT_OF(key_types); type++) {
    for (int i = 0; i < COUNT_OF(outputs); i++) {
      sort_case c =
          radix_case(key_types[type], 1, 8500 * (int64_t)backend.effort + type, outputs[i]);
      if (c.value_type) c.value_type = value_types[type % COUNT_OF(value_types)];
      c.keys = i % 2 ? SOME_SPECIALS : RANDOM_BITS;
      check_sort(c);
    }
  }
}

static void radix_agrees_with_the_oracle_on_random_cases(void) {
  for (int i = 0; i < 80 * backend.effort; i++) {
    sort_case c = random_case(20000L * backend.effort);
    if (shape_rows(c.shape, c.axis) > 8L * backend.effort) continue;
    c.algorithm = LANESORT_ALGORITHM_RADIX;
    check_sort(c);
  }
}

/* Every tile is a multiple of 512 keys. */
static void radix_takes_rows_that_end_at_the_edge_of_a_tile(void) {
  for (int k = 0; k < COUNT_OF(kinds); k++) {
    for (int64_t units = 7; units <= 32; units++) {
      const int64_t length =
          units * 512 + (backend.effort == 1 ? 0 : (int64_t)(next_seed() % 3) - 1);
      if (backend.effort == 1 && units % 4 != k) continue;
      sort_case c =
          radix_case(kinds[k].type, backend.effort > 2 ? 132 : 2, length, kinds[k].outputs);
      c.card = ONE_MULTIPROCESSOR_CARD;
      c.keys = RANDOM_BITS;
      check_sort(c);
    }
  }
}

static void radix_sorts_keys_that_call_for_each_plan(void) {
  static const int outputs[] = {KEYS_OUT, KEYS_IN_PLACE, INDICES_64,
                                KEYS_IN_PLACE | VALUES_IN_PLACE | INDICES_32};
  for (const radix_plan *plan = radix_plans; plan->name; plan++) {
    for (int i = 0; i < (quick_mode() ? 1 : COUNT_OF(outputs)); i++) {
      const int turn = (int)(plan - radix_plans) + i;
      plan_trial trial = {
          plan, radix_case(plan->type, 1, plan->length, outputs[turn % COUNT_OF(outputs)])};
      if (trial.c.value_type) trial.c.value_type = value_types[trial.c.seed % VALUE_TYPES];
      if (i == 1 && plan->length < 50000) trial.c.shape.extents[0] = 3;
      if (i == 2) trial.c.output_layout = (layout)(trial.c.seed % BROADCAST);
      trial.c.card = types[plan->type].width == 4 || i % 2 ? SCALED_CARD : H100_CARD;
      if (backend.effort > 1 && !quick_mode() && trial.c.value_type) {
        trial.c.shape.extents[0] = HYBRID_KEYS / plan->length;
        trial.c.card = H100_CARD;
      }
      check_plan(trial);
    }
  }
}

/* Rows of 16-bit keys are tallied from 2^18 keys. */
static void radix_counts_narrow_keys_alone(void) {
  for (int type = 0; type < KEY_TYPES; type++) {
    const int width = (int)types[key_types[type]].width;
    for (int i = 0; width <= 2 && i < 2 * backend.effort; i++) {
      sort_case c = radix_case(key_types[type], 1 + i % 2, (width == 1 ? 70001 : 262144) + 3 * i,
                               i % 2 ? KEYS_IN_PLACE : KEYS_OUT);
      c.input_layout = (layout)(next_seed() % LAYOUTS);
      if (type % 2) c.output_layout = (layout)(next_seed() % BROADCAST);
      check_sort(c);
    }
  }
}

/* An H100 takes large tiles once there is one for each multiprocessor. */
static void radix_reaches_every_kernel(void) {
  for (int k = 0; k < COUNT_OF(kinds); k++) {
    sort_case c = radix_case(kinds[k].type, 132, 100, kinds[k].outputs);
    c.keys = ANY_KEYS;
    check_sort(c);
    check_sort(radix_case(kinds[k].type, 1, 20000, kinds[k].outputs));
  }
  check_sort(radix_case(LANESORT_BF16, 1, 270000, KEYS_OUT));
}

/* Tiles take a whole multiprocessor once there are ten for each, and 32-bit keys alone get a
 * hybrid. */
static void radix_sorts_very_long_rows(void) {
  for (int k = 0; k < COUNT_OF(kinds); k++) {
    const int64_t length = types[kinds[k].type].width == 4 ? 236001 : 185001;
    sort_case c = radix_case(kinds[k].type, 1, length, kinds[k].outputs);
    c.card = SCALED_CARD;
    c.keys = RANDOM_BITS;
    check_sort(c);
  }
}

static void expect_about_one_copy(sort_case c, int64_t rows, int64_t length) {
  sort_run run;
  c.card = H100_CARD;
  sort_prepare(&run, c);
  const int64_t shape[] = {rows, length};
  for (int i = 0; i < SORT_OPERANDS; i++) {
    run.operands[i].view.shape = shape;
    run.operands[i].view.strides = NULL;
  }
  const int64_t carried =
      (int64_t)types[c.type].width + (c.value_type ? 4 : 0) + (c.outputs >= INDICES_64 ? 4 : 0);
  if (backend.device.kind == LANESORT_CUDA)
    EXPECT(sort_query(&run).bytes <= (size_t)(rows * length * carried * 11 / 10 + (4 << 20)));
  EXPECT(sort_query(&run).bytes <= sort_query(&run).bound);
  sort_release(&run);
}

static void radix_needs_little_more_workspace_than_one_copy(void) {
  for (int64_t length = 9000; length < 1 << 28; length = length * 3 / 2) {
    const int64_t rows = (1 << 28) / length;
    for (int k = 0; k < COUNT_OF(kinds); k++) {
      expect_about_one_copy(radix_case(kinds[k].type, 1, 1, kinds[k].outputs), rows, length);
    }
    expect_about_one_copy(radix_case(LANESORT_BF16, 1, 1, KEYS_OUT), rows, length);
    expect_about_one_copy(radix_case(LANESORT_U8, 1, 1, KEYS_OUT | INDICES_32), rows, length);
  }
}

const test sort_radix[] = {QUICK_TEST(radix_sorts_keys_that_call_for_each_plan),
                           TEST(radix_counts_narrow_keys_alone),
                           QUICK_TEST(radix_reaches_every_kernel),
                           QUICK_TEST(radix_sorts_very_long_rows),
                           TEST(radix_needs_little_more_workspace_than_one_copy),
                           TEST(radix_sorts_every_distribution),
                           TEST(radix_sorts_every_type),
                           TEST(radix_agrees_with_the_oracle_on_random_cases),
                           TEST(radix_takes_rows_that_end_at_the_edge_of_a_tile),
                           {0}};
