/* The vector vocabulary, with one lane. This file is also its definition: each of the others gives
 * the same names to one instruction set. Besides these, a `vec` takes the operators ^ and |. */
#ifndef LS_CPU_ISA_PORTABLE_H
#define LS_CPU_ISA_PORTABLE_H

#include "cpu/isa/word.h"

typedef word vec;
enum { LANE_BITS = 0, LANES = 1 };

/* Networks sort up to 2^MAX_DEPTH vectors: 4 or 5. One that is too large for the registers may
 * still pay for a row that nearly fills it, up to 2^ROW_DEPTH. */
enum { MAX_DEPTH = 5, ROW_DEPTH = 5 };

/* Called once, before any other. */
static void vec_prepare(void) {}

/* Memory need only be aligned to a word. */
LS_INLINE vec vec_load(const word *from) { return *from; }
LS_INLINE void vec_store(word *to, vec v) { *to = v; }
LS_INLINE vec vec_fill(word x) { return x; }

LS_INLINE vec vec_min(vec a, vec b) { return a < b ? a : b; }
LS_INLINE vec vec_max(vec a, vec b) { return a < b ? b : a; }

/* The greater of each pair of lanes, given the lesser. */
LS_INLINE vec vec_other(vec a, vec b, vec least) { return (void)least, vec_max(a, b); }

/* Comparisons give one bit a lane. */
LS_INLINE unsigned vec_greater(vec a, vec b) { return a > b; }
LS_INLINE unsigned vec_equal(vec a, vec b) { return a == b; }
LS_INLINE int vec_count(unsigned mask) { return (int)mask; }

/* Transposes 2 x 2 blocks: for each lane i that has `bit` clear, swaps lane i + 2^bit of pair[0]
 * with lane i of pair[1]. */
LS_INLINE void vec_exchange(vec pair[2], int bit) { (void)pair, (void)bit; }

/* Writes the lanes whose mask bit is clear, in order, from `low` on, and the others so that they
 * end at `high`. May overwrite a whole vector at each place. The two are apart or the same. */
LS_INLINE void vec_store_split(vec v, unsigned mask, word *low, word *high) {
  (void)mask;
  *low = high[-1] = v;
}

#endif
