/* Merges of every length, type and layout. */
#include "merge/suite.h"
#include "sort/suite.h"

static const int outputs[] = {KEYS_OUT, KEYS_OUT | VALUES_OUT | INDICES_64, INDICES_32,
                              KEYS_OUT | VALUES_OUT, VALUES_OUT};

static merge_case turn_case(int turn, int64_t rows, int64_t a_length, int64_t b_length) {
  static const lanesort_type kinds[] = {LANESORT_F32, LANESORT_I64, LANESORT_U32, LANESORT_F64};
  return merge_rows_case(kinds[turn % 4], rows, a_length, b_length, outputs[turn % 5]);
}

/* The zeros tie and so do the NaNs, even with keys alone, and those of `a` come first. */
static void merge_gives_the_known_answer(void) {
  const uint64_t one = 0x3f800000, nan = 0x7fc00000, minus = 0x80000000;
  const uint64_t a[] = {0, one, minus | nan}, b[] = {minus, one, one, nan};
  const uint64_t keys[] = {0, minus, one, one, one, minus | nan, nan};
  const uint64_t indices[] = {0, 3, 1, 4, 5, 2, 6};
  for (int i = 0; i < 2; i++) {
    merge_case c = merge_rows_case(LANESORT_F32, 1, 3, 4, i ? KEYS_OUT : KEYS_OUT | INDICES_64);
    c.descending = 0;
    c.nan = LANESORT_NAN_LARGEST;
    merge_run run;
    merge_prepare(&run, c);
    row_write(tensor_row(&run.a, -1, 0), a, COUNT_OF(a));
    row_write(tensor_row(&run.b, -1, 0), b, COUNT_OF(b));
    tensor_upload(&run.a);
    tensor_upload(&run.b);
    merge_call_and_verify(&run);
    row_write(tensor_row(&run.keys_out, -1, 0), keys, COUNT_OF(keys));
    if (!i) row_write(tensor_row(&run.indices_out, -1, 0), indices, COUNT_OF(indices));
    merge_matches_images(&run);
    merge_release(&run);
  }
}

static void merge_takes_short_and_long_rows(void) {
  static const int64_t shapes[][3] = {{300, 3, 4}, {9, 100, 57}, {2, 1500, 2600}, {1, 12000, 9001}};
  for (int s = 0; s < COUNT_OF(shapes); s++) {
    for (int i = 0; i < 4; i++) {
      check_merge(merge_rows_case(i % 2 ? LANESORT_F64 : LANESORT_F32, shapes[s][0], shapes[s][1],
                                  shapes[s][2], outputs[i / 2]));
    }
  }
}

static void merge_takes_every_pair_of_short_lengths(void) {
  static const int64_t lengths[] = {0, 1, 2, 3, 15, 31, 32, 33, 64};
  for (int a = 0, turn = 0; a < COUNT_OF(lengths); a++) {
    for (int b = 0; b < COUNT_OF(lengths); b++, turn++)
      check_merge(turn_case(turn, 1 + turn % 3, lengths[a], lengths[b]));
  }
}

/* Tiles are powers of two, or such a power times an odd count of items. */
static void merge_takes_lengths_round_the_edge_of_a_tile(void) {
  int turn = 0;
  for (int64_t edge = 128; edge <= 8192; edge *= 2) {
    for (int items = 16; items < 32; items++) {
      for (int extra = -1; extra <= 1; extra++) {
        if (backend.effort == 1 && (items + extra + edge / 128) % 8) continue;
        const int64_t length = edge / 16 * items + extra;
        const int64_t a_length = (int64_t)(next_seed() % (uint64_t)length);
        check_merge(turn_case(turn++, 1, a_length, length - a_length));
      }
    }
  }
}

static void merge_takes_lopsided_inputs_and_long_runs_of_ties(void) {
  static const distribution keys[] = {RANDOM_BITS, FEW_VALUES, ALL_EQUAL, SPECIALS};
  const int64_t many = 9001L * backend.effort;
  const int64_t lengths[][2] = {{many / 2, many / 2}, {many, 3}, {1, many}, {0, many}, {many, 0}};
  for (int i = 0; i < NOT_SORTED * COUNT_OF(lengths) * backend.effort; i++) {
    const int64_t *pair = lengths[i / NOT_SORTED % COUNT_OF(lengths)];
    merge_case c = turn_case(i + i / 8, 1, pair[0], pair[1]);
    c.dealing = (dealing)(i % NOT_SORTED);
    c.keys = keys[c.seed / 18 % COUNT_OF(keys)];
    check_merge(c);
  }
}

static void merge_orders_every_type_in_every_way(void) {
  for (int t = 0; t < KEY_TYPES; t++) {
    for (int way = 0; way < (types[key_types[t]].kind == FLOATING ? 6 : 2); way++) {
      merge_case c = merge_rows_case(key_types[t], 2, way ? 70 : 2500, 90, outputs[(t + way) % 5]);
      c.descending = way % 2;
      c.nan = (lanesort_nan)(way / 2);
      c.keys = SPECIALS;
      check_merge(c);
    }
  }
}

static void merge_takes_empty_tensors_and_every_rank(void) {
  static const tensor_shape shapes[] = {{0, {0}}, {1, {0}}, {1, {1}}, {2, {0, 9}}, {3, {4, 0, 9}}};
  for (int i = 0; i < COUNT_OF(shapes); i++) {
    merge_case c = turn_case(1, 0, 0, 1);
    c.shape = shapes[i];
    check_merge(c);
  }
  merge_case c = turn_case(1, 0, 0, 11);
  c.shape.rank = LANESORT_MAX_RANK;
  for (int i = 0; i < LANESORT_MAX_RANK; i++) c.shape.extents[i] = i == 13 ? 20 : 1 + !(i % 6);
  c.axis = 13;
  c.a_layout = c.b_layout = c.output_layout = SCRAMBLED;
  check_merge(c);
  c.outputs = 0;
  check_merge(c);
}

