/* Sorts buckets of keys with indices, values or a bit range. */
#define LS_PAIRS 1
#include "gpu/sample/buckets.h"
