/* The calls on tables against the oracle. */
#include "tables/suite.h"

static const lanesort_type id_types[] = {LANESORT_I32, LANESORT_I64, LANESORT_U8,
                                         LANESORT_I8,  LANESORT_I16, LANESORT_U16,
                                         LANESORT_U32, LANESORT_U64, LANESORT_BOOL};

/* Draws the layouts, keys, ties and threads. */
static tables_case varied(tables_case c, random_bits *random) {
  c.input_layout = random_below(random, 2) ? (layout)random_below(random, LAYOUTS) : CONTIGUOUS;
  c.output_layout = random_below(random, 2) ? (layout)random_below(random, BROADCAST) : CONTIGUOUS;
  c.keys = (distribution)random_below(random, ALL_DISTRIBUTIONS);
  c.models = random_below(random, 4) ? random_size(random, c.shape.extents[0] + 1) : 0;
  c.threads = (int32_t)random_below(random, 5);
  c.own_workspace = !random_below(random, 4);
  return c;
}

/* Case 0 has no rows. */
static int64_t any_rows(int number, random_bits *random, int64_t most) {
  return number ? random_size(random, most * backend.effort) : 0;
}

/* Enough for several tiles of a GPU, or two threads of the CPU. */
static int64_t many_rows(void) { return backend.effort > 1 ? 70000L * backend.effort : 13000; }

static void tables_order_columns_of_any_types_with_nulls(void) {
  random_bits random = {next_seed()};
  for (int i = 0; i < 90; i++) {
    const int64_t columns = i % 30 == 1 ? LANESORT_MAX_COLUMNS : random_size(&random, 5);
    const int64_t rows = any_rows(i, &random, 12000 / columns);
    check_tables(varied(columns_case(ORDER_BY, key_types[i % KEY_TYPES], rows, columns), &random));
  }
}

/* Wide columns, so that ties outlast a word: in pairs, in runs of a few tiles, and all together. */
static void tables_order_rows_that_tie_in_runs_of_any_length(void) {
  const int64_t rows = many_rows();
  const int64_t models[] = {1, 3, 40, rows / 50, rows / 3};
  for (int i = 0; i < COUNT_OF(models); i++) {
    tables_case c = columns_case(ORDER_BY, i % 2 ? LANESORT_F64 : LANESORT_I64, rows + i, 2);
    c.models = models[i];
    c.one_type = 1;
    c.keys = RANDOM_BITS;
    c.threads = 3;
    check_tables(c);
  }
}

static void tables_unique_finds_keys_of_every_type_for_any_outputs_and_size(void) {
  random_bits random = {next_seed()};
  for (int i = 0; i < 128; i++) {
    const int64_t rows = any_rows(i / 4, &random, 6000);
    const int64_t size = i % 3 ? rows + i % 5 : random_size(&random, rows + 9) - 1;
    tables_case c = varied(columns_case(UNIQUE, key_types[i % KEY_TYPES], rows, size), &random);
    c.omitted = i % 2 ? i / 2 % 32 : 0;
    check_tables(c);
  }
}

static void tables_unique_finds_the_rows_of_a_matrix(void) {
  random_bits random = {next_seed()};
  for (int i = 0; i < 45; i++) {
    const int64_t entries = i == 1 ? 0 : random_size(&random, i % 3 == 2 ? 300 : 5);
    const int64_t rows = any_rows(i, &random, 6000 / (entries + 1));
    tables_case c = columns_case(UNIQUE, key_types[i % KEY_TYPES], rows, rows / (1 + i % 2));
    c.shape = (tensor_shape){2, {rows, entries}};
    c.omitted = i % 4 == 3 ? (int)random_below(&random, 32) : 0;
    check_tables(varied(c, &random));
  }
}

static void tables_unique_counts_runs_that_span_many_tiles(void) {
  const int64_t rows = many_rows();
  static const distribution kinds[] = {ALL_EQUAL, FEW_VALUES, RANDOM_BITS, SOME_SPECIALS};
  for (int i = 0; i < COUNT_OF(kinds); i++) {
    tables_case c = columns_case(UNIQUE, i % 2 ? LANESORT_F32 : LANESORT_I64, rows + i, rows);
    c.keys = kinds[i];
    c.threads = 4;
    check_tables(c);
  }
}

static void tables_invert_orders_that_fill_several_buckets_and_tiles(void) {
  static const test_card cards[] = {SCALED_CARD, SMALL_BUCKETS_CARD, OVERFLOW_CARD};
  for (int i = 0; i < 2 * COUNT_OF(cards); i++) {
    tables_case c = columns_case(i % 2 ? GROUP : UNIQUE, LANESORT_I32, 17000 + i, 5000);
    c.card = cards[i / 2];
    c.keys = RANDOM_BITS;
    c.models = 900;
    check_tables(c);
  }
}

