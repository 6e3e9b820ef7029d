/* Sorts rows or segments of keys with indices, values or a bit range on chip. */
#define LS_PAIRS 1
#include "gpu/distribution/rows.h"
