/* Where the elements lie: any axis, rank and strides, and tensors with one element or none. */
#include "sort/suite.h"

static sort_case shaped_case(lanesort_type type, tensor_shape shape, int32_t axis, int outputs) {
  sort_case c = any_order(rows_case(type, 0, 0, outputs));
  c.shape = shape;
  c.axis = axis;
  return c;
}

static void sort_takes_every_axis_of_every_layout(void) {
  const tensor_shape shape = {3, {5, 37, 12}};
  for (layout in = 0; in < LAYOUTS; in++) {
    for (layout out = 0; out < BROADCAST; out++) {
      for (int32_t axis = 0; axis < shape.rank; axis++) {
        const int outputs = next_seed() % 3 ? KEYS_OUT | VALUES_OUT | INDICES_64 : KEYS_OUT;
        const lanesort_type type = key_types[next_seed() % KEY_TYPES];
        sort_case c = shaped_case(type, shape, out % 2 ? axis : axis - shape.rank, outputs);
        c.input_layout = in;
        c.output_layout = out;
        check_sort(c);
      }
    }
  }
}

/* A GPU reads a strided axis a few neighbouring rows at a time. */
static void sort_takes_an_inner_extent_of_any_size(void) {
  static const int64_t inners[] = {2, 3, 8, 31, 32, 33, 100, 257};
  static const int64_t lengths[] = {2, 9, 64, 333, 1024, 5000, 17000};
  static const lanesort_type kinds[] = {LANESORT_U8, LANESORT_F16, LANESORT_F32, LANESORT_F64};
  for (int i = 0; i < COUNT_OF(inners); i++) {
    for (int n = 0; n < COUNT_OF(lengths); n++) {
      const int64_t keys = inners[i] * lengths[n];
      if (keys > (backend.effort == 1 ? 35000 : 600000)) continue;
      const tensor_shape shape = {3, {keys > 10000 ? 1 : 3, lengths[n], inners[i]}};
      check_sort(shaped_case(kinds[(i + n) % 4], shape, 1, n % 2 ? KEYS_OUT : KEYS_IN_PLACE));
      check_sort(shaped_case(kinds[(i + n + 2) % 4], shape, 1, KEYS_OUT | INDICES_64));
    }
  }
}

static void sort_merges_rows_of_every_layout(void) {
  const tensor_shape shape = {3, {2, backend.effort == 1 ? 2100 : 33000, 2}};
  for (layout in = 0; in < LAYOUTS; in++) {
    for (int variant = 0; variant < 3; variant++) {
      static const int outputs[] = {KEYS_OUT, KEYS_IN_PLACE | VALUES_IN_PLACE,
                                    VALUES_OUT | INDICES_32};
      sort_case c = shaped_case(key_types[next_seed() % KEY_TYPES], shape, 1, outputs[variant]);
      c.input_layout = in;
      c.output_layout = (in + variant) % BROADCAST;
      c.algorithm = LANESORT_ALGORITHM_MERGE_PATH;
      c.card = TINY_CARD;
      check_sort(c);
    }
  }
}

/* A GPU transposes them. The inner extents leave a tile's rows part empty, and span two tiles. */
static void sort_takes_long_rows_that_lie_across_memory(void) {
  static const int outputs[] = {KEYS_OUT, KEYS_IN_PLACE | VALUES_IN_PLACE | INDICES_64,
                                VALUES_OUT | INDICES_32, KEYS_OUT | VALUES_OUT};
  static const lanesort_type kinds[] = {LANESORT_F64, LANESORT_U8, LANESORT_F16, LANESORT_F32};
  static const lanesort_type values[] = {LANESORT_U8, LANESORT_C128, LANESORT_C64, LANESORT_I16};
  for (int i = 0; i < (quick_mode() ? 4 : 2 * LAYOUTS); i++) {
    const lanesort_type type = kinds[(i + i / 4) % 4];
    const int64_t length = longest_on_chip(type, outputs[i % 4]) + 1 + i;
    const tensor_shape shape = {3, {i % 3 == 1 ? 2 : 1, length, i ? 2 + i % 2 : 33}};
    sort_case c = shaped_case(type, shape, 1, outputs[i % 4]);
    if (c.value_type) c.value_type = values[(i + i / 4) % 4];
    c.input_layout = (layout)(i / 2);
    c.output_layout = (layout)(i % BROADCAST);
    check_sort(c);
  }
}

