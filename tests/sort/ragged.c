/* Ragged sorts. A GPU packs segments of up to 32 keys, sorts longer ones on chip by classes of a
 * power of two, and gives those past its longest tile to the sample sort or the radix sort. */
#include "sort/radix_plans.h"
#include "sort/suite.h"

enum { PACKED = 32, LONG = 16385 }; /* the second is past every tile */

static const struct {
  lanesort_type type;
  int outputs;
} kinds[] = {{LANESORT_F32, KEYS_OUT},
             {LANESORT_U32, KEYS_OUT | VALUES_OUT | INDICES_64},
             {LANESORT_F64, KEYS_IN_PLACE | INDICES_32},
             {LANESORT_I64, KEYS_IN_PLACE},
             {LANESORT_F32, KEYS_IN_PLACE | VALUES_IN_PLACE},
             {LANESORT_BF16, INDICES_64}};

/* Draws what should not matter to the path: margins, status word, kind of indices and of values. */
static sort_case any_trimmings(lanesort_type type, int outputs, ragged_case ragged) {
  random_bits random = {next_seed()};
  if (!ragged.head && random_below(&random, 2)) ragged.head = random_size(&random, 100);
  if (!ragged.tail && random_below(&random, 2)) ragged.tail = random_size(&random, 100);
  ragged.status = ragged.kind == OFFSETS && random_below(&random, 2);
  ragged.relative_indices = !random_below(&random, 3);
  sort_case c = segments_case(type, outputs, ragged);
  if (c.value_type) c.value_type = RANDOM_ITEM(&random, value_types);
  c.threads = (int32_t)random_below(&random, 5);
  c.own_workspace = !random_below(&random, 4);
  return c;
}

static sort_case kind_case(int turn, ragged_case ragged) {
  turn %= COUNT_OF(kinds);
  return any_trimmings(kinds[turn].type, kinds[turn].outputs, ragged);
}

/* Short and middling segments, and perhaps a long one. */
static ragged_case mix(raggedness kind, int with_long) {
  if (kind != OFFSETS && with_long)
    return (ragged_case){kind, .bands = {{1, 0, PACKED}, {1, 33, 700}, {1, LONG, LONG + 999}}};
  return (ragged_case){kind,
                       .bands = {{20, 0, PACKED}, {4, 33, 300}, {with_long, LONG, LONG + 999}}};
}

static void ragged_gives_the_known_answer(void) {
  static const uint64_t keys[] = {9, 5, 3, 5, 8, 7, 1, 0}, offsets[] = {1, 4, 4, 6};
  static const uint64_t sorted[] = {9, 3, 5, 5, 7, 8, 1, 0};
  static const uint64_t indices[][8] = {{0, 2, 1, 3, 5, 4, 6, 7}, {0, 1, 0, 2, 1, 0, 6, 7}};
  for (int relative = 0; relative < 2; relative++) {
    const ragged_case ragged = {OFFSETS, .bands = {{3, 0, 0}}, .tail = 8,
                                .relative_indices = relative};
    sort_case c = segments_case(LANESORT_I32, KEYS_OUT | INDICES_64, ragged);
    c.descending = 0;
    sort_run run;
    sort_prepare(&run, c);
    row_write(tensor_row(&run.keys, 0, 0), keys, COUNT_OF(keys));
    row_write(tensor_row(&run.ragged.offsets, 0, 0), offsets, COUNT_OF(offsets));
    tensor_upload(&run.keys);
    ragged_upload(&run.ragged);
    sort_call_and_verify(&run);
    row_write(tensor_row(&run.keys_out, 0, 0), sorted, COUNT_OF(keys));
    row_write(tensor_row(&run.indices_out, 0, 0), indices[relative], COUNT_OF(keys));
    sort_matches_images(&run);
    sort_release(&run);
  }
}

static void ragged_sorts_short_segments(void) {
  static const band bands[] = {{1, 1, 1},   {700, 0, 1},  {500, 2, 2},  {300, 0, 4}, {200, 0, 16},
                               {90, 0, 32}, {70, 32, 32}, {60, 31, 33}, {3, 0, 32}};
  for (int b = 0; b < COUNT_OF(bands); b++) {
    for (int k = 0; k < COUNT_OF(kinds); k++) {
      ragged_case ragged = {(b + k) % 3 ? OFFSETS : STARTS_AND_LENGTHS, .bands = {bands[b]}};
      if (k % 2) ragged.bands[0].count *= (int64_t)backend.effort * backend.effort;
      check_sort(kind_case(k, ragged));
    }
  }
}

