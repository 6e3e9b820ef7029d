/* Offsets that fall or leave the keys. The CPU refuses them and writes nothing. A GPU takes every
 * segment as empty, so it copies all through, and sets the status word. */
#include "sort/suite.h"

static const int outputs[] = {KEYS_OUT | INDICES_64, KEYS_IN_PLACE,
                              KEYS_IN_PLACE | VALUES_OUT | INDICES_32};

static void ragged_meets_every_fault_of_offsets(void) {
  static const ragged_case cases[] = {
      {OFFSETS, .bands = {{1, 9, 9}}, .head = 1},
      {OFFSETS, .bands = {{30, 0, 32}, {3, 33, 500}}, .tail = 3, .relative_indices = 1},
      {OFFSETS, .bands = {{5000, 0, 2}}, .head = 2}, /* more than one block checks */
      {OFFSETS, .bands = {{5, 0, 99}, {1, 17000, 17000}}}};
  for (int fault = ONE_FALLS; fault < OFFSETS_FAULTS; fault++) {
    for (int i = 0; i < COUNT_OF(cases); i++) {
      sort_case c = segments_case(fault % 2 ? LANESORT_F32 : LANESORT_I64, outputs[(fault + i) % 3],
                                  cases[i]);
      c.ragged.fault = (offsets_fault)fault;
      c.ragged.status = (fault + i) % 4 != 0;
      c.input_layout = (layout)(c.seed / 3 % LAYOUTS);
      check_sort(c);
    }
  }
}

static void ragged_checks_offsets_with_no_output_no_keys_or_no_segments(void) {
  static const ragged_case cases[] = {{OFFSETS, .bands = {{700, 0, 5}}},
                                      {OFFSETS, .bands = {{3, 0, 0}}},
                                      {OFFSETS, .tail = 9},
                                      {.kind = OFFSETS}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    for (int fault = GOOD_OFFSETS; fault < OFFSETS_FAULTS; fault++) {
      if (i >= 2 && (fault == ONE_FALLS || fault == LAST_FALLS)) continue;
      sort_case c = segments_case(LANESORT_F32, i ? outputs[fault % 3] : 0, cases[i]);
      c.ragged.fault = (offsets_fault)fault;
      c.ragged.status = 1;
      check_sort(c);
    }
  }
}

/* Neither the status word nor the workspace keeps a verdict for the next call. */
static void check_recovery(const void *c) {
  sort_run run;
  sort_prepare(&run, *(const sort_case *)c);
  sort_call_and_verify(&run);
  run.ragged.c.fault = GOOD_OFFSETS;
  ragged_refill(&run.ragged);
  describe_more(", then good ones");
  sort_call_and_verify(&run);
  sort_release(&run);
}

static void ragged_takes_good_offsets_after_bad_ones(void) {
  const ragged_case ragged = {OFFSETS, .bands = {{30, 0, 32}, {3, 33, 500}}, .fault = ONE_WILD,
                              .status = 1};
  for (int i = 0; i < COUNT_OF(outputs); i++) {
    const sort_case c = segments_case(LANESORT_I32, outputs[i], ragged);
    queue_case(check_recovery, &c, sizeof c);
  }
}

const test sort_bad_offsets[] = {
    QUICK_TEST(ragged_meets_every_fault_of_offsets),
    QUICK_TEST(ragged_checks_offsets_with_no_output_no_keys_or_no_segments),
    TEST(ragged_takes_good_offsets_after_bad_ones),
    {0}};
