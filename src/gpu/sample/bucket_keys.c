/* Sorts buckets of keys alone. */
#define LS_PAIRS 0
#include "gpu/sample/buckets.h"
