/* What differs between instruction sets: how keys fall into lanes, networks and groups. These tests
 * are run once for each value of LANESORT_ISA. */
#include <stdlib.h>
#include <string.h>

#include "backends/cpu.h"
#include "select/suite.h"
#include "sort/suite.h"

sort_case any_sort(int64_t rows, int64_t length, int32_t threads) {
  static const lanesort_type wide[] = {LANESORT_F32, LANESORT_I32, LANESORT_F64, LANESORT_I64};
  random_bits random = {next_seed()};
  sort_case c = random_case(1);
  if (random_below(&random, 2)) c.type = RANDOM_ITEM(&random, wide);
  c.shape = (tensor_shape){2, {rows, length}};
  c.axis = 1;
  c.keys = (distribution)random_below(&random, ALL_DISTRIBUTIONS);
  c.threads = threads;
  c.has_bits = types[c.type].kind != FLOATING && !random_below(&random, 6);
  c.bits.end = (int32_t)random_below(&random, 8 * types[c.type].width + 1);
  c.bits.begin = (int32_t)random_below(&random, c.bits.end + 1);
  return c;
}

sort_case any_segments(sort_case c, int64_t keys, int64_t mean) {
  const raggedness kind = c.seed & 1 ? OFFSETS : STARTS_AND_LENGTHS;
  c.ragged = (ragged_case){kind, .bands = {{1 + keys / mean, 0, 2 * mean}},
                           .relative_indices = (int)(c.seed >> 1 & 1), .seed = next_seed()};
  c.shape = ragged_shape(&c.ragged);
  c.axis = -1;
  return c;
}

void cpu_isa_is_the_one_asked_for(void) {
  const char *wanted = getenv("LANESORT_ISA");
  char name[64] = "";
  expect_ok(lanesort_device_name(backend.device, name, sizeof name));
  expect(!wanted || !strcmp(name, wanted), "this CPU or build lacks %s", wanted);
}

/* Every length through the lanes, the networks and the first partitions, then each side of every
 * power of two, since all the thresholds are such. */
void cpu_isa_sorts_every_length(void) {
  for (int64_t length = 1; length <= 600; length++) {
    for (int i = 0; i < (length <= 40 ? 20 : 2); i++)
      check_sort(any_sort(1 + (int64_t)(next_seed() % (1 + 2000 / length)), length, 1));
  }
  for (int64_t power = 256; power <= 1 << 16; power *= 2) {
    for (int i = 0; i < (power <= 8192 ? 45 : 9); i++)
      check_sort(any_sort(1 + (int64_t)(next_seed() % (1 + 8192 / power)), power - 1 + i % 3, 1));
  }
}

/* Rows that are merged from runs or strays, whose extremes are drawn in, or whose short runs of
 * tied prefixes are sorted together. */
void cpu_isa_sorts_presorted_padded_and_clustered_rows(void) {
  static const distribution kinds[] = {PRESORTED, SENTINELS, PRESORTED, CLUSTERS};
  for (int i = 0; i < 1200; i++) {
    const int64_t length = 64 + (int64_t)(next_seed() % (200 << i % 5));
    sort_case c = any_sort(length < 400 ? 3 : 1, length, 1);
    c.keys = kinds[i % 4];
    if (i % 3) c.input_layout = c.output_layout = CONTIGUOUS;
    check_sort(c);
  }
}

/* Some of these rows have few enough distinct keys for a dictionary, and some overflow it late. */
void cpu_isa_sorts_few_distinct_keys(void) {
  static const lanesort_type wide[] = {LANESORT_F32, LANESORT_I32, LANESORT_F64, LANESORT_U64};
  static const distribution kinds[] = {FEW_VALUES, SPECIALS, POWERS_OF_TWO, SENTINELS, CLUSTERS};
  for (int i = 0; i < 40; i++) {
    sort_case c = any_order(rows_case(wide[i % 4], 1, 8192 + 37 * i, INDICES_64));
    c.keys = kinds[i % 5];
    check_sort(c);
  }
}

/* Batches whose first rows are runs, with and without ties, and whose later rows may not be. */
void cpu_isa_selects_from_presorted_rows(void) {
  static const distribution kinds[] = {RISING, FALLING, PRESORTED, ALL_EQUAL, PRESORTED};
  for (int i = 0; i < 300; i++) {
    random_bits random = {next_seed()};
    const int64_t length = 4 + random_size(&random, 2000), k = 1 + random_below(&random, length);
    select_case c =
        any_outputs(top_k_case(RANDOM_ITEM(&random, key_types), 2 + 500 / length, length, k));
    c.kth = i % 2;
    c.k -= c.kth;
    c.keys = kinds[i % 5];
    c.threads = 1;
    check_select(c);
  }
}

/* Keys alone go in strips once a call has 8 MB of them, or on some processors sooner. */
void cpu_isa_sorts_many_short_rows_in_strips(void) {
  static const lanesort_type kinds[] = {LANESORT_F64, LANESORT_I32, LANESORT_F16};
  static const int64_t lengths[] = {3, 32, 33, 512};
  for (int i = 0; i < COUNT_OF(lengths); i++) {
    const lanesort_type type = kinds[i % COUNT_OF(kinds)];
    const int64_t rows = (1 << 23) / types[type].width / lengths[i] + 5;
    check_sort(any_order(rows_case(type, rows, lengths[i], i % 2 ? KEYS_IN_PLACE : KEYS_OUT)));
  }
}

/* The mean lengths lie on each side of the networks, the batches and the counting sort. */
void cpu_isa_sorts_segments(void) {
  for (int i = 0; i < 300; i++) {
    const int64_t mean = 1 + (int64_t)(next_seed() % (2 << i % (i % 25 ? 9 : 16)));
    check_sort(any_segments(any_sort(0, 0, 1), 3000, mean));
  }
}

void cpu_isa_selects_at_every_length(void) {
  for (int64_t length = 1; length < 70000; length += 1 + length / (length < 3000 ? 50 : 10)) {
    for (int i = 0; i < (length < 3000 ? 6 : 1); i++) {
      random_bits random = {next_seed()};
      const int64_t k = random_size(&random, length), rows = 1 + 200 / length;
      select_case c = any_outputs(top_k_case(RANDOM_ITEM(&random, key_types), rows, length, k));
      c.kth = !random_below(&random, 3);
      if (random_below(&random, 3) == 0) c.k = length + 1 - k;
      c.k -= c.kth;
      c.keys = (distribution)random_below(&random, ALL_DISTRIBUTIONS);
      c.threads = 1;
      check_select(c);
    }
  }
  for (int64_t mean = 1; mean < 8000; mean += 1 + mean / 8) {
    const ragged_case ragged = {OFFSETS,
                                .bands = {{4 + 2000 / mean, 0, 2 * mean}, {mean % 2 * 50, 0, 0}}};
    check_select(top_k_segments_case(key_types[mean % KEY_TYPES], 1 + (int64_t)(next_seed() % mean),
                                     ragged));
  }
}
