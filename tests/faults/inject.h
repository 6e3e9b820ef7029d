/* Makes one request of the library's fail: an allocation, a new thread or a call to the driver.
 * The linker sends the C library's share of those to inject.c. */
#ifndef FAULTS_INJECT_H
#define FAULTS_INJECT_H

#include "fuzz/call.h"

/* What happened during one call of the library. */
typedef struct outcome {
  lanesort_status status;
  int requests;
  const char *failed; /* the name of the request that was made to fail; NULL if there were fewer */
  int kept;           /* host allocations, less frees */
} outcome;

enum { NO_FAULT = -1 };

/* Calls `call`, and fails its request number `failing`, counted from 0. */
outcome with_fault(int failing, lanesort_status (*call)(const any_run *), const any_run *run);

/* Counts a request, and gives whether it must fail. */
int must_fail(const char *name);

extern const test cpu_faults[], driver_faults[], card_tests[];

#endif