static void tables_group_ids_of_every_type_for_any_count(void) {
  random_bits random = {next_seed()};
  for (int i = 0; i < 108; i++) {
    const int64_t count = i == 2 ? 0 : random_size(&random, i % 4 ? 600 : 70000);
    tables_case c =
        columns_case(GROUP, id_types[i % COUNT_OF(id_types)], any_rows(i, &random, 20000), count);
    c.omitted = i % 5 ? 0 : i / 5 % 8;
    check_tables(varied(c, &random));
  }
}

static void tables_group_many_ids_in_few_groups_and_in_many(void) {
  static const int64_t counts[] = {1, 256, 1000, 50000};
  for (int i = 0; i < COUNT_OF(counts); i++) {
    tables_case c = columns_case(GROUP, id_types[i % 2], 2 * many_rows() + 25000 + i, counts[i]);
    c.threads = 3;
    check_tables(c);
  }
}

static void tables_gather_records_of_any_size_along_any_axis(void) {
  random_bits random = {next_seed()};
  for (int i = 0; i < 150; i++) {
    tables_case c = columns_case(GATHER, value_types[i % VALUE_TYPES], 0, 0);
    const int32_t rank = 1 + (int32_t)random_below(&random, 3);
    const int32_t axis = (int32_t)random_below(&random, rank);
    c.record_axes = (int32_t)random_below(&random, 3);
    c.axis = i % 2 ? axis : axis - rank;
    c.shape.rank = rank + c.record_axes;
    for (int32_t j = 0; j < c.shape.rank; j++)
      c.shape.extents[j] = random_size(&random, c.shape.rank > 2 ? 8 : 150);
    c.size = random_size(&random, c.shape.rank > 1 ? 40 : 5000 * backend.effort);
    if (i % 50 == 1) c.shape.extents[axis] = 0;
    if (i % 50 == 2) c.size = 0;
    check_tables(varied(c, &random));
  }
}

/* Changes the descriptors alone, which become contiguous. Columns must have no nulls. */
static void resize(tables_run *run, int64_t rows, int64_t entries, int64_t size) {
  run->c.size = size;
  for (int i = 0; i < TABLES_OPERANDS; i++) {
    const int is_sized = run->c.call == UNIQUE && i < TABLES_OUTPUTS && i != UNIQUE_INVERSE;
    const int is_offsets = run->c.call == GROUP && i == GROUP_OFFSETS;
    run->operands[i].shape.extents[0] = is_sized ? size : is_offsets ? size + 1 : rows;
    run->operands[i].shape.extents[1] = entries;
    run->operands[i].view.strides = NULL;
  }
}

/* Every smaller length, size and number of entries fits the bound of a call. */
static void tables_fit_the_workspace_bound_of_a_larger_call(void) {
  random_bits random = {next_seed()};
  for (int i = 0; i < 150; i++) {
    tables_case c = columns_case((table_call)(i % GATHER), RANDOM_ITEM(&random, id_types), 2, 3);
    if (c.call == UNIQUE && i % 2) c.shape = (tensor_shape){2, {2, 3}};
    c.omitted = c.call == ORDER_BY ? 0 : (int)random_below(&random, 4) * 2;
    c.one_type = c.own_workspace = 1;
    c.threads = 4;
    tables_run run;
    tables_prepare(&run, c);
    int64_t rows = 1 << 24, entries = 9, size = 1 << 20;
    for (size_t bound = SIZE_MAX; rows; rows -= random_size(&random, rows)) {
      resize(&run, rows, entries, c.call == ORDER_BY ? c.size : size);
      const lanesort_workspace_size needed = tables_query(&run);
      if (!expect(needed.bytes <= bound, "%lld rows need %zu bytes, past a bound of %zu",
                  (long long)rows, needed.bytes, bound))
        break;
      if (needed.bound < bound) bound = needed.bound;
      entries -= entries && !random_below(&random, 4);
      size -= random_size(&random, size + 1) - 1;
    }
    tables_release(&run);
  }
}

const test tables_results[] = {
    TEST(tables_fit_the_workspace_bound_of_a_larger_call),
    QUICK_TEST(tables_order_columns_of_any_types_with_nulls),
    QUICK_TEST(tables_order_rows_that_tie_in_runs_of_any_length),
    QUICK_TEST(tables_unique_finds_keys_of_every_type_for_any_outputs_and_size),
    QUICK_TEST(tables_unique_finds_the_rows_of_a_matrix),
    TEST(tables_unique_counts_runs_that_span_many_tiles),
    QUICK_TEST(tables_invert_orders_that_fill_several_buckets_and_tiles),
    QUICK_TEST(tables_group_ids_of_every_type_for_any_count),
    TEST(tables_group_many_ids_in_few_groups_and_in_many),
    QUICK_TEST(tables_gather_records_of_any_size_along_any_axis),
    {0}};