/* Scrambled strides keep the axes from being merged. */
static void sort_takes_every_rank(void) {
  for (int32_t rank = 1; rank <= LANESORT_MAX_RANK; rank++) {
    random_bits random = {next_seed()};
    tensor_shape shape = {.rank = rank};
    for (int32_t axis = 0; axis < rank; axis++) shape.extents[axis] = 1;
    for (int i = 0; i < 9; i++) shape.extents[random_below(&random, rank)] += 1;
    const int32_t axis =
        rank == LANESORT_MAX_RANK ? rank - 1 : (int32_t)random_below(&random, rank);
    shape.extents[axis] += 4;
    sort_case c = shaped_case(LANESORT_F32, shape, axis, KEYS_OUT | VALUES_OUT | INDICES_32);
    check_sort(c);
    c.input_layout = rank % 2 ? SCRAMBLED : BROADCAST;
    c.output_layout = SCRAMBLED;
    check_sort(c);
  }
}

static void sort_takes_rank_zero_as_a_row_of_one(void) {
  for (int32_t axis = -1; axis <= 0; axis++) {
    const int outputs = KEYS_OUT | VALUES_OUT | INDICES_64;
    sort_run run;
    sort_prepare(&run, shaped_case(LANESORT_F32, (tensor_shape){0}, axis, outputs));
    run.keys.view.shape = run.keys_out.view.shape = NULL;
    sort_call_and_verify(&run);
    sort_release(&run);
  }
}

static void sort_of_nothing_succeeds_and_writes_nothing(void) {
  static const tensor_shape shapes[] = {{1, {0}}, {2, {0, 5}}, {2, {5, 0}}, {3, {4, 0, 50000}}};
  for (int i = 0; i < COUNT_OF(shapes); i++) {
    for (int32_t axis = 0; axis < shapes[i].rank; axis++) {
      sort_run run;
      sort_prepare(&run, shaped_case(LANESORT_F32, shapes[i], axis, KEYS_OUT | INDICES_64));
      EXPECT(run.options.workspace_bytes == 0);
      sort_call_and_verify(&run);
      run.keys.view.data = run.keys_out.view.data = run.indices_out.view.data = NULL;
      expect_ok(sort_call(&run));
      sort_release(&run);
    }
  }
}

/* An array of records (key, value, sorted key, index) is sorted from two fields into the others. */
static void sort_takes_columns_of_one_array(void) {
  enum { KEY, VALUE, SORTED_KEY, INDEX, FIELDS };
  const int64_t length = 700, stride = FIELDS;
  sort_run run;
  sort_prepare(&run, rows_case(LANESORT_I32, 1, length, KEYS_OUT | VALUES_IN_PLACE | INDICES_32));
  const test_tensor *const fields[] = {&run.keys, &run.values, &run.keys_out, &run.indices_out};
  test_tensor records;
  tensor_make(&records, "records", LANESORT_I32, (tensor_shape){2, {length, FIELDS}}, CONTIGUOUS,
              &run.random);
  lanesort_tensor columns[FIELDS];
  uint64_t words[700];
  for (int f = 0; f < FIELDS; f++) {
    int32_t *data = (int32_t *)records.view.data + f;
    columns[f] = (lanesort_tensor){data, LANESORT_I32, 1, &length, &stride, backend.device};
    row_read(tensor_row(fields[f], -1, 0), words, length);
    row_write(tensor_row(&records, 0, f), words, length);
  }
  tensor_upload(&records);

  expect_ok(lanesort_sort_by_key(&columns[KEY], &columns[VALUE], 0, &columns[SORTED_KEY],
                                 &columns[VALUE], &columns[INDEX], NULL));
  sort_call_and_verify(&run);
  for (int f = 0; f < FIELDS; f++) {
    row_read(tensor_row(fields[f], -1, 0), words, length);
    row_write(tensor_row(&records, 0, f), words, length);
  }
  tensor_check(&records, 0);
  tensor_free(&records);
  sort_release(&run);
}

const test sort_layouts[] = {TEST(sort_takes_every_axis_of_every_layout),
                             TEST(sort_takes_an_inner_extent_of_any_size),
                             TEST(sort_merges_rows_of_every_layout),
                             QUICK_TEST(sort_takes_long_rows_that_lie_across_memory),
                             TEST(sort_takes_every_rank),
                             QUICK_TEST(sort_takes_rank_zero_as_a_row_of_one),
                             QUICK_TEST(sort_of_nothing_succeeds_and_writes_nothing),
                             QUICK_TEST(sort_takes_columns_of_one_array),
                             {0}};
