/* Many short rows, which a GPU gives a few lanes each or sorts; and strided axes, which it reads
 * across or first copies into rows. The card of one multiprocessor makes a few dozen rows many. */
#include "select/suite.h"

static const lanesort_type widths[] = {LANESORT_F32, LANESORT_I64, LANESORT_BF16, LANESORT_U8};

/* Rows along the first axis if `across`, and else along the last. */
static select_case crowded_case(lanesort_type type, int64_t length, int64_t k, int across) {
  select_case c = top_k_case(type, 37, length, k);
  c.card = SCALED_CARD;
  if (!across) return c;
  c.shape = (tensor_shape){2, {length, 37}};
  c.axis = 0;
  return c;
}

static void select_takes_many_rows_of_each_short_length(void) {
  static const int64_t lengths[] = {3, 16, 17, 32, 33, 64, 65, 128, 129, 256, 257, 512, 513};
  for (int i = 0; i < COUNT_OF(lengths); i++) {
    for (int variant = 0; variant < (quick_mode() ? 2 : 16); variant++) {
      const int64_t k = lengths[i] < 20 ? lengths[i] / 2 : 1 + (i + variant) % 10;
      select_case c =
          any_outputs(crowded_case(widths[variant % 4], lengths[i], k, variant / 4 % 2));
      c.kth = variant / 8;
      check_select(c);
    }
  }
}

/* A k that grows takes rows from a tournament to a sort, of which part or all is stored. */
static void select_takes_every_share_of_many_rows(void) {
  static const int64_t lengths[] = {1, 2, 11, 25, 64, 100, 300, 640, 641, 1500};
  int turn = 0;
  for (int i = 0; i < COUNT_OF(lengths); i++) {
    for (int eighths = 1; eighths <= 8; eighths += quick_mode() ? 6 : 1) {
      for (int kth = 0; kth < 2; kth++, turn++) {
        const int64_t k = (lengths[i] * eighths + 7) / 8 - kth;
        select_case c =
            any_outputs(crowded_case(widths[turn / 3 % 4], lengths[i], k, turn % 5 < 2));
        c.kth = kth;
        check_select(c);
      }
    }
  }
}

/* The greatest integers have the code that also stands for a key that is gone. */
static void select_keeps_ties_and_extremes_of_many_rows_in_order(void) {
  static const int64_t shapes[][2] = {{13, 8}, {30, 19}, {64, 41}, {100, 32}, {250, 20}};
  for (int t = 0; t < KEY_TYPES; t++) {
    for (int i = 0; i < 2 * COUNT_OF(shapes); i++) {
      select_case c = crowded_case(key_types[t], shapes[i / 2][0], shapes[i / 2][1], 0);
      c.keys = i % 2 ? SPECIALS : (distribution)((c.seed >> 40) % DISTRIBUTIONS);
      check_select(c);
    }
  }
}

static void select_keeps_to_the_windows_of_many_rows(void) {
  static const int64_t shapes[][2] = {{1, 3}, {9, 12}, {30, 30}, {64, 70}, {100, 100}, {400, 30}};
  for (int i = 0; i < COUNT_OF(shapes); i++) {
    for (int variant = 0; variant < (quick_mode() ? 1 : 24); variant++) {
      const lanesort_type type = variant < 12 ? widths[(i + variant) % 4] : LANESORT_I32;
      select_case c = any_outputs(crowded_case(type, shapes[i][0], shapes[i][1], variant % 5 == 1));
      c.ragged.kind = (raggedness)(WILD_WINDOWS - variant % 3);
      c.ragged.relative_indices = variant % 2;
      c.keys = SPECIALS;
      c.kth = variant % 7 == 3;
      if (c.kth) c.k /= 2;
      check_select(c);
    }
  }
}

static void select_takes_many_rows_on_several_axes_in_any_layout(void) {
  static const int64_t shapes[][2] = {{7, 2}, {40, 5}, {150, 9}, {40, 35}};
  for (int i = 0; i < COUNT_OF(shapes); i++) {
    for (int kind = 0; kind < 3 * LAYOUTS; kind++) {
      select_case c = any_outputs(crowded_case(widths[(i + kind / 2) % 4], 0, shapes[i][1], 0));
      c.axis = kind % 3;
      c.shape = (tensor_shape){3, {13, 5, 7}};
      c.shape.extents[c.axis] = shapes[i][0];
      c.input_layout = (layout)(kind / 3);
      c.output_layout = (layout)((kind + i) % BROADCAST);
      c.kth = (c.seed >> 40 & 3) == 0;
      check_select(c);
    }
  }
}

static void select_takes_a_long_strided_axis(void) {
  static const int64_t shapes[][4] = {
      {1, 5000, 2, 9}, {1, 700, 70, 3}, {3, 1300, 3, 600}, {1, 2049, 5, 40}, {2, 1025, 17, 1}};
  for (int i = 0; i < COUNT_OF(shapes); i++) {
    for (int variant = 0; variant < (quick_mode() ? 1 : 8); variant++) {
      const int64_t *n = shapes[i];
      select_case c = any_outputs(crowded_case(widths[(i + variant) % 4], 0, n[3], 0));
      c.shape = (tensor_shape){3, {n[0], n[1], n[2]}};
      c.axis = 1;
      c.kth = variant / 4;
      if (variant % 3 == 2) c.card = TINY_CARD;
      check_select(c);
    }
  }
}

const test select_short_rows[] = {QUICK_TEST(select_takes_many_rows_of_each_short_length),
                                  QUICK_TEST(select_takes_every_share_of_many_rows),
                                  TEST(select_keeps_ties_and_extremes_of_many_rows_in_order),
                                  QUICK_TEST(select_keeps_to_the_windows_of_many_rows),
                                  TEST(select_takes_many_rows_on_several_axes_in_any_layout),
                                  QUICK_TEST(select_takes_a_long_strided_axis),
                                  {0}};