/* Neighbours that average a few dozen keys or more are joined into runs, of up to 1,024 keys. */
static void ragged_sorts_neighbouring_segments_together(void) {
  static const ragged_case mixes[] = {
      {OFFSETS, .bands = {{300, 0, 64}}},
      {OFFSETS, .bands = {{256, 32, 32}}},
      {OFFSETS, .bands = {{600, 0, 1}, {24, 500, 1030}}},
      {OFFSETS, .bands = {{130, 1, 200}, {3, 1023, 1025}, {1, 3000, 3000}, {1, LONG, LONG}}},
      {OFFSETS, .bands = {{254, 0, 0}, {2, 5, 9}, {300, 0, 0}, {20, 512, 512}}, .in_order = 1}};
  static const distribution keys[] = {ANY_KEYS, NUMBERS, OUTLIER, FEW_VALUES, SPECIALS, NEAR_TIES};
  for (int i = 0; i < COUNT_OF(mixes) * (quick_mode() ? 2 : KEY_TYPES); i++) {
    static const int outputs[] = {INDICES_32, KEYS_IN_PLACE | VALUES_IN_PLACE,
                                  KEYS_OUT | VALUES_OUT | INDICES_64};
    const ragged_case mix = mixes[i % COUNT_OF(mixes)];
    sort_case c = i < COUNT_OF(mixes)
                      ? kind_case(2 + i % 2, mix)
                      : any_trimmings(key_types[i / COUNT_OF(mixes)], outputs[i % 3], mix);
    c.keys = keys[i % COUNT_OF(keys)];
    check_sort(c);
  }
}

static void ragged_sorts_lengths_round_each_power_of_two(void) {
  for (int64_t limit = PACKED, turn = 0; limit <= 32768; limit *= 2, turn++) {
    for (int k = 0; k < COUNT_OF(kinds); k++) {
      if (backend.effort == 1 && limit > 1024 && (limit > 16384 || (turn + k) % 2)) continue;
      const int64_t more = limit > 1024 ? backend.effort - 1 : 3 * (int64_t)backend.effort;
      const ragged_case ragged = {
          k == turn % 5 ? STARTS_AND_LENGTHS : OFFSETS,
          .bands = {{1, limit, limit}, {1, limit + 1, limit + 1}, {more, limit / 2, limit - 1}}};
      sort_case c = kind_case(k, ragged);
      if (limit > 4096) c.card = ONE_MULTIPROCESSOR_CARD;
      check_sort(c);
    }
  }
}

static void ragged_sorts_short_middle_and_long_segments_at_once(void) {
  const ragged_case ragged = {OFFSETS, .bands = {{100, 0, PACKED},
                                                 {12, 33, 256},
                                                 {4, 257, 1024},
                                                 {1, 1025, 2048},
                                                 {1, 2049, 4096},
                                                 {1, 4097, 8192},
                                                 {1, 8193, 16384},
                                                 {2, LONG, 20000}}};
  for (int k = 0; k < (quick_mode() ? 4 : COUNT_OF(kinds) * backend.effort); k++)
    check_sort(kind_case(k, ragged));
  for (int k = 0; k < 3; k++) check_sort(kind_case(k, mix(STARTS_AND_LENGTHS, 1)));
  check_sort(any_trimmings(LANESORT_BF16, KEYS_OUT | INDICES_32, mix(OFFSETS, 1))); /* by radix */
}

static void ragged_sorts_several_long_segments(void) {
  for (int keys = 0; keys < DISTRIBUTIONS; keys++) {
    if (backend.effort == 1 && keys % 3) continue;
    const ragged_case ragged = {keys % 4 == 1 ? LENGTHS_ALONE : OFFSETS,
                                .bands = {{2L * backend.effort, LONG, LONG + 600},
                                          {1, LONG, 33000L * backend.effort},
                                          {2, 0, 40}}};
    sort_case c = kind_case(keys + keys / COUNT_OF(kinds), ragged);
    c.keys = (distribution)keys;
    check_sort(c);
  }
}

