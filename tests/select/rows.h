/* Rows that are hard to select from: where the best keys lie matters as much as what they are. */
#ifndef SELECT_ROWS_H
#define SELECT_ROWS_H

#include "harness/oracle.h"
#include "harness/random.h"

typedef enum arrangement {
  AS_DRAWN,
  BEST_FIRST,
  BEST_LAST,     /* every key beats those before it */
  BEST_TOGETHER, /* in one run, anywhere in the row */
  BEST_IN_STEP,  /* a power of two apart, so that few lanes or groups hold them all */
  TWINS,         /* each key twice running, so that a group holds twice as many of the best */
  MASKED,        /* all but a few are the worst key, as -inf is among logits */
  ALL_NAN,       /* of any sign and payload; integers are left as drawn */
  ARRANGEMENTS
} arrangement;

extern const char *const arrangement_names[ARRANGEMENTS];

void arrange_keys(ordering rule, arrangement kind, random_bits *random, uint64_t *keys,
                  int64_t length);

/* The bits of an infinity where the type has one, else of its greatest or least number. */
uint64_t far_end(lanesort_type type, int greatest);

#endif
