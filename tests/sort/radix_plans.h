/* Keys made to send the radix sort down each of the ways that it chooses on the device. */
#ifndef SORT_RADIX_PLANS_H
#define SORT_RADIX_PLANS_H

#include "sort/case.h"

enum { HYBRID_KEYS = 2300000 }; /* from which an H100 tries a hybrid on 32-bit keys */

typedef struct radix_plan {
  const char *name;
  lanesort_type type;
  int most_passes; /* over the keys, in an ascending argsort */
  int64_t length;
  uint64_t (*key)(int64_t position, uint64_t noise); /* left-aligned */
  uint64_t later_rows_lack; /* bits that only the first row has; the bound above is for two */
} radix_plan;

/* Ends with {0}. */
extern const radix_plan radix_plans[];

typedef struct plan_trial {
  const radix_plan *plan;
  sort_case c;
} plan_trial;

/* sort_prepare, with the plan's keys in every row or segment. */
void prepare_plan(sort_run *run, plan_trial trial);

/* check_sort, likewise. */
void check_plan(plan_trial trial);

#endif
