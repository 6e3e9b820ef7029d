/* Searches of tables of every length, type and layout, with few queries and with many. */
#include "search/suite.h"
#include "sort/suite.h"

static const lanesort_type kinds[] = {LANESORT_F32, LANESORT_I64, LANESORT_U32, LANESORT_F64};
static const lanesort_type sorters[] = {0, LANESORT_I64, LANESORT_I32};

static void search_gives_the_known_answers(void) {
  const uint64_t two = 0x40000000, four = 0x40800000, inf = 0x7f800000, nan = 0x7fc00000;
  const uint64_t table[] = {0x3f800000, 0x40400000, nan}, queries[] = {0, two, four, inf, nan};
  static const uint64_t places[][5] = {{0, 1, 2, 2, 2}, {0, 1, 2, 2, 3}};
  for (int right = 0; right < 2; right++) {
    search_case c = table_case(LANESORT_F32, COUNT_OF(table), COUNT_OF(queries));
    c.right = right;
    c.descending = 0;
    c.nan = LANESORT_NAN_LARGEST;
    search_run run;
    search_prepare(&run, c);
    row_write(tensor_row(&run.table, 0, 0), table, COUNT_OF(table));
    row_write(tensor_row(&run.queries, 0, 0), queries, COUNT_OF(queries));
    tensor_upload(&run.table);
    tensor_upload(&run.queries);
    search_call_and_verify(&run);
    row_write(tensor_row(&run.indices_out, 0, 0), places[right], COUNT_OF(queries));
    search_matches_images(&run);
    search_release(&run);
  }
}

static void search_takes_small_and_large_tables_with_few_and_many_queries(void) {
  static const int64_t lengths[] = {0, 1, 100, 3000, 110000};
  const int64_t counts[] = {5, quick_mode() ? 20000 : 20000L * backend.effort};
  for (int l = 0; l < COUNT_OF(lengths); l++) {
    for (int i = 0; i < 4; i++) {
      search_case c = table_case(kinds[(i + l / 2 * 2) % 4], lengths[l], counts[i / 2]);
      c.keys = l % 2 ? ANY_KEYS : RANDOM_BITS;
      c.threads = 1 + l;
      check_search(c);
    }
  }
}

/* From 1024 queries a multiprocessor, a GPU gives each thread several. */
static void search_takes_enough_queries_to_fill_a_gpu(void) {
  static const int64_t lengths[] = {1000, 50000, 0, 120000, 7};
  for (int i = 0; i < (quick_mode() || backend.effort == 1 ? 2 : 10); i++) {
    search_case c = table_case(kinds[i % 4], lengths[i % COUNT_OF(lengths)], 140003);
    if (i >= 6) c.sorter_type = sorters[1 + i % 2];
    c.keys = RANDOM_BITS;
    check_search(c);
  }
}

static void search_takes_every_short_table(void) {
  for (int length = 0; length <= 70; length++) {
    search_case c = table_case(kinds[length % 4], length, length % 3 ? 150 : 1 + length / 4);
    c.keys = length % 5 ? RANDOM_BITS : FEW_VALUES;
    check_search(c);
  }
}

static void search_takes_tables_round_each_power_of_two(void) {
  int turn = 0;
  for (int64_t edge = 128; edge <= (backend.effort == 1 ? 16384 : 131072); edge *= 2) {
    for (int64_t length = edge - 1; length <= edge + 1; length++, turn++) {
      search_case c = table_case(kinds[turn % 4], length, 5000L * backend.effort);
      c.keys = turn % 5 ? RANDOM_BITS : NARROW_RANGE;
      c.sorted_queries = turn % 7 == 0;
      check_search(c);
    }
  }
}

static void search_orders_every_type_in_every_way(void) {
  for (int t = 0; t < KEY_TYPES; t++) {
    for (int way = 0; way < (types[key_types[t]].kind == FLOATING ? 12 : 4); way++) {
      search_case c = table_case(key_types[t], way == t % 4 ? 5000 : 60, (t + way) % 3 ? 200 : 20);
      c.right = way % 2;
      c.descending = way / 2 % 2;
      c.nan = (lanesort_nan)(way / 4);
      c.keys = SPECIALS;
      check_search(c);
    }
  }
}

static void search_takes_a_table_a_row_and_sorters(void) {
  static const int64_t shapes[][3] = {{200, 5, 1}, {30, 40, 70}, {3, 0, 9}, {3, 5000, 3000}};
  for (int i = 0; i < COUNT_OF(shapes) * (quick_mode() ? 2 : 6); i++) {
    const int64_t *n = shapes[i % COUNT_OF(shapes)];
    search_case c = table_case(kinds[(i + i / 4) % 4], n[1], 0);
    c.shape = (tensor_shape){2, {n[0], n[2]}};
    c.batched = i < 12;
    c.sorter_type = sorters[i % 3];
    check_search(c);
  }
}

