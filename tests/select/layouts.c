/* Where the keys lie: axes, strides, alignment and windows; and cases drawn wholly at random. */
#include "select/suite.h"

static const lanesort_type widths[] = {LANESORT_U8, LANESORT_F16, LANESORT_F32, LANESORT_I64};

static void select_takes_any_axis_and_strides(void) {
  for (int path = 0; path < SELECT_PATHS; path++) {
    for (int kind = 1; kind < LAYOUTS; kind++) {
      if (backend.effort == 1 && path > 3 && (path + kind) % 4) continue;
      select_case c = any_outputs(path_case(widths[(path + kind / 2) % 4], path));
      c.axis = kind % 3;
      c.shape = path < 4 ? (tensor_shape){3, {2, 3, 2}} : (tensor_shape){3, {2, 1, 1}};
      c.shape.extents[c.axis] = paths[path].length;
      c.input_layout = (layout)kind;
      c.output_layout = (layout)((kind + path) % BROADCAST);
      c.kth = (c.seed >> 40 & 3) == 0;
      check_select(c);
    }
  }
}

/* Odd lengths move each later row to another offset, and the best keys are at a row's very ends. */
static void select_takes_data_at_every_offset(void) {
  static const int wide_loads[] = {0, 2, 5, 9};
  for (int w = 0; w < COUNT_OF(widths); w++) {
    for (int offset = 0; offset < 32 / types[widths[w]].width; offset++) {
      for (int i = 0; i < COUNT_OF(wide_loads); i++) {
        if (backend.effort == 1 && wide_loads[i] == 9 && offset % 8 != 1) continue;
        select_case c = path_case(widths[w], wide_loads[i]);
        c.shape.extents[1] += offset / 2;
        c.offset = offset;
        c.keys = RANDOM_BITS;
        c.arrangement = (arrangement)((c.seed >> 40) % (BEST_LAST + 1));
        check_select(c);
      }
    }
  }
}

static void select_takes_empty_tensors_and_every_rank(void) {
  static const tensor_shape shapes[] = {{0, {0}}, {1, {1}}, {1, {40}}, {2, {0, 9}}, {3, {4, 0, 9}}};
  for (int i = 0; i < COUNT_OF(shapes); i++) {
    for (int variant = 0; variant < 4; variant++) {
      select_case c = top_k_case(LANESORT_F32, 0, 0, variant == 3 ? 3 : variant == 1);
      c.shape = shapes[i];
      c.kth = variant == 2;
      c.ragged.kind = variant == 3 ? LENGTHS_ALONE : WHOLE_ROWS;
      check_select(c);
    }
  }
  check_select(top_k_case(LANESORT_F32, 3, 0, 0));
  for (int kth = 0; kth < 2; kth++) {
    select_case c = top_k_case(LANESORT_I16, 0, 0, 3);
    c.shape.rank = LANESORT_MAX_RANK;
    for (int i = 0; i < LANESORT_MAX_RANK; i++) c.shape.extents[i] = i == 13 ? 20 : 1 + !(i % 6);
    c.axis = 13;
    c.kth = kth;
    c.ragged.kind = STARTS_AND_LENGTHS;
    c.input_layout = c.output_layout = SCRAMBLED;
    check_select(c);
  }
}

static void select_keeps_to_each_rows_window(void) {
  for (int path = 0; path < SELECT_PATHS; path++) {
    const int variants = quick_mode() ? 1 : path < 4 || backend.effort > 1 ? 24 : 6;
    for (int variant = 0; variant < variants; variant++) {
      select_case c = any_outputs(path_case(widths[(path + variant / 3) % 4], path));
      c.shape.extents[0] += 2;
      c.ragged.kind = (raggedness)(WILD_WINDOWS - variant % 3);
      c.ragged.relative_indices = variant % 2;
      c.kth = variant % 5 == 4;
      if (variant % 4 == 3) c.input_layout = (layout)((c.seed >> 40) % LAYOUTS);
      check_select(c);
    }
  }
}

static void select_pads_short_rows_with_the_far_end_of_each_type(void) {
  static const int64_t shapes[][2] = {{0, 3}, {5, 9}, {20, 40}, {300, 301}, {10, 5000}};
  for (int t = 0; t < KEY_TYPES; t++) {
    for (int variant = 0; variant < 2 * COUNT_OF(shapes); variant++) {
      const int64_t *shape = shapes[variant / 2];
      select_case c = any_outputs(top_k_case(key_types[t], 3, shape[0], shape[1]));
      c.descending = variant % 2;
      c.ragged.kind = t % 2 ? WILD_WINDOWS : LENGTHS_ALONE;
      c.keys = SPECIALS; /* some of them tie with the padding, or come after it */
      c.kth = (c.seed >> 40 & 3) == 0;
      check_select(c);
    }
  }
  select_case c = kth_case(LANESORT_F32, 3, 50, INT64_MAX);
  c.ragged.kind = LENGTHS_ALONE;
  check_select(c);
}

select_case random_select_case(int64_t most) {
  random_bits random = {next_seed()};
  const int64_t length = random_size(&random, most), k = random_size(&random, length);
  select_case c = any_outputs(top_k_case(RANDOM_ITEM(&random, key_types), 0, 0, k));
  c.shape.rank = 1 + (int32_t)random_below(&random, 4);
  c.axis =
      c.shape.rank - 1 - (int32_t)(random_below(&random, 2) * random_below(&random, c.shape.rank));
  int64_t room = most / (length + 8) + 1;
  for (int32_t i = 0; i < c.shape.rank; i++) {
    c.shape.extents[i] = i == c.axis ? length : random_size(&random, room);
    if (i != c.axis) room /= c.shape.extents[i];
  }
  c.kth = !random_below(&random, 4);
  if (c.kth) c.k = random_below(&random, 2) ? k - 1 : length - k;
  if (!random_below(&random, 3))
    c.ragged.kind = (raggedness)(1 + random_below(&random, WILD_WINDOWS));
  if (c.ragged.kind && !random_below(&random, 4)) c.k += random_size(&random, length);
  c.ragged.relative_indices = (int)random_below(&random, 2);
  if (random_below(&random, 2)) c.keys = (distribution)random_below(&random, DISTRIBUTIONS);
  if (random_below(&random, 2)) c.arrangement = (arrangement)random_below(&random, ARRANGEMENTS);
  if (random_below(&random, 2)) c.input_layout = (layout)random_below(&random, LAYOUTS);
  if (random_below(&random, 2)) c.output_layout = (layout)random_below(&random, BROADCAST);
  c.threads = (int32_t)random_below(&random, 5);
  c.own_workspace = !random_below(&random, 3);
  return c;
}

static void select_agrees_with_the_oracle_on_small_random_cases(void) {
  for (int i = 0; i < (quick_mode() ? 40 : 300 * backend.effort); i++) {
    check_select(random_select_case(2000));
  }
}

static void select_agrees_with_the_oracle_on_large_random_cases(void) {
  for (int i = 0; i < 30 * backend.effort; i++) {
    check_select(random_select_case(50000L * backend.effort));
  }
}

const test select_layouts[] = {TEST(select_takes_any_axis_and_strides),
                               TEST(select_takes_data_at_every_offset),
                               TEST(select_takes_empty_tensors_and_every_rank),
                               QUICK_TEST(select_keeps_to_each_rows_window),
                               TEST(select_pads_short_rows_with_the_far_end_of_each_type),
                               QUICK_TEST(select_agrees_with_the_oracle_on_small_random_cases),
                               TEST(select_agrees_with_the_oracle_on_large_random_cases),
                               {0}};
