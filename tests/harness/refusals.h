/* The steps of a test of bad arguments. It spoils one thing at a time in a good call, and checks
 * the status, that the message names the argument and its value, and that nothing was written.
 *
 * Include this after an operation's case.h, with OPERATION(name) giving the names there. */
#ifndef REFUSALS_H
#define REFUSALS_H

#include "harness/backend.h"

typedef OPERATION(run) operation_run;
typedef OPERATION(case) operation_case;

static operation_run good, bad; /* the second borrows the memory of the first */

static void begin_with(operation_case c) {
  c.own_workspace = 1;
  OPERATION(prepare)(&good, c);
  bad = good;
}

static void refused_as(lanesort_status status, lanesort_status expected, const char *words) {
  expect_error(status, expected, words);
  OPERATION(matches_images)(&good);
  bad = good;
}

static void refused(lanesort_status expected, const char *words) {
  refused_as(OPERATION(call)(&bad), expected, words);
}

/* Shows that only the spoiled things were wrong. */
static void end(void) {
  OPERATION(call_and_verify)(&good);
  OPERATION(release)(&good);
}

static lanesort_device other_device(void) {
  return backend.device.kind == LANESORT_CPU ? lanesort_cuda(0) : lanesort_cpu();
}

#endif
