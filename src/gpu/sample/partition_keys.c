/* Partitions tiles of keys alone. */
#define LS_PAIRS 0
#include "gpu/sample/partition.h"
