/* The tests of top-k and kth that need a real GPU: graphs, and a row too long for 32 bits. */
#include "backends/gpu_select.h"

#include "backends/gpu_graph.h"
#include "select/suite.h"

static void check_graph(select_case c) {
  select_run run;
  select_prepare(&run, c);
  test_graph graph = graph_begin(&run.options);
  graph_end(&graph, select_call(&run));
  select_matches_images(&run);
  for (int i = 0; i < 3; i++) {
    run.ragged.c.fault = c.ragged.kind == OFFSETS && i == 1 ? ONE_WILD : GOOD_OFFSETS;
    select_refill(&run);
    graph_replay(&graph);
    select_verify(&run);
  }
  graph_release(&graph);
  select_release(&run);
}

void select_replays_graphs_on_new_data_and_lengths(void) {
  select_case many = top_k_case(LANESORT_F32, 501, 100, 10);
  many.ragged.kind = STARTS_AND_LENGTHS;
  check_graph(many);
  for (int path = 0; path < SELECT_PATHS; path++) {
    for (int own = 0; own < 2; own++) {
      select_case c = any_outputs(path_case(LANESORT_F32, path));
      c.shape.extents[0] += 2;
      c.ragged.kind = own ? LENGTHS_ALONE : WILD_WINDOWS;
      c.own_workspace = own;
      check_graph(c);
    }
  }
}

void ragged_selection_replays_a_graph_on_new_data_and_offsets(void) {
  const ragged_case ragged = {OFFSETS, .bands = {{400, 0, 32}, {99, 33, 2000}, {2, 9000, 40000}},
                              .status = 1};
  for (int i = 0; i < 3; i++) {
    select_case c = top_k_segments_case(i ? LANESORT_F32 : LANESORT_F64, 10 + 200 * i, ragged);
    c.kth = i == 1;
    c.own_workspace = i == 2;
    check_graph(c);
  }
}

static void find_last_key(int64_t length) {
  const int64_t one = 1;
  char *data = backend_allocate((size_t)length);
  int64_t *found = backend_allocate(sizeof *found), index = 0;
  must(cudaMemset(data, 0, (size_t)length));
  must(cudaMemset(data + length - 1, 1, 1));
  const lanesort_tensor keys = {data, LANESORT_I8, 1, &length, NULL, backend.device};
  lanesort_tensor indices = {found, LANESORT_I64, 1, &one, NULL, backend.device};
  expect_ok(lanesort_top_k(&keys, 0, 1, LANESORT_LARGEST, NULL, &indices, NULL));
  backend_copy(&index, found, sizeof index);
  expect(index == length - 1, "top-k gave index %lld", (long long)index);

  indices.rank = 0;
  expect_ok(lanesort_kth(&keys, 0, length - 10, NULL, &indices, NULL));
  backend_copy(&index, found, sizeof index);
  expect(index == length - 10, "kth gave index %lld", (long long)index);
  backend_free(found);
  backend_free(data);
}

void select_finds_a_key_past_two_to_the_31(void) {
  skip_if_sampling();
  find_last_key(((int64_t)1 << 31) + 1000);
  find_last_key(((int64_t)1 << 32) + 1000);
}
