/* Every operand of every entry point, past each limit of the API in turn. */
#include "fuzz/limits.h"

#include "fuzz/call.h"

static void refused(any_run *run, const test_tensor *tensor, const char *words) {
  lanesort_workspace_size size;
  expect_error(any_call(run), LANESORT_ERROR_ARGUMENT, tensor->name);
  expect_error(any_call(run), LANESORT_ERROR_ARGUMENT, words);
  expect_error(any_query(run, &size), LANESORT_ERROR_ARGUMENT, words);
}

static void check_operand(any_run *run, test_tensor *tensor) {
  static const int64_t counts[][2] = {
      {(1L << 54) + 1, 1}, {1L << 32, 1L << 32}, {INT64_MAX, INT64_MAX}, {1L << 61, 8}};
  static const int64_t strides[] = {(1L << 60) + 1, -(1L << 60) - 1, INT64_MAX, INT64_MIN};
  const lanesort_tensor good = tensor->view;
  tensor->view.rank = LANESORT_MAX_RANK + 1;
  refused(run, tensor, "rank 33");
  for (int i = 0; i < COUNT_OF(counts); i++) {
    tensor->view.rank = i ? 2 : 1;
    tensor->view.shape = counts[i];
    refused(run, tensor, "2^54");
  }
  tensor->view = good;
  for (int i = 0; i < COUNT_OF(strides); i++) {
    const int64_t both[] = {strides[i], strides[i]};
    tensor->view.strides = both;
    refused(run, tensor, "2^60");
  }
  /* Within the limit a query succeeds, though such strides lead out of the address space. */
  lanesort_workspace_size size;
  tensor->view.strides = (const int64_t[]){-(1L << 52), -(1L << 48)};
  expect_ok(any_query(run, &size));
  tensor->view = good;
}

static void check_operands(const void *c) {
  any_run run;
  any_prepare(&run, *(const any_case *)c, backend.device);
  for (int i = 0; i < run.count; i++) check_operand(&run, run.operands[i]);
  any_matches_images(&run);
  any_release(&run);
}

static void every_entry_point_refuses_ranks_and_sizes_past_the_limits(void) {
  const int all = KEYS_OUT | VALUES_OUT | INDICES_64;
  const ragged_case segments = {OFFSETS, .bands = {{3, 2, 4}}};
  any_case cases[] = {{SORT, .sort = rows_case(LANESORT_U8, 2, 5, all)},
                      {SELECT, .select = top_k_case(LANESORT_U8, 2, 5, 3)},
                      {SELECT, .select = kth_case(LANESORT_F64, 2, 5, 3)},
                      {SEARCH, .search = table_case(LANESORT_U8, 5, 3)},
                      {SORT, .sort = rows_case(LANESORT_F64, 2, 5, KEYS_OUT | INDICES_32)},
                      {SORT, .sort = rows_case(LANESORT_U8, 1, 5, KEYS_IN_PLACE)},
                      {SORT, .sort = segments_case(LANESORT_F32, all, segments)},
                      {SELECT, .select = top_k_segments_case(LANESORT_F32, 2, segments)},
                      {MERGE, .merge = merge_rows_case(LANESORT_U8, 2, 5, 3, all)},
                      {MERGE, .merge = merge_rows_case(LANESORT_F64, 2, 5, 3, KEYS_OUT)},
                      {TABLES, .tables = columns_case(ORDER_BY, LANESORT_F32, 20, 6)},
                      {TABLES, .tables = columns_case(UNIQUE, LANESORT_F32, 5, 4)},
                      {TABLES, .tables = columns_case(GROUP, LANESORT_I32, 5, 4)},
                      {TABLES, .tables = columns_case(GATHER, LANESORT_U8, 5, 4)},
                      {RANKS, .ranks = ranks_rows_case(LANESORT_F32, 2, 5, 3)},
                      {RANKS, .ranks = ranks_rows_case(LANESORT_F32, 2, 5, 3)},
                      {KEEP, .keep = keep_rows_case(LANESORT_F32, 2, 5, 3, 0.5)}};
  cases[0].sort.ragged.kind = STARTS_AND_LENGTHS;
  cases[1].select.ragged.kind = cases[2].select.ragged.kind = STARTS_AND_LENGTHS;
  cases[3].search.sorter_type = LANESORT_I32;
  cases[5].sort.axis = 0; /* for lanesort_sort_array */
  cases[5].sort.shape = (tensor_shape){1, {5}};
  cases[11].tables.omitted = 1 << UNIQUE_TOTAL; /* which has no strides */
  cases[14].ranks.source = cases[15].ranks.source = LISTED;
  cases[14].ranks.outputs = cases[15].ranks.outputs = KEYS_OUT;
  cases[14].ranks.kth = !cases[15].ranks.kth;
  cases[16].keep.k_by_row = cases[16].keep.p_by_row = 1;
  for (int i = 0; i < COUNT_OF(cases); i++) queue_case(check_operands, &cases[i], sizeof *cases);
}

const test limit_tests[] = {TEST(every_entry_point_refuses_ranks_and_sizes_past_the_limits), {0}};
