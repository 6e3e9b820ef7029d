/* Top-k and kth in batches and in teams, on a row too long for 32 bits, and on inputs that could
 * take far longer than they need. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "backends/cpu.h"
#include "select/suite.h"

/* A team forms for a long row, and needs a longer one where k is small. */
void cpu_threads_of_any_number_select(void) {
  static const lanesort_type kinds[] = {LANESORT_F32, LANESORT_I64, LANESORT_F16, LANESORT_BOOL};
  static const int64_t shapes[][3] = {{1, 800000, 40},     {1, 540000, 30000}, {1, 270000, 90000},
                                      {1, 200000, 150000}, {3, 140000, 20000}, {3000, 100, 5}};
  static const int32_t counts[] = {2, 3, 7, 64};
  for (int i = 0; i < COUNT_OF(shapes); i++) {
    for (int variant = quick_mode() ? i : 0; variant < 6; variant += quick_mode() ? 6 : 1) {
      const int64_t *n = shapes[i];
      select_case c = any_outputs(top_k_case(kinds[(i + variant) % 4], n[0], n[1], n[2]));
      c.threads = counts[(i + variant / 2) % 4];
      c.kth = variant % 2;
      c.keys = variant < 2 ? NUMBERS : variant < 4 ? FEW_VALUES : ANY_KEYS;
      c.ragged.kind = variant == 4 ? STARTS_AND_LENGTHS : WHOLE_ROWS;
      c.input_layout = variant == 5 ? REVERSED : CONTIGUOUS;
      check_select(c);
    }
  }
}

/* A segment of over 524,288 keys does not fit a thread's own memory. */
void cpu_threads_select_from_segments_of_very_different_lengths(void) {
  for (int variant = 0; variant < 4; variant++) {
    const int64_t longest = variant / 2 ? 530000 : 400000;
    const ragged_case ragged = {OFFSETS, .bands = {{1, longest, longest}, {60, 0, 6000}}};
    select_case c = top_k_segments_case(LANESORT_F32, 100, ragged);
    c.kth = variant % 2;
    c.threads = 3;
    check_select(c);
  }
}

/* The keys rise, but for one in a thousand. So the second thread finds too few small ones to
 * partition by vectors. */
void cpu_threads_select_with_few_candidates_in_one_slice(void) {
  enum { LENGTH = 140000 };
  select_case c = kth_case(LANESORT_I32, 1, LENGTH, LENGTH / 8);
  c.descending = 0;
  c.threads = 2;
  select_run run;
  select_prepare(&run, c);
  const image_row row = tensor_row(&run.keys, -1, 0);
  for (int32_t i = 0; i < LENGTH; i++) {
    const int32_t key = i % 1000 ? i : (LENGTH - i) / 4;
    memcpy(row_element(row, i), &key, sizeof key);
  }
  tensor_upload(&run.keys);
  select_call_and_verify(&run);
  select_release(&run);
}

void select_takes_many_interleaved_rows(void) {
  for (int variant = 0; variant < 16; variant++) {
    const int64_t length = 20L << variant / 4 * 3;
    select_case c = any_outputs(top_k_case(key_types[variant % KEY_TYPES], 0, 0, length / 20 + 1));
    c.shape = (tensor_shape){3, {2, length, 19}};
    c.axis = 1;
    c.kth = variant % 4 == 3;
    c.ragged.kind = (raggedness)(variant % 3);
    check_select(c);
  }
}

/* Pages of zeros that are only read take no memory. */
void select_finds_a_key_past_two_to_the_31(void) {
  skip_if_sampling();
  const int64_t length = ((int64_t)1 << 31) + 1000, one = 1;
  int8_t *data = host_allocate((size_t)length, 1);
  int64_t index = 0;
  data[length - 1] = 1;
  const lanesort_tensor keys = {data, LANESORT_I8, 1, &length, NULL, backend.device};
  const lanesort_tensor indices = {&index, LANESORT_I64, 1, &one, NULL, backend.device};
  expect_ok(lanesort_top_k(&keys, 0, 1, LANESORT_LARGEST, NULL, &indices, NULL));
  expect(index == length - 1, "top-k gave index %lld", (long long)index);
  free(data);
}

