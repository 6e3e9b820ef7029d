/* What the library knows of each element type. */
#ifndef LS_API_TYPES_H
#define LS_API_TYPES_H

#include "problem.h"

typedef struct ls_type {
  const char *name;
  int32_t width, alignment;
  ls_key_format format; /* of 0 bits for a type with no order */
} ls_type;

/* NULL for a value that names no type. */
const ls_type *ls_type_of(lanesort_type type);

/* The bits of an ordered type's greatest or least value: an infinity, where it has one. */
uint64_t ls_far_end(lanesort_type type, int greatest);

#endif
