/* The element types as their standards define them, written apart from the library's own table. */
#ifndef TYPES_H
#define TYPES_H

#include <lanesort.h>

typedef enum type_kind { BOOLEAN, UNSIGNED, SIGNED, FLOATING, COMPLEX } type_kind;

typedef struct type_facts {
  const char *name;
  type_kind kind;
  int width, alignment;
  int fraction_bits; /* of a float; its exponent has the rest but the sign */
  int no_infinity;   /* only the greatest magnitude is NaN */
} type_facts;

/* Indexed by lanesort_type. */
extern const type_facts types[LANESORT_C128 + 1];

enum { KEY_TYPES = 15, VALUE_TYPES = 6 };
extern const lanesort_type key_types[KEY_TYPES];
extern const lanesort_type value_types[VALUE_TYPES]; /* one of each width and alignment */

static inline uint64_t sign_bit(lanesort_type type) {
  return (uint64_t)1 << (8 * types[type].width - 1);
}

static inline uint64_t all_bits(lanesort_type type) { return 2 * sign_bit(type) - 1; }

/* The least magnitude of a float that is NaN. */
static inline uint64_t first_nan(lanesort_type type) {
  if (types[type].no_infinity) return sign_bit(type) - 1;
  return sign_bit(type) - ((uint64_t)1 << (types[type].fraction_bits & 63)) + 1;
}

#endif
