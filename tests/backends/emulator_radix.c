/* Results are the same by every plan, so this reads from the device how many passes were made. */
#include "backends/emulator_radix.h"

#include <emulator.h>

#include "gpu/radix/params.h"
#include "sort/radix_plans.h"

static _Thread_local ls_key_summary summary;

static void watch(ls_kernel kernel, const void *params) {
  if (ls_instances[kernel].family == LS_FAMILY_radix_onesweep_pairs)
    summary = *((const ls_radix_params *)params)->summary;
}

static void check_passes(const void *argument) {
  const plan_trial *trial = argument;
  sort_run run;
  prepare_plan(&run, *trial);
  emulator_watcher = watch;
  sort_call_and_verify(&run);
  emulator_watcher = NULL;
  int passes = 0; /* A pass that is idle, or only copies, draws no ticket. */
  for (int pass = 0; pass < LS_MOST_PASSES; pass++) passes += summary.tickets[pass] > 0;
  expect(passes <= trial->plan->most_passes && !passes == !trial->plan->most_passes,
         "it made %d passes", passes);
  /* The plans that are allowed more passes than their keys have digits fool the hybrid. */
  if (trial->plan->most_passes > (int)types[trial->plan->type].width)
    expect(summary.overflowed != 0, "the local sort did not give up");
  sort_release(&run);
}

void radix_makes_no_more_passes_than_the_keys_call_for(void) {
  for (const radix_plan *plan = radix_plans; plan->name; plan++) {
    const int64_t rows = plan->later_rows_lack ? 2 : 1;
    plan_trial trial = {plan, rows_case(plan->type, rows, plan->length, INDICES_32)};
    trial.c.algorithm = LANESORT_ALGORITHM_RADIX;
    trial.c.card = ONE_MULTIPROCESSOR_CARD;
    queue_case(check_passes, &trial, sizeof trial);
  }
}
