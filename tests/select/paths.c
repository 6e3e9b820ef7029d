/* Every way of selecting, on every type and kind of row, and on both sides of its limits. */
#include <stdlib.h>

#include "select/suite.h"

const select_path paths[SELECT_PATHS] = {
    {9, 61, 4, ANY_CARD},                  /* a warp a row */
    {3, 1000, 32, ANY_CARD},               /* the same, at its largest */
    {2, 1500, 100, ANY_CARD},              /* a block a row, in one chunk */
    {2, 3000, 700, ANY_CARD},              /* the same, with the result sorted on chip */
    {2, 9000, 1500, TINY_CARD},            /* several chunks, with the result merged */
    {2, 12000, 20, H100_CARD},             /* group minima, on few rows */
    {3, 9000, 5, ONE_MULTIPROCESSOR_CARD}, /* and on many */
    {3, 70000, 9, SCALED_CARD},            /* whose blocks may be several to a row */
    {1, 20000, 3, TINY_CARD},              /* several levels of them, on a small card */
    {1, 34000, 300, SMALL_BUCKETS_CARD},   /* one level, with the result sorted on chip */
    {2, 26000, 9500, H100_CARD},           /* few keys, which are all sorted */
    {1, 52000, 9500, CONSUMER_CARD}};      /* a row split across blocks */

static const lanesort_type one_of_each_width[] = {LANESORT_F32, LANESORT_BF16, LANESORT_F64,
                                                  LANESORT_I8};

static lanesort_type nth_width(int n) { return one_of_each_width[n % 4]; }

select_case path_case(lanesort_type type, int path) {
  select_case c = top_k_case(type, paths[path].rows, paths[path].length, paths[path].k);
  c.card = paths[path].card;
  return c;
}

select_case any_outputs(select_case c) {
  static const int outputs[] = {KEYS_OUT, INDICES_64, INDICES_32, KEYS_OUT | INDICES_64,
                                KEYS_OUT | INDICES_32};
  random_bits random = {~c.seed};
  c.outputs = RANDOM_ITEM(&random, outputs);
  c.unsorted = !random_below(&random, 4);
  return c;
}

/* The emulator takes one in `share` of a family's cases, and real devices all. */
static void check_some(select_case c, uint64_t share) {
  if (backend.effort > 1 || (c.seed >> 8) % share == 0) check_select(c);
}

static void select_reaches_every_path_at_every_width(void) {
  for (int path = 0; path < SELECT_PATHS; path++) {
    for (int width = 0; width < 4; width++) check_select(path_case(nth_width(width), path));
  }
  for (int width = 0; width < 4; width++) {
    check_select(kth_case(nth_width(width), 1, 52000, 26000));
    select_case split = path_case(nth_width(width), SELECT_PATHS - 1);
    split.unsorted = 1; /* or a large card would sort the row */
    check_select(split);
  }
}

static void select_follows_the_order_of_every_type(void) {
  for (int t = 0; t < KEY_TYPES; t++) {
    const int rules = types[key_types[t]].kind == FLOATING ? 3 : 1;
    for (int order = 0; order < 2 * rules; order++) {
      for (int path = 0; path < SELECT_PATHS; path++) {
        select_case c = any_outputs(path_case(key_types[t], path));
        c.descending = order % 2;
        c.nan = (lanesort_nan)(order / 2);
        c.keys = c.seed >> 40 & 1 ? SPECIALS : SOME_SPECIALS;
        c.kth = (c.seed >> 41 & 3) == 0;
        check_some(c, path < 3 ? 1 : 8);
      }
    }
  }
}

static void select_is_exact_on_hard_rows(void) {
  for (int path = 0; path < SELECT_PATHS; path++) {
    for (int kind = 1; kind < DISTRIBUTIONS + ARRANGEMENTS - 1; kind++) {
      for (int width = 0; width < 3; width++) {
        select_case c = path_case(nth_width(width), path);
        c.keys = kind < DISTRIBUTIONS ? (distribution)kind : NUMBERS;
        c.arrangement = kind < DISTRIBUTIONS ? AS_DRAWN : (arrangement)(kind - DISTRIBUTIONS + 1);
        if (path < 3 || width == (path + kind) % 3 || backend.effort > 1) check_select(c);
      }
    }
  }
}

/* A cut that holds most of a row settles early if its keys share their lowest bits. Here three
 * values do, and may be joined by one key that does not: the last one wanted. */
static void select_across_blocks_tells_ties_from_near_ties(void) {
  enum { THIRD = 47000, LENGTH = 3 * THIRD };
  static const int strays[] = {0, 1, LENGTH / 2 + 1, LENGTH - 2}; /* the first is none */
  uint64_t *keys = host_allocate(LENGTH, sizeof *keys);
  for (int turn = 0; turn < 4 * COUNT_OF(strays); turn++) {
    const lanesort_type type = turn % 2 ? LANESORT_I64 : LANESORT_I32;
    select_case c =
        turn / 2 % 2 ? kth_case(type, 1, LENGTH, THIRD) : top_k_case(type, 1, LENGTH, THIRD + 1);
    c.card = H100_CARD;
    c.descending = 0;
    c.unsorted = !c.kth;
    for (int i = 0; i < LENGTH; i++)
      keys[i] = 0x12300355 + i % 3 * 0x4000 - (i && i == strays[turn / 4]);
    select_run run;
    select_prepare(&run, c);
    row_write(tensor_row(&run.keys, c.axis, 0), keys, LENGTH);
    tensor_upload(&run.keys);
    select_call_and_verify(&run);
    select_release(&run);
  }
  free(keys);
}