static merge_case random_merge_case(int64_t most) {
  const sort_case like = random_case(most);
  random_bits random = {like.seed};
  const int64_t length = shape_length(like.shape, like.axis);
  merge_case c = merge_rows_case(like.type, 0, 0, random_below(&random, length + 1),
                                 RANDOM_ITEM(&random, outputs));
  c.shape = shape_with(like.shape, like.axis, length - c.b_length);
  c.axis = like.axis;
  c.keys = like.keys;
  c.dealing = (dealing)random_below(&random, NOT_SORTED);
  c.a_layout = like.input_layout;
  c.b_layout = random_below(&random, 2) ? c.a_layout : (layout)random_below(&random, LAYOUTS);
  c.output_layout = like.output_layout;
  c.threads = like.threads;
  c.own_workspace = like.own_workspace;
  return c;
}

static void merge_agrees_with_the_oracle_on_random_cases(void) {
  for (int i = 0; i < (quick_mode() ? 20 : 150 * backend.effort); i++)
    check_merge(random_merge_case(i % 10 == 9 ? 30000L * backend.effort : 2000));
}

static void merge_shares_rows_among_threads_or_blocks(void) {
  static const int64_t rows[] = {1, 3, 7001};
  for (int i = 0; i < (backend.effort == 1 ? 1 : 6); i++) {
    const int64_t length = (backend.effort == 1 ? 70000 : 140000L * backend.effort) / rows[i % 3];
    merge_case c = turn_case(i, rows[i % 3], length / 3, length - length / 3);
    c.threads = 2 + i;
    check_merge(c);
  }
}

/* A GPU cuts a merge ahead once each multiprocessor has 16 tiles, if a row has more than one. */
static void merge_takes_enough_tiles_to_cut_ahead(void) {
  const int whole_card =
      backend.device.kind == LANESORT_CUDA && (quick_mode() || backend.effort > 1);
  for (int i = 0; i < (whole_card ? 2 : 4); i++) {
    const int64_t scale = whole_card ? 1 : 24;
    merge_case c = merge_rows_case(i % 2 ? LANESORT_I64 : LANESORT_U32, whole_card ? 132 * 8 : 1,
                                   (i % 2 ? 1030 : 2050) * scale, 900 * scale, INDICES_32);
    c.keys = whole_card ? RISING : RANDOM_BITS; /* the first is quick for the oracle */
    c.dealing = i < 2 ? AT_RANDOM : NOT_SORTED;
    c.card = ONE_MULTIPROCESSOR_CARD;
    check_merge(c);
  }
}

static void merge_stays_in_bounds_on_unsorted_input(void) {
  static const distribution keys[] = {RANDOM_BITS, FALLING, RISING, SPECIALS};
  for (int i = 0; i < (quick_mode() ? 4 : 16 * backend.effort); i++) {
    const int64_t length = i == 31 ? 100000 : 10000;
    merge_case c = i < 8 || i == 31 ? turn_case(i, 1, length, length / 2) : random_merge_case(9000);
    c.dealing = NOT_SORTED;
    c.keys = keys[i / 2 % COUNT_OF(keys)];
    check_merge(c);
  }
}

/* Each shape is a little larger than the last, so it passes every threshold. */
static void merge_workspace_bound_covers_smaller_shapes(void) {
  for (test_card card = H100_CARD; card < CARDS; card++) {
    merge_case c = turn_case(card, 1, 1, 1);
    c.card = card;
    merge_run run;
    merge_prepare(&run, c);
    size_t most = 0;
    for (int64_t length = 1, rows = 4000; length < 1 << 21; length += 1 + length / 16, rows++) {
      const int64_t a[] = {rows, length}, b[] = {rows, 2 * length}, both[] = {rows, 3 * length};
      const int64_t *const shapes[] = {both, both, both, a, b, a, b}, transposed[] = {1, rows};
      for (int i = 0; i < MERGE_OPERANDS; i++) {
        run.operands[i].view.shape = shapes[i];
        run.operands[i].view.strides = rows % 2 ? transposed : NULL;
      }
      const lanesort_workspace_size size = merge_query(&run);
      most = size.bytes > most ? size.bytes : most;
      EXPECT(most <= size.bound);
    }
    merge_release(&run);
  }
}

const test merge_results[] = {QUICK_TEST(merge_gives_the_known_answer),
                              QUICK_TEST(merge_takes_short_and_long_rows),
                              TEST(merge_takes_every_pair_of_short_lengths),
                              TEST(merge_takes_lengths_round_the_edge_of_a_tile),
                              TEST(merge_takes_lopsided_inputs_and_long_runs_of_ties),
                              TEST(merge_orders_every_type_in_every_way),
                              TEST(merge_takes_empty_tensors_and_every_rank),
                              QUICK_TEST(merge_agrees_with_the_oracle_on_random_cases),
                              TEST(merge_shares_rows_among_threads_or_blocks),
                              QUICK_TEST(merge_takes_enough_tiles_to_cut_ahead),
                              QUICK_TEST(merge_stays_in_bounds_on_unsorted_input),
                              TEST(merge_workspace_bound_covers_smaller_shapes),
                              {0}};
