/* Results are the same by every plan, so this reads from the device's survey which one was taken.
 */
#include "backends/emulator_radix.h"

#include <emulator.h>
#include <string.h>

#include "gpu/kernels/radix_params.h"
#include "sort/radix_plans.h"

static _Thread_local ls_survey survey;

static void watch(ls_kernel kernel, const void *params) {
  if (!strcmp(ls_instances[kernel].file, "partition_ranked"))
    survey = *((const ls_radix_params *)params)->survey;
}

static void check_steps(const void *argument) {
  const plan_trial *trial = argument;
  sort_run run;
  prepare_plan(&run, *trial);
  emulator_watcher = watch;
  sort_call_and_verify(&run);
  emulator_watcher = NULL;
  int partitions = 0; /* only they draw tickets */
  for (int step = 0; step < LS_MOST_STEPS; step++) partitions += survey.tickets[step] > 0;
  const finish_outcome finish = survey.overflowed   ? GAVE_UP
                                : survey.tickets[0] ? FINISHED
                                                    : NO_FINISH;
  expect(partitions == trial->plan->partitions && finish == trial->plan->finish,
         "it made %d partitions, and the finish's outcome was %d", partitions, (int)finish);
  sort_release(&run);
}

void radix_takes_the_steps_that_the_keys_call_for(void) {
  for (const radix_plan *plan = radix_plans; plan->name; plan++) {
    const int64_t rows = plan->later_rows_lack ? 2 : 1;
    plan_trial trial = {plan, rows_case(plan->type, rows, plan->length, INDICES_32)};
    trial.c.algorithm = LANESORT_ALGORITHM_RADIX;
    trial.c.card = ONE_MULTIPROCESSOR_CARD;
    queue_case(check_steps, &trial, sizeof trial);
  }
}