/* Only the page that the windows are in may be read. Key i of row r is at i * COLUMNS + r * apart,
 * so the rows are columns, or else all one column, as for rolling windows. */
void select_reads_only_short_windows_of_long_rows(void) {
  enum { ROWS = 16, COLUMNS = 16, PAGES = 64 };
  static const int64_t ks[] = {1, 9, 30};
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  const int64_t each = (int64_t)(page / sizeof(int16_t)) / COLUMNS, first = each * (PAGES / 2);
  const int64_t shape[] = {ROWS, each * PAGES};
  int16_t *data = aligned_alloc(page, PAGES * page), *open = data + first * COLUMNS;
  if (!data) abandon_test("out of host memory");
  int64_t starts[ROWS], lengths[ROWS], found[ROWS * 30];
  for (int64_t i = 0; i < each * COLUMNS; i++) open[i] = (int16_t)-i;
  for (int r = 0; r < ROWS; r++) starts[r] = first + r, lengths[r] = 40 + r;
  EXPECT(!mprotect(data, PAGES * page, PROT_NONE) && !mprotect(open, page, PROT_READ));

  const lanesort_tensor from = {starts, LANESORT_I64, 1, shape, NULL, backend.device};
  const lanesort_tensor counts = {lengths, LANESORT_I64, 1, shape, NULL, backend.device};
  const lanesort_options options = {.starts = &from, .lengths = &counts};
  for (int variant = 0; variant < 4 * COUNT_OF(ks); variant++) {
    const int kth = variant / 2 % 2;
    const int64_t k = ks[variant / 4], strides[] = {variant % 2, COLUMNS}, out_shape[] = {ROWS, k};
    const lanesort_tensor keys = {data, LANESORT_I16, 2, shape, strides, backend.device};
    const lanesort_tensor out = {found, LANESORT_I64, 2 - kth, out_shape, NULL, backend.device};
    expect_ok(kth ? lanesort_kth(&keys, 1, k - 1, NULL, &out, &options)
                  : lanesort_top_k(&keys, 1, k, LANESORT_SMALLEST, NULL, &out, &options));
    for (int r = 0; r < ROWS; r++)
      EXPECT(found[kth ? r : r * k + k - 1] == starts[r] + lengths[r] - k);
  }
  EXPECT(!mprotect(data, PAGES * page, PROT_READ | PROT_WRITE));
  free(data);
}

static double thread_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Short rows are sorted whole. Keys that their leading bits cannot tell apart make a sort turn to
 * wider words, which a selection must not have to learn anew in each batch. This test compares
 * times, so it runs only on request. */
void timing_select_keeps_pace_with_the_sort_on_near_ties(void) {
  enum { ROWS = 2048, LENGTH = 64, KEYS = ROWS * LENGTH, TRIES = 7 };
  const int64_t shape[] = {ROWS, LENGTH};
  int32_t *data = host_allocate(KEYS, sizeof *data);
  int64_t *order = host_allocate(KEYS, sizeof *order), middles[ROWS];
  random_bits random = {next_seed()};
  for (int i = 0; i < KEYS; i++)
    data[i] = (int32_t)(random_word(&random) % 16) + (1 << random_word(&random) % 8 * 4);
  const lanesort_tensor keys = {data, LANESORT_I32, 2, shape, NULL, backend.device};
  const lanesort_tensor all = {order, LANESORT_I64, 2, shape, NULL, backend.device};
  const lanesort_tensor one = {middles, LANESORT_I64, 1, shape, NULL, backend.device};
  const lanesort_options options = {.threads = 1};
  double sort = INFINITY, kth = INFINITY; /* the least of each, since noise only adds */
  for (int i = 0; i < TRIES; i++) {
    const double start = thread_seconds();
    expect_ok(lanesort_sort(&keys, 1, NULL, &all, &options));
    const double sorted = thread_seconds();
    expect_ok(lanesort_kth(&keys, 1, LENGTH / 2, NULL, &one, &options));
    kth = fmin(kth, thread_seconds() - sorted);
    sort = fmin(sort, sorted - start);
  }
  expect(kth <= 3 * sort, "kth took %.1f times as long as the sort", kth / sort);
  for (int r = 0; r < ROWS; r++) EXPECT(middles[r] == order[r * LENGTH + LENGTH / 2]);
  free(order);
  free(data);
}
