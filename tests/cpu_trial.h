/* One random CPU sort, checked against a reference that shares no code with the library. This needs
 * only libc, so that it can be cross-compiled. */
#ifndef CPU_TRIAL_H
#define CPU_TRIAL_H

#include <lanesort.h>

typedef enum pattern {
  RANDOM_BITS,
  FEW_DISTINCT,
  ALL_EQUAL,
  RISING,
  FALLING,
  ORGAN_PIPE,
  CLOSE_WITH_OUTLIERS, /* the leading bits tell almost nothing */
  CLUSTERS,            /* they tell groups apart, of any size */
  POWERS_OF_TWO,       /* halving the bounds splits off few keys */
  EDGE_VALUES,         /* zeros, NaNs and each type's ends */
  PATTERNS
} pattern;

enum { KEYS_OUT = 1, VALUES_OUT = 2, INDICES_OUT = 4 };

/* The seed picks the rest: direction, NaN rule, bit range, widths of values and indices, layouts
 * and segments. */
typedef struct trial {
  uint64_t seed;
  lanesort_type type;
  int64_t outer, length, inner; /* the shape; the middle axis is sorted */
  pattern keys;
  int outputs;
  int strided;     /* whether operands may be other than contiguous */
  int64_t segment; /* the mean length of segments, by offsets if there is one row; 0 for none */
  lanesort_options options;
} trial;

uint64_t next_random(uint64_t *state);

/* Exits, with the trial's description, if anything is wrong. */
void run_trial(trial t);

#endif
