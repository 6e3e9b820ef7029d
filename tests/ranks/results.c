/* Several ranks and quantiles, against the oracle. */
#include "ranks/suite.h"

static void draw_raggedness(ranks_case *c, random_bits *random, int64_t most) {
  c->ragged.kind = (raggedness)(1 + random_below(random, OFFSETS));
  c->ragged.relative_indices = (int)random_below(random, 2);
  if (c->ragged.kind != OFFSETS) return;
  const int64_t longest = random_size(random, most / 4);
  c->ragged.bands[0] = (band){random_below(random, 20), 0, 9};
  c->ragged.bands[1] = (band){1 + random_below(random, 3), longest / 2, longest};
  c->ragged.head = random_below(random, 3);
  c->ragged.status = (int)random_below(random, 2);
  if (!random_below(random, 4))
    c->ragged.fault = (offsets_fault)random_below(random, OFFSETS_FAULTS);
  c->shape = ragged_shape(&c->ragged);
  c->axis = 0;
}

ranks_case random_ranks_case(int64_t most) {
  random_bits random = {next_seed()};
  const lanesort_type type = RANDOM_ITEM(&random, key_types);
  const int64_t length = random_size(&random, most);
  const int64_t rows = random_size(&random, most / length < 40 ? most / length : 40);
  ranks_case c =
      ranks_rows_case(type, rows, length, random_size(&random, random_below(&random, 2) ? 3 : 40));
  if (!random_below(&random, 3)) {
    c.axis = (int32_t)random_below(&random, 3);
    c.shape = shape_with((tensor_shape){3, {2, rows / 4 + 1, 2}}, c.axis, length);
  }
  if (!random_below(&random, 3)) draw_raggedness(&c, &random, most);
  if (!random_below(&random, 3)) c.arrangement = (arrangement)random_below(&random, ARRANGEMENTS);
  c.input_layout = (layout)random_below(&random, LAYOUTS);
  c.output_layout = (layout)random_below(&random, BROADCAST);
  c.threads = (int32_t)random_below(&random, 4);
  c.own_workspace = !random_below(&random, 4);
  return c;
}

static void ranks_of_random_cases(void) {
  for (int i = 0; i < (quick_mode() ? 100 : 250) * backend.effort; i++)
    check_ranks(random_ranks_case(6000));
}

static void ranks_of_empty_rows_and_of_no_items(void) {
  for (int i = 0; i < 8; i++) {
    check_ranks(ranks_rows_case(key_types[i], 3, 0, 2));
    check_ranks(ranks_rows_case(key_types[i], 0, 5, 2));
    check_ranks(ranks_rows_case(key_types[i], 3, 5, 0));
  }
}

static void ranks_of_segments_when_there_are_no_keys(void) {
  for (int i = 0; i < 48; i++) {
    ranks_case c = ranks_rows_case(key_types[i % 8], 3, 1, i % 3 ? 2 : 20);
    c.ragged = (ragged_case){.kind = i / 8 % 2 ? LENGTHS_ALONE : OFFSETS, .bands = {{3, 0, 0}}};
    c.shape = ragged_shape(&c.ragged);
    c.axis = c.shape.rank - 1;
    check_ranks(c);
  }
}

static void ranks_of_long_lists(void) {
  for (int kth = 0; kth < 2; kth++) {
    ranks_case c = ranks_rows_case(LANESORT_F32, 3, 700, 300);
    c.source = LISTED;
    c.kth = kth;
    check_ranks(c);
  }
}

/* Few enough rows, and long enough, that blocks or threads share each. */
static void ranks_of_long_rows(void) {
  static const lanesort_type kinds[] = {LANESORT_F32, LANESORT_F64, LANESORT_BF16, LANESORT_I64,
                                        LANESORT_I8};
  for (int keys = RANDOM_BITS; keys < DISTRIBUTIONS; keys++) {
    for (int i = 0; i < 2; i++) {
      ranks_case c = ranks_rows_case(kinds[(keys + 3 * i) % COUNT_OF(kinds)], 1 + i,
                                     (i ? 35000 : 110000) + 10000 * backend.effort + keys,
                                     i ? 1 + keys % 6 : 16 - keys);
      c.keys = (distribution)keys;
      c.ragged.kind = keys % 4 ? WHOLE_ROWS : STARTS_AND_LENGTHS;
      c.threads = 4;
      c.card = keys % 3 ? H100_CARD : CONSUMER_CARD;
      check_ranks(c);
    }
  }
}

const test ranks_results[] = {QUICK_TEST(ranks_of_random_cases),
                              QUICK_TEST(ranks_of_empty_rows_and_of_no_items),
                              TEST(ranks_of_segments_when_there_are_no_keys),
                              QUICK_TEST(ranks_of_long_lists),
                              QUICK_TEST(ranks_of_long_rows),
                              {0}};