static void ragged_sorts_long_segments_that_call_for_each_radix_plan(void) {
  static const int outputs[] = {KEYS_OUT, INDICES_64, KEYS_IN_PLACE | VALUES_IN_PLACE | INDICES_32,
                                KEYS_IN_PLACE};
  for (const radix_plan *plan = radix_plans; plan->name; plan++) {
    for (int i = 0; i < (backend.effort == 1 ? 1 : COUNT_OF(outputs)); i++) {
      const int turn = ((int)(plan - radix_plans) + i + 1) % COUNT_OF(outputs);
      const int64_t length = plan->length < LONG ? LONG : plan->length;
      if (backend.effort == 1 && length > 50000) continue;
      const int64_t count = backend.effort > 2 && turn == 2 ? HYBRID_KEYS / length + 1 : 1;
      const ragged_case ragged = {
          OFFSETS,
          .bands = {{count, length, length}, {length < 25000 || i, LONG, length}, {5, 0, 50}}};
      plan_trial trial = {plan, any_trimmings(plan->type, outputs[turn], ragged)};
      if (trial.c.seed >> 40 & 3) trial.c.descending = 0;
      trial.c.card = ONE_MULTIPROCESSOR_CARD;
      check_plan(trial);
      trial.c.card = RADIX_SEGMENTS_CARD;
      check_plan(trial);
    }
  }
}

static void ragged_sorts_every_type(void) {
  static const int outputs[] = {KEYS_OUT, INDICES_64, KEYS_IN_PLACE | VALUES_OUT};
  for (int t = 0; t < KEY_TYPES; t++) {
    for (int i = 0; i < COUNT_OF(outputs); i++) {
      const int with_long = backend.effort > 1 || i == t % 3;
      sort_case c = any_trimmings(key_types[t], outputs[i], mix(OFFSETS, with_long));
      c.keys = (t + i) % 2 ? SPECIALS : ANY_KEYS; /* some specials tie with padding */
      check_sort(c);
    }
  }
}

static void ragged_writes_any_set_of_outputs_and_values_of_every_width(void) {
  for (int set = 1; set < 27; set++) {
    const int outputs = set % 3 * KEYS_OUT | set / 3 % 3 * VALUES_OUT | set / 9 * INDICES_64;
    for (int i = 0; i < (backend.effort == 1 ? 2 : VALUE_TYPES); i++) {
      const ragged_case ragged =
          mix(i % 2 ? WILD_WINDOWS : OFFSETS, backend.effort > 1 || (!i && set % 4 == 2));
      sort_case c = any_trimmings((set + i) % 4 ? LANESORT_F32 : LANESORT_I64, outputs, ragged);
      if (c.value_type) c.value_type = value_types[(set + set / 4 + i) % VALUE_TYPES];
      check_sort(c);
    }
  }
}

static void ragged_takes_any_axis_and_strides(void) {
  for (int i = 0; i < 4 * LAYOUTS * backend.effort; i++) {
    const int with_long = backend.effort > 1 ? i / LAYOUTS % 4 < 2 : i % 5 == 0;
    sort_case c = kind_case(i / 2, mix((i + i / LAYOUTS) % 2 ? OFFSETS : WILD_WINDOWS, with_long));
    c.input_layout = (layout)(i % LAYOUTS);
    c.output_layout = (layout)(i % BROADCAST);
    if (c.ragged.kind != OFFSETS) {
      const int64_t length = c.shape.extents[1];
      c.axis = i % 3;
      c.shape = with_long ? (tensor_shape){3, {2, 1, 2}} : (tensor_shape){3, {4, 3, 5}};
      c.shape.extents[c.axis] = length;
    }
    check_sort(c);
  }
}

