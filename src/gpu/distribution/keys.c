/* Sorts rows or segments of keys alone on chip. */
#define LS_PAIRS 0
#include "gpu/distribution/rows.h"
