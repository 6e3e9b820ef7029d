/* Cases with every choice drawn at random, for the combinations that nobody thought to list. */
#include <pthread.h>

#include "sort/suite.h"

static tensor_shape random_shape(random_bits *random, int64_t most, int32_t *axis) {
  tensor_shape shape = {.rank = 1 + (int32_t)random_below(random, 4)};
  int64_t length = random_size(random, most);
  if (!random_below(random, 3)) length = next_threshold(length) + random_below(random, 3) - 1;
  *axis = random_below(random, 2) ? shape.rank - 1 : (int32_t)random_below(random, shape.rank);
  int64_t room = most / length + 1;
  for (int32_t i = 0; i < shape.rank; i++) {
    shape.extents[i] = i == *axis ? length : random_size(random, room);
    if (i != *axis) room /= shape.extents[i];
  }
  return shape;
}

static int random_outputs(random_bits *random) {
  if (!random_below(random, 4)) return random_below(random, 2) ? KEYS_OUT : KEYS_IN_PLACE;
  int outputs = (int)random_below(random, 3) * KEYS_OUT;
  if (random_below(random, 2)) outputs |= (int)random_below(random, 3) * VALUES_OUT;
  outputs |= (int)random_below(random, 3) * INDICES_64;
  return outputs ? outputs : INDICES_64;
}

sort_case random_case(int64_t most) {
  random_bits random = {next_seed()};
  const int outputs = random_outputs(&random);
  sort_case c = any_order(rows_case(RANDOM_ITEM(&random, key_types), 0, 0, outputs));
  if (c.value_type) c.value_type = RANDOM_ITEM(&random, value_types);
  c.shape = random_shape(&random, most, &c.axis);
  if (random_below(&random, 2)) c.keys = (distribution)random_below(&random, DISTRIBUTIONS);
  if (random_below(&random, 2)) c.input_layout = (layout)random_below(&random, LAYOUTS);
  if (random_below(&random, 2)) c.output_layout = (layout)random_below(&random, BROADCAST);
  if (!random_below(&random, 5)) c.algorithm = LANESORT_ALGORITHM_MERGE_PATH;
  c.threads = (int32_t)random_below(&random, 5);
  c.own_workspace = !random_below(&random, 3);
  return c;
}

static void sort_agrees_with_the_oracle_on_small_random_cases(void) {
  for (int i = 0; i < (quick_mode() ? 80 : 600 * backend.effort); i++) {
    check_sort(random_case(3000));
  }
}

static void sort_agrees_with_the_oracle_on_large_random_cases(void) {
  for (int i = 0; i < 60 * backend.effort; i++) check_sort(random_case(40000L * backend.effort));
}

/* ---- Many callers at once ---- */

enum { CALLERS = 8, CALLS_EACH = 10 };

typedef struct caller {
  pthread_t thread;
  pthread_barrier_t *together;
  int32_t number;
  sort_case cases[CALLS_EACH];
} caller;

static void *call_repeatedly(void *argument) {
  const caller *self = argument;
  for (int i = 0; i < CALLS_EACH; i++) {
    sort_run run;
    sort_prepare(&run, self->cases[i]);
    pthread_barrier_wait(self->together);
    if (expect_ok(sort_call(&run))) sort_verify(&run);

    /* Every thread fails in its own way, and then reads its own message. */
    static const char *const axes[CALLERS] = {"50", "51", "52", "53", "54", "55", "56", "57"};
    run.c.axis = 50 + self->number;
    const lanesort_status status = sort_call(&run);
    pthread_barrier_wait(self->together);
    expect_error(status, LANESORT_ERROR_ARGUMENT, axes[self->number]);
    sort_release(&run);
  }
  return NULL;
}

static void sort_is_safe_from_many_threads(void) {
  static caller callers[CALLERS];
  pthread_barrier_t together;
  pthread_barrier_init(&together, NULL, CALLERS);
  for (int32_t t = 0; t < CALLERS; t++) {
    callers[t] = (caller){.together = &together, .number = t};
    for (int i = 0; i < CALLS_EACH; i++) {
      callers[t].cases[i] = random_case(backend.effort == 1 ? 5000 : 400000);
    }
    if (pthread_create(&callers[t].thread, NULL, call_repeatedly, &callers[t])) {
      abandon_test("cannot start a thread");
    }
  }
  for (int t = 0; t < CALLERS; t++) pthread_join(callers[t].thread, NULL);
  pthread_barrier_destroy(&together);
}

const test sort_properties[] = {QUICK_TEST(sort_agrees_with_the_oracle_on_small_random_cases),
                                TEST(sort_agrees_with_the_oracle_on_large_random_cases),
                                TEST(sort_is_safe_from_many_threads),
                                {0}};