static void ragged_takes_empty_segments_and_none(void) {
  static const ragged_case cases[] = {
      {.kind = OFFSETS},
      {OFFSETS, .tail = 50},
      {OFFSETS, .head = 50},
      {OFFSETS, .bands = {{1, 0, 0}}},
      {OFFSETS, .bands = {{300, 0, 0}}},
      {OFFSETS, .bands = {{3000, 0, 0}}, .head = 7, .tail = 9},
      {OFFSETS, .bands = {{2100, 0, 0}, {2, 1, 9}, {4100, 0, 0}, {1, 40, 99}, {1100, 0, 0}},
       .in_order = 1},
      {OFFSETS, .bands = {{5000, 0, 0}, {9, 1, 50}}},
      {OFFSETS, .bands = {{600, 0, 0}, {1, LONG, LONG}, {600, 0, 0}}, .in_order = 1},
      {LENGTHS_ALONE, .tail = 5},
      {STARTS_AND_LENGTHS, .bands = {{4, 0, 0}}},
      {STARTS_AND_LENGTHS, .bands = {{300, 0, 0}}, .tail = 5}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    for (int k = 0; k < 3; k++) {
      sort_case c = segments_case(kinds[k].type, kinds[k].outputs, cases[i]);
      c.ragged.status = c.ragged.kind == OFFSETS && k;
      check_sort(c);
    }
  }
}

/* As when a buffer is sorted in place up to a count that only the device knows. */
static void ragged_copies_long_margins_through(void) {
  static const int64_t lengths[] = {5, 3000, LONG + 100};
  for (int i = 0; i < 6 * backend.effort; i++) {
    const int64_t length = lengths[i % 3] * (i < 6 ? 1 : backend.effort);
    const ragged_case ragged = {(raggedness)(OFFSETS - i % 4), .bands = {{1, length, length}},
                                .head = i % 2 * 9001L, .tail = 20011L * backend.effort};
    sort_case c = kind_case(i + i / 6, ragged);
    if (c.ragged.kind == LENGTHS_ALONE) c.shape = shape_without(c.shape, 0);
    check_sort(c);
  }
}

static void ragged_sorts_random_windows(void) {
  for (int i = 0; i < (quick_mode() ? 12 : 80 * backend.effort); i++) {
    sort_case c = random_case(i % 10 == 9 ? 30000L * backend.effort : 1500);
    c.ragged = (ragged_case){(raggedness)(WILD_WINDOWS - i % 3), .favourite = PACKED,
                             .relative_indices = i % 2, .seed = next_seed()};
    if (i == 7) c.shape = (tensor_shape){0}, c.axis = 0;
    check_sort(c);
  }
}

static void ragged_sorts_random_segments(void) {
  for (int i = 0; i < (quick_mode() ? 12 : 60 * backend.effort); i++) {
    sort_case c = random_case(1);
    random_bits random = {next_seed()};
    const int64_t room = i % 10 == 9 ? 20000L * backend.effort * backend.effort : 1500;
    c.ragged = any_trimmings(c.type, c.outputs, (ragged_case){.kind = OFFSETS}).ragged;
    c.ragged.in_order = i % 2;
    for (int b = 0; b <= i % 4; b++) {
      const int64_t most = random_size(&random, room);
      c.ragged.bands[b] = (band){random_size(&random, room / most), b % 2 * most, most};
    }
    c.shape = ragged_shape(&c.ragged);
    c.axis = 0;
    c.algorithm = (lanesort_algorithm)(i % 7 % 3);
    check_sort(c);
  }
}

const test sort_ragged[] = {QUICK_TEST(ragged_gives_the_known_answer),
                            TEST(ragged_sorts_short_segments),
                            QUICK_TEST(ragged_sorts_neighbouring_segments_together),
                            TEST(ragged_sorts_lengths_round_each_power_of_two),
                            QUICK_TEST(ragged_sorts_short_middle_and_long_segments_at_once),
                            TEST(ragged_sorts_several_long_segments),
                            TEST(ragged_sorts_long_segments_that_call_for_each_radix_plan),
                            TEST(ragged_sorts_every_type),
                            TEST(ragged_writes_any_set_of_outputs_and_values_of_every_width),
                            TEST(ragged_takes_any_axis_and_strides),
                            QUICK_TEST(ragged_takes_empty_segments_and_none),
                            TEST(ragged_copies_long_margins_through),
                            QUICK_TEST(ragged_sorts_random_windows),
                            QUICK_TEST(ragged_sorts_random_segments),
                            {0}};
