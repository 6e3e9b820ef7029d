/* A graph fixes every launch when it is captured, so a replay shows that none depended on data. */
#include "backends/gpu_ragged.h"

#include <string.h>

#include "backends/gpu_graph.h"
#include "merge/case.h"
#include "search/case.h"

/* Each has 501 segments. The first is the largest, and so sets the keys' shape. */
static const ragged_case mixes[] = {
    {.bands = {{400, 0, 32}, {90, 33, 2000}, {8, 2001, 16384}, {3, 40000, 50000}}},
    {.bands = {{501, 0, 32}}, .head = 77},
    {.bands = {{500, 0, 0}, {1, 300000, 300000}}},
    {.bands = {{490, 0, 200}, {11, 16385, 20000}}},
    {.bands = {{501, 0, 0}}}};

/* Every other replay has bad offsets. */
static void change_offsets(ragged_case *c, int replay) {
  const ragged_case *mix = &mixes[replay % COUNT_OF(mixes)];
  memcpy(c->bands, mix->bands, sizeof mix->bands);
  c->head = mix->head;
  c->fault = (offsets_fault)(replay % 2 ? 1 + replay / 2 : GOOD_OFFSETS);
}

static void check_sort_graph(sort_case c, int replays) {
  sort_run run;
  sort_prepare(&run, c);
  if (run.workspace.image) memset(run.workspace.image, 0xFF, run.workspace.bytes);
  tensor_upload(&run.workspace);
  test_graph graph = graph_begin(&run.options);
  graph_end(&graph, sort_call(&run));
  sort_matches_images(&run);
  for (int i = 0; i < replays; i++) {
    if (c.ragged.kind == OFFSETS) change_offsets(&run.ragged.c, i);
    describe_more(" %d", i);
    sort_refill(&run);
    graph_replay(&graph);
    sort_verify(&run);
  }
  graph_release(&graph);
  sort_release(&run);
}

void ragged_replays_a_graph_on_new_data_and_segments(void) {
  static const int outputs[] = {KEYS_OUT | INDICES_64, KEYS_IN_PLACE,
                                KEYS_IN_PLACE | VALUES_IN_PLACE};
  for (int i = 0; i < COUNT_OF(outputs); i++) {
    ragged_case ragged = mixes[0];
    ragged.kind = OFFSETS;
    ragged.status = 1;
    sort_case c = segments_case(i == 1 ? LANESORT_I64 : LANESORT_F32, outputs[i], ragged);
    c.own_workspace = i == 2;
    check_sort_graph(c, 2 * OFFSETS_FAULTS - 1);
  }
  for (int i = 0; i < 2; i++) {
    sort_case c = rows_case(LANESORT_F32, i ? 6 : 501, i ? 50000 : 600, KEYS_IN_PLACE | INDICES_32);
    c.ragged = (ragged_case){WILD_WINDOWS, .seed = c.seed};
    check_sort_graph(c, 4);
  }
}

void merge_replays_graphs_on_new_data(void) {
  for (int i = 0; i < 4; i++) {
    merge_case c = merge_rows_case(i % 2 ? LANESORT_F64 : LANESORT_F32, i < 2 ? 501 : 1,
                                   i < 2 ? 40 : 100000, i < 2 ? 25 : 70001, KEYS_OUT | VALUES_OUT);
    c.own_workspace = i % 2;
    merge_run run;
    merge_prepare(&run, c);
    test_graph graph = graph_begin(&run.options);
    graph_end(&graph, merge_call(&run));
    merge_matches_images(&run);
    for (run.c.dealing = AT_RANDOM; run.c.dealing < NOT_SORTED; run.c.dealing++) {
      merge_refill(&run);
      graph_replay(&graph);
      merge_verify(&run);
    }
    graph_release(&graph);
    merge_release(&run);
  }
}

void search_replays_graphs_on_new_data(void) {
  for (int i = 0; i < 4; i++) {
    search_case c = table_case(i % 2 ? LANESORT_I64 : LANESORT_F32, i < 2 ? 100 : 120000, 100000);
    c.sorter_type = i == 3 ? LANESORT_I32 : 0;
    c.own_workspace = i % 2;
    search_run run;
    search_prepare(&run, c);
    test_graph graph = graph_begin(&run.options);
    graph_end(&graph, search_call(&run));
    search_matches_images(&run);
    for (int replay = 0; replay < 3; replay++) {
      search_refill(&run);
      graph_replay(&graph);
      search_verify(&run);
    }
    graph_release(&graph);
    search_release(&run);
  }
}