static void select_gives_each_set_of_outputs_sorted_or_not(void) {
  static const int outputs[] = {KEYS_OUT, INDICES_64, INDICES_32, KEYS_OUT | INDICES_32};
  for (int path = 0; path < SELECT_PATHS; path++) {
    for (int variant = 0; variant < 12; variant++) {
      select_case c = path_case(nth_width(path + variant), path);
      c.outputs = outputs[variant % 4];
      c.unsorted = variant / 4 == 1;
      c.kth = variant / 4 == 2;
      check_some(c, path < 4 ? 1 : 3);
    }
  }
}

static void select_takes_every_k_of_short_rows(void) {
  static const int64_t lengths[] = {1, 2, 7, 33, 70};
  for (int i = 0; i < COUNT_OF(lengths); i++) {
    for (int64_t k = 0; k <= lengths[i]; k++) {
      check_select(top_k_case(nth_width((int)k), 5, lengths[i], k));
      if (k < lengths[i]) check_select(kth_case(nth_width((int)k + 1), 5, lengths[i], k));
    }
  }
}

/* Limits lie at powers of two, of the length, of k and of their ratio. */
static void select_holds_on_both_sides_of_each_limit(void) {
  static const int64_t ks[] = {1, 8, 32, 256, 1024, 4096, 16384};
  int turn = 0;
  for (int64_t length = 32; length <= (backend.effort > 1 ? 1 << 18 : 1 << 15); length *= 2) {
    for (int i = 0; i < COUNT_OF(ks) && ks[i] < length; i++) {
      for (int side = 0; side < 4; side++) {
        const int64_t rows = length <= 1024 ? 5 : 1;
        select_case c =
            top_k_case(nth_width(turn++ / 3), rows, length + side / 2, ks[i] + side % 2);
        check_some(any_outputs(c), length <= 2048 ? 1 : 2);
      }
    }
  }
  for (int64_t ratio = 16; ratio <= 256; ratio += ratio / 3) {
    check_select(top_k_case(nth_width(turn++), 1, 10000, 10000 / ratio));
    check_some(top_k_case(nth_width(turn++), 1, 4096 * ratio / 2, 2048), 16);
  }
}

static void select_finds_items_at_the_ends_and_in_the_middle(void) {
  for (int path = 0; path < SELECT_PATHS; path++) {
    const int64_t length = paths[path].length;
    const int64_t ks[] = {0, length / 2, length - 2, length - 1, length / 2, length};
    for (int i = 0; i < COUNT_OF(ks); i++) {
      select_case c = path_case(nth_width(path + i), path);
      c.k = ks[i];
      c.kth = i < 4;
      check_some(c, path < 5 ? 1 : 2);
    }
  }
}

/* Groups are aligned in memory, so the first starts before a misaligned row, and here it is chosen.
 */
static void select_takes_nothing_from_before_a_misaligned_row(void) {
  static const int64_t shapes[][2] = {{69376, 2426}, {145905, 2158}, {30000, 40}};
  for (int i = 0; i < COUNT_OF(shapes); i++) {
    for (int offset = 1; offset < 32; offset++) {
      select_case c = top_k_case(offset < 8    ? LANESORT_I32
                                 : offset < 16 ? LANESORT_I16
                                               : LANESORT_I8,
                                 1, shapes[i][0], shapes[i][1]);
      c.arrangement = BEST_FIRST;
      c.offset = offset;
      c.card = offset % 2 ? H100_CARD : SMALL_BUCKETS_CARD;
      check_some(c, offset < 8 ? 1 : 4);
    }
  }
}

static void select_holds_on_very_long_rows_and_very_many(void) {
  const int64_t length = backend.effort > 2 ? 3000001 : 300001;
  const int64_t ks[] = {1, 50, 1000, 4096, length / 3};
  for (int i = 0; i < COUNT_OF(ks) - (backend.effort == 1); i++) {
    select_case c = top_k_case(nth_width(i), 1, length, ks[i]);
    c.card = i % 2 ? H100_CARD : TINY_CARD;
    check_select(c);
    c.arrangement = i % 2 ? BEST_LAST : MASKED;
    check_some(c, 2);
  }
  check_select(kth_case(LANESORT_F32, 1, length, length / 2));
  for (int path = 0; path < SELECT_PATHS; path++) {
    select_case c = path_case(nth_width(path), path);
    c.shape.extents[0] = 2 * backend.crowd / paths[path].length + 2;
    check_select(c);
  }
  check_select(top_k_case(LANESORT_F32, backend.effort > 1 ? 70000 : 700, 8, 2));
}

const test select_paths[] = {QUICK_TEST(select_reaches_every_path_at_every_width),
                             TEST(select_follows_the_order_of_every_type),
                             TEST(select_is_exact_on_hard_rows),
                             QUICK_TEST(select_across_blocks_tells_ties_from_near_ties),
                             TEST(select_gives_each_set_of_outputs_sorted_or_not),
                             TEST(select_takes_every_k_of_short_rows),
                             TEST(select_holds_on_both_sides_of_each_limit),
                             TEST(select_finds_items_at_the_ends_and_in_the_middle),
                             TEST(select_takes_nothing_from_before_a_misaligned_row),
                             TEST(select_holds_on_very_long_rows_and_very_many),
                             {0}};