/* Enough tables that a GPU neither samples them nor fans its searches out. */
static void search_takes_many_tables_with_few_queries_each(void) {
  static const int64_t shapes[][2] = {{4, 1}, {32, 2}, {0, 3}, {200, 32}, {200, 33}};
  for (int i = 0; i < (quick_mode() ? 2 : 4 * COUNT_OF(shapes)); i++) {
    const int64_t *n = shapes[i % COUNT_OF(shapes)];
    search_case c = table_case(kinds[i % 4], n[0], 0);
    c.shape = (tensor_shape){3, {17000 / 7 / n[1] + 1, 7, n[1]}};
    c.batched = 1;
    c.table_layout = (layout)(i % LAYOUTS);
    check_search(c);
  }
}

static void search_takes_queries_of_any_shape_and_strides(void) {
  static const tensor_shape shapes[] = {
      {0, {0}},       {1, {0}},          {2, {0, 9}},
      {2, {90, 1}},   {3, {4, 1, 9}},    {3, {4, 0, 9}},
      {3, {5, 7, 3}}, {4, {2, 3, 4, 5}}, {LANESORT_MAX_RANK, {0}}};
  for (int s = 0; s < COUNT_OF(shapes); s++) {
    for (int kind = 0; kind < LAYOUTS; kind++) {
      search_case c = table_case(kinds[kind % 4], 50, 0);
      c.shape = shapes[s];
      for (int i = 0; c.shape.rank == LANESORT_MAX_RANK && i < LANESORT_MAX_RANK; i++)
        c.shape.extents[i] = 1 + !(i % 6);
      c.batched = c.shape.rank && (s + kind) % 3 == 0;
      c.table_layout = c.query_layout = (layout)kind;
      c.output_layout = (layout)(kind % BROADCAST);
      c.keys = RANDOM_BITS;
      check_search(c);
    }
  }
}

static search_case random_search_case(int64_t most) {
  const sort_case like = random_case(most);
  random_bits random = {like.seed};
  search_case c = table_case(like.type, 0, 0);
  c.shape = like.shape;
  c.batched = (int)random_below(&random, 2);
  c.table_length = random_size(&random, most / (c.batched ? shape_rows(c.shape, -1) : 1) + 1);
  if (random_below(&random, 2)) c.sorter_type = RANDOM_ITEM(&random, sorters);
  c.keys = like.keys;
  c.sorted_queries = !random_below(&random, 4);
  if (random_below(&random, 2)) c.table_layout = (layout)random_below(&random, LAYOUTS);
  c.query_layout = like.input_layout;
  c.output_layout = like.output_layout;
  c.threads = like.threads;
  c.own_workspace = like.own_workspace;
  return c;
}

static void search_agrees_with_the_oracle_on_random_cases(void) {
  for (int i = 0; i < (quick_mode() ? 20 : 150 * backend.effort); i++)
    check_search(random_search_case(i % 10 == 9 ? 30000L * backend.effort : 2000));
}

static void search_stays_in_bounds_on_unsorted_tables_and_bad_sorters(void) {
  for (int i = 0; i < (quick_mode() ? 6 : 24 * backend.effort); i++) {
    search_case c =
        i < 6 ? table_case(kinds[i % 4], i % 2 ? 20011 : 77, 6000) : random_search_case(5000);
    c.sorter_type = sorters[i % 3];
    c.spoiled = 1;
    c.keys = RANDOM_BITS;
    check_search(c);
  }
}

static void search_workspace_bound_covers_smaller_shapes(void) {
  for (int variant = 0; variant < 4; variant++) {
    search_case c = table_case(kinds[variant], 1, 0);
    c.shape = (tensor_shape){2, {1, 1}};
    c.batched = variant / 2;
    c.sorter_type = sorters[variant % 2];
    search_run run;
    search_prepare(&run, c);
    size_t bound = 0;
    for (int trial = 0; trial < 100; trial++) {
      int64_t n[] = {300, 1 << 20, 1 << 24};
      for (int i = 0; i < 3 && trial; i++) n[i] = random_size(&run.random, n[i]);
      const int64_t table[] = {n[0], n[2]}, transposed[] = {1, n[0]};
      run.queries.view.shape = run.indices_out.view.shape = n;
      run.queries.view.strides = trial % 2 ? transposed : NULL;
      run.table.view.shape = run.sorter.view.shape = table + !c.batched;
      const lanesort_workspace_size size = search_query(&run);
      if (!trial) bound = size.bound;
      EXPECT(size.bytes <= bound);
    }
    search_release(&run);
  }
}

const test search_results[] = {
    QUICK_TEST(search_gives_the_known_answers),
    QUICK_TEST(search_takes_small_and_large_tables_with_few_and_many_queries),
    QUICK_TEST(search_takes_enough_queries_to_fill_a_gpu),
    TEST(search_takes_every_short_table),
    TEST(search_takes_tables_round_each_power_of_two),
    TEST(search_orders_every_type_in_every_way),
    QUICK_TEST(search_takes_a_table_a_row_and_sorters),
    QUICK_TEST(search_takes_many_tables_with_few_queries_each),
    TEST(search_takes_queries_of_any_shape_and_strides),
    QUICK_TEST(search_agrees_with_the_oracle_on_random_cases),
    QUICK_TEST(search_stays_in_bounds_on_unsorted_tables_and_bad_sorters),
    TEST(search_workspace_bound_covers_smaller_shapes),
    {0}};
