/* Rows of keys, drawn so as to reach the paths that depend on the data. */
#ifndef KEYS_H
#define KEYS_H

#include <lanesort.h>

#include "harness/random.h"

typedef enum distribution {
  ANY_KEYS,    /* each row draws its own, so that neighbours in a block take different paths */
  RANDOM_BITS, /* NaNs of every payload among them */
  NUMBERS,     /* of both signs and a few binades, as real data has */
  FEW_VALUES,
  ALL_EQUAL,
  SPECIALS, /* the type's extremes, infinities, NaNs, zeros and subnormals of both signs */
  SOME_SPECIALS,
  NARROW_RANGE,
  OUTLIER,   /* a tight cluster and one key far off: the leading bits tell almost nothing */
  NEAR_TIES, /* random, but some keys differ from another only in their last bits */
  RISING,
  FALLING,
  DISTRIBUTIONS,

  /* ANY_KEYS never draws these, which aim at the CPU's methods. */
  PRESORTED = DISTRIBUTIONS, /* another of them in a few sorted runs, maybe with strays */
  CLUSTERS,                  /* the leading bits tell groups apart, of any size */
  SENTINELS,                 /* a narrow range, and one far value at either end or at both */
  POWERS_OF_TWO,             /* halving the range of values splits off few keys */
  ALL_DISTRIBUTIONS
} distribution;

extern const char *const distribution_names[ALL_DISTRIBUTIONS];

/* Writes the bits of each key to the low end of a word. */
void make_keys(lanesort_type type, distribution kind, random_bits *random, uint64_t *keys,
               int64_t length);

#endif
