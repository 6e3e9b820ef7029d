/* Arithmetic on counts, which are signed. */
#ifndef LS_CPU_EXTENTS_H
#define LS_CPU_EXTENTS_H

#include <stdint.h>

static inline int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t greatest(int64_t a, int64_t b) { return a < b ? b : a; }

/* To at most `limit`, but at least 1. */
static inline int64_t clamp(int64_t x, int64_t limit) { return greatest(1, least(x, limit)); }

#endif
